/* A conversion as a short chain of kernels, which the copy driver applies to runs of elements. */
#ifndef RSD_CONVERT_PIPELINE_H
#define RSD_CONVERT_PIPELINE_H

#include "kernels/isa.h"
#include "src/convert/scaling.h"

/* The longest chain: u8 to f32, to f64, a scale, a function, to i32; or the reverse. */
enum { RSD_MAX_STAGES = 5 };

/* It points into itself, so it must stay where it was built. */
struct rsd_pipeline {
    struct rsd_conversion filter;
    rsd_convert_kernel *stages[RSD_MAX_STAGES];
    int stage_count;
    int64_t chunk; /* elements that pass through all stages before the next ones start */

    /* One scale and bias for all elements. */
    struct rsd_factors factors;
    union {
        float f32[2];
        double f64[2];
    } scale_and_bias;

    int axis_stage; /* the stage that goes through `axis`, or -1 */
    struct rsd_axis_scaling axis;
};

/* Checks the types and the transform, which may be NULL. The result borrows the transform's
 * tables. */
restride_status rsd_build_pipeline(struct rsd_pipeline *out, restride_type dst_type,
                                   restride_type src_type, const restride_transform *transform,
                                   enum rsd_isa isa);

/* The same in one block from malloc(), with its own tables. */
restride_status rsd_create_pipeline(struct rsd_pipeline **out, restride_type dst_type,
                                    restride_type src_type, const restride_transform *transform,
                                    enum rsd_isa isa);

#endif
