/* Which of the planners takes a transfer, by its size. */
#include "src/base/arithmetic.h"
#include "src/schedule/far.h"
#include "src/schedule/near.h"

/* No machine has more memory. Within it, the planner's products cannot overflow. */
#define LARGEST_SPAN (INT64_C(1) << 48)

/* Windows that overlap, as im2col's do, fold into odd cells. Unfolded they are a transpose. */
static void unfold_overlapping_cell(struct rsd_nest *nest)
{
    const int64_t cell = rsd_cell_bytes(nest, RSD_SRC);
    const struct rsd_axis unit = nest->axes[0];

    for (int k = 1; k < nest->count && cell < RSD_LANE; k++) {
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

const struct rsd_streamer *rsd_streamer_of(enum rsd_isa isa)
{
    const struct rsd_set *set = rsd_sets[isa];

    while (set && !set->streamer)
        set = set->base;
    return set ? set->streamer : NULL;
}

/* Short runs would be mostly partial lines, which cannot bypass the cache. */
static bool has_long_runs(const struct rsd_nest *nest, const struct rsd_tuning *tuning)
{
    int64_t whole[RSD_MAX_AXES];
    int axes;

    rsd_whole_box(whole, nest);
    return rsd_dst_run(&axes, whole, nest) >= 2 * tuning->far_run;
}

/* Whether the other side is touched in many short runs, far apart, as this one goes in order. */
static bool scatters(const struct rsd_nest *nest, enum rsd_side in_order, int64_t long_row)
{
    enum { FOLLOWED_ROWS = 8 };
    uint8_t order[RSD_MAX_AXES];
    int64_t pixel = nest->axes[0].extent * nest->axes[0].src;

    rsd_nest_order(order, nest, in_order);
    for (int i = 1; i < nest->count && nest->count > 2 && pixel < RSD_LINE; i++) {
        const struct rsd_axis *const axis = &nest->axes[order[i]];
        if (axis->extent > FOLLOWED_ROWS)
            return rsd_abs(in_order == RSD_DST ? axis->src : axis->dst) >= long_row;
        pixel *= axis->extent;
    }
    return false;
}

/* The footprint from which a copy is planned for memory. No hardware prefetches the short runs of
 * a transpose, so its misses hurt sooner, and soonest if both sides have them. */
static int64_t far_from(const struct rsd_nest *nest, const struct rsd_tuning *tuning)
{
    if (!scatters(nest, RSD_DST, 8L * RSD_LINE))
        return tuning->stream_from;
    if (scatters(nest, RSD_SRC, 16L * RSD_LINE))
        return tuning->scatter_from;
    return rsd_max(tuning->stream_from / 2, tuning->scatter_from);
}

static const struct rsd_places *plan_places(const struct rsd_transfer *transfer,
                                            struct rsd_arena *arena)
{
    const struct rsd_nest *const nest = &transfer->nest;
    struct rsd_places *const places = rsd_take(arena, sizeof *places);
    struct rsd_nest dst;

    /* Only the destination matters, so more axes merge. */
    rsd_nest_assign(&dst, nest);
    for (int k = 0; k < dst.count; k++)
        dst.axes[k].src = 0;
    rsd_nest_merge(&dst);

    struct rsd_axis *const axes = rsd_take(arena, (size_t)dst.count * sizeof *axes);
    for (int k = 0; k < dst.count; k++)
        axes[k] = dst.axes[k];
    *places = (struct rsd_places){.start = transfer->start,
                                  .units = 1,
                                  .origin = dst.origin.dst,
                                  .axes = axes,
                                  .count = transfer->ordered ? 0 : dst.count};
    for (int k = 0; k < nest->count && nest->axes[k].extent <= places->start.repeat; k++) {
        places->start.repeat /= nest->axes[k].extent;
        places->units *= nest->axes[k].extent;
    }
    places->cycle = places->start.repeat * transfer->conversion->extent;
    return places;
}

static void plan_near(struct rsd_region *region, const struct rsd_nest *nest,
                      struct rsd_planner *planner)
{
    *region = (struct rsd_region){.origin = nest->origin,
                                  .sweep = rsd_plan_near_sweep(nest, NULL, planner)};
}

/* One panel, with its axes in the order that they have. */
static void plan_serial(struct rsd_region *region, const struct rsd_nest *nest,
                        struct rsd_planner *planner)
{
    struct rsd_transfer ordered = *planner->transfer;
    const struct rsd_sweep_kind kind = {.converts = ordered.conversion != NULL};
    int64_t whole[RSD_MAX_AXES], cost = 0;
    uint8_t order[RSD_MAX_AXES];

    ordered.ordered = true;
    planner->transfer = &ordered;
    rsd_whole_box(whole, nest);
    rsd_nest_order(order, nest, RSD_DST);
    *region = (struct rsd_region){
        .origin = nest->origin,
        .sweep = rsd_plan_sweep(&cost, &(struct rsd_cutting){nest, NULL, whole, NULL, order}, kind,
                                planner)};
    planner->transfer = NULL;
}

static void plan_regions(struct rsd_schedule *s, struct rsd_region *regions,
                         struct rsd_planner *planner)
{
    const struct rsd_transfer *const transfer = planner->transfer;
    const struct rsd_tuning *const tuning = planner->tuning;
    const struct rsd_axis cell = transfer->nest.axes[0];
    const int64_t read = planner->units * cell.src, written = planner->units * cell.dst;
    const int64_t footprint = written + rsd_min(read, transfer->src.high - transfer->src.low);
    struct rsd_nest nest, remainder;

    s->parts = rsd_threads_worth(rsd_max(read, written), tuning);
    rsd_nest_assign(&nest, &transfer->nest);
    unfold_overlapping_cell(&nest);
    if (s->isa >= RSD_ISA_AVX512 && nest.count > 1 && read > tuning->near_panel &&
        rsd_offer(planner, RSD_AVX2_KERNELS))
        planner->set = rsd_sets[RSD_ISA_AVX2];
    if (footprint < far_from(&nest, tuning)) {
        plan_near(regions, &nest, planner);
        return;
    }

    if (has_long_runs(&nest, tuning))
        s->streamer = planner->streamer = rsd_streamer_of(s->isa);
    rsd_plan_far(regions, &remainder, &nest, planner);
    s->wants_workspace = s->streamer || regions->fill;
    if (remainder.count > 0)
        plan_near(&regions[s->region_count++], &remainder, planner);
}

static struct rsd_reach reach_of(struct rsd_span span)
{
    return (struct rsd_reach){span.low, span.high - span.low};
}

void rsd_plan_schedule(struct rsd_schedule *s, struct rsd_arena *arena,
                       const struct rsd_transfer *transfer, struct rsd_target target,
                       enum rsd_effort effort)
{
    enum { MOST_REGIONS = 2 };

    *s = (struct rsd_schedule){.dst = reach_of(transfer->dst),
                               .src = reach_of(transfer->src),
                               .isa = target.isa,
                               .parts = 1};

    struct rsd_planner planner = {
        .set = rsd_sets[s->isa],
        .tuning = target.tuning,
        .arena = arena,
        .transfer = transfer,
        .effort = effort,
        .candidate = target.candidate,
        .units = rsd_nest_units(&transfer->nest),
    };
    struct rsd_region *const regions = rsd_take(arena, MOST_REGIONS * sizeof *regions);

    s->regions = regions;
    s->region_count = 1;
    if (transfer->conversion && transfer->conversion->dim >= 0)
        s->places = planner.places = plan_places(transfer, arena);
    if (transfer->ordered || transfer->src.high - transfer->src.low > LARGEST_SPAN ||
        transfer->dst.high - transfer->dst.low > LARGEST_SPAN)
        plan_serial(regions, &transfer->nest, &planner);
    else
        plan_regions(s, regions, &planner);
    s->is_estimate = planner.is_estimate;
    s->candidates = planner.candidates;

    const struct rsd_route *const route = &regions->sweep->route;
    if (s->region_count == 1 && !regions->fill && regions->sections.count == 0 &&
        regions->sweep->panels.count == 0 && !(route->load && route->convert) && !route->store &&
        !s->streamer) {
        s->only_pass = route->load ? route->load : route->convert;
        s->origin = rsd_grid_origin(s->only_pass, s->only_pass->grid.columns.extent);
        s->origin.src += regions->origin.src;
        s->origin.dst += regions->origin.dst;
        s->region_count = 0;
    }
}
