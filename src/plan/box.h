/* A box is an extent for each axis of a nest. Panels and tiles are boxes. */
#ifndef RSD_PLAN_BOX_H
#define RSD_PLAN_BOX_H

#include "src/plan/nest.h"

/* The units in the axes from `first` up to `end`. */
static inline int64_t rsd_volume(const int64_t *box, int first, int end)
{
    int64_t volume = 1;

    for (int k = first; k < end; k++)
        volume *= box[k];
    return volume;
}

/* How many boxes cover `extents`. */
int64_t rsd_count_boxes(const int64_t *extents, const int64_t *box, int count);

/*
 * Grows `box` along the fastest axes of one side, listed in `order`, until its runs there are about
 * `run_bytes` long or it would exceed `max_volume` units. Each extent becomes a multiple of what it
 * was, or the whole axis.
 */
void rsd_grow_box(int64_t *box, const struct rsd_nest *nest, enum rsd_side side,
                  const uint8_t *order, int64_t run_bytes, int64_t max_volume);

#endif
