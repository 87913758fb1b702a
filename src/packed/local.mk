libinternal_la_SOURCES += \
    src/packed/crossing.c src/packed/crossing.h \
    src/packed/halves.c src/packed/halves.h \
    src/packed/job.h \
    src/packed/packed.c src/packed/packed.h \
    src/packed/pairs.c src/packed/pairs.h \
    src/packed/tiles.c src/packed/tiles.h
