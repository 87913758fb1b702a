#include "src/loops/sweep.h"

#include "src/base/arithmetic.h"

/* Panels of one size, evenly spaced. */
struct row_of_panels {
    char *dst;
    const char *src;
    struct rsd_offset stride;
    int64_t count;
    const int64_t *panel;
    struct rsd_prefetches prefetches; /* for the first */
    int64_t prefetch_stride;
    int head_start;
};

/* Gives a row the lines of the panels from `ahead` on, and shortens it to those that are alike. */
static void add_prefetches(struct row_of_panels *row, const char *src, const struct rsd_walk *ahead,
                           const struct rsd_sweep *sweep)
{
    const struct rsd_counter *const counter = ahead->counters;
    const struct rsd_batch *const batch = &sweep->batch;
    const int64_t stride = sweep->panels.loops[0].stride.src;
    const int64_t slice = batch->panels > 1 ? (counter->steps - counter->left) % batch->panels : 0;
    const uintptr_t at = (uintptr_t)(src + ahead->at.src);

    if (batch->panels > 1 && batch->panels - slice <= counter->left + 1) {
        row->count = rsd_min(row->count, batch->panels - slice);
        row->prefetches = rsd_lines_at(at + (uintptr_t)(slice * (batch->slice_stride - stride)),
                                       batch->lines, sweep);
        row->prefetch_stride = batch->slice_stride;
    } else {
        row->count = rsd_min(row->count, counter->left + 1);
        row->prefetches = rsd_lines_at(at, sweep->lines, sweep);
        row->prefetch_stride = stride;
    }
    row->head_start = (int)rsd_min(sweep->head_start, row->prefetches.end - row->prefetches.next);
}

/* A store from this loop would wait behind the kernel's, so the usual route gets one of its own. */
static void run_one_pass(struct row_of_panels row, const struct rsd_fitted_pass *fitted)
{
    for (struct rsd_offset at = {0, 0}; row.count > 0; row.count--) {
        rsd_prefetch_all(row.prefetches);
        rsd_run_fitted_pass(row.dst + at.dst, row.src + at.src, fitted, row.panel);
        at.src += row.stride.src;
        at.dst += row.stride.dst;
        row.prefetches.base += (uintptr_t)row.prefetch_stride;
    }
}

static void run_passes(struct row_of_panels row, const struct rsd_fitted_route *fitted,
                       struct rsd_worker *worker, int first_carry)
{
    struct rsd_prefetches early = row.prefetches, late = row.prefetches;

    if (row.head_start > 0)
        early.end = late.next += row.head_start;
    else
        early.end = early.next;
    for (int64_t i = 0; i < row.count; i++) {
        rsd_prefetch_all(early);
        worker->stream.prefetches = late;
        if (i > 0 && first_carry >= 0)
            worker->stream.next = first_carry;
        rsd_run_route(row.dst + i * row.stride.dst, row.src + i * row.stride.src, fitted, worker);
        rsd_prefetch_all(worker->stream.prefetches);
        early.base = late.base += (uintptr_t)row.prefetch_stride;
    }
}

/* Takes `left` panels, and as one all those that follow each other along the innermost loop. */
static void run_joined(struct rsd_worker *worker, char *dst, const char *src,
                       const struct rsd_route *route, struct rsd_walk *walk, int64_t left)
{
    const struct rsd_tiling_loop *const loop = walk->loops;
    const struct rsd_counter *const counter = walk->counters;
    struct rsd_fitted_route fitted;

    RSD_CHECK(walk->loop_count > 0);
    for (int64_t count; left > 0; left -= count, rsd_walk_on(walk, count)) {
        count = rsd_min(left, counter->left + 1);
        walk->box[loop->axis] =
            (count - 1) * loop->step + (count > counter->left ? counter->last : loop->step);
        rsd_fit_route(&fitted, route, walk->box, worker);
        rsd_run_route(dst + walk->at.dst, src + walk->at.src, &fitted, worker);
    }
}

void rsd_run_sweep(struct rsd_worker *worker, char *dst, const char *src,
                   const struct rsd_sweep *sweep, const int64_t *box, struct rsd_part part)
{
    const struct rsd_route *const route = &sweep->route;
    const int first_carry = worker->stream.next, lead = sweep->lead;
    struct rsd_walk walk, ahead;
    struct rsd_fitted_route fitted;
    int64_t left = rsd_start_walk(&walk, &sweep->panels, box, part);

    if (sweep->joins) {
        run_joined(worker, dst, src, route, &walk, left);
        return;
    }
    RSD_CHECK(lead == 0 || sweep->panels.count > 0);
    if (lead > 0)
        rsd_start_walk(&ahead, &sweep->panels, box, part);
    for (int i = 0; i < lead && i < left; i++, rsd_walk_on(&ahead, 1)) {
        struct row_of_panels first = {.count = 1};
        add_prefetches(&first, src, &ahead, sweep);
        rsd_prefetch_all(first.prefetches);
    }

    while (left > 0) {
        const bool prefetches = lead > 0 && left > lead;
        struct row_of_panels row = {.dst = dst + walk.at.dst,
                                    .src = src + walk.at.src,
                                    .count = rsd_min(left, rsd_alike_boxes(&walk)),
                                    .panel = walk.box};
        if (sweep->panels.count > 0)
            row.stride = sweep->panels.loops[0].stride;
        if (prefetches) {
            row.count = rsd_min(row.count, left - lead);
            add_prefetches(&row, src, &ahead, sweep);
            rsd_walk_on(&ahead, row.count);
        }

        if (walk.box_has_changed)
            rsd_fit_route(&fitted, route, walk.box, worker);
        walk.box_has_changed = false;
        if (route->convert || route->store)
            run_passes(row, &fitted, worker, sweep->panels.resuming == 0 ? first_carry : -1);
        else
            run_one_pass(row, &fitted.load);

        left -= row.count;
        if (left > 0 && rsd_walk_on(&walk, row.count) >= sweep->panels.resuming)
            worker->stream.next = first_carry;
    }
}
