/* The panel: a line of each source run by long destination runs, small enough for L1. */
#include "src/base/arithmetic.h"
#include "src/plan/box.h"
#include "src/plan/pattern.h"
#include "src/plan/planner.h"

/* In a longer destination row, a partial line at each end is lost in the noise. */
enum { SHORT_ROW = 2048 };

/* The bytes that come from memory with each unit of one side, in sixteenths: small gaps do. */
static int64_t loaded_sixteenths(const struct rsd_schedule *s, enum rsd_side side)
{
    const int64_t unit = rsd_stride(&s->nest.axes[0], side);
    int64_t units = s->nest.axes[0].extent, span = units * unit;

    for (int i = 1; i < s->nest.count && span < RSD_SRC_RUN; i++) {
        const struct rsd_axis *const axis = &s->nest.axes[rsd_order(s, side)[i]];
        const int64_t extent = rsd_min(axis->extent, RSD_SRC_RUN);
        span += (extent - 1) * rsd_min(rsd_abs(rsd_stride(axis, side)), span + RSD_LINE);
        units *= extent;
    }
    return rsd_max(16 * span / units, 16 * unit);
}

/* The units that a panel should have. With prefetching, more would mean longer bursts of it. */
static int64_t wanted_volume(const struct rsd_schedule *s, const struct rsd_planner *planner,
                             int64_t max_bytes)
{
    if (!s->prefetches[RSD_SRC])
        return max_bytes / s->nest.axes[0].src;

    const int64_t loaded = loaded_sixteenths(s, RSD_SRC) +
                           (s->prefetches[RSD_DST] ? loaded_sixteenths(s, RSD_DST) : 0);
    return 16 * rsd_min(planner->thresholds.least_panel, max_bytes) / loaded;
}

/*
 * A carry joins the runs of one destination row, which ends at the first axis that is fast in the
 * source. Each row costs a partial line, and so a read, unless the panel takes it whole. Returns
 * the row's length if that is worth doing, or else 0.
 */
static int64_t short_row(const struct rsd_nest *nest, int dense_axes)
{
    for (int k = 1; k < dense_axes; k++) {
        const struct rsd_axis *const axis = &nest->axes[k];
        if (axis->dst > RSD_DST_RUN && rsd_abs(axis->src) < RSD_SRC_RUN)
            return axis->dst <= SHORT_ROW ? axis->dst : 0;
    }
    return 0;
}

static void grow_panel(struct rsd_schedule *s, const struct rsd_planner *planner, int64_t max_bytes)
{
    const struct rsd_nest *const nest = &s->nest;
    const struct rsd_axis unit = nest->axes[0];
    const int64_t max_volume = max_bytes / unit.src, wanted = wanted_volume(s, planner, max_bytes);
    const int64_t max_run = s->filtered ? rsd_min(wanted, RSD_FILTERED_BYTES / unit.dst) : wanted;

    if (planner->units <= max_run) {
        for (int k = 0; k < nest->count; k++)
            s->panel[k] = nest->axes[k].extent;
        return;
    }

    int64_t run = RSD_DST_RUN / rsd_min(unit.src, unit.dst);
    rsd_grow_box(s->panel, nest, RSD_SRC, s->gather.src_order, RSD_LINE / s->gather.spacing,
                 max_volume);
    rsd_grow_box(s->panel, nest, RSD_DST, s->dst_order, run * unit.dst, max_volume);
    if (s->route == RSD_STREAMED)
        rsd_grow_box(s->panel, nest, RSD_DST, s->dst_order, short_row(nest, planner->dense_axes),
                     max_volume);

    /* What it still lacks comes from longer destination runs. */
    while (run < max_run) {
        const int64_t volume = rsd_volume(s->panel, 0, nest->count);
        if (volume >= wanted - wanted / 4)
            break;
        run = rsd_min(max_run, rsd_max(run + run / 2, run * wanted / volume));
        rsd_grow_box(s->panel, nest, RSD_DST, s->dst_order, run * unit.dst,
                     rsd_min(max_volume, wanted + wanted / 4));
    }
}

/* Points the gather's strides at the stage. Returns whether the driver has room for the panel. */
static bool lay_out_stage(struct rsd_schedule *s, const struct rsd_planner *planner)
{
    const struct rsd_nest *const nest = &s->nest;

    s->run_axes = 1;
    while (s->run_axes < planner->run_axes &&
           s->panel[s->run_axes - 1] == nest->axes[s->run_axes - 1].extent)
        s->run_axes++;
    s->dense_axes = (int)rsd_min(s->run_axes, planner->dense_axes);
    if (s->route == RSD_DIRECT)
        return true;

    int64_t size = nest->axes[0].src;
    for (int k = 0; k < nest->count; k++) {
        if (k == s->run_axes)
            size = rsd_round_up(size, RSD_LINE);
        s->gather.nest.axes[k].dst = size;
        size *= s->panel[k];
    }
    s->gather.sink = rsd_round_up(size, RSD_LINE);
    if (s->gather.spacing > 1)
        size += s->gather.sink;

    const int64_t run_bytes = rsd_volume(s->panel, 0, s->run_axes) * nest->axes[0].dst;
    return size <= RSD_STAGE_BYTES && (!s->filtered || run_bytes <= RSD_FILTERED_BYTES) &&
           rsd_volume(s->panel, s->run_axes, nest->count) <= RSD_CARRIES;
}

static int64_t table_entries(const struct rsd_schedule *s)
{
    const int64_t gather = rsd_grid_entries(&s->method, &s->gather, s->panel);
    const int64_t pieces = rsd_volume(s->panel, s->dense_axes, s->run_axes);
    const int64_t runs = rsd_volume(s->panel, s->run_axes, s->nest.count);

    return s->route == RSD_DIRECT ? gather : gather + pieces + runs;
}

/* Finds the largest panel that fits the driver. A shuffle's is made of whole periods, so that there
 * may be none. Without a shuffle, the method is whatever suits the panel. */
static bool fit_panel(struct rsd_schedule *s, const struct rsd_planner *planner,
                      const struct rsd_shuffle *shuffle)
{
    const struct rsd_period period = shuffle ? shuffle->period : (struct rsd_period){0, 1};

    for (int64_t max_bytes = planner->thresholds.most_panel;; max_bytes /= 2) {
        for (int k = 0; k < s->nest.count; k++)
            s->panel[k] = rsd_period_extent(&s->nest, period, k);
        grow_panel(s, planner, max_bytes);
        if (lay_out_stage(s, planner)) {
            s->method =
                shuffle ? rsd_shuffle_method(shuffle) : rsd_choose_method(&s->gather, s->panel);
            if (table_entries(s) <= RSD_TABLE_ENTRIES)
                return true;
        }
        if (max_bytes == 0)
            return false;
    }
}

/* Returns whether the panel and the method are still sound. */
static bool try_shuffle(struct rsd_schedule *s, const struct rsd_planner *planner, int64_t bytes)
{
    const bool staged = s->route != RSD_DIRECT;
    struct rsd_gather gather = s->gather;

    /* On a stage the period lies in one run, whatever the present panel is. */
    if (staged)
        rsd_nest_make_dense(&gather.nest, RSD_DST, s->nest.axes[0].src);
    const struct rsd_shuffle shuffle = rsd_choose_shuffle(
        &gather, staged ? planner->run_axes : s->nest.count, bytes, s->method.cost);
    if (!shuffle.shuffler || !rsd_build_pattern(&s->pattern, &shuffle, &gather))
        return true;
    return fit_panel(s, planner, &shuffle);
}

void rsd_plan_panel(struct rsd_schedule *s, const struct rsd_planner *planner)
{
    const int64_t bytes = planner->units * s->nest.axes[0].src;

    fit_panel(s, planner, NULL);
    if (rsd_shuffle_may_pay(rsd_cell_bytes(&s->nest, RSD_SRC), bytes, s->method.cost) &&
        !try_shuffle(s, planner, bytes))
        fit_panel(s, planner, NULL);
}
