libinternal_la_SOURCES += \
    src/run/copy.c src/run/copy.h \
    src/run/execute.c src/run/execute.h \
    src/run/forks.c src/run/forks.h \
    src/run/headroom.c src/run/headroom.h \
    src/run/libomp.c src/run/libomp.h \
    src/run/payoff.h \
    src/run/plan.c \
    src/run/pool.c src/run/pool.h \
    src/run/ready.h \
    src/run/recent.c src/run/recent.h \
    src/run/report.c src/run/report.h \
    src/run/threads.c src/run/threads.h
