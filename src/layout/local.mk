libinternal_la_SOURCES += src/layout/tensor.c src/layout/tensor.h
