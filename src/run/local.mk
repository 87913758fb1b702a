libinternal_la_SOURCES += \
    src/run/copy.c src/run/copy.h \
    src/run/depot.c src/run/depot.h \
    src/run/execute.c src/run/execute.h \
    src/run/job.h \
    src/run/libomp.c src/run/libomp.h \
    src/run/payoff.h \
    src/run/pass.c src/run/pass.h \
    src/run/plan.c \
    src/run/ready.h \
    src/run/recent.c src/run/recent.h \
    src/run/regions.c \
    src/run/report.c src/run/report.h \
    src/run/route.h \
    src/run/sweep.c src/run/sweep.h \
    src/run/threads.c src/run/threads.h \
    src/run/walk.h \
    src/run/workspace.c src/run/workspace.h
