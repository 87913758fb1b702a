/* Takes one panel along its route. */
#ifndef RSD_LOOPS_ROUTE_H
#define RSD_LOOPS_ROUTE_H

#include "src/loops/pass.h"

/* What one thread has, to do its part of a job. */
struct rsd_worker {
    const struct rsd_job *job;
    char *stage;
    uintptr_t readable,
        readable_size; /* what the streamer's source lies within, if not the stage */
    struct rsd_stream stream;
};

/* A route, with the extents of one panel. */
struct rsd_fitted_route {
    const struct rsd_route *route;
    const int64_t *panel;
    struct rsd_fitted_pass load, store;
};

static inline void rsd_fit_route(struct rsd_fitted_route *fitted, const struct rsd_route *route,
                                 const int64_t *panel, struct rsd_worker *worker)
{
    struct rsd_stream *const stream = &worker->stream;

    RSD_CHECK(route->load || route->convert || route->store);
    fitted->route = route;
    fitted->panel = panel;
    if (route->load)
        rsd_fit_pass(&fitted->load, route->load, panel);
    if (route->store)
        rsd_fit_pass(&fitted->store, route->store, panel);
    if (!route->ends_in_streamer)
        return;

    const bool is_staged = rsd_fills_stage(route);
    fitted->store.grid.stream = stream;
    stream->readable = is_staged ? (uintptr_t)worker->stage - RSD_LINE : worker->readable;
    stream->readable_size = is_staged ? RSD_STAGE_BYTES + 2 * RSD_LINE : worker->readable_size;
}

static inline void rsd_run_fitted_pass(char *dst, const char *src,
                                       const struct rsd_fitted_pass *fitted, const int64_t *panel)
{
    RSD_CHECK(fitted->pass);
    rsd_run_pass(dst + fitted->origin.dst, src + fitted->origin.src, fitted->pass, &fitted->grid,
                 panel);
}

static inline void rsd_run_route(char *dst, const char *src, const struct rsd_fitted_route *fitted,
                                 const struct rsd_worker *worker)
{
    const struct rsd_route *const route = fitted->route;

    if (route->load) {
        char *const loaded = route->convert || route->store ? worker->stage : dst;
        rsd_run_fitted_pass(loaded, src, &fitted->load, fitted->panel);
        src = loaded;
    }
    if (route->convert) {
        char *const converted = route->store ? worker->stage + route->converted_at : dst;
        rsd_run_conversion_pass(converted, src, route->convert, fitted->panel, worker->job, dst);
        src = converted;
    }
    if (route->store)
        rsd_run_fitted_pass(dst, src, &fitted->store, fitted->panel);
}

static inline struct rsd_prefetches rsd_lines_at(uintptr_t base, struct rsd_lines lines,
                                                 const struct rsd_sweep *sweep)
{
    return (struct rsd_prefetches){base, lines.offsets, lines.offsets + lines.count,
                                   sweep->into_l1};
}

static inline void rsd_prefetch_all(struct rsd_prefetches prefetches)
{
#pragma GCC unroll 4
    for (; prefetches.next < prefetches.end; prefetches.next++)
        rsd_prefetch(prefetches.base, *prefetches.next, false);
}

#endif
