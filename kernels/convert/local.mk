libinternal_la_SOURCES += \
    kernels/convert/casts.h \
    kernels/convert/environment.h \
    kernels/convert/functions.h \
    kernels/convert/kernels.h \
    kernels/convert/loop.h \
    kernels/convert/table.h \
    kernels/convert/vectors.h

noinst_LTLIBRARIES += libconvert_portable.la
libinternal_la_LIBADD += libconvert_portable.la
libconvert_portable_la_SOURCES = kernels/convert/portable.c
libconvert_portable_la_CFLAGS = $(AM_CFLAGS) $(SLEEF_CFLAGS)

if HAVE_AVX2
noinst_LTLIBRARIES += libconvert_avx2.la
libinternal_la_LIBADD += libconvert_avx2.la
libconvert_avx2_la_SOURCES = kernels/convert/avx2.c
libconvert_avx2_la_CFLAGS = $(AM_CFLAGS) $(SLEEF_CFLAGS) $(AVX2_CFLAGS)
endif

if HAVE_AVX512
noinst_LTLIBRARIES += libconvert_avx512.la
libinternal_la_LIBADD += libconvert_avx512.la
libconvert_avx512_la_SOURCES = kernels/convert/avx512.c
libconvert_avx512_la_CFLAGS = $(AM_CFLAGS) $(SLEEF_CFLAGS) $(AVX512_CFLAGS)
endif

if HAVE_NEON
noinst_LTLIBRARIES += libconvert_neon.la
libinternal_la_LIBADD += libconvert_neon.la
libconvert_neon_la_SOURCES = kernels/convert/neon.c
libconvert_neon_la_CFLAGS = $(AM_CFLAGS) $(SLEEF_CFLAGS) $(NEON_CFLAGS)
endif

libinternal_la_LIBADD += $(SLEEF_LIBS)
