/* The conversion kernels. Their table is apart from the copy kernels', so that a static program
 * that only copies needs no SLEEF. */
#ifndef RSD_KERNELS_CONVERT_KERNELS_H
#define RSD_KERNELS_CONVERT_KERNELS_H

#include <restride/restride.h>

enum {
    RSD_TYPE_COUNT = RESTRIDE_F64 + 1,
    RSD_FUNCTION_COUNT = RESTRIDE_COS + 1,
    RSD_MAX_LANES = 16 /* floats in the widest vector */
};

/*
 * Scales and biases, of the type that the kernel writes. With period 0 the first of each serves all
 * elements. Otherwise element j takes entry (start + j) mod period, where start < period and
 * period >= RSD_MAX_LANES, and the tables go on to repeat their first RSD_MAX_LANES entries.
 */
struct rsd_factors {
    const void *scales, *biases;
    int64_t start, period;
};

/* Maps `count` consecutive elements at any alignment, and touches no others. `out` may be `in` if
 * the element sizes are equal. Only scaling kernels read `factors`. */
typedef void rsd_convert_kernel(void *out, const void *in, int64_t count,
                                const struct rsd_factors *factors);

/* Types form a ladder: those of 8 and 16 bits, then f32, then f64, then i32 and i64. */
struct rsd_convert_kernels {
    /* [to][from]: between neighbouring rungs, and a few short cuts. NULL for other pairs. */
    rsd_convert_kernel *cast[RSD_TYPE_COUNT][RSD_TYPE_COUNT];

    /* Steps down the ladder after which one more rounding gives what a single one would. */
    rsd_convert_kernel *i64_to_sticky_f64; /* on the way to any narrower type */
    rsd_convert_kernel *f64_to_sticky_f32; /* to f16 and bf16 */
    rsd_convert_kernel *f64_to_whole_f32;  /* to integers of 8 and 16 bits */

    /* [from]: x * scale + bias. It writes f64 from f64, and f32 from f32 and the rung below. */
    rsd_convert_kernel *scale[RSD_TYPE_COUNT];

    /* Without SLEEF, all but relu are NULL. */
    rsd_convert_kernel *function_f32[RSD_FUNCTION_COUNT], *function_f64[RSD_FUNCTION_COUNT];
    rsd_convert_kernel *relu_i64;
};

extern const struct rsd_convert_kernels rsd_convert_portable, rsd_convert_neon, rsd_convert_avx2,
    rsd_convert_avx512;

#endif
