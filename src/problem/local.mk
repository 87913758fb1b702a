libinternal_la_SOURCES += \
    src/problem/check.c src/problem/check.h \
    src/problem/conversion.h \
    src/problem/fields.c src/problem/fields.h \
    src/problem/indices.c src/problem/indices.h \
    src/problem/key.h \
    src/problem/nest.c src/problem/nest.h \
    src/problem/operands.c src/problem/operands.h \
    src/problem/order.c src/problem/order.h \
    src/problem/overlap.c src/problem/overlap.h \
    src/problem/padding.c src/problem/padding.h \
    src/problem/pieces.c src/problem/pieces.h \
    src/problem/problem.c src/problem/problem.h \
    src/problem/transfer.c src/problem/transfer.h
