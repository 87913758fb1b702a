libinternal_la_SOURCES += \
    src/loops/depot.c src/loops/depot.h \
    src/loops/job.h \
    src/loops/pass.c src/loops/pass.h \
    src/loops/regions.c \
    src/loops/route.h \
    src/loops/sweep.c src/loops/sweep.h \
    src/loops/walk.h \
    src/loops/workspace.c src/loops/workspace.h
