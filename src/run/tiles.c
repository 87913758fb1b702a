#include "src/run/tiles.h"

#include "src/plan/box.h"
#include "src/run/drain.h"
#include "src/run/loops.h"
#include "src/run/prefetch.h"

/* Prefetches go out between slices of about this many bytes. A CPU drops a longer burst. */
enum { SLICE_BYTES = 2048 };

struct worker {
    const struct rsd_job *job;
    const struct rsd_schedule *schedule;
    struct rsd_prefetcher prefetchers[2];

    /* The present shape of panel. */
    uint64_t cut;
    rsd_kernel *kernel; /* NULL if no tables fit */
    struct rsd_grid grid;
    int slice_rows, slice_runs;
    int64_t row_units;
    struct rsd_offset entries[RSD_GRID_ENTRIES];

    struct rsd_drain drain;
    _Alignas(RSD_LINE) char padded_stage[RSD_LINE + RSD_STAGE_BYTES + RSD_LINE];
};

static void reshape(struct worker *w, const struct rsd_walk *panel)
{
    const struct rsd_schedule *const s = w->schedule;
    const int64_t slice_units = SLICE_BYTES / s->nest.axes[0].src;
    const bool keeps_period = s->method.family == RSD_SHUFFLE &&
                              panel->box[s->method.period.axis] >= s->method.period.extent;
    const struct rsd_method method =
        !panel->cut || keeps_period ? s->method : rsd_choose_method(&s->gather, panel->box);

    w->cut = panel->cut;
    w->kernel = NULL;
    if (!panel->cut || rsd_grid_entries(&method, &s->gather, panel->box) <= RSD_GRID_ENTRIES) {
        w->kernel = method.run;
        rsd_build_grid(&w->grid, w->entries, &method, &s->gather, panel->box);
        w->grid.pattern = &s->pattern;
        w->row_units = rsd_divide_up(rsd_volume(panel->box, 0, s->nest.count), w->grid.row_count);
        w->slice_rows = w->grid.row_count;
        if (s->prefetches[RSD_SRC] || s->prefetches[RSD_DST])
            w->slice_rows =
                (int)rsd_round_up(rsd_divide_up(slice_units, w->row_units), method.block_rows);
    }
    if (s->route != RSD_DIRECT) {
        rsd_drain_reshape(&w->drain, panel->box);
        w->slice_runs = (int)rsd_divide_up(slice_units, w->drain.run_units);
    }
}

static void gather_by_loops(const struct worker *w, char *to, const char *from, const int64_t *box)
{
    struct rsd_nest nest;

    rsd_nest_assign(&nest, &w->schedule->gather.nest);
    for (int k = 0; k < nest.count; k++)
        nest.axes[k].extent = box[k];
    rsd_copy_loops(to, from, &nest);
}

static void gather(struct worker *w, char *to, const char *from, const int64_t *box)
{
    struct rsd_grid slice = w->grid;

    if (!w->kernel) {
        gather_by_loops(w, to, from, box);
        return;
    }
    for (int first = 0; first < w->grid.row_count; first += w->slice_rows) {
        slice.rows = w->grid.rows + first;
        slice.row_count = (int)rsd_min(w->slice_rows, w->grid.row_count - first);
        rsd_prefetch(w->prefetchers, slice.row_count * w->row_units *
                                         (w->schedule->route == RSD_DIRECT ? 4 : 2) / 4);
        w->kernel(to, from, &slice);
    }
}

static void run_panel(struct worker *w, const struct rsd_walk *panel, int slot)
{
    const char *const from = w->job->src_data + panel->at.src;
    char *const stage = w->padded_stage + RSD_LINE;

    if (w->schedule->route == RSD_DIRECT) {
        gather(w, w->job->dst_data + panel->at.dst, from, panel->box);
        return;
    }
    gather(w, stage, from, panel->box);
    for (int first = 0; first < w->drain.run_count; first += w->slice_runs) {
        const int count = (int)rsd_min(w->slice_runs, w->drain.run_count - first);
        rsd_prefetch(w->prefetchers, count * w->drain.run_units * (4 - 2) / 4);
        rsd_drain_runs(&w->drain, panel->at.dst, stage, first, count, slot);
    }
}

static void run_tile(struct worker *w, const struct rsd_walk *tile)
{
    const struct rsd_schedule *const s = w->schedule;
    struct rsd_walk panel;
    int slot = 0;

    rsd_walk_start(&panel, &s->nest, s->panel_order, tile->at, tile->box, s->panel);
    for (int axis = 0; axis >= 0;) {
        /* A tile is whole panels but at the nest's edge, so the cut axes tell the shape. */
        if (panel.cut != w->cut)
            reshape(w, &panel);
        run_panel(w, &panel, slot);

        /* Along the sweep the runs are new ones. Any other step goes on with earlier ones. */
        axis = rsd_walk_next(&panel);
        slot = axis >= 0 && s->route == RSD_STREAMED && (s->sweep >> axis & 1)
                   ? slot + w->drain.run_count
                   : 0;
    }
}

static void aim_prefetchers(struct worker *w, const struct rsd_walk *tile,
                            const struct rsd_walk *next)
{
    const struct rsd_schedule *const s = w->schedule;
    const int64_t units = rsd_volume(tile->box, 0, s->nest.count);

    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++)
        if (s->prefetches[side])
            rsd_prefetch_aim(&w->prefetchers[side], &s->nest,
                             side == RSD_SRC ? s->gather.src_order : s->dst_order, next, units);
}

static int64_t first_tile(int64_t tiles, int part, int parts)
{
    return tiles / parts * part + tiles % parts * part / parts;
}

void rsd_run_tiles(const struct rsd_job *job, int part, int parts)
{
    const struct rsd_schedule *const s = job->schedule;
    const int64_t first = first_tile(s->tile_count, part, parts);
    const int64_t end = first_tile(s->tile_count, part + 1, parts);
    int64_t extents[RSD_MAX_AXES];
    struct rsd_walk tile, next;
    struct worker w;

    w.job = job;
    w.schedule = s;
    w.cut = UINT64_MAX;
    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
        w.prefetchers[side].rate = 0;
        w.prefetchers[side].side = side;
        w.prefetchers[side].data = side == RSD_SRC ? job->src_data : job->dst_data;
    }
    rsd_drain_start(&w.drain, job->transfer, s, job->dst_data);

    for (int k = 0; k < s->nest.count; k++)
        extents[k] = s->nest.axes[k].extent;
    const uint8_t *order = s->dst_order;
    rsd_walk_start(&tile, &s->nest, order, s->nest.origin, extents, s->tile);
    rsd_walk_start(&next, &s->nest, order, s->nest.origin, extents, s->tile);
    rsd_walk_seek(&tile, first);
    rsd_walk_seek(&next, first);

    for (int64_t t = first; t < end; t++) {
        rsd_walk_next(&next);
        if (t + 1 < end)
            aim_prefetchers(&w, &tile, &next);
        else
            w.prefetchers[RSD_SRC].rate = w.prefetchers[RSD_DST].rate = 0;
        run_tile(&w, &tile);
        rsd_walk_next(&tile);
    }
    rsd_drain_finish(&w.drain);
}
