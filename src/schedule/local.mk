libinternal_la_SOURCES += \
    src/schedule/arena.h \
    src/schedule/box.c src/schedule/box.h \
    src/schedule/conflicts.c src/schedule/conflicts.h \
    src/schedule/depot.c src/schedule/depot.h \
    src/schedule/family.h \
    src/schedule/family_move.c \
    src/schedule/family_shuffle.c \
    src/schedule/family_transpose.c \
    src/schedule/far.c src/schedule/far.h \
    src/schedule/frame.c src/schedule/frame.h \
    src/schedule/names.c \
    src/schedule/near.c src/schedule/near.h \
    src/schedule/pass.c src/schedule/pass.h \
    src/schedule/pattern.c src/schedule/pattern.h \
    src/schedule/pixel.c src/schedule/pixel.h \
    src/schedule/planner.h \
    src/schedule/prefetch.c src/schedule/prefetch.h \
    src/schedule/reads.c src/schedule/reads.h \
    src/schedule/route.c src/schedule/route.h \
    src/schedule/schedule.c src/schedule/schedule.h \
    src/schedule/sweep.c src/schedule/sweep.h
