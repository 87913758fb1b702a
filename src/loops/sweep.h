/* Takes the panels of a box along their route, and prefetches ahead of them. */
#ifndef RSD_LOOPS_SWEEP_H
#define RSD_LOOPS_SWEEP_H

#include "src/loops/route.h"
#include "src/loops/walk.h"

void rsd_run_sweep(struct rsd_worker *worker, char *dst, const char *src,
                   const struct rsd_sweep *sweep, const int64_t *box, struct rsd_part part);

#endif
