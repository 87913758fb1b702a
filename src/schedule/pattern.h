/* The windows that make up each vector of a shuffle's period. */
#ifndef RSD_SCHEDULE_PATTERN_H
#define RSD_SCHEDULE_PATTERN_H

#include "src/schedule/frame.h"

/* What a shuffle repeats: every axis below `axis`, and `extent` indices of that one. */
struct rsd_period {
    int axis;
    int64_t extent;
};

static inline int64_t rsd_period_extent(const struct rsd_frame *frame, struct rsd_period period,
                                        int k)
{
    return k < period.axis ? frame->axes[k].extent : period.extent;
}

/*
 * A window may take in the gaps between cells, but not reach past the outermost ones, nor into a
 * gap that could hold a page. So it keeps to one *cluster* of the period's source: the axes in the
 * bit set, whose span is `size`.
 */
struct rsd_cluster {
    uint64_t axes;
    int64_t size;
};
struct rsd_cluster rsd_find_cluster(const struct rsd_frame *frame, struct rsd_period period);

/* Returns NULL if a vector needs too many windows, or the arena has no room. */
struct rsd_pattern *rsd_build_pattern(const struct rsd_frame *frame, struct rsd_period period,
                                      const struct rsd_shuffler *shuffler, struct rsd_arena *arena);

#endif
