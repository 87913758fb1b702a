/* The read of a result, which streaming stores would send to memory. */
#ifndef BENCH_READING_H
#define BENCH_READING_H

#include "bench/job.h"

/* A contender that runs this one, and then sums the job's bytes of the destination. */
struct contender then_read(struct contender contender, const struct job *job);

#endif
