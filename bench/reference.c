#include "bench/reference.h"

#include <string.h>

#include "bench/nest.h"

ALWAYS_INLINE void copy_element(const struct operands *operands, struct offsets at, int size)
{
    memcpy(operands->dst + at.dst, operands->src + at.src,
           size ? (size_t)size : operands->elem_size);
}

/* A constant size turns memcpy() into a move or a few, as it would be in a user's own loop. */
static void copy_inner_loops(struct operands operands, const struct loop *loops, struct offsets at)
{
#define SIZE(size)                                                                                 \
    case size:                                                                                     \
        run_inner_loops(operands, loops, at, copy_element, size);                                  \
        break;
#define SIZES_4(base) SIZE((base) + 1) SIZE((base) + 2) SIZE((base) + 3) SIZE((base) + 4)
#define SIZES_16(base) SIZES_4(base) SIZES_4((base) + 4) SIZES_4((base) + 8) SIZES_4((base) + 12)

    switch (operands.elem_size) {
        SIZES_16(0)
        SIZES_16(16)
        SIZES_16(32)
        SIZES_16(48)
    default:
        run_inner_loops(operands, loops, at, copy_element, 0);
    }
}

void reference_copy(const restride_tensor *dst, const restride_tensor *src)
{
    nest_run(dst, src, NULL, -1, copy_inner_loops);
}
