libinternal_la_SOURCES += \
    kernels/isa.c kernels/isa.h \
    kernels/kernels.h \
    kernels/body/blocks.h \
    kernels/body/channels.h \
    kernels/body/grid.h \
    kernels/body/halves.h \
    kernels/body/interleave.h \
    kernels/body/lane.h \
    kernels/body/map.h \
    kernels/body/move.h \
    kernels/body/one_lane.h \
    kernels/body/ragged.h \
    kernels/body/shuffle.h \
    kernels/body/stream.h \
    kernels/body/transpose.h

kernels/%.lo: BASE_CFLAGS += $(KERNEL_CFLAGS)

include kernels/convert/local.mk
include kernels/portable/local.mk
include kernels/avx2/local.mk
include kernels/avx512/local.mk
include kernels/neon/local.mk
