# Libraries of their own, so that their flags go nowhere else.
if HAVE_AVX512
noinst_LTLIBRARIES += kernels/libavx512.la
libinternal_la_LIBADD += kernels/libavx512.la
kernels_libavx512_la_SOURCES = \
    kernels/avx512/avx512.c kernels/avx512/channels.h kernels/avx512/convert.c kernels/avx512/vec.h
if HAVE_SLEEF
kernels_libavx512_la_SOURCES += kernels/avx512/sleef.c
endif
kernels_libavx512_la_CFLAGS = $(BASE_CFLAGS) $(AVX512_CFLAGS)
endif

if HAVE_VBMI
noinst_LTLIBRARIES += kernels/libvbmi.la
libinternal_la_LIBADD += kernels/libvbmi.la
kernels_libvbmi_la_SOURCES = kernels/avx512/vbmi.c
kernels_libvbmi_la_CFLAGS = $(BASE_CFLAGS) $(VBMI_CFLAGS)
endif
