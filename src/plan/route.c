#include "src/plan/route.h"

#include "src/base/arithmetic.h"
#include "src/plan/pass.h"

enum {
    /* A run of fewer elements is not worth a call to the conversion. */
    CONVERTED_RUN = 48,
    STAGED_PLANNING_COST = 12000,
    SHORT_AXIS = 16,
    STREAMED_CELL = 3 * RSD_LINE
};

/* One attempt at a route. */
struct draft {
    const struct rsd_task *task;
    const struct rsd_bounds *panel;
    struct rsd_planner *planner;
    int count;
    struct rsd_strides src, dst;
    struct rsd_route route;
    int64_t cost;
};

int64_t rsd_lay_out(struct rsd_strides *strides, const uint8_t *order, const int64_t *most,
                    int count, int64_t unit)
{
    for (int i = 0; i < count; i++) {
        strides->of[order[i]] = unit;
        unit *= most[order[i]];
    }
    return unit;
}

static const struct rsd_pass *copy_pass(int64_t *cost, const struct draft *d,
                                        const struct rsd_strides *dst,
                                        const struct rsd_strides *src, enum rsd_stores stores)
{
    struct rsd_frame frame;

    rsd_frame_of(&frame, d->panel, d->count,
                 (struct rsd_frame_sides){src, dst, .keeps_order = stores == RSD_IN_ORDER});
    return rsd_plan_copy_pass(cost, &(struct rsd_demand){&frame, stores}, d->planner);
}

/* From `src`, which is the stage or the source, to the destination. */
static void add_store(struct draft *d, const struct rsd_strides *src)
{
    struct rsd_frame frame;

    if (!d->task->streams) {
        d->route.store = copy_pass(&d->cost, d, &d->dst, src, RSD_ANY_ORDER);
        return;
    }
    rsd_frame_of(&frame, d->panel, d->count, (struct rsd_frame_sides){.src = src, .dst = &d->dst});
    d->route.store = rsd_plan_streamer_pass(&d->cost, &frame, d->planner);
    d->route.ends_in_streamer = true;
}

/* The first `kept` axes stay in the destination's order, and the rest take the source's. */
static void order_stage(uint8_t *order, const struct rsd_nest *nest, int kept)
{
    uint8_t by_source[RSD_MAX_AXES];
    int listed = 0;

    for (; listed < kept; listed++)
        order[listed] = (uint8_t)listed;
    if (kept < nest->count)
        rsd_nest_order(by_source, nest, RSD_SRC);
    for (int i = 0; listed < nest->count; i++)
        if (by_source[i] >= kept)
            order[listed++] = by_source[i];
}

static bool draft_staged_copy(struct draft *d, int kept)
{
    uint8_t order[RSD_MAX_AXES];
    struct rsd_strides stage;

    order_stage(order, d->task->nest, kept);
    if (rsd_lay_out(&stage, order, d->panel->most, d->count, d->src.of[0]) > RSD_STAGE_BYTES)
        return false;
    d->cost = 0;
    d->route = (struct rsd_route){.load = copy_pass(&d->cost, d, &stage, &d->src, RSD_ANY_ORDER)};
    add_store(d, &stage);
    return true;
}

static void draft_direct_copy(struct draft *d)
{
    const enum rsd_stores stores = d->planner->transfer->ordered ? RSD_IN_ORDER : RSD_ANY_ORDER;

    d->cost = 0;
    d->route = (struct rsd_route){.load = copy_pass(&d->cost, d, &d->dst, &d->src, stores)};
}

/*
 * What no one kernel does well, two may. A stage in the source's order closes its gaps. With the
 * first axis kept, that also rearranges the bytes of a pixel, and leaves a transpose of whole
 * pixels. A stage in the destination's order leaves only that side's gaps.
 */
static void draft_copy(struct draft *d)
{
    const struct rsd_arena before = *d->planner->arena;
    const int64_t units = rsd_volume(d->panel->least, d->count);
    const int choices[] = {1, 2, d->count};
    int best = 0;

    draft_direct_copy(d);
    int64_t least = d->cost;
    if (d->count < 3 || d->planner->transfer->ordered ||
        !rsd_pays(d->planner, STAGED_PLANNING_COST,
                  least - units * d->src.of[0] * RSD_SLOW_LINE_COST / RSD_LINE, units))
        return;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        rsd_rewind(d->planner->arena, &before);
        if ((choices[i] != 2 || d->panel->most[1] <= SHORT_AXIS) &&
            draft_staged_copy(d, choices[i]) && d->cost < least - least / 8) {
            least = d->cost;
            best = choices[i];
        }
    }
    rsd_rewind(d->planner->arena, &before);
    if (best)
        draft_staged_copy(d, best);
    else
        draft_direct_copy(d);
}

/* The streamer takes long cells from where they are. */
static bool draft_streamed_copy(struct draft *d)
{
    if (d->panel->least[0] * d->src.of[0] < STREAMED_CELL)
        return draft_staged_copy(d, d->count);
    d->cost = 0;
    d->route = (struct rsd_route){0};
    add_store(d, &d->src);
    return true;
}

/* Where the destination is aligned, one kernel may do it all. Returns NULL if that is no better. */
static const struct rsd_pass *plan_aligned_pass(struct draft *d)
{
    const struct rsd_arena before = *d->planner->arena;
    int64_t cost = 0;
    const struct rsd_pass *const pass = copy_pass(&cost, d, &d->dst, &d->src, RSD_STREAMING);

    if (pass && cost < d->cost)
        return pass;
    rsd_rewind(d->planner->arena, &before);
    return NULL;
}

bool rsd_converts_first(const struct rsd_nest *nest, const struct rsd_planner *planner)
{
    int64_t whole[RSD_MAX_AXES];
    uint8_t order[RSD_MAX_AXES];
    int64_t run = nest->axes[0].src;

    if (planner->transfer->conversion->dim >= 0 || nest->axes[0].dst >= nest->axes[0].src)
        return false;
    rsd_whole_box(whole, nest);
    rsd_nest_order(order, nest, RSD_SRC);
    for (int i = 0; i < nest->count && nest->axes[order[i]].src == run; i++)
        run *= whole[order[i]];
    return run >= CONVERTED_RUN * nest->axes[0].src;
}

static void list_places(struct rsd_strides *places, const struct draft *d)
{
    const struct rsd_transfer *const transfer = d->planner->transfer;

    for (int k = 0; k < d->count; k++)
        places->of[k] = !transfer->ordered ? rsd_units_before(transfer->nest.axes,
                                                              transfer->nest.count, d->dst.of[k])
                        : k == 0           ? 1
                                           : places->of[k - 1] * d->panel->most[k - 1];
}

static void conversion_frame(struct rsd_frame *frame, const struct draft *d,
                             const struct rsd_strides *dst, const struct rsd_strides *src)
{
    const struct rsd_transfer *const transfer = d->planner->transfer;
    const bool has_places = transfer->conversion->dim >= 0;
    struct rsd_strides places;

    if (has_places)
        list_places(&places, d);
    rsd_frame_of(
        frame, d->panel, d->count,
        (struct rsd_frame_sides){src, dst, has_places ? &places : NULL, true, transfer->ordered});
}

/* Whether to convert between these sides, or to go through the stage for its longer runs. */
static bool has_long_runs(const struct draft *d, const struct rsd_strides *dst,
                          const struct rsd_strides *src, int64_t staged_run)
{
    struct rsd_frame frame;

    conversion_frame(&frame, d, dst, src);
    return frame.axes[0].extent >= rsd_min(CONVERTED_RUN, staged_run / 2 + 1);
}

static bool draft_conversion(struct draft *d)
{
    const struct rsd_strides *in = &d->src, *out = &d->dst;
    struct rsd_strides loaded, converted;
    struct rsd_frame frame;
    int64_t loaded_bytes = 0, converted_bytes = 0;

    if (!d->planner->transfer->ordered) {
        const bool first = !d->task->streams && rsd_converts_first(d->task->nest, d->planner);
        uint8_t order[RSD_MAX_AXES];
        order_stage(order, d->task->nest, first ? 1 : d->count);
        loaded_bytes = rsd_lay_out(&loaded, order, d->panel->most, d->count, d->src.of[0]);
        converted_bytes = rsd_lay_out(&converted, order, d->panel->most, d->count, d->dst.of[0]);
        conversion_frame(&frame, d, &converted, &loaded);
        if (!has_long_runs(d, &converted, &d->src, frame.axes[0].extent))
            in = &loaded;
        if (d->task->streams || !has_long_runs(d, &d->dst, &loaded, frame.axes[0].extent))
            out = &converted;
    }

    d->cost = 0;
    d->route = (struct rsd_route){.converted_at =
                                      in == &loaded ? rsd_round_up(loaded_bytes, RSD_LINE) : 0};
    if (d->route.converted_at + (out == &converted ? converted_bytes : 0) > RSD_STAGE_BYTES)
        return false;
    if (in == &loaded)
        d->route.load = copy_pass(&d->cost, d, in, &d->src, RSD_ANY_ORDER);
    conversion_frame(&frame, d, out, in);
    d->route.convert = rsd_plan_conversion_pass(&d->cost, &frame, d->planner);
    if (out == &converted)
        add_store(d, out);
    return true;
}

int64_t rsd_plan_routes(struct rsd_sweep *sweep, const struct rsd_task *task,
                        const struct rsd_bounds *panel, struct rsd_planner *planner)
{
    struct draft d;

    d.task = task;
    d.panel = panel;
    d.planner = planner;
    d.count = task->nest->count;
    for (int k = 0; k < d.count; k++) {
        d.src.of[k] = task->nest->axes[k].src;
        d.dst.of[k] = task->nest->axes[k].dst;
    }
    if (task->converts ? !draft_conversion(&d) : task->streams && !draft_streamed_copy(&d))
        return -1;
    if (!task->converts && !task->streams)
        draft_copy(&d);
    sweep->route = d.route;
    sweep->aligned_route = (struct rsd_route){
        .load = task->in_whole_lines && !task->converts ? plan_aligned_pass(&d) : NULL};
    return d.cost < INT64_MAX / RSD_COSTED_UNITS
               ? d.cost * RSD_COSTED_UNITS / rsd_volume(panel->least, d.count)
               : d.cost / rsd_volume(panel->least, d.count) * RSD_COSTED_UNITS;
}
