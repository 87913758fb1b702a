libinternal_la_SOURCES += \
    src/packed/crossing.c \
    src/packed/halves.c src/packed/halves.h \
    src/packed/packed.h \
    src/packed/pairs.c \
    src/packed/tiles.c
