libinternal_la_SOURCES += \
    src/run/copy.c \
    src/run/drain.c src/run/drain.h \
    src/run/execute.c src/run/execute.h \
    src/run/filter.h \
    src/run/job.h \
    src/run/libomp.c src/run/libomp.h \
    src/run/loops.c src/run/loops.h \
    src/run/payoff.h \
    src/run/plan.c \
    src/run/prefetch.c src/run/prefetch.h \
    src/run/shape.c src/run/shape.h \
    src/run/small.c src/run/small.h \
    src/run/threads.c src/run/threads.h \
    src/run/tiles.c src/run/tiles.h \
    src/run/walk.h
