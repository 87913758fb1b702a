if HAVE_NEON
libinternal_la_SOURCES += \
    kernels/neon/neon.c kernels/neon/channels.h kernels/neon/convert.c kernels/neon/vec.h
if HAVE_SLEEF
libinternal_la_SOURCES += kernels/neon/sleef.c
endif
endif
