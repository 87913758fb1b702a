# A library of its own, so that its flags go nowhere else.
if HAVE_AVX2
noinst_LTLIBRARIES += kernels/libavx2.la
libinternal_la_LIBADD += kernels/libavx2.la
kernels_libavx2_la_SOURCES = \
    kernels/avx2/avx2.c kernels/avx2/channels.h kernels/avx2/convert.c kernels/avx2/vec.h
if HAVE_SLEEF
kernels_libavx2_la_SOURCES += kernels/avx2/sleef.c
endif
kernels_libavx2_la_CFLAGS = $(BASE_CFLAGS) $(AVX2_CFLAGS)
endif
