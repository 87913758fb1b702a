libinternal_la_SOURCES += \
    src/packed/crossing.c \
    src/packed/groups.c \
    src/packed/packed.h \
    src/packed/runs.c src/packed/runs.h \
    src/packed/tiles.c
