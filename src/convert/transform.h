#ifndef RSD_CONVERT_TRANSFORM_H
#define RSD_CONVERT_TRANSFORM_H

#include <stdbool.h>

#include <restride/restride.h>

struct restride_transform {
    restride_function function;
    int dim;        /* that the scales follow, or -1 */
    int64_t extent; /* the size that `dim` must have */

    /* 0 if `scale` and `bias` serve every element. Otherwise a multiple of `extent`. */
    int64_t period;
    double scale, bias;

    /* One block, laid out for the kernels in both precisions, so that a call prepares nothing. Each
     * has rsd_table_length(period) scales, and then as many biases. */
    double *tables_f64;
    float *tables_f32;
};

extern const restride_transform rsd_identity_transform;

static inline bool rsd_transform_scales(const restride_transform *transform)
{
    return transform->period || transform->scale != 1 || transform->bias != 0;
}

#endif
