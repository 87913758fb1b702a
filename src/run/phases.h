/* Runs a plan on real addresses: its scratch, its threads and the report of RESTRIDE_VERBOSE. */
#ifndef RSD_RUN_PHASES_H
#define RSD_RUN_PHASES_H

#include "src/plan/plan.h"

/* As a part: all of the job, on as many threads as it is worth. */
#define RSD_ALL_PARTS ((struct rsd_part){0, 0})

/* The plan is for the problem as its operands lie. `part` may be RSD_ALL_PARTS. */
restride_status rsd_run_phases(const struct rsd_problem *problem, const struct rsd_plan *plan,
                               struct rsd_part part);

restride_status rsd_refuse_overlapping_part(void);

#endif
