#include "src/schedule/route.h"

#include "src/base/arithmetic.h"
#include "src/schedule/pass.h"

enum {
    /* A run of fewer elements is not worth a call to the conversion. */
    CONVERTED_RUN = 48,
    STAGED_PLANNING_COST = 12000,
    CONVERSION_PLANNING_COST = 4000,
    /* No conversion through the stage is cheaper: for a panel, and for each of its lines. */
    LEAST_STAGED_COST = 200,
    LEAST_STAGED_LINE_COST = 12,
    SHORT_AXIS = 16
};

/* One attempt at a route. */
struct draft {
    const struct rsd_task *task;
    const struct rsd_bounds *panel;
    struct rsd_planner *planner;
    int count;
    struct rsd_strides src, dst, places;
    uint64_t repeated; /* bit set: broadcast axes, which the stage is to hold only once */
    struct rsd_route route;
    int64_t cost;
};

/* The panel, with one index on each of some axes. */
static void drop_axes(struct rsd_bounds *rest, const struct draft *d, uint64_t axes)
{
    for (int k = 0; k < d->count; k++) {
        rest->least[k] = axes & rsd_bit(k) ? 1 : d->panel->least[k];
        rest->most[k] = axes & rsd_bit(k) ? 1 : d->panel->most[k];
    }
}

/* Lays out a stage for the largest panel, with the axes in `order`. Returns its size. */
static int64_t lay_out(struct rsd_strides *strides, const struct draft *d, const uint8_t *order,
                       uint64_t dropped, int64_t size)
{
    for (int i = 0; i < d->count; i++) {
        const int k = order[i];
        strides->of[k] = dropped & rsd_bit(k) ? 0 : size;
        size *= dropped & rsd_bit(k) ? 1 : d->panel->most[k];
        /* No run goes on past an axis that varies, so the next may as well start on a line. */
        if (d->panel->least[k] < d->panel->most[k] && size > 2L * RSD_LINE)
            size = rsd_round_up(size, RSD_LINE);
    }
    return size;
}

/*
 * A store that crosses a page waits for the streamed stores before it, which can cost a third of
 * the speed. So a few runs are laid out a power of two apart, and each lies within a page. Many
 * would then conflict in L1. The stage has the destination's order.
 */
static void keep_runs_within_pages(struct rsd_strides *stage, const struct draft *d)
{
    int k = 1;

    while (k < d->count && d->panel->least[k - 1] == d->panel->most[k - 1] &&
           d->dst.of[k] == d->dst.of[k - 1] * d->panel->most[k - 1])
        k++;
    if (k == d->count || d->repeated || stage->of[k] <= 2L * RSD_LINE)
        return;

    const int64_t pitch = stage->of[k], padded = INT64_C(2)
                                                 << (63 - __builtin_clzll((uint64_t)pitch - 1));
    const int64_t runs = rsd_volume(d->panel->most + k, d->count - k);
    if (runs > RSD_L1_WAYS || runs * padded > RSD_STAGE_BYTES)
        return;
    for (int64_t size = padded; k < d->count; size *= d->panel->most[k++])
        stage->of[k] = size;
}

static const struct rsd_pass *copy_pass(struct draft *d, const struct rsd_strides *dst,
                                        const struct rsd_strides *src, uint64_t dropped)
{
    const bool is_direct = src == &d->src && dst == &d->dst;
    struct rsd_bounds panel;
    struct rsd_frame frame;

    drop_axes(&panel, d, dropped);
    rsd_frame_of(
        &frame, &panel, d->count,
        (struct rsd_frame_sides){src, dst, .keeps_order = d->planner->transfer->ordered,
                                 .is_whole_copy = is_direct && d->task->kind.joins,
                                 .prefetches = is_direct && d->task->kind.kernel_prefetches});
    return rsd_plan_copy_pass(&d->cost, &frame, d->planner);
}

/* From `src`, which is the stage or the source, to the destination. */
static void add_store(struct draft *d, const struct rsd_strides *src)
{
    struct rsd_frame frame;

    if (!d->task->kind.streams) {
        d->route.store = copy_pass(d, &d->dst, src, 0);
        return;
    }
    rsd_frame_of(&frame, d->panel, d->count, (struct rsd_frame_sides){.src = src, .dst = &d->dst});
    d->route.store = rsd_plan_streamer_pass(&d->cost, &frame, src != &d->src, d->planner);
    d->route.ends_in_streamer = true;
}

/* The first `kept` axes stay in the destination's order, and the rest take the source's. */
static void order_stage(uint8_t *order, const struct draft *d, int kept)
{
    uint8_t by_source[RSD_MAX_AXES];
    const int count = d->count;
    int listed = 0;

    RSD_CHECK(kept >= 1 && kept <= count);
    for (; listed < kept; listed++)
        order[listed] = (uint8_t)listed;
    if (kept < count)
        rsd_nest_order(by_source, d->task->nest, RSD_SRC);
    for (int i = 0; listed < count; i++)
        if (by_source[i] >= kept)
            order[listed++] = by_source[i];
}

static bool draft_staged_copy(struct draft *d, int kept)
{
    uint8_t order[RSD_MAX_AXES];
    struct rsd_strides stage;

    order_stage(order, d, kept);
    if (lay_out(&stage, d, order, d->repeated, d->src.of[0]) > RSD_STAGE_BYTES)
        return false;
    if (d->task->kind.streams)
        keep_runs_within_pages(&stage, d);
    d->cost = 0;
    d->route = (struct rsd_route){.load = copy_pass(d, &stage, &d->src, d->repeated)};
    add_store(d, &stage);
    return true;
}

static void draft_direct_copy(struct draft *d)
{
    d->cost = 0;
    d->route = (struct rsd_route){.load = copy_pass(d, &d->dst, &d->src, 0)};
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
    int64_t least =
        d->planner->candidate == RSD_STAGED && !d->task->kind.joins ? INT64_MAX : d->cost;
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
    if (d->panel->least[0] * d->src.of[0] < RSD_STREAMED_CELL)
        return draft_staged_copy(d, d->count);
    d->cost = 0;
    d->route = (struct rsd_route){0};
    add_store(d, &d->src);
    return true;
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

static void list_places(struct draft *d)
{
    const struct rsd_transfer *const transfer = d->planner->transfer;
    const struct rsd_places *const places = d->planner->places;
    int64_t units = 1;

    for (int k = 0; k < d->count; k++) {
        d->places.of[k] = 0;
        if (!places || d->panel->most[k] == 1)
            continue;
        if (!transfer->ordered)
            units = rsd_units_before(transfer->nest.axes, transfer->nest.count, d->dst.of[k]);
        d->places.of[k] = units / places->units % places->cycle;
        units *= d->panel->most[k];
    }
}

static void conversion_frame(struct rsd_frame *frame, const struct draft *d,
                             const struct rsd_strides *dst, const struct rsd_strides *src,
                             uint64_t dropped)
{
    const struct rsd_places *const places = d->planner->places;
    struct rsd_bounds panel;

    drop_axes(&panel, d, dropped);
    rsd_frame_of(frame, &panel, d->count,
                 (struct rsd_frame_sides){src, dst, &d->places, places ? places->cycle : 1,
                                          .converts = true,
                                          .keeps_order = d->planner->transfer->ordered});
}

/* A conversion's route, as a bit set. With none it goes straight from side to side. */
enum { LOADS = 1, STORES = 2, IN_SOURCE_ORDER = 4, CONVERSION_ROUTES = 8 };

/* The axes of the panel that do not move along a side, as a bit set. */
static uint64_t still_axes(const struct draft *d, const struct rsd_strides *side)
{
    uint64_t axes = 0;

    for (int k = 1; k < d->count; k++)
        axes |= side->of[k] == 0 && d->panel->most[k] > 1 ? rsd_bit(k) : 0;
    return axes;
}

static bool draft_conversion_by(struct draft *d, int choice)
{
    struct rsd_strides loaded, converted;
    const struct rsd_strides *const in = choice & LOADS ? &loaded : &d->src;
    const struct rsd_strides *const out = choice & STORES ? &converted : &d->dst;
    const uint64_t same_results = still_axes(d, &d->src) & still_axes(d, &d->places);
    const uint64_t loaded_once = d->repeated | (choice & IN_SOURCE_ORDER ? same_results : 0);
    const uint64_t converted_once = choice & STORES ? loaded_once & same_results : 0;
    uint8_t order[RSD_MAX_AXES];
    struct rsd_frame frame;
    int64_t bytes = 0;

    order_stage(order, d, choice & IN_SOURCE_ORDER ? 1 : d->count);
    if (choice & LOADS)
        bytes = lay_out(&loaded, d, order, loaded_once, d->src.of[0]);
    d->cost = 0;
    d->route = (struct rsd_route){.converted_at = bytes = rsd_round_up(bytes, RSD_LINE)};
    if (choice & STORES)
        bytes += lay_out(&converted, d, order, converted_once, d->dst.of[0]);
    if (bytes > RSD_STAGE_BYTES)
        return false;

    if (choice & LOADS)
        d->route.load = copy_pass(d, in, &d->src, loaded_once);
    conversion_frame(&frame, d, out, in, converted_once);
    d->route.convert = rsd_plan_conversion_pass(&d->cost, &frame, d->planner);
    if (choice & STORES)
        add_store(d, out);
    return true;
}

/* How many units of the smallest panel lie side by side there. */
static int64_t run_on(const struct draft *d, const struct rsd_strides *side)
{
    int64_t run = d->panel->least[0];

    for (int k = 1; k < d->count; k++) {
        if (side->of[k] == run * side->of[0] && d->panel->least[k] > 1) {
            run *= d->panel->least[k];
            k = 0;
        }
    }
    return run;
}

static bool is_worth_trying(const struct draft *d, int choice)
{
    enum { SHORTEST_RUN = 4 };

    if (choice & IN_SOURCE_ORDER && (!(choice & STORES) || d->task->kind.streams))
        return false;
    return (choice & LOADS || run_on(d, &d->src) >= SHORTEST_RUN) &&
           (choice & STORES || (!d->task->kind.streams && run_on(d, &d->dst) >= SHORTEST_RUN));
}

/* Returns false if the stage is too small for every route that is not slow. */
static bool draft_conversion(struct draft *d)
{
    const struct rsd_arena before = *d->planner->arena;
    const int64_t units = rsd_volume(d->panel->least, d->count);
    const int64_t lines = units * rsd_max(d->src.of[0], d->dst.of[0]) / RSD_LINE;
    int best = d->task->kind.streams ? STORES : 0;
    bool all_fit = true;

    if (!draft_conversion_by(d, best))
        return false;

    int64_t least = d->cost;
    if (d->planner->transfer->ordered ||
        !rsd_pays(d->planner, CONVERSION_PLANNING_COST,
                  least - LEAST_STAGED_COST - lines * LEAST_STAGED_LINE_COST, units))
        return true;
    for (int choice = best + 1; choice < CONVERSION_ROUTES; choice++) {
        if (!is_worth_trying(d, choice))
            continue;
        rsd_rewind(d->planner->arena, &before);
        if (!draft_conversion_by(d, choice)) {
            all_fit = false;
        } else if (d->cost < least) {
            least = d->cost;
            best = choice;
        }
    }
    rsd_rewind(d->planner->arena, &before);
    return (all_fit || least <= lines * 2 * RSD_SLOW_LINE_COST) && draft_conversion_by(d, best);
}

static bool draft_route(struct draft *d, uint64_t repeated)
{
    d->repeated = repeated;
    if (d->task->kind.converts)
        return draft_conversion(d);
    if (d->task->kind.streams)
        return draft_streamed_copy(d);
    draft_copy(d);
    return true;
}

/* The broadcast axes that repeat half a line or more of the destination. */
static uint64_t outer_broadcasts(const struct draft *d)
{
    int64_t bytes = d->dst.of[0];
    int k = 0;

    while (k < d->count && bytes < RSD_LINE / 2)
        bytes *= d->panel->least[k++];
    return k < d->count && !d->planner->transfer->ordered ? still_axes(d, &d->src) & -rsd_bit(k)
                                                          : 0;
}

/* What a broadcast repeats is gathered once, unless that leaves runs too short to be worth it. */
static bool draft_best_route(struct draft *d)
{
    const struct rsd_arena before = *d->planner->arena;
    const uint64_t repeated = outer_broadcasts(d);

    if (!repeated)
        return draft_route(d, 0);

    const int64_t otherwise = draft_route(d, 0) ? d->cost : INT64_MAX;
    rsd_rewind(d->planner->arena, &before);
    if (draft_route(d, repeated) && d->cost < otherwise)
        return true;
    rsd_rewind(d->planner->arena, &before);
    return draft_route(d, 0);
}

int64_t rsd_plan_route(struct rsd_route *route, const struct rsd_task *task,
                       const struct rsd_bounds *panel, struct rsd_planner *planner)
{
    struct draft d;

    d.task = task;
    d.panel = panel;
    d.planner = planner;
    d.count = task->nest->count;
    RSD_CHECK(d.count >= 1);
    for (int k = 0; k < d.count; k++) {
        d.src.of[k] = task->nest->axes[k].src;
        d.dst.of[k] = task->nest->axes[k].dst;
    }
    if (task->kind.converts)
        list_places(&d);
    if (!draft_best_route(&d))
        return -1;
    *route = d.route;
    return d.cost < INT64_MAX / RSD_COSTED_UNITS
               ? d.cost * RSD_COSTED_UNITS / rsd_volume(panel->least, d.count)
               : d.cost / rsd_volume(panel->least, d.count) * RSD_COSTED_UNITS;
}
