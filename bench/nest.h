/* Plain nested loops over two tensors, in index order, for the reference copy and conversion. */
#ifndef BENCH_NEST_H
#define BENCH_NEST_H

#include "bench/common.h"

/* Elements into each side, and into the scales. */
struct offsets {
    int64_t dst, src, scale;
};

struct loop {
    int64_t count;
    struct offsets step;
};

struct operands {
    char *dst;
    const char *src;
    size_t elem_size;
    const double *factors;
    const struct job *job;
};

typedef void element_fn(const struct operands *operands, struct offsets at, int variant);
typedef void inner_loops_fn(struct operands operands, const struct loop *loops, struct offsets at);

ALWAYS_INLINE struct offsets advance(struct offsets at, struct loop loop, int64_t index)
{
    return (struct offsets){at.dst + index * loop.step.dst, at.src + index * loop.step.src,
                            at.scale + index * loop.step.scale};
}

/* Three loops are compiled together with their body, so that short ones cost no calls. With a
 * constant body and variant, this is the code that one would write for them by hand. */
ALWAYS_INLINE void run_inner_loops(struct operands operands, const struct loop *loops,
                                   struct offsets at, element_fn *body, int variant)
{
    const struct loop a = loops[0], b = loops[1], c = loops[2];

    for (int64_t i = 0; i < a.count; i++)
        for (int64_t j = 0; j < b.count; j++)
            for (int64_t k = 0; k < c.count; k++)
                body(&operands, advance(advance(advance(at, a, i), b, j), c, k), variant);
}

/* The sides are not empty. Unless `scales` is NULL, its sizes divide them into blocks. */
void nest_run(const restride_tensor *dst, const restride_tensor *src, const restride_tensor *scales,
              struct operands operands, inner_loops_fn *inner);

#endif
