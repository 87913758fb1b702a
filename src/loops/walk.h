/* Steps through the boxes of a tiling: sections, tiles or panels. */
#ifndef RSD_LOOPS_WALK_H
#define RSD_LOOPS_WALK_H

#include "src/schedule/schedule.h"

static inline int64_t rsd_length_in(struct rsd_length length, const int64_t *box)
{
    return length.per_index * box[length.follows];
}

struct rsd_walk {
    const struct rsd_tiling_loop *loops;
    int loop_count;
    struct rsd_offset at;
    bool box_has_changed;
    struct rsd_counter {
        int64_t left, steps; /* before the last box: from here, and from the first */
        int64_t last;        /* that box's extent */
    } counters[RSD_MAX_AXES];
    int64_t box[RSD_BOX_ENTRIES]; /* set only along the loops' axes */
};

static inline void rsd_set_extent(struct rsd_walk *walk, int i)
{
    const struct rsd_counter *const counter = &walk->counters[i];
    const int64_t extent = counter->left > 0 ? walk->loops[i].step : counter->last;

    walk->box_has_changed |= walk->box[walk->loops[i].axis] != extent;
    walk->box[walk->loops[i].axis] = extent;
}

/* Where the share of `part` starts, among `count` things that `parts` parts divide evenly. */
static inline int64_t rsd_share(int64_t count, int part, int parts)
{
    return count / parts * part + count % parts * part / parts;
}

struct rsd_part {
    int index, count;
};
#define RSD_WHOLE ((struct rsd_part){0, 1})

/* Starts at the first box of a part's share of `outer`, and returns how many are in that share. */
static inline int64_t rsd_start_walk(struct rsd_walk *walk, const struct rsd_tiling *tiling,
                                     const int64_t *outer, struct rsd_part part)
{
    int64_t boxes = 1, first = 0;

    RSD_CHECK(tiling->count >= 0);
    walk->loops = tiling->loops;
    walk->loop_count = tiling->count;
    walk->at = (struct rsd_offset){0, 0};
    walk->box[RSD_FIXED] = 1;
    walk->box_has_changed = true;
    for (int i = 0; i < tiling->count; i++) {
        const struct rsd_tiling_loop *const loop = &tiling->loops[i];
        const int64_t extent = rsd_length_in(loop->extent, outer);
        const int64_t steps = (extent - loop->least) / loop->step;
        RSD_CHECK(extent >= loop->least);
        walk->counters[i] = (struct rsd_counter){steps, steps, extent - steps * loop->step};
        walk->box[loop->axis] = steps > 0 ? loop->step : extent;
        boxes *= steps + 1;
    }
    if (part.count > 1) {
        first = rsd_share(boxes, part.index, part.count);
        boxes = rsd_share(boxes, part.index + 1, part.count) - first;
    }
    for (int i = 0; first > 0 && i < tiling->count; i++) {
        struct rsd_counter *const counter = &walk->counters[i];
        const int64_t index = first % (counter->steps + 1);
        first /= counter->steps + 1;
        counter->left -= index;
        walk->at.src += index * tiling->loops[i].stride.src;
        walk->at.dst += index * tiling->loops[i].stride.dst;
        rsd_set_extent(walk, i);
    }
    return boxes;
}

/* How many boxes from here on have this one's size, and follow it along the innermost loop. */
static inline int64_t rsd_alike_boxes(const struct rsd_walk *walk)
{
    const struct rsd_counter *const counter = walk->counters;

    if (walk->loop_count == 0 || counter->left == 0)
        return 1;
    return counter->left + (counter->last == walk->loops->step);
}

/* Goes `count` boxes on, of which only the last may leave the innermost loop. Returns the loop that
 * made that step. After the last box comes the first again. */
static inline int rsd_walk_on(struct rsd_walk *walk, int64_t count)
{
    int i = 0;

    for (; i < walk->loop_count; i++, count = 1) {
        struct rsd_counter *const counter = &walk->counters[i];
        const bool starts_over = count > counter->left;
        const int64_t steps = starts_over ? counter->left - counter->steps : count;
        walk->at.src += steps * walk->loops[i].stride.src;
        walk->at.dst += steps * walk->loops[i].stride.dst;
        counter->left -= steps;
        rsd_set_extent(walk, i);
        if (!starts_over)
            break;
    }
    return i;
}

#endif
