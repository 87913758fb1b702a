libinternal_la_SOURCES += \
    src/problem/conversion.h \
    src/problem/elements.c src/problem/elements.h \
    src/problem/nest.c src/problem/nest.h \
    src/problem/overlap.c src/problem/overlap.h \
    src/problem/transfer.c src/problem/transfer.h
