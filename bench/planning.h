/* What planning costs, in rows that are small enough to show it. */
#ifndef BENCH_PLANNING_H
#define BENCH_PLANNING_H

#include "bench/job.h"

/* The run of a plan that is made now, with the job's options. */
struct contender prepared_plan(const struct job *job);

/* For a small job, enters a prepared plan's run, and a call on a layout that restride cannot have
 * kept a plan for. */
void planning_enter(struct contest *contest, const struct job *job);

#endif
