#include "src/plan/near.h"

#include "src/base/arithmetic.h"

static void choose_panel(int64_t *panel, const struct rsd_nest *nest, int64_t max_bytes,
                         const struct rsd_planner *planner)
{
    const struct rsd_axis unit = nest->axes[0];
    const int64_t max_volume = rsd_max(max_bytes / unit.src, 1), run = planner->tuning->near_run;

    if (rsd_nest_units(nest) <= max_volume) {
        rsd_whole_box(panel, nest);
        return;
    }
    /* A conversion pays for each run, and so counts them in elements. */
    int64_t dst_run = planner->transfer->conversion ? run * unit.dst : run;
    if (rsd_runs_are_crowded(nest, RSD_DST, RSD_CROWDED_PITCH))
        dst_run = rsd_max(dst_run, planner->tuning->crowded_run);
    rsd_unit_box(panel, nest->count);
    rsd_grow_box(panel, nest, RSD_DST, RSD_LINE / unit.src * unit.dst, max_volume);
    rsd_grow_box(panel, nest, RSD_SRC, RSD_LINE, max_volume);
    rsd_grow_box(panel, nest, RSD_DST, dst_run, max_volume);
    rsd_grow_box(panel, nest, RSD_SRC, run, max_volume);
    rsd_grow_box(panel, nest, RSD_DST, max_volume * unit.dst, max_volume);
}

static const struct rsd_sweep *plan_with(int64_t *cost, const struct rsd_nest *nest,
                                         const int64_t *edge, int64_t max_bytes,
                                         struct rsd_planner *planner)
{
    const struct rsd_sweep_kind kind = {.converts = planner->transfer->conversion != NULL};
    const struct rsd_sweep *sweep = NULL;
    int64_t panel[RSD_MAX_AXES];
    uint8_t order[RSD_MAX_AXES];

    rsd_nest_order(order, nest, RSD_DST);
    for (*cost = 0; !sweep; max_bytes /= 2) {
        choose_panel(panel, nest, max_bytes, planner);
        for (int k = 0; edge && k < nest->count; k++)
            panel[k] = rsd_min(panel[k], edge[k]);
        sweep = rsd_plan_sweep(cost, &(struct rsd_cutting){nest, edge, panel, NULL, order}, kind,
                               planner);
    }
    return sweep;
}

const struct rsd_sweep *rsd_plan_near_sweep(const struct rsd_nest *nest, const int64_t *edge,
                                            struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    const int64_t max_bytes = planner->tuning->near_panel;
    int64_t cost, smaller_cost;

    /* Cells of whole lines need no panels, but for threads to share. */
    if (!planner->transfer->conversion && rsd_cell_bytes(nest, RSD_SRC) >= RSD_LINE)
        return plan_with(&cost, nest, edge, planner->tuning->thread_share / 2, planner);

    const struct rsd_sweep *const sweep = plan_with(&cost, nest, edge, max_bytes, planner);
    if (sweep->route.store || sweep->route.convert || sweep->panels.count == 0 || nest->count < 3 ||
        cost <= RSD_COSTED_UNITS / RSD_LINE * RSD_SLOW_LINE_COST)
        return sweep;

    /* An edge can double a panel each way. */
    rsd_rewind(planner->arena, &before);
    const struct rsd_sweep *const smaller =
        plan_with(&smaller_cost, nest, edge, rsd_min(max_bytes, RSD_STAGE_BYTES / 4), planner);
    if (smaller_cost < cost)
        return smaller;
    rsd_rewind(planner->arena, &before);
    return plan_with(&cost, nest, edge, max_bytes, planner);
}
