libinternal_la_SOURCES += \
    src/solve/bands.c src/solve/bands.h \
    src/solve/channel_map.c src/solve/channel_map.h \
    src/solve/channels.c src/solve/channels.h \
    src/solve/group.c src/solve/group.h \
    src/solve/piece.c src/solve/piece.h \
    src/solve/solve.c src/solve/solve.h \
    src/solve/solver.c src/solve/solver.h \
    src/solve/turns.c src/solve/turns.h
