/*
 * Set conflicts. Lines that are a multiple of a large power of two apart fall in few sets of L1, so
 * a walk across such rows can keep only a few of them there.
 */
#ifndef RSD_SCHEDULE_CONFLICTS_H
#define RSD_SCHEDULE_CONFLICTS_H

#include "src/schedule/frame.h"

enum {
    RSD_L1_WAYS = 8,
    RSD_CONFLICTING_PITCH = 2048, /* rows at a multiple of this fall in one or two sets */
    RSD_MISS_COST = 24,           /* of a load or a store that finds its line gone from L1 */
    RSD_ALL_FIT = INT32_MAX
};

/* A walk over some axes on one side, which keeps a line for each index. */
struct rsd_l1_use {
    int64_t capacity; /* how many of its first indices L1 can hold, or RSD_ALL_FIT */
    int64_t indices, lines, sets;
};
#define RSD_L1_UNUSED                                                                              \
    {                                                                                              \
        RSD_ALL_FIT, 1, 1, 1                                                                       \
    }

/* Adds an axis, outside those that the walk has. */
void rsd_use_l1(struct rsd_l1_use *use, const struct rsd_frame *frame, int k, enum rsd_side side);

/* What conflicts cost a pass that does the `inner` axes first, and then the rest in order. */
int64_t rsd_cost_of_conflicts(const struct rsd_frame *frame, uint64_t inner);

/* Whether a transpose has more destination runs open than their sets hold. */
bool rsd_stores_conflict(const struct rsd_nest *nest);

#endif
