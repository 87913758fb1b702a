libinternal_la_SOURCES += \
    src/memory/allocation.c src/memory/allocation.h \
    src/memory/budget.c src/memory/budget.h \
    src/memory/cache.c src/memory/cache.h \
    src/memory/checker.c src/memory/checker.h \
    src/memory/pages.c src/memory/pages.h
