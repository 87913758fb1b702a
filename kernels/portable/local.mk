libinternal_la_SOURCES += kernels/portable/portable.c kernels/portable/vec.h
