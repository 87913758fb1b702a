/* What the steps of rsd_plan_schedule() share. */
#ifndef RSD_SCHEDULE_PLANNER_H
#define RSD_SCHEDULE_PLANNER_H

#include "src/schedule/box.h"
#include "src/schedule/schedule.h"

struct rsd_planner {
    const struct rsd_set *set;
    const struct rsd_tuning *tuning;
    struct rsd_arena *arena;
    const struct rsd_transfer *transfer;
    const struct rsd_streamer *streamer; /* or NULL, if the destination is to stay in the cache */
    const struct rsd_places *places;     /* or NULL, if no scales follow a dimension */
    enum rsd_effort effort;
    int64_t units;    /* in the whole nest */
    bool is_estimate; /* it passed over something that one run would not pay for */
    enum rsd_candidate candidate;
    unsigned candidates; /* bit set: those that apply to this transfer */
};

/* Whether reading the source again is more work than copying a stage. */
static inline bool rsd_gathers(const struct rsd_nest *nest, const struct rsd_planner *planner)
{
    return planner->transfer->conversion || rsd_cell_bytes(nest, RSD_SRC) < RSD_LINE;
}

/* Notes that a candidate applies, and returns whether it is the one asked for. */
static inline bool rsd_offer(struct rsd_planner *planner, enum rsd_candidate candidate)
{
    planner->candidates |= 1U << candidate;
    return planner->candidate == candidate;
}

/* Costs are in the kernels' quarter cycles. Those of sweeps and regions are for this many units. */
enum { RSD_COSTED_UNITS = 1024 };

/* Whether to spend `planning` on saving `gain` in each box of `units`. */
static inline bool rsd_pays(struct rsd_planner *planner, int64_t planning, int64_t gain,
                            int64_t units)
{
    if (gain <= 0 || planner->effort != RSD_ESTIMATE || gain >= planning ||
        gain * planner->units >= planning * units)
        return gain > 0;
    planner->is_estimate = true;
    return false;
}

#endif
