#include "src/run/tiles.h"

#include "src/plan/box.h"
#include "src/run/drain.h"
#include "src/run/loops.h"
#include "src/run/prefetch.h"
#include "src/run/shape.h"

struct worker {
    const struct rsd_job *job;
    const struct rsd_schedule *schedule;
    struct rsd_prefetcher prefetchers[2]; /* for each side */
    /* Along a short axis whole and cut panels alternate, so both shapes are kept. */
    struct rsd_shape shapes[2];
    const struct rsd_shape *last_shape;
    struct rsd_carries carries;
    _Alignas(RSD_LINE) char padded_stage[RSD_LINE + RSD_STAGE_BYTES + RSD_LINE];
};

/* A tile is whole panels but at the nest's edge, so the cut axes tell the shape. */
static inline const struct rsd_shape *shape_of(struct worker *w, const struct rsd_walk *panel,
                                               const struct rsd_shape *last)
{
    struct rsd_shape *const other = &w->shapes[last == w->shapes];

    if (last->cut == panel->cut)
        return last;
    if (other->cut != panel->cut)
        rsd_shape_init(other, w->schedule, panel->box, panel->cut);
    return other;
}

static inline void prefetch(struct worker *w, int64_t units)
{
    rsd_prefetch(&w->prefetchers[RSD_SRC], units);
    rsd_prefetch(&w->prefetchers[RSD_DST], units);
}

/* Points `slice` at the rows of `grid` from `first` on, and prefetches its share. */
static inline void start_slice(struct worker *w, struct rsd_grid *slice,
                               const struct rsd_grid *grid, int first, struct rsd_slices slices)
{
    *slice = *grid;
    slice->rows += first;
    slice->row_count = (int)rsd_min(slices.rows, grid->row_count - first);
    prefetch(w, slice->row_count * slices.row_credit);
}

static void gather_by_loops(const struct worker *w, char *to, const char *from, const int64_t *box)
{
    const struct rsd_nest *const whole = &w->schedule->gather.nest;
    struct rsd_nest nest;

    nest.count = whole->count;
    for (int k = 0; k < whole->count; k++)
        nest.axes[k] = (struct rsd_axis){box[k], whole->axes[k].src, whole->axes[k].dst};
    rsd_copy_loops(to, from, &nest);
}

static inline void run_panel(struct worker *w, const struct rsd_walk *panel,
                             const struct rsd_shape *shape, int carry)
{
    const bool direct = w->schedule->route == RSD_DIRECT;
    const char *const from = w->job->src_data + panel->at.src;
    char *const to = w->job->dst_data + panel->at.dst, *const stage = w->padded_stage + RSD_LINE;
    const char *const gathered = shape->is_gathered ? from : stage;
    struct rsd_grid slice;

    if (shape->is_gathered) {
        prefetch(w, shape->gather_slices.row_credit);
    } else if (!shape->kernel) {
        gather_by_loops(w, direct ? to : stage, from, panel->box);
    } else {
        for (int row = 0; row < shape->gather.row_count; row += slice.row_count) {
            start_slice(w, &slice, &shape->gather, row, shape->gather_slices);
            shape->kernel(direct ? to : stage, from, &slice);
        }
    }
    if (direct)
        return;

    const bool whole_lines = ((uintptr_t)to | shape->drain_alignment) % RSD_LINE == 0;
    struct rsd_carries *const carries = whole_lines ? NULL : &w->carries;
    for (int run = 0; run < shape->drain.row_count; run += slice.row_count) {
        start_slice(w, &slice, &shape->drain, run, shape->drain_slices);
        if (w->job->transfer->filter)
            rsd_filter_runs(w->job, panel->at.dst, gathered, &slice, carries, carry + run);
        else
            rsd_store_runs(w->schedule, to, stage, &slice, carries, carry + run);
    }
}

static void run_tile(struct worker *w, const struct rsd_walk *tile)
{
    const struct rsd_schedule *const s = w->schedule;
    const uint64_t sweep = s->route == RSD_STREAMED ? s->sweep : 0;
    const struct rsd_shape *shape = w->last_shape;
    int carry = 0;
    struct rsd_walk panel;

    rsd_walk_start(&panel, &s->nest, s->panel_order, tile->at, tile->box, s->panel);
    for (;;) {
        shape = shape_of(w, &panel, shape);
        run_panel(w, &panel, shape, carry);

        const int axis = rsd_walk_next(&panel);
        if (axis < 0)
            break;
        /* Along the sweep the runs are new ones. Any other step goes on with earlier ones. */
        carry = sweep >> axis & 1 ? carry + shape->drain.row_count : 0;
    }
    w->last_shape = shape;
}

static void start_worker(struct worker *w, const struct rsd_job *job)
{
    w->job = job;
    w->schedule = job->schedule;
    for (int i = 0; i < job->schedule->carry_count; i++)
        w->carries.ends[i] = NULL;
}

/* One part's share of the tiles in a box of the nest. */
static void run_region(struct worker *w, struct rsd_offset origin, const int64_t *extents, int part,
                       int parts)
{
    const struct rsd_schedule *const s = w->schedule;
    const int64_t tiles = rsd_count_boxes(extents, s->tile, s->nest.count);
    const int64_t first = rsd_share(tiles, part, parts), end = rsd_share(tiles, part + 1, parts);
    struct rsd_walk tile;

    w->shapes[0].cut = w->shapes[1].cut = UINT64_MAX;
    w->last_shape = w->shapes;
    rsd_walk_start(&tile, &s->nest, s->dst_order, origin, extents, s->tile);
    rsd_walk_seek(&tile, first);
    rsd_prefetch_start(&w->prefetchers[RSD_SRC], s, RSD_SRC, w->job->src_data, &tile, end - first);
    rsd_prefetch_start(&w->prefetchers[RSD_DST], s, RSD_DST, w->job->dst_data, &tile, end - first);

    for (int64_t t = first; t < end; t++) {
        for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++)
            if (s->prefetches[side])
                rsd_prefetch_begin_tile(&w->prefetchers[side],
                                        rsd_volume(tile.box, 0, s->nest.count));
        run_tile(w, &tile);
        rsd_walk_next(&tile);
    }
}

/* How many indices of the aligning axis come before the source's first line boundary. */
static int64_t leading_indices(const struct rsd_job *job)
{
    const struct rsd_schedule *const s = job->schedule;
    const int64_t bytes = (int64_t)(-(uintptr_t)(job->src_data + s->nest.origin.src) % RSD_LINE);
    const int64_t stride = s->nest.axes[s->aligning_axis].src;

    return s->aligning_axis && bytes % stride == 0 ? bytes / stride : 0;
}

void rsd_run_tiles(const struct rsd_job *job, int part, int parts)
{
    const struct rsd_schedule *const s = job->schedule;
    const struct rsd_axis aligning = s->nest.axes[s->aligning_axis];
    const int64_t lead = leading_indices(job);
    struct rsd_offset origin = s->nest.origin;
    int64_t extents[RSD_MAX_AXES];
    struct worker w;

    for (int k = 0; k < s->nest.count; k++)
        extents[k] = s->nest.axes[k].extent;
    start_worker(&w, job);
    if (lead > 0) {
        extents[s->aligning_axis] = lead;
        run_region(&w, origin, extents, part, parts);
        extents[s->aligning_axis] = aligning.extent - lead;
        origin =
            (struct rsd_offset){origin.src + lead * aligning.src, origin.dst + lead * aligning.dst};
    }
    run_region(&w, origin, extents, part, parts);
    if (s->route == RSD_STREAMED)
        s->gather.kernels->finish_stream(&w.carries, s->carry_count);
}
