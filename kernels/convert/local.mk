libinternal_la_SOURCES += \
    kernels/convert/batch.h \
    kernels/convert/casts.h \
    kernels/convert/float_modes.h \
    kernels/convert/kernels.h \
    kernels/convert/numbers.h \
    kernels/convert/sleef.h \
    kernels/convert/table.h \
    kernels/convert/types.h

AM_CPPFLAGS += $(SLEEF_CFLAGS)
libinternal_la_LIBADD += $(SLEEF_LIBS)
