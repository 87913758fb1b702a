/* The loops that every result is checked against, and that the search races. They share no code
 * with the library, and take tensors that are not empty. */
#ifndef BENCH_REFERENCE_H
#define BENCH_REFERENCE_H

#include "bench/cast.h"

/* Copies element by element in index order. */
void reference_copy(const restride_tensor *dst, const restride_tensor *src);

/* What is added to each element after it is scaled. */
#define REFERENCE_BIAS 2.0

/* Converts likewise, with rounding and saturation. It may round twice on the way to a narrow float,
 * so it matches the library only where the scaled value fits an f32 exactly. */
void reference_convert(const restride_tensor *dst, const restride_tensor *src,
                       const struct cast *cast, const double *scales);

#endif
