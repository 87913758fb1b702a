/* Gives each element of a run the scale and bias of its index. */
#ifndef RSD_CONVERT_SCALING_H
#define RSD_CONVERT_SCALING_H

#include "kernels/convert/kernels.h"
#include "src/problem/conversion.h"

/* A cycle that the kernels take, for factors that recur after `elements`. */
static inline int64_t rsd_kernel_cycle(int64_t elements)
{
    while (elements < RSD_LONGEST_BATCH)
        elements *= 2;
    return elements;
}

/* Enough for a run of any length, from any start. */
static inline int64_t rsd_table_length(int64_t cycle)
{
    return cycle + RSD_LONGEST_BATCH;
}

/* One of each, for all elements. */
union rsd_scale_and_bias {
    float f32[2];
    double f64[2];
};

struct rsd_scaling;

/* Runs the kernel with the factors of each element. They begin `skipped` after `position`. */
typedef void rsd_scaler(const struct rsd_scaling *scaling, char *out, const char *in, int64_t count,
                        const struct rsd_position *position, int64_t skipped);

struct rsd_scaling {
    rsd_converter *kernel;
    rsd_scaler *scale;
    struct rsd_factors factors; /* from index 0; their cycle is a multiple of `extent` */
    int64_t extent;             /* how many indices there are */
    const struct rsd_blocks *blocks;
    int64_t out_size, in_size, factor_size;
};

rsd_scaler rsd_scale_by_index;

#endif
