libinternal_la_SOURCES += \
    kernels/portable/channels.h kernels/portable/convert.c kernels/portable/portable.c \
    kernels/portable/vec.h kernels/portable/gather.c kernels/portable/gather.h
if HAVE_SLEEF
libinternal_la_SOURCES += kernels/portable/sleef.c
endif
