/* What the steps of rsd_plan_schedule() share. */
#ifndef RSD_PLAN_PLANNER_H
#define RSD_PLAN_PLANNER_H

#include "src/plan/schedule.h"

/* Run lengths in bytes. They follow from DRAM and the prefetchers, not from the caches' sizes. */
enum {
    RSD_DST_RUN = 256, /* scattered stores reach the speed of sequential ones from here */
    RSD_SRC_RUN = 1024 /* and so do scattered loads, if they are prefetched */
};

/* In bytes. A copy's footprint is what it reads plus what it writes. */
struct rsd_thresholds {
    int64_t thread;      /* the work that pays for waking a thread */
    int64_t prefetch;    /* the footprint from which lines start to come from memory */
    int64_t stream;      /* the footprint from which a reader would not find the result cached */
    int64_t least_panel; /* enough to hide the driver's work */
    int64_t most_panel;  /* leaves L1 room for the source lines that pass through */
    int64_t least_tile;  /* far enough ahead for a prefetch to arrive */
};

struct rsd_planner {
    struct rsd_thresholds thresholds;
    int64_t units;  /* in the whole nest */
    int dense_axes; /* the inner axes that are contiguous in the destination */
    int run_axes;   /* those that a run of the stage may span */
};

/* Once the route is chosen: sets the panel, the stage's layout and the method. */
void rsd_plan_panel(struct rsd_schedule *schedule, const struct rsd_planner *planner);

/* And then the tile, and the order of its panels. */
void rsd_plan_tile(struct rsd_schedule *schedule, const struct rsd_planner *planner);

#endif
