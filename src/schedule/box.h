/* A box is an extent for each axis of a nest. Panels and tiles are boxes. */
#ifndef RSD_SCHEDULE_BOX_H
#define RSD_SCHEDULE_BOX_H

#include "src/problem/nest.h"

/* Boxes at an edge differ from the rest. These are the bounds on all of them. */
struct rsd_bounds {
    int64_t least[RSD_MAX_AXES], most[RSD_MAX_AXES];
};

static inline int64_t rsd_volume(const int64_t *box, int count)
{
    int64_t volume = 1;

    for (int k = 0; k < count; k++)
        volume *= box[k];
    return volume;
}

static inline void rsd_unit_box(int64_t *box, int count)
{
    for (int k = 0; k < count; k++)
        box[k] = 1;
}

static inline void rsd_whole_box(int64_t *box, const struct rsd_nest *nest)
{
    for (int k = 0; k < nest->count; k++)
        box[k] = nest->axes[k].extent;
}

/*
 * Grows `box` along the fastest axes of one side until its runs there are about `run_bytes` long,
 * or it would exceed `max_volume` units. Each extent becomes a multiple of what it was, or the
 * whole axis.
 */
void rsd_grow_box(int64_t *box, const struct rsd_nest *nest, enum rsd_side side, int64_t run_bytes,
                  int64_t max_volume);

static inline bool rsd_has_broadcast(const struct rsd_nest *nest)
{
    for (int k = 1; k < nest->count; k++)
        if (nest->axes[k].src == 0)
            return true;
    return false;
}

enum { RSD_MOST_REPEATS = 32 };

/* Lets a panel take some indices of each broadcast axis, up to `most_repeats` in all, so that it
 * gathers once what they repeat. */
void rsd_span_broadcasts(int64_t *panel, const struct rsd_nest *nest, int64_t most_repeats);

/* How a box lies on one side: so many stretches of memory, in which no gap holds a whole line. */
struct rsd_footprint {
    int64_t count, span;
    int64_t low;   /* the start of the first, from the box's index 0 */
    uint64_t axes; /* bit set: those that lie within a stretch */
};
struct rsd_footprint rsd_footprint_of(const int64_t *box, const struct rsd_nest *nest,
                                      enum rsd_side side);

/* The leading axes that are contiguous in the destination, in a box. Returns their bytes. */
int64_t rsd_dst_run(int *axis_count, const int64_t *box, const struct rsd_nest *nest);

#endif
