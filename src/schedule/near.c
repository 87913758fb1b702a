#include "src/schedule/near.h"

#include "src/base/arithmetic.h"

enum { PLANNING_COST = 30000, LONG_CONVERTED_RUN = 128 };

/* What a panel may be like. A conversion pays for each run on the side where it works. */
struct outline {
    int64_t max_bytes; /* of the source */
    enum rsd_side long_side;
};

static void choose_panel(int64_t *panel, const struct rsd_nest *nest, struct outline outline,
                         const struct rsd_planner *planner)
{
    const struct rsd_axis unit = nest->axes[0];
    const int64_t max_volume = rsd_max(outline.max_bytes / unit.src, 1);
    /* A source that is much the smaller side may be read again, for longer runs of stores. */
    const int64_t widening = outline.long_side == RSD_DST ? rsd_max(unit.dst / unit.src, 1) : 1;
    const int64_t run = planner->tuning->near_run;

    if (rsd_nest_units(nest) <= max_volume) {
        rsd_whole_box(panel, nest);
        return;
    }
    rsd_unit_box(panel, nest->count);
    rsd_grow_box(panel, nest, RSD_DST,
                 outline.long_side == RSD_SRC ? RSD_LINE : RSD_LINE / unit.src * unit.dst,
                 max_volume);
    rsd_grow_box(panel, nest, RSD_SRC, rsd_max(RSD_LINE / widening, RSD_LANE), max_volume);
    if (planner->transfer->conversion)
        rsd_grow_box(panel, nest, outline.long_side,
                     LONG_CONVERTED_RUN * rsd_stride(&unit, outline.long_side), max_volume);
    rsd_grow_box(panel, nest, RSD_DST,
                 rsd_stores_are_crowded(nest) ? planner->tuning->crowded_run : run, max_volume);
    rsd_grow_box(panel, nest, RSD_SRC, run / widening, max_volume);
    rsd_grow_box(panel, nest, outline.long_side, max_volume * rsd_stride(&unit, outline.long_side),
                 max_volume);
}

static const struct rsd_sweep *plan_with(int64_t *cost, const struct rsd_nest *nest,
                                         const int64_t *edge, struct outline outline,
                                         struct rsd_planner *planner)
{
    const struct rsd_sweep_kind kind = {.converts = planner->transfer->conversion != NULL};
    const struct rsd_sweep *sweep = NULL;
    int64_t panel[RSD_MAX_AXES];
    uint8_t order[RSD_MAX_AXES];

    rsd_nest_order(order, nest, RSD_DST);
    for (*cost = 0; !sweep; outline.max_bytes /= 2) {
        choose_panel(panel, nest, outline, planner);
        if (rsd_gathers(nest, planner))
            rsd_span_broadcasts(panel, nest, RSD_MOST_REPEATS);
        for (int k = 0; edge && k < nest->count; k++)
            panel[k] = rsd_min(panel[k], edge[k]);
        sweep = rsd_plan_sweep(cost, &(struct rsd_cutting){nest, edge, panel, NULL, order}, kind,
                               planner);
    }
    return sweep;
}

/* A panel that needs no stage need not fit L1, and a larger one has fewer edges. */
static struct outline unstaged_outline(const struct rsd_nest *nest, const struct rsd_tuning *tuning)
{
    const int64_t bytes = rsd_nest_units(nest) * nest->axes[0].src;

    return (struct outline){bytes <= tuning->thread_share ? bytes : 4 * tuning->near_panel,
                            RSD_DST};
}

const struct rsd_sweep *rsd_plan_near_sweep(const struct rsd_nest *nest, const int64_t *edge,
                                            struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    const bool converts = planner->transfer->conversion;
    const int64_t large = planner->tuning->near_panel;
    /* An edge can double a panel each way, and this one still fits the stage. */
    const int64_t small = rsd_min(large, RSD_STAGE_BYTES / 4);
    const struct outline outlines[] = {
        {large, RSD_DST}, {small, RSD_DST}, {large, RSD_SRC}, {small, RSD_SRC}};
    const int64_t lines = RSD_COSTED_UNITS * nest->axes[0].src / RSD_LINE;
    int64_t least, cost;
    int best = 0;

    /* Cells of whole lines need no panels, but for threads to share. */
    if (!converts && rsd_cell_bytes(nest, RSD_SRC) >= RSD_LINE)
        return plan_with(&cost, nest, edge,
                         (struct outline){planner->tuning->thread_share / 2, RSD_DST}, planner);

    const struct rsd_sweep *sweep = plan_with(&least, nest, edge, outlines[0], planner);
    if (sweep->panels.count == 0 || (!converts && sweep->route.store))
        return sweep;
    if (nest->count >= (converts ? 2 : 3) &&
        rsd_pays(planner, PLANNING_COST,
                 least - lines * (converts ? RSD_SLOW_LINE_COST / 2 : RSD_SLOW_LINE_COST),
                 RSD_COSTED_UNITS)) {
        for (int i = 1; i < (converts ? 4 : 2); i++) {
            rsd_rewind(planner->arena, &before);
            plan_with(&cost, nest, edge, outlines[i], planner);
            if (cost < least - least / 8) {
                least = cost;
                best = i;
            }
        }
    } else if (converts || !rsd_pays(planner, PLANNING_COST, least / 8, RSD_COSTED_UNITS)) {
        return sweep;
    }

    if (!converts && best == 0) {
        rsd_rewind(planner->arena, &before);
        sweep = plan_with(&cost, nest, edge, unstaged_outline(nest, planner->tuning), planner);
        if (cost <= least + least / 16 && !sweep->route.store)
            return sweep;
    }
    rsd_rewind(planner->arena, &before);
    return plan_with(&cost, nest, edge, outlines[best], planner);
}
