#include "src/plan/sweep.h"

#include "src/base/arithmetic.h"

enum { MOST_LINES = 2 * RSD_STAGE_BYTES / RSD_LINE, LONG_STRETCH = 4 };

static int64_t edge_of(const struct rsd_cutting *cutting, int k)
{
    return cutting->edge ? cutting->edge[k] : cutting->nest->axes[k].extent;
}

/* Whether one box takes all of an axis. A panel takes its remainder, however long. */
static bool is_whole(const struct rsd_cutting *cutting, int k)
{
    const int64_t rest = cutting->nest->axes[k].extent - cutting->steps[k];
    return rest <= 0 || (!cutting->least && rest < cutting->steps[k]);
}

/* The axis along which a box's destination runs go on into another box, or -1. */
static int resuming_axis(const struct rsd_cutting *cutting)
{
    const struct rsd_nest *const nest = cutting->nest;
    int64_t run = nest->axes[0].dst;

    for (int k = 0; k < nest->count && nest->axes[k].dst == run; k++) {
        if (!is_whole(cutting, k))
            return k;
        run *= nest->axes[k].extent;
    }
    return -1;
}

struct rsd_tiling rsd_plan_tiling(const struct rsd_cutting *cutting, struct rsd_arena *arena)
{
    const int resuming = resuming_axis(cutting);
    struct rsd_tiling_loop *const loops = rsd_take(arena, 0);
    struct rsd_tiling tiling = {loops, 0, RSD_MAX_AXES};

    for (int i = 0; i < cutting->nest->count; i++) {
        const int k = cutting->order[i];
        const struct rsd_axis *const axis = &cutting->nest->axes[k];
        const int64_t step = cutting->steps[k];
        const bool is_fixed = edge_of(cutting, k) == axis->extent;
        if (is_fixed && is_whole(cutting, k))
            continue;
        if (k == resuming)
            tiling.resuming = tiling.count;
        rsd_take(arena, sizeof *loops);
        loops[tiling.count++] = (struct rsd_tiling_loop){
            .axis = k,
            .extent = {is_fixed ? axis->extent : 1, is_fixed ? RSD_FIXED : k},
            .step = step,
            .least = cutting->least ? cutting->least[k] : step,
            .stride = {step * axis->src, step * axis->dst},
        };
    }
    return tiling;
}

/* A panel's remainder always joins it, so that its kernels never meet a short one. */
static void bound_panels(struct rsd_bounds *bounds, const struct rsd_cutting *cutting)
{
    for (int k = 0; k < cutting->nest->count; k++) {
        const int64_t step = cutting->steps[k];
        const int64_t extents[] = {cutting->nest->axes[k].extent, edge_of(cutting, k)};
        bounds->least[k] = INT64_MAX;
        bounds->most[k] = 0;
        for (int i = 0; i < 2; i++) {
            RSD_CHECK(step >= 1 && step <= extents[i]);
            const int64_t last = rsd_last_step(extents[i], step, step);
            bounds->least[k] = rsd_min(bounds->least[k], last == extents[i] ? last : step);
            bounds->most[k] = rsd_max(bounds->most[k], last);
        }
    }
}

static int head_start_of(const struct rsd_route *route, int64_t lines,
                         const struct rsd_tuning *tuning)
{
    if (!route->ends_in_streamer)
        return (int)lines;
    return rsd_fills_stage(route) ? (int)rsd_min(tuning->head_start / RSD_LINE, lines / 2) : 0;
}

/* Prefetches into L1 hold up a pass that fills the stage. They also lead the hardware prefetcher
 * on, into any gaps. Otherwise they are the faster ones. */
static bool suits_l1(const struct rsd_route *route, const struct rsd_nest *nest,
                     const struct rsd_tuning *tuning)
{
    int64_t whole[RSD_MAX_AXES];

    rsd_whole_box(whole, nest);
    return !rsd_fills_stage(route) &&
           rsd_footprint_of(whole, nest, RSD_SRC).span >= tuning->front_gap;
}

static void list_lines(struct rsd_sweep *sweep, const struct rsd_nest *nest, const int64_t *panel,
                       struct rsd_planner *planner)
{
    const struct rsd_footprint footprint = rsd_footprint_of(panel, nest, RSD_SRC);
    const bool descends = sweep->panels.loops[0].stride.src < 0;
    const int64_t advance = rsd_abs(sweep->panels.loops[0].stride.src);
    /* Unless the next panel goes on from it, a stretch may end in one more line. */
    const int64_t reach = advance < footprint.span + RSD_LINE ? rsd_min(advance, footprint.span)
                                                              : footprint.span + RSD_LINE - 1;
    const int64_t stretch_lines = rsd_divide_up(reach, RSD_LINE);
    const int64_t count = footprint.count * stretch_lines;

    /* The loads of scattered cells overlap each other well enough. */
    if (footprint.span < RSD_LINE / 2 || count == 0 || count > MOST_LINES ||
        (size_t)count * sizeof(int64_t) > planner->arena->optional_left)
        return;

    int64_t *const lines = rsd_take_optional(planner->arena, (size_t)count * sizeof *lines);
    /* Long stretches take turns, a line each, which keeps the hardware prefetcher going on all. */
    const bool take_turns = stretch_lines >= LONG_STRETCH;
    const int64_t along = take_turns ? footprint.count : 1, across = take_turns ? 1 : stretch_lines;
    int64_t stretches = 1;

    lines[0] = footprint.low;
    for (int k = 0; k < nest->count; k++) {
        if (footprint.axes & rsd_bit(k))
            continue;
        for (int64_t i = stretches; i < stretches * panel[k]; i++)
            lines[i * across] = lines[(i - stretches) * across] + nest->axes[k].src;
        stretches *= panel[k];
    }
    for (int64_t i = stretch_lines - 1; i >= 0; i--) { /* up to the end that it goes on from */
        const int64_t from_end = rsd_min((stretch_lines - 1 - i) * RSD_LINE, footprint.span - 1);
        for (int64_t s = 0; s < stretches; s++)
            lines[s * across + i * along] =
                lines[s * across] + (descends ? from_end : footprint.span - 1 - from_end);
    }
    sweep->lines = lines;
    sweep->line_count = (int)count;
    sweep->lead = (int)rsd_divide_up(planner->tuning->read_ahead, count * RSD_LINE) +
                  sweep->route.ends_in_streamer; /* which prefetches after the loads */

    sweep->head_start = head_start_of(&sweep->route, count, planner->tuning);
    sweep->into_l1 = suits_l1(&sweep->route, nest, planner->tuning);
}

const struct rsd_sweep *rsd_plan_sweep(int64_t *cost, const struct rsd_cutting *cutting,
                                       struct rsd_sweep_kind kind, struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    struct rsd_sweep *const sweep = rsd_take(planner->arena, sizeof *sweep);
    struct rsd_bounds panel;

    RSD_CHECK(cutting->nest->count >= 1);
    bound_panels(&panel, cutting);
    const struct rsd_task task = {cutting->nest, kind.converts, kind.streams};
    const int64_t route_cost = rsd_plan_route(&sweep->route, &task, &panel, planner);
    if (route_cost < 0) {
        rsd_rewind(planner->arena, &before);
        return NULL;
    }
    *cost += route_cost;
    sweep->panels = rsd_plan_tiling(cutting, planner->arena);
    sweep->lines = rsd_take(planner->arena, 0);
    sweep->line_count = sweep->lead = sweep->head_start = 0;
    sweep->into_l1 = false;
    if (kind.prefetches && sweep->panels.count > 0 && planner->tuning->read_ahead > 0)
        list_lines(sweep, cutting->nest, panel.least, planner);
    return sweep;
}
