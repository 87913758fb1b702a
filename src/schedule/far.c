#include "src/schedule/far.h"

#include <string.h>

#include "src/base/arithmetic.h"
#include "src/schedule/conflicts.h"
#include "src/schedule/depot.h"
#include "src/schedule/reads.h"

enum {
    /* What a line costs in the depot, beyond its kernels. */
    DEPOT_LINE_COST = 30,
    /* Read streams start an odd multiple of this many indices apart, and so in different cache
       sets. */
    STREAM_GRANULE = 256,
    /* In a longer destination row, the partial lines at its ends are few. */
    SHORT_ROW = 4096
};

static int64_t count_streams(const int64_t *panel, const struct rsd_nest *nest)
{
    return rsd_footprint_of(panel, nest, RSD_SRC).count;
}

/* A panel that spans several destination rows leaves a partial line at each end of each, unless it
 * takes them whole: then they are one run. So it takes short rows whole, if there is room. */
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
            count_streams(closed, nest) > tuning->most_read_streams)
            return;
        memcpy(panel, closed, (size_t)k * sizeof *panel);
    }
}

/* The largest power of two that divides all distances between a panel's read streams. */
static int64_t alignment_of_streams(const int64_t *panel, const struct rsd_nest *nest)
{
    const uint64_t within = rsd_footprint_of(panel, nest, RSD_SRC).axes;
    int64_t pitches = 0;

    for (int k = 1; k < nest->count; k++)
        if (panel[k] > 1 && !(within & rsd_bit(k)))
            pitches |= rsd_abs(nest->axes[k].src);
    return pitches & -pitches;
}

/* Whether the read streams fall in so few cache sets that prefetched lines push each other out. */
static bool reads_conflict(const int64_t *panel, const struct rsd_nest *nest,
                           const struct rsd_tuning *tuning)
{
    return alignment_of_streams(panel, nest) > tuning->conflict_reads / count_streams(panel, nest);
}

/* Whether a panel's destination runs are whole lines, and long enough. Runs that are a large power
 * of two apart stream slowly, so they must cover a quarter of that power, or half within a page. */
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

/*
 * The length of a panel's destination runs. In a transpose each cell of a run comes from another
 * read stream, so longer runs make the reads slower. But every run that ends within a line needs a
 * carry, so shorter ones make the writes slower. Runs of whole lines need no carries, and so are
 * halved until the hardware prefetcher can follow their read streams.
 */
static int64_t choose_run(const struct rsd_nest *nest, const struct rsd_planner *planner)
{
    const struct rsd_tuning *const tuning = planner->tuning;
    int64_t panel[RSD_MAX_AXES], chosen = tuning->far_run;

    if (planner->candidate == RSD_LONG_RUNS)
        return 2 * chosen;
    if (planner->candidate == RSD_SHORT_RUNS)
        chosen = rsd_max(chosen / 2, RSD_LINE);
    for (int64_t run = chosen; run >= RSD_LINE && planner->transfer->starts_a_line; run /= 2) {
        rsd_unit_box(panel, nest->count);
        rsd_grow_box(panel, nest, RSD_SRC, 2L * RSD_LINE, INT64_MAX);
        rsd_grow_box(panel, nest, RSD_DST, run, INT64_MAX);
        if (streams_whole_lines(panel, nest))
            chosen = run;
        if (count_streams(panel, nest) <= tuning->most_read_streams)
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
    if (!reads_conflict(taller, nest, tuning))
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

static int64_t source_span(const struct rsd_axis *axis)
{
    return axis->extent * rsd_abs(axis->src);
}

/* Where the nest has no axis whose indices are far apart, its widest one is split to make one. */
static bool split_for_streams(struct rsd_nest *nest, struct rsd_nest *remainder, int64_t streams,
                              const struct rsd_tuning *tuning)
{
    int widest = 0;

    for (int k = 1; k < nest->count; k++)
        if (source_span(&nest->axes[k]) > source_span(&nest->axes[widest]))
            widest = k;

    const struct rsd_axis *const axis = &nest->axes[widest];
    const int64_t bits = axis->dst | STREAM_GRANULE;
    const int64_t granule = STREAM_GRANULE / (bits & -bits);
    const int64_t length = ((axis->extent / streams / granule - 1) | 1) * granule;
    if (length * rsd_abs(axis->src) < tuning->read_stream_gap || length < 8 * granule)
        return false;
    rsd_nest_split(nest, remainder, widest, length);
    return true;
}

/* Shortens a staged run to a page, since a store that crosses one is slow: see route.c. */
static void fit_run_in_page(int64_t *panel, const struct rsd_nest *nest,
                            const struct rsd_tuning *tuning)
{
    const int64_t longest = rsd_max(tuning->far_panel, RSD_SMALLEST_PAGE);
    int axes, k = 0;

    rsd_dst_run(&axes, panel, nest);
    while (k < axes && panel[k] == nest->axes[k].extent)
        k++;
    if (k < axes && nest->axes[k].dst <= longest / 4)
        panel[k] = rsd_min(panel[k], longest / nest->axes[k].dst);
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

/* How large a panel may be. */
struct limits {
    int64_t bytes;   /* in the stage */
    int64_t repeats; /* of a broadcast */
};

/* It may split an axis of the nest, and put what does not divide in `remainder`. */
static void choose_panel(int64_t *panel, struct rsd_nest *nest, struct rsd_nest *remainder,
                         struct limits limits, const struct rsd_planner *planner)
{
    const struct rsd_tuning *const tuning = planner->tuning;
    const struct rsd_axis unit = nest->axes[0];
    const int64_t staged_unit = unit.src + (planner->transfer->conversion ? unit.dst : 0);
    const int64_t max_volume = rsd_max(limits.bytes / staged_unit, 1);

    remainder->count = 0;
    start_panel(panel, nest, max_volume, planner);
    if (!follows_source(planner)) {
        rsd_grow_box(panel, nest, RSD_DST, tuning->far_panel, max_volume);
    } else if (limits.bytes >= tuning->far_panel) {
        const int64_t lacking =
            rsd_spread_panel(panel, nest, tuning->far_panel, tuning->read_stream_gap, planner);
        if (lacking > 1 && split_for_streams(nest, remainder, lacking, tuning)) {
            start_panel(panel, nest, max_volume, planner);
            rsd_spread_panel(panel, nest, tuning->far_panel, tuning->read_stream_gap, planner);
        }
    }
    close_rows(panel, nest, max_volume, tuning);
    if (rsd_gathers(nest, planner))
        rsd_span_broadcasts(panel, nest, limits.repeats);
    even_out(panel, nest);
    if (planner->streamer && !planner->transfer->conversion &&
        rsd_cell_bytes(nest, RSD_SRC) < RSD_STREAMED_CELL)
        fit_run_in_page(panel, nest, tuning);
    if (planner->streamer && max_volume >= RSD_LINE)
        round_runs(panel, nest, max_volume);
}

/* Returns the cost for RSD_COSTED_UNITS, or -1 if the panel does not fit the stage. */
static int64_t sweep_with(struct rsd_region *region, const struct rsd_nest *nest,
                          const int64_t *panel, struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    const struct rsd_span src = planner->transfer->src;
    const struct rsd_sweep_kind kind = {.converts = planner->transfer->conversion != NULL,
                                        .streams = planner->streamer != NULL,
                                        .prefetches =
                                            follows_source(planner) ||
                                            src.high - src.low > 2 * planner->tuning->thread_share};
    int64_t edge[RSD_MAX_AXES], cost = 0;
    uint8_t order[RSD_MAX_AXES];
    struct rsd_nest section;

    *region = (struct rsd_region){.origin = nest->origin};
    rsd_nest_assign(&section, nest);
    rsd_whole_box(edge, nest);
    if (follows_source(planner))
        rsd_order_for_carries(order, &region->sections, &section, edge, panel, panel, planner);
    else
        rsd_nest_order(order, nest, RSD_DST);
    region->sweep = rsd_plan_sweep(&cost, &(struct rsd_cutting){&section, edge, panel, NULL, order},
                                   kind, planner);
    if (!region->sweep)
        rsd_rewind(planner->arena, &before);
    return region->sweep ? cost : -1;
}

/* Shrinks the panel until it fits the stage. Returns the cost for RSD_COSTED_UNITS. */
static int64_t plan_panels(struct rsd_region *region, struct rsd_nest *remainder,
                           const struct rsd_nest *whole, struct rsd_planner *planner)
{
    struct limits limits = {RSD_STAGE_BYTES / 2, rsd_has_broadcast(whole) ? RSD_MOST_REPEATS : 1};
    int64_t panel[RSD_MAX_AXES];
    struct rsd_nest nest;

    for (;;) {
        rsd_nest_assign(&nest, whole);
        choose_panel(panel, &nest, remainder, limits, planner);

        int64_t cost = sweep_with(region, &nest, panel, planner);
        if (cost < 0) {
            trim_remainders(panel, &nest);
            cost = sweep_with(region, &nest, panel, planner);
        }
        if (cost >= 0)
            return cost;

        /* It gives up repeats before its runs get too short. */
        int axes;
        if (limits.repeats > 1 && rsd_dst_run(&axes, panel, &nest) <= planner->tuning->far_run)
            limits.repeats /= 2;
        else
            limits.bytes /= 2;
    }
}

/* Whether each read stream has pages of its own, in other cache sets than the next one's. */
static bool has_spread_streams(const int64_t *panel, const struct rsd_nest *nest)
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

/* Whether the hardware prefetcher follows a panel's read streams. If it follows only a few, then of
 * those in the same cache sets it follows no more than a set holds. */
static bool is_followed(const int64_t *panel, const struct rsd_nest *nest,
                        const struct rsd_tuning *tuning)
{
    const bool conflict = tuning->most_read_streams <= 2L * RSD_L1_WAYS &&
                          alignment_of_streams(panel, nest) >= RSD_SMALLEST_PAGE;

    return count_streams(panel, nest) <=
           rsd_min(tuning->most_read_streams, conflict ? RSD_L1_WAYS : INT64_MAX);
}

/* The cost of panels that are read straight from the source, or INT64_MAX if neither the hardware
 * nor batches would prefetch them well. */
static int64_t try_without_depot(struct rsd_region *region, struct rsd_nest *remainder,
                                 const struct rsd_nest *nest, struct rsd_planner *planner)
{
    int64_t panel[RSD_MAX_AXES];

    start_panel(panel, nest, INT64_MAX, planner);
    if (is_followed(panel, nest, planner->tuning))
        return plan_panels(region, remainder, nest, planner);
    if (planner->tuning->read_run <= RSD_LINE || !has_spread_streams(panel, nest))
        return INT64_MAX;

    const int64_t cost = plan_panels(region, remainder, nest, planner);
    return prefetches_long_runs(region->sweep, planner->tuning) ? cost : INT64_MAX;
}

/* Returns false, with nothing planned, if the depot turns out to be no better than plain panels. */
static bool plan_cheaper_way(struct rsd_region *region, struct rsd_nest *remainder,
                             const struct rsd_nest *nest, struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    const int64_t depot_cost = RSD_COSTED_UNITS * nest->axes[0].src / RSD_LINE * DEPOT_LINE_COST;
    const int64_t cost = rsd_offer(planner, RSD_DEPOT)
                             ? INT64_MAX
                             : try_without_depot(region, remainder, nest, planner);

    if (cost <= 3 * depot_cost)
        return true;
    rsd_rewind(planner->arena, &before);

    const int64_t through_depot = rsd_plan_depot(region, remainder, nest, planner);
    if (through_depot >= 0 && through_depot + depot_cost < cost)
        return true;
    rsd_rewind(planner->arena, &before);
    return false;
}

/* CPUs differ most in how they like to read: from one place, with software prefetches for any more,
 * or from a few that the hardware follows; and how much between two bursts of stores. */
static struct rsd_tuning tune_for_candidate(struct rsd_planner *planner)
{
    struct rsd_tuning tuning = *planner->tuning;

    if (tuning.read_streams != 1 && rsd_offer(planner, RSD_ONE_STREAM)) {
        tuning.read_streams = 1;
        tuning.most_read_streams = 256;
    } else if (tuning.read_streams != 4 && rsd_offer(planner, RSD_FOUR_STREAMS)) {
        tuning.read_streams = 4;
        tuning.most_read_streams = 16;
    } else if (rsd_offer(planner, RSD_SMALL_PANELS)) {
        tuning.far_panel = rsd_max(tuning.far_panel / 2, RSD_LINE);
    } else if (rsd_offer(planner, RSD_LARGE_PANELS)) {
        tuning.far_panel = rsd_min(2 * tuning.far_panel, RSD_STAGE_BYTES / 2);
    }
    return tuning;
}

void rsd_plan_far(struct rsd_region *region, struct rsd_nest *remainder,
                  const struct rsd_nest *nest, struct rsd_planner *planner)
{
    const struct rsd_tuning *const given = planner->tuning;
    const struct rsd_tuning tuning = follows_source(planner) ? tune_for_candidate(planner) : *given;
    /* The depot would be filled again for each repeat of a broadcast. */
    bool may_take_depot = nest->count >= 3 && follows_source(planner) && !rsd_has_broadcast(nest);

    for (int runs = RSD_SHORT_RUNS; may_take_depot && runs <= RSD_LONG_RUNS; runs++)
        may_take_depot = !rsd_offer(planner, (enum rsd_candidate)runs);
    planner->tuning = &tuning;
    if (!may_take_depot || !plan_cheaper_way(region, remainder, nest, planner))
        plan_panels(region, remainder, nest, planner);
    planner->tuning = given;
}
