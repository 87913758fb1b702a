/* Workloads by the name that a user gives. */
#ifndef BENCH_LISTS_H
#define BENCH_LISTS_H

#include "bench/workloads.h"

/* Reads a file, a built-in list, or for NULL the default one. Dies if it cannot. */
void list_load(struct workloads *out, const char *name);

#endif
