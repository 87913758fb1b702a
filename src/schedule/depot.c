#include "src/schedule/depot.h"

#include "src/base/arithmetic.h"
#include "src/schedule/conflicts.h"
#include "src/schedule/near.h"
#include "src/schedule/reads.h"

enum {
    BAND_STREAMS = 8, /* as many as a set of L1 holds */
    SHORTEST_SOURCE_RUN = 256,
    /* In a longer destination row, a few cells that go another way are lost in the noise. */
    LONG_ROW = 2048,
    SHORT_AXIS = 16
};

/* A band spans the axes below `axis`, and `extent` indices of that one. */
struct band {
    int axis;
    int64_t extent;
};

/* One attempt, with one band. */
struct draft {
    struct rsd_planner *planner;
    struct rsd_nest nest; /* with the band's axis split */
    int band_axes;
    bool converts_first;
    int64_t tile[RSD_MAX_AXES];
    uint64_t source_run; /* bit set: the axes along which the tile is read */
    struct rsd_nest fill, drain;
    int64_t fill_panel[RSD_MAX_AXES], drain_panel[RSD_MAX_AXES];
};

static int64_t depot_unit(const struct draft *d)
{
    return d->converts_first ? d->nest.axes[0].dst : d->nest.axes[0].src;
}

static void start_with_band(int64_t *box, const struct draft *d)
{
    for (int k = 0; k < d->nest.count; k++)
        box[k] = k < d->band_axes ? d->nest.axes[k].extent : 1;
}

/* The destination runs that a tile should have, in bytes. */
static int64_t wanted_run(const struct draft *d, int64_t max_volume)
{
    const struct rsd_tuning *const tuning = d->planner->tuning;
    const struct rsd_nest *const nest = &d->nest;
    uint8_t order[RSD_MAX_AXES];
    int column = 1;

    rsd_nest_order(order, nest, RSD_SRC);
    while (column + 1 < nest->count && order[column] < d->band_axes)
        column++;

    const struct rsd_axis *const columns = &nest->axes[order[column]];
    const int64_t room = max_volume * nest->axes[0].dst * rsd_abs(columns->src);
    /* What narrows first mostly reads, so its room is better spent on the source's runs. */
    const int64_t run = columns->dst % RSD_CONFLICTING_PITCH == 0 && !d->converts_first
                            ? tuning->conflict_run
                            : tuning->far_run;
    return rsd_min(run, rsd_max(room / SHORTEST_SOURCE_RUN, RSD_LINE));
}

static void choose_tile(struct draft *d, int64_t max_bytes)
{
    const int64_t max_volume = max_bytes / depot_unit(d);

    start_with_band(d->tile, d);
    rsd_grow_box(d->tile, &d->nest, RSD_SRC, RSD_LINE, max_volume);
    rsd_grow_box(d->tile, &d->nest, RSD_DST, wanted_run(d, max_volume), max_volume);
    rsd_grow_box(d->tile, &d->nest, RSD_SRC, 2L * RSD_LINE * RSD_LINE, max_volume);
    d->source_run = rsd_footprint_of(d->tile, &d->nest, RSD_SRC).axes;
    rsd_grow_box(d->tile, &d->nest, RSD_DST, LONG_ROW, max_volume / 2);
}

/*
 * The band comes first, then the source's runs, and then the other axes in the destination's order.
 * Those start an odd number of lines apart, so that they fall in different sets of the caches.
 * Returns the depot's size.
 */
static int64_t lay_out_depot(struct draft *d, const int64_t *most)
{
    uint8_t by_source[RSD_MAX_AXES];
    int64_t size = depot_unit(d);

    rsd_nest_assign(&d->fill, &d->nest);
    rsd_nest_assign(&d->drain, &d->nest);
    rsd_nest_order(by_source, &d->nest, RSD_SRC);
    for (int group = 0; group < 3; group++) {
        if (group == 2)
            size = (rsd_divide_up(size, RSD_LINE) | 1) * RSD_LINE;
        for (int i = 0; i < d->nest.count; i++) {
            const int k = group == 1 ? by_source[i] : i;
            if (group != (k < d->band_axes ? 0 : d->source_run & rsd_bit(k) ? 1 : 2))
                continue;
            d->fill.axes[k].extent = d->drain.axes[k].extent = d->tile[k];
            d->fill.axes[k].dst = d->drain.axes[k].src = size;
            size *= most[k];
        }
    }
    return size;
}

static void choose_panels(struct draft *d)
{
    const struct rsd_tuning *const tuning = d->planner->tuning;
    const int64_t max_volume = RSD_STAGE_BYTES / 4 / rsd_max(depot_unit(d), d->nest.axes[0].dst);

    start_with_band(d->fill_panel, d);
    rsd_grow_box(d->fill_panel, &d->fill, RSD_SRC, 2L * RSD_LINE, max_volume);
    rsd_spread_panel(d->fill_panel, &d->fill, 2 * tuning->far_panel, 4L * RSD_LINE, d->planner);

    start_with_band(d->drain_panel, d);
    rsd_grow_box(d->drain_panel, &d->drain, RSD_SRC, RSD_LANE, max_volume);
    rsd_grow_box(d->drain_panel, &d->drain, RSD_DST, 2 * tuning->conflict_run, max_volume);
    rsd_grow_box(d->drain_panel, &d->drain, RSD_SRC, RSD_LINE, max_volume);
    const int64_t runs = rsd_footprint_of(d->drain_panel, &d->drain, RSD_SRC).count;
    rsd_grow_box(d->drain_panel, &d->drain, RSD_SRC, tuning->far_panel / runs, max_volume);
}

static const struct rsd_sweep *plan_half(int64_t *cost, const struct rsd_nest *half,
                                         const int64_t *edge, const int64_t *panel,
                                         struct rsd_sweep_kind kind, struct rsd_planner *planner)
{
    uint8_t order[RSD_MAX_AXES];

    rsd_nest_order(order, half, RSD_SRC);
    return rsd_plan_sweep(cost, &(struct rsd_cutting){half, edge, panel, NULL, order}, kind,
                          planner);
}

/* Returns the cost, or -1 if the tile or a panel is too large. */
static int64_t plan_tiles(struct rsd_region *region, struct draft *d)
{
    const int count = d->nest.count;
    const bool converts = d->planner->transfer->conversion;
    int64_t least[RSD_MAX_AXES], most[RSD_MAX_AXES], edge[RSD_MAX_AXES], section_edge[RSD_MAX_AXES];
    uint8_t order[RSD_MAX_AXES];
    struct rsd_nest section;
    int64_t cost = 0;

    lay_out_depot(d, d->tile);
    choose_panels(d);
    for (int k = 0; k < count; k++) {
        least[k] = rsd_max(d->fill_panel[k], d->drain_panel[k]);
        edge[k] = rsd_last_step(d->nest.axes[k].extent, d->tile[k], least[k]);
        most[k] = rsd_max(d->tile[k], edge[k]);
    }
    if (lay_out_depot(d, most) > RSD_TILE_BYTES)
        return -1;

    rsd_nest_assign(&section, &d->nest);
    rsd_order_for_carries(order, &region->sections, &section, section_edge, d->tile, least,
                          d->planner);
    region->origin = d->nest.origin;
    region->tiles = rsd_plan_tiling(
        &(struct rsd_cutting){&section, section_edge, d->tile, least, order}, d->planner->arena);
    region->fill = plan_half(
        &cost, &d->fill, edge, d->fill_panel,
        (struct rsd_sweep_kind){.converts = d->converts_first, .prefetches = true}, d->planner);
    region->drain = plan_half(
        &cost, &d->drain, edge, d->drain_panel,
        (struct rsd_sweep_kind){.converts = converts && !d->converts_first, .streams = true},
        d->planner);
    if (!region->fill || !region->drain)
        return -1;

    for (int k = 0; k < count; k++)
        section.axes[k].extent = d->tile[k];
    region->sweep = rsd_plan_near_sweep(&section, edge, d->planner);
    return cost;
}

static int64_t plan_with_band(struct rsd_region *region, struct rsd_nest *remainder,
                              const struct rsd_nest *nest, struct band band,
                              struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    struct draft d;

    d.planner = planner;
    d.band_axes = band.axis + 1;
    d.converts_first = planner->transfer->conversion && rsd_converts_first(nest, planner);
    rsd_nest_assign(&d.nest, nest);
    remainder->count = 0;
    if (band.extent < nest->axes[band.axis].extent)
        rsd_nest_split(&d.nest, remainder, band.axis, band.extent);

    const int64_t half = planner->tuning->depot / 2;
    for (int64_t max_bytes = half; max_bytes >= half / 4; max_bytes /= 2) {
        choose_tile(&d, max_bytes);
        const int64_t cost = plan_tiles(region, &d);
        if (cost >= 0)
            return cost;
        rsd_rewind(planner->arena, &before);
    }
    return -1;
}

/* The most indices of an axis that a band may take, with room for `read_streams` more. Or else 1.
 */
static int64_t band_extent(const struct rsd_axis *axis, int64_t streams, int64_t most_read_streams)
{
    if (rsd_abs(axis->src) <
        RSD_LINE) /* it adds no read stream, but a long one is the source's run */
        return axis->extent <= SHORT_AXIS ? axis->extent : 1;
    if (axis->extent <= streams ||
        (axis->extent % streams != 0 && axis->extent <= most_read_streams))
        return axis->extent;
    while (axis->extent % streams != 0 && axis->extent * axis->dst < LONG_ROW)
        streams--;
    return streams;
}

int64_t rsd_plan_depot(struct rsd_region *region, struct rsd_nest *remainder,
                       const struct rsd_nest *nest, struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    struct band band = {0, nest->axes[0].extent}, best = band;
    int64_t least = INT64_MAX, streams = 1, bytes = rsd_cell_bytes(nest, RSD_DST);

    /* Each band is the one before and one more axis. A wider one wins a tie. */
    for (;;) {
        const int64_t cost = plan_with_band(region, remainder, nest, band, planner);
        rsd_rewind(planner->arena, &before);
        if (cost >= 0 && cost - cost / 16 <= least) {
            least = cost;
            best = band;
        }

        const struct rsd_axis *const next = &nest->axes[band.axis + 1];
        if (band.extent < next[-1].extent || band.axis + 2 >= nest->count || next->dst != bytes ||
            streams > BAND_STREAMS)
            break;
        band = (struct band){
            band.axis + 1, band_extent(next, BAND_STREAMS / streams, 2L * BAND_STREAMS / streams)};
        if (band.extent == 1)
            break;
        streams *= rsd_abs(next->src) < RSD_LINE ? 1 : band.extent;
        bytes *= band.extent;
    }
    return least == INT64_MAX ? -1 : plan_with_band(region, remainder, nest, best, planner);
}
