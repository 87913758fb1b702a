#include "src/schedule/far.h"

#include <string.h>

#include "src/base/arithmetic.h"
#include "src/schedule/conflicts.h"
#include "src/schedule/depot.h"
#include "src/schedule/fronts.h"

enum {
    /* What a line costs in the depot, beyond its kernels. */
    DEPOT_LINE_COST = 30,
    /* Fronts start an odd multiple of this many indices apart, and so in different cache sets. */
    FRONT_GRANULE = 256,
    /* In a longer destination row, the partial lines at its ends are few. */
    SHORT_ROW = 4096
};

/* Where a panel has pieces of neighbouring rows, no carry joins one row's end to the next one's
 * start. So it takes short rows whole, if there is room. */
static void close_rows(int64_t *panel, const struct rsd_nest *nest, int64_t max_volume,
                       const struct rsd_tuning *tuning)
{
    int64_t closed[RSD_MAX_AXES];

    memcpy(closed, panel, (size_t)nest->count * sizeof *panel);
    for (int k = 1; k < nest->count; k++) {
        const struct rsd_axis *const row = &nest->axes[k - 1];
        if (nest->axes[k].dst != row->extent * row->dst || nest->axes[k].dst >= SHORT_ROW)
            return;
        closed[k - 1] = row->extent;
        if (panel[k] == 1)
            continue;
        if (rsd_volume(closed, nest->count) > max_volume ||
            rsd_footprint_of(closed, nest, RSD_SRC).count > tuning->most_fronts)
            return;
        memcpy(panel, closed, (size_t)k * sizeof *panel);
    }
}

/* Rows at a multiple of a power of two fall in few cache sets. Too many, and the prefetched lines
 * push each other out before they are read. */
static bool reads_are_crowded(const int64_t *panel, const struct rsd_nest *nest,
                              const struct rsd_tuning *tuning)
{
    const struct rsd_footprint footprint = rsd_footprint_of(panel, nest, RSD_SRC);
    int64_t pitches = 0;

    for (int k = 1; k < nest->count; k++)
        if (panel[k] > 1 && !(footprint.axes & rsd_bit(k)))
            pitches |= rsd_abs(nest->axes[k].src);
    return (pitches & -pitches) > tuning->crowded_reads / footprint.count;
}

/* Whether each destination run of the panel is whole lines, and long enough for the distance to the
 * next. Runs that are a large power of two apart stream slowly unless they are long, and
 * more so within one page. */
static bool streams_whole_lines(const int64_t *panel, const struct rsd_nest *nest)
{
    int axes;
    const int64_t run = rsd_dst_run(&axes, panel, nest);

    for (int k = axes; k < nest->count; k++) {
        const int64_t pitch = nest->axes[k].dst, most_runs = pitch < SHORT_ROW ? 2 : 4;
        if (pitch % RSD_LINE != 0 || (panel[k] > 1 && (pitch & -pitch) > most_runs * run))
            return false;
    }
    return (nest->origin.dst | run) % RSD_LINE == 0;
}

/* Long destination runs are paid for with many fronts, and earn that by needing fewer carries. Runs
 * of whole lines need none, so they shrink until the hardware prefetcher can follow the reads. */
static int64_t choose_run(const struct rsd_nest *nest, const struct rsd_planner *planner)
{
    const struct rsd_tuning *const tuning = planner->tuning;
    int64_t panel[RSD_MAX_AXES], chosen = tuning->far_run;

    for (int64_t run = chosen; run >= RSD_LINE && planner->transfer->starts_a_line; run /= 2) {
        rsd_unit_box(panel, nest->count);
        rsd_grow_box(panel, nest, RSD_SRC, 2L * RSD_LINE, INT64_MAX);
        rsd_grow_box(panel, nest, RSD_DST, run, INT64_MAX);
        if (streams_whole_lines(panel, nest))
            chosen = run;
        if (rsd_footprint_of(panel, nest, RSD_SRC).count <= tuning->most_fronts)
            break;
    }
    return chosen;
}

/* The least that a panel needs: whole source lines, and destination runs that store well. */
static void start_panel(int64_t *panel, const struct rsd_nest *nest, int64_t max_volume,
                        const struct rsd_planner *planner)
{
    const struct rsd_tuning *const tuning = planner->tuning;
    const int64_t run = choose_run(nest, planner);
    const bool widens = nest->axes[0].dst > nest->axes[0].src; /* and so mostly writes */
    int64_t taller[RSD_MAX_AXES];

    rsd_unit_box(panel, nest->count);
    rsd_grow_box(panel, nest, RSD_SRC, RSD_LINE, max_volume);
    rsd_grow_box(panel, nest, RSD_DST, widens ? run : run / 2, max_volume);
    close_rows(panel, nest, max_volume, tuning);
    rsd_grow_box(panel, nest, RSD_SRC, 2L * RSD_LINE, max_volume);
    memcpy(taller, panel, (size_t)nest->count * sizeof *panel);
    rsd_grow_box(taller, nest, RSD_DST, run, max_volume);
    if (!reads_are_crowded(taller, nest, tuning))
        memcpy(panel, taller, (size_t)nest->count * sizeof *panel);
    close_rows(panel, nest, max_volume, tuning);
}

/* A remainder joins the last panel, and is not prefetched. A large one is shared out instead. */
static void even_out(int64_t *panel, const struct rsd_nest *nest)
{
    for (int k = 0; k < nest->count; k++) {
        const int64_t extent = nest->axes[k].extent;
        if (extent % panel[k] > extent / 8)
            panel[k] = extent / (extent / panel[k]);
    }
}

/* The stage must hold the last panel too. A slightly smaller step may leave it little remainder. */
static void trim_remainders(int64_t *panel, const struct rsd_nest *nest)
{
    for (int k = 0; k < nest->count; k++) {
        int64_t step = panel[k];
        while (nest->axes[k].extent % step > step / 8)
            step--;
        if (2 * step > panel[k])
            panel[k] = step;
    }
}

/* Where the nest has no axis whose indices are far apart, its longest one is split to make one. */
static bool split_for_fronts(struct rsd_nest *nest, struct rsd_nest *remainder, int64_t fronts,
                             const struct rsd_tuning *tuning)
{
    int longest = 0;

    for (int k = 1; k < nest->count; k++)
        if (nest->axes[k].src != 0 && nest->axes[k].extent > nest->axes[longest].extent)
            longest = k;

    const struct rsd_axis *const axis = &nest->axes[longest];
    const int64_t bits = axis->dst | FRONT_GRANULE;
    const int64_t granule = FRONT_GRANULE / (bits & -bits);
    const int64_t length = ((axis->extent / fronts / granule - 1) | 1) * granule;
    if (length * rsd_abs(axis->src) < tuning->front_gap || length < 8 * granule)
        return false;
    rsd_nest_split(nest, remainder, longest, length);
    return true;
}

/* Brings the panel's destination runs to whole lines, if a small change does that. */
static void round_runs(int64_t *panel, const struct rsd_nest *nest, int64_t max_volume)
{
    int axes;

    rsd_dst_run(&axes, panel, nest);
    for (int k = 0; k < axes; k++) {
        const int64_t bits = nest->axes[k].dst | RSD_LINE, period = RSD_LINE / (bits & -bits);
        if (panel[k] == nest->axes[k].extent)
            continue;
        if (2 * panel[k] >= period && period <= nest->axes[k].extent &&
            (period <= panel[k] ||
             rsd_volume(panel, nest->count) / panel[k] * period <= max_volume))
            panel[k] = rsd_max(panel[k] / period, 1) * period;
        return;
    }
}

/* Streamed stores may scatter, so the source is read in its own order, unless it is much the
 * smaller side. Ordinary stores must first read their lines, which no prefetch does for them. */
static bool follows_source(const struct rsd_planner *planner)
{
    const struct rsd_transfer *const transfer = planner->transfer;
    return planner->streamer && 2 * (transfer->src.high - transfer->src.low) >
                                    planner->units * transfer->nest.axes[0].src;
}

/* Returns the cost for RSD_COSTED_UNITS. */
static int64_t plan_panels(struct rsd_region *region, struct rsd_nest *remainder,
                           const struct rsd_nest *whole, struct rsd_planner *planner)
{
    const struct rsd_tuning *const tuning = planner->tuning;
    const struct rsd_span src = planner->transfer->src;
    const bool in_source_order = follows_source(planner);
    const struct rsd_sweep_kind kind = {
        .converts = planner->transfer->conversion != NULL,
        .streams = planner->streamer != NULL,
        .prefetches = in_source_order || src.high - src.low > 2 * tuning->thread_share};
    const struct rsd_arena before = *planner->arena;
    const int64_t staged_unit = whole->axes[0].src + (kind.converts ? whole->axes[0].dst : 0);
    int64_t max_bytes = RSD_STAGE_BYTES / 2,
            repeats = rsd_has_broadcast(whole) ? RSD_MOST_REPEATS : 1;
    int64_t panel[RSD_MAX_AXES], edge[RSD_MAX_AXES], cost = 0;
    uint8_t order[RSD_MAX_AXES];
    struct rsd_nest nest;

    region->sweep = NULL;
    for (int attempt = 0; !region->sweep; attempt++) {
        int axes;

        /* A panel that does not fit the stage gives up repeats before its runs get too short. */
        if (attempt > 0 && attempt % 2 == 0) {
            if (repeats > 1 && rsd_dst_run(&axes, panel, &nest) <= tuning->far_run)
                repeats /= 2;
            else
                max_bytes /= 2;
        }

        const int64_t max_volume = rsd_max(max_bytes / staged_unit, 1);
        rsd_rewind(planner->arena, &before);
        rsd_nest_assign(&nest, whole);
        remainder->count = 0;
        start_panel(panel, &nest, max_volume, planner);
        if (!in_source_order) {
            rsd_grow_box(panel, &nest, RSD_DST, tuning->far_panel, max_volume);
        } else if (max_bytes >= tuning->far_panel) {
            const int64_t lacking =
                rsd_spread_panel(panel, &nest, tuning->far_panel, tuning->front_gap, planner);
            if (lacking > 1 && split_for_fronts(&nest, remainder, lacking, tuning)) {
                start_panel(panel, &nest, max_volume, planner);
                rsd_spread_panel(panel, &nest, tuning->far_panel, tuning->front_gap, planner);
            }
        }

        close_rows(panel, &nest, max_volume, tuning);
        if (rsd_gathers(&nest, planner))
            rsd_span_broadcasts(panel, &nest, repeats);
        even_out(panel, &nest);
        if (kind.streams && max_volume >= RSD_LINE)
            round_runs(panel, &nest, max_volume);
        if (attempt % 2)
            trim_remainders(panel, &nest);

        *region = (struct rsd_region){.origin = nest.origin};
        rsd_whole_box(edge, &nest);
        if (in_source_order)
            rsd_order_for_carries(order, &region->strips, &nest, edge, panel, panel, planner);
        else
            rsd_nest_order(order, &nest, RSD_DST);
        region->sweep = rsd_plan_sweep(
            &cost, &(struct rsd_cutting){&nest, edge, panel, NULL, order}, kind, planner);
    }
    return cost;
}

/* Whether each front has pages of its own, in other cache sets than the next one's. */
static bool has_spread_fronts(const int64_t *panel, const struct rsd_nest *nest)
{
    const uint64_t within = rsd_footprint_of(panel, nest, RSD_SRC).axes;

    for (int k = 1; k < nest->count; k++) {
        const int64_t pitch = rsd_abs(nest->axes[k].src);
        if (panel[k] > 1 && !(within & rsd_bit(k)) &&
            (pitch < RSD_SMALLEST_PAGE || pitch % RSD_CONFLICTING_PITCH == 0))
            return false;
    }
    return !rsd_stores_conflict(nest);
}

static bool prefetches_long_runs(const struct rsd_sweep *sweep, const struct rsd_tuning *tuning)
{
    return sweep->batch.panels > 1 &&
           2 * sweep->batch.panels * rsd_abs(sweep->panels.loops->stride.src) > tuning->read_run;
}

void rsd_plan_far(struct rsd_region *region, struct rsd_nest *remainder,
                  const struct rsd_nest *nest, struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    const int64_t depot_cost = RSD_COSTED_UNITS * nest->axes[0].src / RSD_LINE * DEPOT_LINE_COST;
    int64_t panel[RSD_MAX_AXES], cost = INT64_MAX;

    /* The depot would be filled again for each repeat. */
    if (nest->count < 3 || !follows_source(planner) || rsd_has_broadcast(nest)) {
        plan_panels(region, remainder, nest, planner);
        return;
    }
    start_panel(panel, nest, INT64_MAX, planner);

    /* Batches stand in for the hardware prefetcher, where that cannot follow all the fronts. */
    const bool is_followed =
        rsd_footprint_of(panel, nest, RSD_SRC).count <= planner->tuning->most_fronts;
    const bool wants_depot = rsd_offer(planner, RSD_DEPOT);
    if (rsd_offer(planner, RSD_NO_DEPOT)) {
        plan_panels(region, remainder, nest, planner);
        return;
    }
    if (!wants_depot &&
        (is_followed || (planner->tuning->read_run > RSD_LINE && has_spread_fronts(panel, nest)))) {
        cost = plan_panels(region, remainder, nest, planner);
        if (!is_followed && !prefetches_long_runs(region->sweep, planner->tuning))
            cost = INT64_MAX;
        if (cost <= 3 * depot_cost)
            return;
        rsd_rewind(planner->arena, &before);
    }

    const int64_t through_depot = rsd_plan_depot(region, remainder, nest, planner);
    if (through_depot < 0 || through_depot + depot_cost >= cost) {
        rsd_rewind(planner->arena, &before);
        plan_panels(region, remainder, nest, planner);
    }
}
