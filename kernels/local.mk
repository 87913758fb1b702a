libinternal_la_SOURCES += kernels/isa.c kernels/isa.h
