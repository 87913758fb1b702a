/* The one layout that --shape and its kin describe. */
#ifndef BENCH_LAYOUT_H
#define BENCH_LAYOUT_H

#include "bench/workloads.h"

/* The options' own text, or NULL. */
struct layout {
    const char *shape, *type, *slice, *flip, *permute, *to;
};

/* A view of a dense array, which goes to a dense destination. Dies on a bad option. */
struct workload layout_workload(const struct layout *layout);

#endif
