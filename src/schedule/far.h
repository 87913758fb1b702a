/* Copies whose source comes from memory: small panels, read ahead, in the order of the source. */
#ifndef RSD_SCHEDULE_FAR_H
#define RSD_SCHEDULE_FAR_H

#include "src/schedule/planner.h"

/* What the region leaves out goes in `remainder`; if there is nothing, that gets no axes. */
void rsd_plan_far(struct rsd_region *region, struct rsd_nest *remainder,
                  const struct rsd_nest *nest, struct rsd_planner *planner);

#endif
