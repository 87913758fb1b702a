#include "src/schedule/box.h"

#include "src/base/arithmetic.h"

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
    /* A remainder joins the last box, so an axis of less than two is taken whole anyway. */
    if (whole <= rsd_min(2 * wanted - 1, allowed))
        return whole;

    const int64_t step = current > 1 ? current : aligning_step(stride, rsd_min(wanted, allowed));
    const int64_t rounded_up = rsd_round_up(wanted, step);
    return rsd_min(whole, rounded_up <= allowed ? rounded_up : allowed / step * step);
}

void rsd_grow_box(int64_t *box, const struct rsd_nest *nest, enum rsd_side side, int64_t run_bytes,
                  int64_t max_volume)
{
    int64_t volume = rsd_volume(box, nest->count);
    int64_t covered = rsd_stride(&nest->axes[0], side);
    uint8_t order[RSD_MAX_AXES];

    rsd_nest_order(order, nest, side);
    for (int i = 0; i < nest->count && covered < run_bytes; i++) {
        const int k = order[i];
        const int64_t whole = nest->axes[k].extent;
        /* A gap that holds a line adds nothing to a run, and nor do bytes that are read twice. */
        const int64_t apart = rsd_abs(rsd_stride(&nest->axes[k], side));
        const int64_t stride = apart < covered + RSD_LINE ? apart : covered;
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

void rsd_span_broadcasts(int64_t *panel, const struct rsd_nest *nest, int64_t most_repeats)
{
    int64_t repeats = 1;

    for (int k = 1; k < nest->count && repeats < most_repeats; k++) {
        const int64_t extent = nest->axes[k].extent;
        if (nest->axes[k].src != 0)
            continue;
        panel[k] = rsd_max(panel[k], extent / rsd_divide_up(extent, most_repeats / repeats));
        repeats *= panel[k];
    }
}

struct rsd_footprint rsd_footprint_of(const int64_t *box, const struct rsd_nest *nest,
                                      enum rsd_side side)
{
    struct rsd_footprint footprint = {1, rsd_stride(&nest->axes[0], side), 0, 0};
    uint8_t order[RSD_MAX_AXES];

    rsd_nest_order(order, nest, side);
    for (int i = 0; i < nest->count; i++) {
        const int k = order[i];
        const int64_t stride = rsd_stride(&nest->axes[k], side);
        if (rsd_abs(stride) >= footprint.span + RSD_LINE) {
            footprint.count *= box[k];
            continue;
        }
        footprint.axes |= rsd_bit(k);
        footprint.span += (box[k] - 1) * rsd_abs(stride);
        footprint.low += (box[k] - 1) * rsd_min(stride, 0);
    }
    return footprint;
}

int64_t rsd_dst_run(int *axis_count, const int64_t *box, const struct rsd_nest *nest)
{
    int64_t bytes = nest->axes[0].dst;
    int k = 0;

    for (; k < nest->count && nest->axes[k].dst == bytes; k++)
        bytes *= box[k];
    *axis_count = k;
    return bytes;
}
