/* Plain loops in the nest's own order, for copies that are one run, tiny, or bound to an order. */
#ifndef RSD_RUN_LOOPS_H
#define RSD_RUN_LOOPS_H

#include "src/run/job.h"

/* The pointers are those of index 0: the nest's origin is not added. */
void rsd_copy_loops(char *to, const char *from, const struct rsd_nest *nest);

/* One part's share of a job that is not empty. */
void rsd_run_loops(const struct rsd_job *job, int part, int parts);

#endif
