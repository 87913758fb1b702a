/*
 * A transpose that would have too many read streams goes through the *depot*, a buffer in L2.
 * Each tile is first read in *bands* of a few rows, which are interleaved on the way. That leaves a
 * transpose of larger cells, out of the depot.
 */
#ifndef RSD_SCHEDULE_DEPOT_H
#define RSD_SCHEDULE_DEPOT_H

#include "src/schedule/sweep.h"

/* Returns the cost for RSD_COSTED_UNITS, or -1 if no tile fits. */
int64_t rsd_plan_depot(struct rsd_region *region, struct rsd_nest *remainder,
                       const struct rsd_nest *nest, struct rsd_planner *planner);

#endif
