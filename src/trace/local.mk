libinternal_la_SOURCES += \
    src/trace/file.c src/trace/file.h \
    src/trace/trace.c src/trace/trace.h
