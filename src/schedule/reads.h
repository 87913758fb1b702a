/*
 * Panels for a source in memory. One core reads fastest on several *read streams* at once: places
 * far apart, from each of which it goes on in address order, so that the CPU's prefetcher follows
 * all.
 */
#ifndef RSD_SCHEDULE_READS_H
#define RSD_SCHEDULE_READS_H

#include "src/schedule/sweep.h"

/* Adds read streams that are `gap` bytes or more apart, and then lengthens them to fill `size`
 * bytes. Returns how many more times as many it would have liked. */
int64_t rsd_spread_panel(int64_t *panel, const struct rsd_nest *nest, int64_t size, int64_t gap,
                         const struct rsd_planner *planner);

/*
 * Lists the axes in the source's order, but resumes destination runs before too many are open for
 * the carries. Where one axis alone opens too many, it is cut into sections: `section` gets their
 * extents, and `edge` the last one's.
 */
void rsd_order_for_carries(uint8_t *order, struct rsd_tiling *sections, struct rsd_nest *section,
                           int64_t *edge, const int64_t *box, const int64_t *least,
                           struct rsd_planner *planner);

#endif
