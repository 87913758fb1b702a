libinternal_la_SOURCES += \
    kernels/convert/batch.h \
    kernels/convert/casts.h \
    kernels/convert/codes.h \
    kernels/convert/fields.h \
    kernels/convert/float_modes.h \
    kernels/convert/kernels.h \
    kernels/convert/loads.h \
    kernels/convert/lookup.h \
    kernels/convert/numbers.h \
    kernels/convert/one_field.h \
    kernels/convert/primitives.h \
    kernels/convert/ranges.h \
    kernels/convert/sleef.h \
    kernels/convert/small_floats.h \
    kernels/convert/stores.h \
    kernels/convert/swaps.h \
    kernels/convert/table.h \
    kernels/convert/types.h \
    kernels/convert/user_table.h

AM_CPPFLAGS += $(SLEEF_CFLAGS)
libinternal_la_LIBADD += $(SLEEF_LIBS)
