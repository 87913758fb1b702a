libinternal_la_SOURCES += \
    kernels/isa.c kernels/isa.h \
    kernels/kernels.c kernels/kernels.h \
    kernels/body/channels.h \
    kernels/body/lane.h \
    kernels/body/lane_shufflers.h \
    kernels/body/move.h \
    kernels/body/one_lane.h \
    kernels/body/shuffle.h \
    kernels/body/stream.h \
    kernels/body/transpose.h \
    kernels/portable/portable.c kernels/portable/vec.h

# One library for each instruction set, so that its flags go nowhere else.
if HAVE_AVX2
noinst_LTLIBRARIES += kernels/libavx2.la
libinternal_la_LIBADD += kernels/libavx2.la
kernels_libavx2_la_SOURCES = kernels/avx2/avx2.c kernels/avx2/channels.h kernels/avx2/vec.h
kernels_libavx2_la_CFLAGS = $(BASE_CFLAGS) $(AVX2_CFLAGS)
endif

if HAVE_AVX512
noinst_LTLIBRARIES += kernels/libavx512.la
libinternal_la_LIBADD += kernels/libavx512.la
kernels_libavx512_la_SOURCES = \
    kernels/avx512/avx512.c kernels/avx512/channels.h kernels/avx512/permute.h kernels/avx512/vec.h
kernels_libavx512_la_CFLAGS = $(BASE_CFLAGS) $(AVX512_CFLAGS)
endif

if HAVE_VBMI
noinst_LTLIBRARIES += kernels/libvbmi.la
libinternal_la_LIBADD += kernels/libvbmi.la
kernels_libvbmi_la_SOURCES = kernels/avx512/vbmi.c
kernels_libvbmi_la_CFLAGS = $(BASE_CFLAGS) $(VBMI_CFLAGS)
endif

if HAVE_NEON
libinternal_la_SOURCES += kernels/neon/neon.c kernels/neon/channels.h kernels/neon/vec.h
endif
