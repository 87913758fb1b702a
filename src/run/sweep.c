#include "src/run/sweep.h"

#include "src/base/arithmetic.h"
#include "src/run/pass.h"

/* A route, with the extents of one panel. */
struct fitted_route {
    const struct rsd_route *route;
    struct rsd_fitted_pass load, store;
};

/* Panels of one size, evenly spaced. */
struct row_of_panels {
    char *dst;
    const char *src;
    struct rsd_offset stride;
    int64_t count;
    const int64_t *panel;
    struct rsd_prefetches prefetches; /* for the first */
};

static void fit_route(struct fitted_route *fitted, const struct rsd_route *route,
                      const int64_t *panel, struct rsd_worker *worker)
{
    struct rsd_stream *const stream = &worker->stream;

    RSD_CHECK(route->load || route->convert || route->store);
    fitted->route = route;
    if (route->load)
        rsd_fit_pass(&fitted->load, route->load, panel);
    if (route->store)
        rsd_fit_pass(&fitted->store, route->store, panel);
    if (!route->ends_in_streamer)
        return;

    const bool is_staged = route->load || route->convert;
    fitted->store.grid.stream = stream;
    stream->readable = is_staged ? (uintptr_t)worker->stage - RSD_LINE : worker->readable;
    stream->readable_size = is_staged ? RSD_STAGE_BYTES + 2 * RSD_LINE : worker->readable_size;
}

static inline void run_fitted(char *dst, const char *src, const struct rsd_fitted_pass *fitted,
                              const int64_t *panel)
{
    rsd_run_pass(dst + fitted->origin.dst, src + fitted->origin.src, fitted->pass, &fitted->grid,
                 panel);
}

static inline void prefetch_all(struct rsd_prefetches prefetches)
{
#pragma GCC unroll 4
    for (; prefetches.next < prefetches.end; prefetches.next++)
        rsd_prefetch(prefetches.base, *prefetches.next);
}

/* A store from this loop would wait behind the kernel's, so the usual route gets one of its own. */
static void run_one_pass(struct row_of_panels row, const struct rsd_fitted_pass *fitted)
{
    for (struct rsd_offset at = {0, 0}; row.count > 0; row.count--) {
        prefetch_all(row.prefetches);
        run_fitted(row.dst + at.dst, row.src + at.src, fitted, row.panel);
        at.src += row.stride.src;
        at.dst += row.stride.dst;
        row.prefetches.base += (uintptr_t)row.stride.src;
    }
}

static void run_passes(struct row_of_panels row, const struct fitted_route *fitted,
                       struct rsd_worker *worker, int first_carry)
{
    const struct rsd_route *const route = fitted->route;

    for (int64_t i = 0; i < row.count; i++, row.prefetches.base += (uintptr_t)row.stride.src) {
        char *const dst = row.dst + i * row.stride.dst;
        const char *src = row.src + i * row.stride.src;
        if (!route->ends_in_streamer)
            prefetch_all(row.prefetches);
        if (route->load) {
            run_fitted(worker->stage, src, &fitted->load, row.panel);
            src = worker->stage;
        }
        if (route->convert) {
            char *const converted = route->store ? worker->stage + route->converted_at : dst;
            rsd_run_conversion_pass(converted, src, route->convert, row.panel, worker->job, dst);
            src = converted;
        }
        if (route->ends_in_streamer) {
            worker->stream.prefetches = row.prefetches;
            if (i > 0 && first_carry >= 0)
                worker->stream.next = first_carry;
        }
        if (route->store)
            run_fitted(dst, src, &fitted->store, row.panel);
        if (route->ends_in_streamer)
            prefetch_all(worker->stream.prefetches);
    }
}

static struct rsd_prefetches prefetches_at(const char *src, const struct rsd_walk *ahead,
                                           const struct rsd_sweep *sweep)
{
    return (struct rsd_prefetches){(uintptr_t)(src + ahead->at.src), sweep->lines,
                                   sweep->lines + sweep->line_count};
}

void rsd_run_sweep(struct rsd_worker *worker, char *dst, const char *src,
                   const struct rsd_sweep *sweep, const int64_t *box, struct rsd_part part)
{
    const struct rsd_route *const route = &sweep->route;
    const int first_carry = worker->stream.next, lead = sweep->lead;
    struct rsd_walk walk, ahead;
    struct fitted_route fitted;
    int64_t left = rsd_start_walk(&walk, &sweep->panels, box, part);

    RSD_CHECK(lead == 0 || sweep->panels.count > 0);
    if (lead > 0)
        rsd_start_walk(&ahead, &sweep->panels, box, part);
    for (int i = 0; i < lead && i < left; i++, rsd_walk_on(&ahead, 1))
        prefetch_all(prefetches_at(src, &ahead, sweep));

    while (left > 0) {
        const bool prefetches = lead > 0 && left > lead;
        struct row_of_panels row = {.dst = dst + walk.at.dst,
                                    .src = src + walk.at.src,
                                    .count = rsd_min(left, rsd_alike_boxes(&walk)),
                                    .panel = walk.box};
        if (sweep->panels.count > 0)
            row.stride = sweep->panels.loops[0].stride;
        if (prefetches) {
            row.count = rsd_min(row.count, rsd_min(left - lead, ahead.counters[0].left + 1));
            row.prefetches = prefetches_at(src, &ahead, sweep);
            rsd_walk_on(&ahead, row.count);
        }

        if (walk.box_has_changed)
            fit_route(&fitted, route, walk.box, worker);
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
