/* The search for layouts on which restride loses to a plain loop, or to two of its own calls. It
 * has too many rows for Google Benchmark's pace, so it runs by itself. */
#ifndef BENCH_SEARCH_SEARCH_H
#define BENCH_SEARCH_SEARCH_H

#include <stdbool.h>

/* Prints a workload file of the worst rows, with the findings in comments. False if a result was
 * wrong. */
bool search_run(void);

#endif
