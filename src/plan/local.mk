libinternal_la_SOURCES += \
    src/plan/arena.h \
    src/plan/box.c src/plan/box.h \
    src/plan/conversion.h \
    src/plan/depot.c src/plan/depot.h \
    src/plan/elements.c src/plan/elements.h \
    src/plan/family.h src/plan/family_move.c src/plan/family_shuffle.c src/plan/family_transpose.c \
    src/plan/far.c src/plan/far.h \
    src/plan/frame.c src/plan/frame.h \
    src/plan/fronts.c src/plan/fronts.h \
    src/plan/names.c \
    src/plan/near.c src/plan/near.h \
    src/plan/nest.c src/plan/nest.h \
    src/plan/overlap.c src/plan/overlap.h \
    src/plan/pass.c src/plan/pass.h \
    src/plan/pattern.c src/plan/pattern.h \
    src/plan/planner.h \
    src/plan/prefetch.c src/plan/prefetch.h \
    src/plan/route.c src/plan/route.h \
    src/plan/schedule.c src/plan/schedule.h \
    src/plan/sweep.c src/plan/sweep.h \
    src/plan/transfer.c src/plan/transfer.h
