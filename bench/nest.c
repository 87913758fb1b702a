#include "bench/nest.h"

enum { INNER_LOOPS = 3 };

static void run_loops(const struct operands *operands, const struct loop *loops, ptrdiff_t depth,
                      struct offsets at, inner_loops_fn *inner)
{
    if (depth == INNER_LOOPS)
        inner(*operands, loops, at);
    else
        for (int64_t i = 0; i < loops->count; i++)
            run_loops(operands, loops + 1, depth - 1, advance(at, *loops, i), inner);
}

void nest_run(const restride_tensor *dst, const restride_tensor *src, const restride_tensor *scales,
              struct operands operands, inner_loops_fn *inner)
{
    struct loop loops[2 * RESTRIDE_MAX_RANK], *const end = loops + COUNT_OF(loops), *first = end;

    /* A dimension of size 1 may have any stride, so it gets no loop. */
    for (int k = src->rank - 1; k >= 0; k--) {
        const int64_t blocks = scales ? scales->sizes[k] : 1, block = src->sizes[k] / blocks;

        if (block > 1)
            *--first = (struct loop){block, {dst->strides[k], src->strides[k], 0}};
        if (blocks > 1)
            *--first = (struct loop){
                blocks, {dst->strides[k] * block, src->strides[k] * block, scales->strides[k]}};
    }
    while (end - first < INNER_LOOPS)
        *--first = (struct loop){.count = 1};
    run_loops(&operands, first, end - first, (struct offsets){dst->offset, src->offset, 0}, inner);
}
