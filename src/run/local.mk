libinternal_la_SOURCES += \
    src/run/forks.c src/run/forks.h \
    src/run/headroom.c src/run/headroom.h \
    src/run/libomp.c src/run/libomp.h \
    src/run/payoff.h \
    src/run/phases.c src/run/phases.h \
    src/run/pool.c src/run/pool.h \
    src/run/race.c src/run/race.h \
    src/run/run.c src/run/run.h \
    src/run/threads.c src/run/threads.h
