/* Random workloads. docs/benchmark.md says how they are drawn. */
#ifndef BENCH_SEARCH_LAYOUTS_H
#define BENCH_SEARCH_LAYOUTS_H

#include "bench/workloads.h"

/* Depends on these two numbers alone. Any 400 in a row have every pair of types, into a dense
 * destination and into one with gaps. */
struct workload random_workload(uint32_t seed, uint32_t index);

#endif
