libinternal_la_SOURCES += src/memory/allocation.c src/memory/allocation.h
