#include "src/schedule/sweep.h"

#include "src/base/arithmetic.h"
#include "src/schedule/prefetch.h"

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

const struct rsd_sweep *rsd_plan_sweep(int64_t *cost, const struct rsd_cutting *cutting,
                                       struct rsd_sweep_kind kind, struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    struct rsd_sweep *const sweep = rsd_take(planner->arena, sizeof *sweep);
    struct rsd_bounds panel;

    RSD_CHECK(cutting->nest->count >= 1);
    bound_panels(&panel, cutting);
    sweep->joins = false;
    /* Joined panels may take all of the first axis that is cut. */
    for (int i = 0; kind.joins && !sweep->joins && i < cutting->nest->count; i++) {
        const int k = cutting->order[i];
        sweep->joins = !is_whole(cutting, k);
        panel.most[k] = cutting->nest->axes[k].extent;
    }
    const struct rsd_task task = {cutting->nest, kind};
    const int64_t route_cost = rsd_plan_route(&sweep->route, &task, &panel, planner);
    if (route_cost < 0) {
        rsd_rewind(planner->arena, &before);
        return NULL;
    }
    *cost += route_cost;
    sweep->panels = rsd_plan_tiling(cutting, planner->arena);
    sweep->lines = (struct rsd_lines){rsd_take(planner->arena, 0), 0};
    sweep->batch = (struct rsd_batch){1, 0, sweep->lines};
    sweep->lead = sweep->head_start = 0;
    sweep->into_l1 = false;
    if (kind.prefetches && sweep->panels.count > 0 && planner->tuning->read_ahead > 0)
        rsd_plan_prefetching(sweep, cutting->nest, panel.least, planner);
    return sweep;
}
