#include "src/plan/box.h"

#include "src/base/arithmetic.h"

int64_t rsd_count_boxes(const int64_t *extents, const int64_t *box, int count)
{
    int64_t boxes = 1;

    for (int k = 0; k < count; k++)
        if (extents[k] > box[k])
            boxes *= rsd_divide_up(extents[k], box[k]);
    return boxes;
}

/* The power of two, at most `extent`, whose multiples come closest to whole cache lines. */
static int64_t aligning_step(int64_t stride, int64_t extent)
{
    const int64_t lowest_bit = stride & -stride;
    const int64_t whole_lines = lowest_bit < RSD_LINE ? RSD_LINE / (int)lowest_bit : 1;
    return rsd_min(whole_lines, INT64_C(1) << (63 - __builtin_clzll((uint64_t)extent)));
}

/* An extent near `wanted`, and at most `allowed`, for an axis that has `current` so far. */
static int64_t choose_extent(int64_t current, int64_t wanted, int64_t allowed, int64_t whole,
                             int64_t stride)
{
    /* A short remainder would be a slow box of its own. */
    if (whole <= rsd_min(wanted + wanted / 2, allowed))
        return whole;

    const int64_t step = current > 1 ? current : aligning_step(stride, rsd_min(wanted, allowed));
    const int64_t rounded_up = rsd_round_up(wanted, step);
    return rsd_min(whole, rounded_up <= allowed ? rounded_up : allowed / step * step);
}

void rsd_grow_box(int64_t *box, const struct rsd_nest *nest, enum rsd_side side,
                  const uint8_t *order, int64_t run_bytes, int64_t max_volume)
{
    int64_t volume = rsd_volume(box, 0, nest->count);
    int64_t covered = rsd_stride(&nest->axes[0], side);

    for (int i = 0; i < nest->count && covered < run_bytes; i++) {
        const int k = order[i];
        const int64_t whole = nest->axes[k].extent;
        /* Gaps add nothing to a run, and nor do bytes that are read twice. */
        const int64_t stride = rsd_min(rsd_abs(rsd_stride(&nest->axes[k], side)), covered);
        if (stride == 0)
            return;

        if (box[k] < whole) {
            const int64_t others = volume / box[k], allowed = max_volume / others;
            const int64_t wanted = 1 + rsd_divide_up(run_bytes - covered, stride);
            if (wanted > box[k] && allowed > box[k])
                box[k] = choose_extent(box[k], wanted, allowed, whole, stride);
            if (box[k] < whole)
                return;
            volume = others * whole;
        }
        covered += (whole - 1) * stride;
    }
}
