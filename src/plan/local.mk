libinternal_la_SOURCES += \
    src/plan/box.c src/plan/box.h \
    src/plan/method.c src/plan/method.h \
    src/plan/nest.c src/plan/nest.h \
    src/plan/overlap.c src/plan/overlap.h \
    src/plan/panel.c \
    src/plan/pattern.c src/plan/pattern.h \
    src/plan/planner.h \
    src/plan/schedule.c src/plan/schedule.h \
    src/plan/tile.c \
    src/plan/transfer.c src/plan/transfer.h
