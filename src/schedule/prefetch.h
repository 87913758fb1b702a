/* Which source lines a sweep prefetches, and when. */
#ifndef RSD_SCHEDULE_PREFETCH_H
#define RSD_SCHEDULE_PREFETCH_H

#include "src/schedule/planner.h"

/* The lines of a box whose neighbour starts `step` bytes on. None, if they are not worth a list. */
struct rsd_lines rsd_list_lines(const struct rsd_nest *nest, const int64_t *box, int64_t step,
                                struct rsd_arena *arena);

/* The sweep has its route, and at least one loop. `panel` is the smallest. */
void rsd_plan_prefetching(struct rsd_sweep *sweep, const struct rsd_nest *nest,
                          const int64_t *panel, struct rsd_planner *planner);

#endif
