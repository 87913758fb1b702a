/* A panel as one pass sees it: only the axes that it spans, sorted and merged for its two sides. */
#ifndef RSD_SCHEDULE_FRAME_H
#define RSD_SCHEDULE_FRAME_H

#include "src/schedule/planner.h"

struct rsd_frame_axis {
    int64_t extent, most; /* in the smallest panel, and in the largest */
    int64_t src, dst, place;
    struct rsd_length length;
};

/* axes[0] is the cell, as in a nest. It counts bytes, but for the conversion elements. */
struct rsd_frame {
    int count;
    bool keeps_order;   /* its stores must come in the order of its axes */
    bool is_whole_copy; /* its pass is all that a near copy has */
    bool prefetches;    /* its lines may be beyond L2, and no sweep prefetches them */
    int64_t units;      /* of the nest, in the smallest panel */
    int64_t dwell;      /* how many elements of a conversion's run share a place */
    struct rsd_frame_axis axes[RSD_MAX_AXES];
};

/* A stride for each axis of the nest. */
struct rsd_strides {
    int64_t of[RSD_MAX_AXES];
};

struct rsd_frame_sides {
    const struct rsd_strides *src, *dst;
    const struct rsd_strides *places; /* modulo `cycle`; or NULL, if there are none */
    int64_t cycle;
    bool converts;
    bool keeps_order; /* of the axes, for a destination that may overlap itself */
    bool is_whole_copy, prefetches;
};

void rsd_frame_of(struct rsd_frame *frame, const struct rsd_bounds *panel, int count,
                  struct rsd_frame_sides sides);

/* Cells that overlap in the source are sliding windows. This cuts them into pieces of one step,
 * which a transposer can take. Returns false for any other frame. */
bool rsd_cut_windows(struct rsd_frame *finer, const struct rsd_frame *frame);

static inline bool rsd_is_fixed(const struct rsd_frame_axis *axis)
{
    return axis->length.follows == RSD_FIXED;
}

/* How often the smallest panel repeats the cell and the axes in the bit set `within`. */
static inline int64_t rsd_count_planes(const struct rsd_frame *frame, uint64_t within)
{
    int64_t count = 1;

    for (int k = 1; k < frame->count; k++)
        count *= within & rsd_bit(k) ? 1 : frame->axes[k].extent;
    return count;
}

#endif
