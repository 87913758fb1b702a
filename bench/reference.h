/* The loops that every result is checked against, and that the search races. They share no code
 * with the library, and take tensors that are not empty. */
#ifndef BENCH_REFERENCE_H
#define BENCH_REFERENCE_H

#include "bench/job.h"

void reference_copy(const restride_tensor *dst, const restride_tensor *src);

/* Any operation that a suite has, but for a copy, and without its conversion. */
void reference_assemble(const restride_operation *operation);

/* The job's conversion, of `src`. It may round twice on the way to a narrow float, so it matches
 * the library only where the scaled value fits an f32 exactly. */
void reference_convert(const struct job *job, const restride_tensor *src);

#endif
