/* The passes that take a panel from its source to its destination. */
#ifndef RSD_SCHEDULE_ROUTE_H
#define RSD_SCHEDULE_ROUTE_H

#include "src/schedule/frame.h"

/* A pass that costs more for each line may lose to two passes through the stage. */
enum { RSD_SLOW_LINE_COST = 48 };

/* The streamer takes a cell of this size straight from the source. */
enum { RSD_STREAMED_CELL = 3 * RSD_LINE };

struct rsd_sweep_kind {
    bool converts, streams;
    bool prefetches;        /* the sweep does, for later panels */
    bool kernel_prefetches; /* or a transposer does, within its panel */
    bool joins;             /* see struct rsd_sweep */
};

/* What a sweep does. The nest has the strides of its two sides, and the extents of its box. */
struct rsd_task {
    const struct rsd_nest *nest;
    struct rsd_sweep_kind kind;
};

/* Returns the route's cost for RSD_COSTED_UNITS, or -1 if it needs a stage and
 * the panel is too large for it. */
int64_t rsd_plan_route(struct rsd_route *route, const struct rsd_task *task,
                       const struct rsd_bounds *panel, struct rsd_planner *planner);

/* Whether a conversion is better done in the order of the source, before anything is moved. */
bool rsd_converts_first(const struct rsd_nest *nest, const struct rsd_planner *planner);

#endif
