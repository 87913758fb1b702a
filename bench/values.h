/* The numbers that a workload with types converts. They have so few digits that scaling them is
 * exact, so every right result has the same bits. Each lasts until the next call for its kind. */
#ifndef BENCH_VALUES_H
#define BENCH_VALUES_H

#include "bench/workloads.h"

/* At least `size` bytes of numbers from 0 to 100, in quarters if the type has them. */
void *values_source(restride_type type, size_t size);

struct scales {
    const double *factors, *biases;
    const restride_transform *transform; /* with these */
};

/* All are NULL for a row that is not scaled. */
struct scales values_scales(const struct workload *row);

#endif
