#include "src/plan/schedule.h"

#include <limits.h>

#include "src/base/arithmetic.h"
#include "src/plan/box.h"
#include "src/plan/pattern.h"

/* Run lengths in bytes. They follow from DRAM and the prefetchers, not from the caches' sizes. */
enum {
    DST_RUN = 256,          /* scattered stores reach the speed of sequential ones from here */
    SRC_RUN = 1024,         /* and so do scattered loads, if they are prefetched */
    SHORT_ROW = 2048,       /* in longer destination rows, a partial line at each end is noise */
    PREFETCH_BURSTS = 3072, /* a CPU drops prefetches beyond two bursts of half this */
    FILTER_RUN = 32         /* elements: fewer are not worth a call to a filter */
};

/* No address space is larger. Within it, the planner's products cannot overflow. */
#define LARGEST_SPAN (INT64_C(1) << 56)

/* In bytes. A copy's footprint is what it reads plus what it writes. */
struct thresholds {
    int64_t thread;      /* the work that pays for waking a thread */
    int64_t prefetch;    /* the footprint from which lines start to come from memory */
    int64_t stream;      /* the footprint from which a reader would not find the result cached */
    int64_t least_panel; /* enough to hide the driver's work */
    int64_t most_panel;  /* leaves L1 room for the source lines that pass through */
    int64_t least_tile;  /* far enough ahead for a prefetch to arrive */
};

static struct thresholds thresholds_for(const struct rsd_caches *caches)
{
    return (struct thresholds){
        .thread = caches->l2 / 2,
        .prefetch = caches->last_level * 3 / 8,
        .stream = caches->last_level * 7 / 8,
        .least_panel = rsd_min(caches->l1 * 3 / 32, PREFETCH_BURSTS),
        .most_panel = rsd_min(caches->l1 / 2, RSD_STAGE_BYTES * 4 / 5),
        .least_tile = caches->l1,
    };
}

/* What the steps below share. */
struct planner {
    struct rsd_schedule *schedule;
    const struct rsd_nest *nest;
    struct thresholds thresholds;
    int64_t units, footprint;
    int dense_axes; /* the inner axes that are contiguous in the destination */
    int64_t dense_units;
    int run_axes; /* those that a run of the stage may span */
};

/* Windows that overlap, as im2col's do, fold into odd cells. Unfolded they are a transpose. */
static void unfold_overlapping_cell(struct rsd_nest *nest)
{
    const int64_t cell = rsd_cell_bytes(nest, RSD_SRC);
    const struct rsd_axis unit = nest->axes[0];

    for (int k = 1; k < nest->count && cell < RSD_MAX_TRANSPOSED_CELL; k++) {
        const int64_t step = rsd_abs(nest->axes[k].src);
        if (step == 0 || step >= cell || cell % step != 0 || step % unit.src != 0)
            continue;
        for (int i = nest->count++; i > 1; i--)
            nest->axes[i] = nest->axes[i - 1];
        nest->axes[0].extent = step / unit.src;
        nest->axes[1] = (struct rsd_axis){cell / step, step, rsd_cell_bytes(nest, RSD_DST)};
        return;
    }
}

static void find_runs(struct planner *planner)
{
    const struct rsd_nest *const nest = planner->nest;
    int64_t units = 1;
    int k = 0;

    for (; k < nest->count && nest->axes[k].dst == units * nest->axes[0].dst; k++)
        units *= nest->axes[k].extent;
    planner->dense_axes = k;
    planner->dense_units = units;
    planner->schedule->dst_is_dense = k == nest->count;
    planner->run_axes = planner->schedule->filtered && units < FILTER_RUN ? nest->count : k;
}

static enum rsd_route choose_route(const struct planner *planner)
{
    const int64_t unit = planner->nest->axes[0].dst;

    if (planner->schedule->gather.kernels->stream && planner->run_axes == planner->dense_axes &&
        planner->footprint >= planner->thresholds.stream &&
        planner->dense_units * unit >= 2 * DST_RUN)
        return RSD_STREAMED;
    if (planner->nest->count == 1)
        return RSD_LOOPS;
    return planner->schedule->filtered ? RSD_STAGED : RSD_DIRECT;
}

/* The bytes that come from memory with each unit of the source, in sixteenths: small gaps do. */
static int64_t loaded_sixteenths(const struct rsd_gather *gather)
{
    int64_t span = rsd_cell_bytes(&gather->nest, RSD_SRC), units = gather->nest.axes[0].extent;

    for (int i = 1; i < gather->nest.count && span < SRC_RUN; i++) {
        const struct rsd_axis *const axis = &gather->nest.axes[gather->src_order[i]];
        const int64_t extent = rsd_min(axis->extent, SRC_RUN);
        span += (extent - 1) * rsd_min(rsd_abs(axis->src), span + RSD_LINE);
        units *= extent;
    }
    return rsd_max(16 * span / units, 16 * gather->nest.axes[0].src);
}

/*
 * A carry joins the runs of one destination row, which ends at the first axis that is fast in the
 * source. Each row costs a partial line, and so a read, unless the panel takes it whole. Returns
 * the row's length if that is worth doing, or else 0.
 */
static int64_t short_row(const struct planner *planner)
{
    for (int k = 1; k < planner->dense_axes; k++) {
        const struct rsd_axis *const axis = &planner->nest->axes[k];
        if (axis->dst > DST_RUN && rsd_abs(axis->src) < SRC_RUN)
            return axis->dst <= SHORT_ROW ? axis->dst : 0;
    }
    return 0;
}

/* The units that a panel should have. With prefetching, more would mean longer bursts of it. */
static int64_t wanted_volume(const struct planner *planner, int64_t max_bytes)
{
    const struct rsd_schedule *const s = planner->schedule;

    if (!s->prefetches[RSD_SRC])
        return max_bytes / planner->nest->axes[0].src;
    return 16 * rsd_min(planner->thresholds.least_panel, max_bytes) / loaded_sixteenths(&s->gather);
}

/* Grows the panel to a line of each source run, and then to long destination runs. */
static void grow_panel(const struct planner *planner, int64_t max_bytes)
{
    struct rsd_schedule *const s = planner->schedule;
    const struct rsd_nest *const nest = planner->nest;
    const struct rsd_axis unit = nest->axes[0];
    const int64_t max_volume = max_bytes / unit.src, wanted = wanted_volume(planner, max_bytes);
    const int64_t max_run =
        planner->schedule->filtered ? rsd_min(wanted, RSD_FILTERED_BYTES / unit.dst) : wanted;
    int64_t run = DST_RUN / rsd_min(unit.src, unit.dst);

    if (planner->units <= max_run) {
        for (int k = 0; k < nest->count; k++)
            s->panel[k] = nest->axes[k].extent;
        return;
    }
    rsd_grow_box(s->panel, nest, RSD_SRC, s->gather.src_order, RSD_LINE, max_volume);
    rsd_grow_box(s->panel, nest, RSD_DST, s->dst_order, run * unit.dst, max_volume);
    if (s->route == RSD_STREAMED)
        rsd_grow_box(s->panel, nest, RSD_DST, s->dst_order, short_row(planner), max_volume);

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
static bool lay_out_stage(const struct planner *planner)
{
    struct rsd_schedule *const s = planner->schedule;
    const struct rsd_nest *const nest = planner->nest;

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
    return size <= RSD_STAGE_BYTES &&
           rsd_volume(s->panel, s->run_axes, nest->count) <= RSD_CARRIES &&
           (!planner->schedule->filtered ||
            rsd_volume(s->panel, 0, s->run_axes) * nest->axes[0].dst <= RSD_FILTERED_BYTES);
}

static int64_t table_entries(const struct rsd_schedule *s)
{
    const int64_t gather = rsd_grid_entries(&s->method, &s->gather, s->panel);
    const int64_t pieces = rsd_volume(s->panel, s->dense_axes, s->run_axes);
    const int64_t runs = rsd_volume(s->panel, s->run_axes, s->nest.count);

    return s->route == RSD_DIRECT ? gather : gather + pieces + runs;
}

/* Finds the largest panel that fits the driver, and its method. A shuffle's panel is made of whole
 * periods, so that may fail. */
static bool plan_panel(const struct planner *planner, const struct rsd_shuffle *shuffle)
{
    struct rsd_schedule *const s = planner->schedule;
    const struct rsd_period period = shuffle ? shuffle->period : (struct rsd_period){0, 1};

    for (int64_t max_bytes = planner->thresholds.most_panel;; max_bytes /= 2) {
        for (int k = 0; k < planner->nest->count; k++)
            s->panel[k] = rsd_period_extent(planner->nest, period, k);
        grow_panel(planner, max_bytes);
        if (lay_out_stage(planner)) {
            s->method =
                shuffle ? rsd_shuffle_method(shuffle) : rsd_choose_method(&s->gather, s->panel);
            if (table_entries(s) <= RSD_TABLE_ENTRIES)
                return true;
        }
        if (max_bytes == 0)
            return false;
    }
}

/* Replaces the panel and its method with a shuffle's, if that is cheaper. */
static void try_shuffle(const struct planner *planner)
{
    struct rsd_schedule *const s = planner->schedule;
    const int64_t unit = planner->nest->axes[0].src;
    const int axis_count = s->route == RSD_DIRECT ? planner->nest->count : planner->run_axes;

    if (!rsd_shuffle_may_pay(rsd_cell_bytes(planner->nest, RSD_SRC), planner->units * unit,
                             s->method.cost))
        return;

    /* The period is one run, whatever the present panel is. */
    struct rsd_gather gather;
    rsd_nest_assign(&gather.nest, planner->nest);
    for (int k = 0; k < planner->nest->count; k++)
        gather.src_order[k] = s->gather.src_order[k];
    gather.kernels = s->gather.kernels;
    if (s->route != RSD_DIRECT)
        rsd_nest_make_dense(&gather.nest, RSD_DST, unit);

    const struct rsd_shuffle shuffle =
        rsd_choose_shuffle(&gather, axis_count, planner->units * unit, s->method.cost);
    if (shuffle.shuffler && rsd_build_pattern(&s->pattern, &shuffle, &gather) &&
        !plan_panel(planner, &shuffle))
        plan_panel(planner, NULL);
}

static void plan_tiles(const struct planner *planner)
{
    struct rsd_schedule *const s = planner->schedule;
    const struct rsd_nest *const nest = planner->nest;
    const struct rsd_axis unit = nest->axes[0];
    /* Each destination run of a tile needs a carry. */
    const int64_t max_volume = rsd_volume(s->panel, 0, s->run_axes) * RSD_CARRIES;
    int listed = 0;

    for (int k = 0; k < nest->count; k++)
        s->tile[k] = s->panel[k];
    rsd_grow_box(s->tile, nest, RSD_SRC, s->gather.src_order, SRC_RUN, max_volume);

    s->sweep = 0;
    for (int i = 0; i < nest->count; i++) {
        const int k = s->gather.src_order[i];
        if (k >= s->run_axes && s->tile[k] > s->panel[k]) {
            s->sweep |= UINT64_C(1) << k;
            s->panel_order[listed++] = (uint8_t)k;
        }
    }
    for (int k = 0; k < nest->count; k++)
        if (!(s->sweep >> k & 1))
            s->panel_order[listed++] = (uint8_t)k;

    const int64_t least_bytes = planner->thresholds.least_tile;
    rsd_grow_box(s->tile, nest, RSD_DST, s->dst_order, least_bytes,
                 rsd_min(max_volume, least_bytes / unit.dst));

    s->carry_count =
        s->route == RSD_STREAMED ? (int)rsd_volume(s->tile, s->run_axes, nest->count) : 0;
}

/* A transpose loads one line of each row, and a misaligned row makes that two. Cutting off the
 * first few columns mends that, if the rows are long and all equally misaligned. */
static int find_aligning_axis(const struct rsd_schedule *s)
{
    const int columns = s->gather.src_order[s->nest.count > 1];
    const struct rsd_axis *const axes = s->nest.axes;

    if (s->method.family != RSD_TRANSPOSE || columns < s->run_axes ||
        axes[columns].src != rsd_cell_bytes(&s->nest, RSD_SRC) ||
        axes[columns].extent * axes[columns].src < 2 * SRC_RUN)
        return 0;
    for (int k = 1; k < s->nest.count; k++)
        if (k != columns && axes[k].src % RSD_LINE != 0)
            return 0;
    return columns;
}

static bool must_stay_serial(const struct rsd_transfer *transfer)
{
    return transfer->ordered || transfer->src.high - transfer->src.low > LARGEST_SPAN ||
           transfer->dst.high - transfer->dst.low > LARGEST_SPAN;
}

void rsd_plan_schedule(struct rsd_schedule *s, const struct rsd_transfer *transfer,
                       const restride_options *options)
{
    struct planner planner = {
        .schedule = s,
        .nest = &s->nest,
        .thresholds = thresholds_for(options->caches ? options->caches : &rsd_machine()->caches),
        .units = 1,
    };

    s->route = RSD_LOOPS;
    s->isa = rsd_options_isa(options);
    s->parts = 1;
    s->filtered = transfer->filter != NULL;
    if (transfer->src.count == 0 || must_stay_serial(transfer))
        return;

    const struct rsd_axis cell = transfer->nest.axes[0];
    for (int k = 0; k < transfer->nest.count; k++)
        planner.units *= transfer->nest.axes[k].extent;
    const int64_t bytes = planner.units * rsd_max(cell.src, cell.dst);
    if (bytes >= 2 * planner.thresholds.thread)
        s->parts = (int)rsd_min(bytes / planner.thresholds.thread, INT_MAX);
    else if (!transfer->filter && planner.units <= RSD_FEW_CELLS * cell.extent)
        return;

    planner.footprint = planner.units * cell.dst +
                        rsd_min(planner.units * cell.src, transfer->src.high - transfer->src.low);
    rsd_nest_assign(&s->nest, &transfer->nest);
    unfold_overlapping_cell(&s->nest);
    s->gather.kernels = rsd_kernels(s->isa);
    find_runs(&planner);
    s->route = choose_route(&planner);
    if (s->route == RSD_LOOPS)
        return;

    rsd_nest_assign(&s->gather.nest, &s->nest);
    rsd_nest_order(s->gather.src_order, &s->nest, RSD_SRC);
    rsd_nest_order(s->dst_order, &s->nest, RSD_DST);
    s->prefetches[RSD_SRC] = planner.footprint >= planner.thresholds.prefetch;
    s->prefetches[RSD_DST] = s->prefetches[RSD_SRC] && s->route != RSD_STREAMED;
    plan_panel(&planner, NULL);
    try_shuffle(&planner);
    plan_tiles(&planner);
    s->aligning_axis = find_aligning_axis(s);
}

const char *rsd_schedule_name(const struct rsd_schedule *schedule)
{
    static const char *const names[][RSD_SHUFFLE + 1] = {
        [RSD_DIRECT] = {"move", "transpose", "shuffle"},
        [RSD_STAGED] = {"move-staged", "transpose-staged", "shuffle-staged"},
        [RSD_STREAMED] = {"move-streamed", "transpose-streamed", "shuffle-streamed"},
    };

    return schedule->route == RSD_LOOPS ? "loops" : names[schedule->route][schedule->method.family];
}
