/* The tables that end a run. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdio.h>

#include "bench/contest.h"

/* Prints those of the contests that belong to `suite`, have `threads`, and were measured. */
void report_print(FILE *out, const struct suite *suite, int threads, const struct contest *contests,
                  size_t count);

#endif
