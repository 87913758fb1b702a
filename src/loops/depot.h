/* Takes the tiles of a section through the depot. */
#ifndef RSD_LOOPS_DEPOT_H
#define RSD_LOOPS_DEPOT_H

#include "src/loops/route.h"
#include "src/loops/walk.h"
#include "src/loops/workspace.h"

void rsd_run_through_depot(struct rsd_worker *worker, char *dst, const char *src,
                           const struct rsd_region *region, const int64_t *section,
                           struct rsd_part part, struct rsd_workspace *workspace);

#endif
