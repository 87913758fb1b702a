/* Steps a small box through a larger one: tiles through a nest, panels through a tile. */
#ifndef RSD_RUN_WALK_H
#define RSD_RUN_WALK_H

#include "src/base/arithmetic.h"
#include "src/plan/nest.h"

struct rsd_walk {
    struct rsd_offset at;
    int64_t box[RSD_MAX_AXES]; /* the present one, which an edge may cut short */
    uint64_t cut;              /* bit set: the axes where one does */

    const struct rsd_axis *axes;
    const int64_t *bounds, *steps;
    int loop_count;
    uint8_t loops[RSD_MAX_AXES]; /* the axes that take more than one step, innermost first */
    int64_t indices[RSD_MAX_AXES];
};

static inline void rsd_walk_to(struct rsd_walk *walk, int k, int64_t index)
{
    const int64_t moved = index - walk->indices[k];

    walk->at.src += moved * walk->axes[k].src;
    walk->at.dst += moved * walk->axes[k].dst;
    walk->indices[k] = index;
    walk->box[k] = rsd_min(walk->steps[k], walk->bounds[k] - index);
    walk->cut &= ~(UINT64_C(1) << k);
    walk->cut |= (uint64_t)(walk->box[k] < walk->steps[k]) << k;
}

/* `bounds` and `steps` must last as long as the walk. */
static inline void rsd_walk_start(struct rsd_walk *walk, const struct rsd_nest *nest,
                                  const uint8_t *order, struct rsd_offset origin,
                                  const int64_t *bounds, const int64_t *steps)
{
    walk->at = origin;
    walk->cut = 0;
    walk->axes = nest->axes;
    walk->bounds = bounds;
    walk->steps = steps;
    walk->loop_count = 0;
    for (int i = 0; i < nest->count; i++) {
        const int k = order[i];
        walk->indices[k] = 0;
        walk->box[k] = rsd_min(steps[k], bounds[k]);
        walk->cut |= (uint64_t)(bounds[k] < steps[k]) << k;
        if (bounds[k] > steps[k])
            walk->loops[walk->loop_count++] = (uint8_t)k;
    }
}

/* Goes to the box that is `count` steps from the start. */
static inline void rsd_walk_seek(struct rsd_walk *walk, int64_t count)
{
    for (int i = 0; count > 0 && i < walk->loop_count; i++) {
        const int k = walk->loops[i];
        const int64_t boxes = rsd_divide_up(walk->bounds[k], walk->steps[k]);
        rsd_walk_to(walk, k, count % boxes * walk->steps[k]);
        count /= boxes;
    }
}

/* Returns the axis that it advanced along, or -1 after the last box. */
static inline int rsd_walk_next(struct rsd_walk *walk)
{
    for (int i = 0; i < walk->loop_count; i++) {
        const int k = walk->loops[i];
        const int64_t index = walk->indices[k] + walk->steps[k];
        if (index + walk->steps[k] <= walk->bounds[k]) { /* the usual step, to a whole box */
            walk->indices[k] = index;
            walk->at.src += walk->steps[k] * walk->axes[k].src;
            walk->at.dst += walk->steps[k] * walk->axes[k].dst;
            return k;
        }
        if (index < walk->bounds[k]) {
            rsd_walk_to(walk, k, index);
            return k;
        }
        rsd_walk_to(walk, k, 0);
    }
    return -1;
}

#endif
