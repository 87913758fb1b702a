/* One workload, timed under several tunings in turns. */
#ifndef BENCH_TUNE_RACE_H
#define BENCH_TUNE_RACE_H

#include "bench/tune/descent.h"
#include "bench/workloads.h"

/* Gives each entrant's speed over the first's. With `checked`, it dies of a wrong result. */
void race(double *gains, const struct trial *trial, const struct workload *row, bool checked);

#endif
