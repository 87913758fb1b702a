#include "bench/nest.h"

static void run_loops(const struct operands *operands, const struct loop *loops, int depth,
                      struct offsets at, inner_loops_fn *inner)
{
    if (depth == INNER_LOOPS)
        inner(*operands, loops, at);
    else
        for (int64_t i = 0; i < loops->count; i++)
            run_loops(operands, loops + 1, depth - 1, advance(at, *loops, i), inner);
}

void nest_run(const restride_tensor *dst, const restride_tensor *src, const double *scales,
              int scaled_dim, inner_loops_fn *inner)
{
    const int64_t dst_size = (int64_t)dst->elem_size, src_size = (int64_t)src->elem_size;
    const struct operands operands = {dst->data, src->data, scales, src->elem_size};
    struct loop loops[RESTRIDE_MAX_RANK], *outermost = loops + RESTRIDE_MAX_RANK;
    int depth = 0;

    /* A dimension of size 1 may have any stride, so it gets no loop. */
    for (int k = src->rank - 1; k >= 0; k--) {
        if (src->sizes[k] > 1) {
            *--outermost = (struct loop){
                src->sizes[k],
                {dst->strides[k] * dst_size, src->strides[k] * src_size, k == scaled_dim}};
            depth++;
        }
    }
    for (; depth < INNER_LOOPS; depth++)
        *--outermost = (struct loop){.count = 1};
    run_loops(&operands, outermost, depth,
              (struct offsets){dst->offset * dst_size, src->offset * src_size, 0}, inner);
}
