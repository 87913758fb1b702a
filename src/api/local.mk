libinternal_la_SOURCES += \
    src/api/assemble.c \
    src/api/convert.c \
    src/api/copy.c \
    src/api/operation.c \
    src/api/plan.c src/api/plan.h \
    src/api/range.c \
    src/api/reshape.c
