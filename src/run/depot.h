/* Takes the tiles of a strip through the depot. */
#ifndef RSD_RUN_DEPOT_H
#define RSD_RUN_DEPOT_H

#include "src/run/route.h"
#include "src/run/walk.h"
#include "src/run/workspace.h"

void rsd_run_through_depot(struct rsd_worker *worker, char *dst, const char *src,
                           const struct rsd_region *region, const int64_t *strip,
                           struct rsd_part part, struct rsd_workspace *workspace);

#endif
