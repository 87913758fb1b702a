/* Copies whose data is in a cache: one kernel for all of it, or panels that fit L1. */
#ifndef RSD_SCHEDULE_NEAR_H
#define RSD_SCHEDULE_NEAR_H

#include "src/schedule/sweep.h"

/* Its panels are no larger than `edge`, which may be NULL: see struct rsd_cutting. */
const struct rsd_sweep *rsd_plan_near_sweep(const struct rsd_nest *nest, const int64_t *edge,
                                            struct rsd_planner *planner);

#endif
