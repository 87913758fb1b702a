#include "src/schedule/near.h"

#include "src/base/arithmetic.h"
#include "src/schedule/conflicts.h"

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
                 rsd_stores_conflict(nest) ? planner->tuning->conflict_run : run, max_volume);
    rsd_grow_box(panel, nest, RSD_SRC, run / widening, max_volume);
    rsd_grow_box(panel, nest, outline.long_side, max_volume * rsd_stride(&unit, outline.long_side),
                 max_volume);
}

/* Whether the two sides together fill L2. */
static bool outgrows_l2(const struct rsd_nest *nest, const struct rsd_tuning *tuning)
{
    return rsd_nest_units(nest) * nest->axes[0].src >= tuning->thread_share;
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

/*
 * Chooses panels that are only what threads share. Each has long runs on both sides, and so ends
 * within at most two axes. The shorter is taken whole. Returns the longer, or -1.
 */
static int choose_share(int64_t *panel, const struct rsd_nest *nest,
                        const struct rsd_tuning *tuning)
{
    const int64_t volume = tuning->thread_share / 2;
    int cut = -1;

    rsd_unit_box(panel, nest->count);
    rsd_grow_box(panel, nest, RSD_DST, tuning->near_run, INT64_MAX);
    rsd_grow_box(panel, nest, RSD_SRC, tuning->near_run, INT64_MAX);
    for (int k = 0; k < nest->count; k++) {
        if (panel[k] == 1 || panel[k] == nest->axes[k].extent)
            continue;
        const int shorter = cut >= 0 && nest->axes[k].extent < nest->axes[cut].extent ? k : cut;
        cut = shorter == k ? cut : k;
        if (shorter >= 0)
            panel[shorter] = nest->axes[shorter].extent;
    }
    if (cut >= 0) {
        const int64_t times = rsd_max(volume / rsd_volume(panel, nest->count), 1);
        panel[cut] = rsd_min(times * panel[cut], nest->axes[cut].extent);
    }
    rsd_grow_box(panel, nest, RSD_DST, INT32_MAX, volume);
    return cut;
}

/* Leaves the order of the whole copy to its kernel. */
static const struct rsd_sweep *plan_whole(int64_t *cost, const struct rsd_nest *nest,
                                          struct rsd_planner *planner)
{
    const struct rsd_sweep_kind kind = {.kernel_prefetches = outgrows_l2(nest, planner->tuning),
                                        .joins = true};
    int64_t panel[RSD_MAX_AXES];
    uint8_t order[RSD_MAX_AXES];
    int cut = -1;

    rsd_whole_box(panel, nest);
    if (rsd_nest_units(nest) > planner->tuning->thread_share)
        cut = choose_share(panel, nest, planner->tuning);
    for (int k = 0; k < nest->count; k++)
        order[k] = (uint8_t)(k > cut ? k : k == 0 ? cut : k - 1);
    *cost = 0;
    return rsd_plan_sweep(cost, &(struct rsd_cutting){nest, NULL, panel, NULL, order}, kind,
                          planner);
}

static bool is_worth_replanning(int64_t cost, const struct rsd_nest *nest,
                                struct rsd_planner *planner)
{
    const bool converts = planner->transfer->conversion;
    const int64_t lines = RSD_COSTED_UNITS * nest->axes[0].src / RSD_LINE;
    const int64_t good_enough = lines * (converts ? RSD_SLOW_LINE_COST / 2 : RSD_SLOW_LINE_COST);

    return nest->count >= (converts ? 2 : 3) &&
           rsd_pays(planner, PLANNING_COST, cost - good_enough, RSD_COSTED_UNITS);
}

/* Panels that fit L1. Of a few outlines, a later one must be an eighth cheaper. */
static const struct rsd_sweep *plan_panels(int64_t *least, const struct rsd_nest *nest,
                                           const int64_t *edge, struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    const bool converts = planner->transfer->conversion;
    const int64_t large = planner->tuning->near_panel;
    /* An edge can double a panel each way, and this one still fits the stage. */
    const int64_t small = rsd_min(large, RSD_STAGE_BYTES / 4);
    const struct outline outlines[] = {
        {large, RSD_DST}, {small, RSD_DST}, {large, RSD_SRC}, {small, RSD_SRC}};
    const struct rsd_sweep *const sweep = plan_with(least, nest, edge, outlines[0], planner);
    int best = 0;

    if (sweep->panels.count == 0 || (!converts && sweep->route.store) ||
        !is_worth_replanning(*least, nest, planner))
        return sweep;
    for (int i = 1; i < (converts ? 4 : 2); i++) {
        int64_t cost;
        rsd_rewind(planner->arena, &before);
        plan_with(&cost, nest, edge, outlines[i], planner);
        if (cost < *least - *least / 8) {
            *least = cost;
            best = i;
        }
    }
    rsd_rewind(planner->arena, &before);
    return plan_with(least, nest, edge, outlines[best], planner);
}

const struct rsd_sweep *rsd_plan_near_sweep(const struct rsd_nest *nest, const int64_t *edge,
                                            struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    int64_t whole_cost, panels_cost;

    /* A conversion and a broadcast gain from the stage, and a small copy is one panel anyway. */
    if (edge || planner->transfer->conversion ||
        rsd_nest_units(nest) <= planner->tuning->near_panel ||
        (rsd_gathers(nest, planner) && rsd_has_broadcast(nest)))
        return plan_panels(&panels_cost, nest, edge, planner);

    const unsigned offered = planner->candidates;
    const struct rsd_sweep *sweep = plan_whole(&whole_cost, nest, planner);
    const bool prefetches = sweep->route.load->grid.prefetches;
    const bool is_transpose = planner->candidates != offered; /* only those have walks */
    const bool wants_panels =
        is_transpose && (rsd_offer(planner, RSD_PANELS) || rsd_offer(planner, RSD_STAGED));
    if (!wants_panels && !is_worth_replanning(whole_cost, nest, planner))
        return sweep;

    /* Panels have no prefetches, so against those they must be much cheaper. */
    rsd_rewind(planner->arena, &before);
    sweep = plan_panels(&panels_cost, nest, NULL, planner);
    if (wants_panels || panels_cost < whole_cost - whole_cost / (prefetches ? 3 : 16))
        return sweep;
    rsd_rewind(planner->arena, &before);
    return plan_whole(&whole_cost, nest, planner);
}
