/* Gives each element of a run the scale and bias of its index. */
#ifndef RSD_CONVERT_SCALING_H
#define RSD_CONVERT_SCALING_H

#include "kernels/convert/kernels.h"
#include "src/plan/conversion.h"

/* The shortest period that the kernels take, for factors that recur after `cycle` elements. */
static inline int64_t rsd_period(int64_t cycle)
{
    int64_t period = cycle;
    while (period < RSD_MAX_LANES)
        period += cycle;
    return period;
}

static inline int64_t rsd_table_length(int64_t period)
{
    return period + RSD_MAX_LANES;
}

/* A scale and a bias for each of `extent` indices. */
struct rsd_axis_scaling {
    rsd_convert_kernel *kernel;
    int64_t out_size, in_size; /* of one element; the tables hold the output's type */
    int64_t extent;
    int64_t period; /* of the tables, as in rsd_factors: a multiple of `extent` */
    const char *scales, *biases;
};

/* The run begins `skipped` elements after `position`. */
void rsd_scale_along_axis(const struct rsd_axis_scaling *scaling, char *out, const char *in,
                          int64_t count, const struct rsd_position *position, int64_t skipped);

#endif
