/* The conversion kernels, and how an instruction set lists them. */
#ifndef RSD_KERNELS_CONVERT_KERNELS_H
#define RSD_KERNELS_CONVERT_KERNELS_H

#include "kernels/convert/types.h"
#include "kernels/kernels.h"

enum {
    RSD_FUNCTION_COUNT = RESTRIDE_COS + 1,
    RSD_LONGEST_BATCH = 64 /* the elements that any kernel converts at once */
};

/*
 * Scales and biases, in the working type. With cycle 0 the first of each serves all elements.
 * Otherwise element j takes entry (start + j) mod cycle, where start < cycle and
 * cycle >= RSD_LONGEST_BATCH. A kernel reads a batch's entries side by side, so the tables must go
 * on past the cycle's end, as far as any batch of the run reaches.
 */
struct rsd_factors {
    const void *scales, *biases;
    int64_t start, cycle;
};

/* Converts `count` consecutive elements at any alignment, and touches no others. `out` may be `in`
 * if the element sizes are equal. Only scaling kernels read `factors`. */
typedef void rsd_converter(char *out, const char *in, int64_t count,
                           const struct rsd_factors *factors);

struct rsd_converters {
    /* [to][from], for every two types that differ. */
    rsd_converter *cast[RSD_TYPE_COUNT][RSD_TYPE_COUNT];
    /* [to][from]: x * scale + bias. Any other pair scales into its working type, and is cast. */
    rsd_converter *scale[RSD_TYPE_COUNT][RSD_TYPE_COUNT];
    /* For f32, f64 and i64. */
    rsd_converter *relu[RSD_TYPE_COUNT];
};

/* Every function but relu. No set's descriptor points to these, so that a static program that only
 * copies needs no SLEEF. */
struct rsd_sleef_converters {
    rsd_converter *f32[RSD_FUNCTION_COUNT], *f64[RSD_FUNCTION_COUNT];
};

#define RSD_DECLARE_SLEEF(isa, suffix) extern const struct rsd_sleef_converters rsd_sleef_##suffix;
RSD_BUILT_SETS(RSD_DECLARE_SLEEF)

#endif
