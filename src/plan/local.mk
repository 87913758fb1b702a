libinternal_la_SOURCES += \
    src/plan/builder.c src/plan/builder.h \
    src/plan/channels.c \
    src/plan/copy_nest.c src/plan/copy_nest.h \
    src/plan/element.c src/plan/element.h \
    src/plan/gather.c \
    src/plan/loop.c \
    src/plan/move.c src/plan/move.h \
    src/plan/nodes.h \
    src/plan/plan.h \
    src/plan/recent.c src/plan/recent.h \
    src/plan/sequence.c
