/* From a panel's extents to a finished sweep: its loops, its route and its prefetching. */
#ifndef RSD_SCHEDULE_SWEEP_H
#define RSD_SCHEDULE_SWEEP_H

#include "src/schedule/route.h"

/* A box of a nest, cut into smaller ones. */
struct rsd_cutting {
    const struct rsd_nest *nest; /* with the extents of the outer box */
    const int64_t *edge;         /* its other extents, where it lies at an edge; or NULL */
    const int64_t *steps;
    const int64_t *least; /* a shorter remainder joins the last step; NULL for `steps` */
    const uint8_t *order; /* of the loops, from the innermost */
};

/* The extent of the last box along an axis. */
static inline int64_t rsd_last_step(int64_t extent, int64_t step, int64_t least)
{
    const int64_t rest = extent % step;
    return extent <= step ? extent : rest >= least ? rest : step + rest;
}

struct rsd_tiling rsd_plan_tiling(const struct rsd_cutting *cutting, struct rsd_arena *arena);

/* Adds its cost for RSD_COSTED_UNITS to `*cost`. Returns NULL if the panel is too large for a stage
 * that it needs, which one of a single unit never is. */
const struct rsd_sweep *rsd_plan_sweep(int64_t *cost, const struct rsd_cutting *cutting,
                                       struct rsd_sweep_kind kind, struct rsd_planner *planner);

#endif
