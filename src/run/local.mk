libinternal_la_SOURCES += src/run/copy.c src/run/threads.c src/run/threads.h
