/*
 * Working memory that is too large for a stack. A thread borrows it for one part of a job. It is
 * never given back to the system, but its pages are touched only as they are needed.
 */
#ifndef RSD_LOOPS_WORKSPACE_H
#define RSD_LOOPS_WORKSPACE_H

#include "src/schedule/schedule.h"

struct rsd_workspace {
    _Alignas(RSD_LINE) char depot[2][RSD_TILE_BYTES]; /* one fills while the other drains */
    char lines[RSD_CARRIES][RSD_LINE];
    char *ends[RSD_CARRIES];
    /* It starts a page, so that the planner can keep stores from crossing one. */
    _Alignas(RSD_SMALLEST_PAGE) char stage[RSD_STAGE_BYTES + RSD_LINE];
    int slot;
};

/* Takes no lock. Returns NULL if none is idle, and it may not or cannot map another. */
struct rsd_workspace *rsd_take_workspace(bool may_map);
void rsd_return_workspace(struct rsd_workspace *workspace);

/* Tries to have one for each of `parts` that the machine can run at once. */
void rsd_reserve_workspaces(int parts);

#endif
