/* What a caller asks of a conversion, besides its types. */
#ifndef RSD_CONVERT_TRANSFORM_H
#define RSD_CONVERT_TRANSFORM_H

#include "src/convert/scaling.h"

struct restride_transform {
    restride_function function;
    unsigned flags;
    bool is_scaled;
    int dim;        /* that the scales follow, or -1 */
    int64_t extent; /* the size that `dim` must have */

    /* 0 if one scale and bias serve every element. Otherwise a multiple of `extent`. */
    int64_t cycle;
    union rsd_scale_and_bias uniform_f64, uniform_f32;

    /* One block, laid out for the kernels in both precisions, so that a call prepares nothing. Each
     * has rsd_table_length(cycle) scales, and then as many biases. */
    double *tables_f64;
    float *tables_f32;
};

extern const restride_transform rsd_identity_transform;

#endif
