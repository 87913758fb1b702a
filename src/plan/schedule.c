/* The thresholds, and the choice of route and threads that follows from them. */
#include <limits.h>

#include "src/base/arithmetic.h"
#include "src/plan/box.h"
#include "src/plan/planner.h"

enum {
    PREFETCHED_PANEL = 3072, /* its two bursts of 24 prefetches are as long as a CPU accepts */
    FILTER_RUN = 32,         /* elements: fewer are not worth a call to a filter */
    WIDEST_SPACING = 4       /* cells: beyond it a transpose spends too much on the gaps */
};

/* No address space is larger. Within it, the planner's products cannot overflow. */
#define LARGEST_SPAN (INT64_C(1) << 56)

static struct rsd_thresholds thresholds_for(const struct rsd_caches *caches)
{
    return (struct rsd_thresholds){
        .thread = caches->l2 / 2,
        .prefetch = caches->last_level * 3 / 8,
        .stream = caches->last_level * 7 / 8,
        .least_panel = rsd_min(caches->l1 / 8, PREFETCHED_PANEL),
        .most_panel = rsd_min(caches->l1 / 2, RSD_STAGE_BYTES * 4 / 5),
        .least_tile = caches->l1 * 2,
    };
}

static bool must_stay_serial(const struct rsd_transfer *transfer)
{
    return transfer->ordered || transfer->src.high - transfer->src.low > LARGEST_SPAN ||
           transfer->dst.high - transfer->dst.low > LARGEST_SPAN;
}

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

/* Returns the units in one contiguous run of the destination. */
static int64_t find_runs(struct rsd_schedule *s, struct rsd_planner *planner)
{
    const struct rsd_nest *const nest = &s->nest;
    int64_t units = 1;
    int k = 0;

    for (; k < nest->count && nest->axes[k].dst == units * nest->axes[0].dst; k++)
        units *= nest->axes[k].extent;
    s->dst_is_dense = k == nest->count;
    planner->dense_axes = k;
    planner->run_axes = s->filtered && units < FILTER_RUN ? nest->count : k;
    return units;
}

/* In a transpose of a stepped source, the cells from one column to the next. Otherwise 1. */
static int column_spacing(const struct rsd_schedule *s, const struct rsd_planner *planner)
{
    const int64_t cell = rsd_cell_bytes(&s->nest, RSD_SRC);

    if (planner->dense_axes < 2 || s->gather.src_order[1] == 1)
        return 1;
    /* Where a column with its gap fills a lane, there is little left to transpose. */
    const int64_t step = rsd_abs(s->nest.axes[s->gather.src_order[1]].src);
    const bool pays = step > cell && step <= WIDEST_SPACING * cell && step < RSD_LANE;
    return pays && step % cell == 0 ? (int)(step / cell) : 1;
}

static enum rsd_route choose_route(const struct rsd_schedule *s, const struct rsd_planner *planner,
                                   int64_t footprint, int64_t dst_run)
{
    if (s->gather.kernels->stream && footprint >= planner->thresholds.stream &&
        dst_run >= INT64_C(2) * RSD_DST_RUN)
        return RSD_STREAMED;
    if (s->nest.count == 1)
        return RSD_LOOPS;
    return s->filtered || s->gather.spacing > 1 ? RSD_STAGED : RSD_DIRECT;
}

void rsd_plan_schedule(struct rsd_schedule *s, const struct rsd_transfer *transfer,
                       const restride_options *options)
{
    struct rsd_planner planner = {
        .thresholds = thresholds_for(options->caches ? options->caches : &rsd_machine()->caches),
    };

    s->route = RSD_LOOPS;
    s->isa = rsd_options_isa(options);
    s->parts = 1;
    s->filtered = transfer->filter != NULL;
    if (transfer->src.count == 0 || must_stay_serial(transfer))
        return;

    const struct rsd_axis cell = transfer->nest.axes[0];
    planner.units = rsd_nest_units(&transfer->nest);
    const int64_t read = planner.units * cell.src, written = planner.units * cell.dst;
    if (rsd_max(read, written) >= 2 * planner.thresholds.thread)
        s->parts = (int)rsd_min(rsd_max(read, written) / planner.thresholds.thread, INT_MAX);
    else if (!s->filtered && planner.units <= RSD_FEW_CELLS * cell.extent)
        return;

    rsd_nest_assign(&s->nest, &transfer->nest);
    unfold_overlapping_cell(&s->nest);
    rsd_nest_assign(&s->gather.nest, &s->nest);
    rsd_nest_order(s->gather.src_order, &s->nest, RSD_SRC);
    rsd_nest_order(s->dst_order, &s->nest, RSD_DST);
    const int64_t dst_run = find_runs(s, &planner) * cell.dst;
    s->gather.kernels = rsd_kernels(s->isa);
    s->gather.spacing = column_spacing(s, &planner);

    const int64_t footprint = written + rsd_min(read, transfer->src.high - transfer->src.low);
    s->route = choose_route(s, &planner, footprint, dst_run);
    if (s->route == RSD_LOOPS)
        return;
    s->prefetches[RSD_SRC] = footprint >= planner.thresholds.prefetch;
    s->prefetches[RSD_DST] = s->prefetches[RSD_SRC] && s->route != RSD_STREAMED;
    rsd_plan_panel(s, &planner);
    rsd_plan_tile(s, &planner);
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
