#include "src/run/sweep.h"

#include "src/run/pass.h"

struct fitted_route {
    const struct rsd_route *route;
    struct rsd_fitted_pass load, store;
};

static void fit_route(struct fitted_route *fitted, const int64_t *panel, struct rsd_worker *worker)
{
    const struct rsd_route *const route = fitted->route;

    if (route->load)
        rsd_fit_pass(&fitted->load, route->load, panel);
    if (route->store)
        rsd_fit_pass(&fitted->store, route->store, panel);
    if (route->takes_carries)
        fitted->store.grid.carries = &worker->carries;
}

static void run_fitted(char *dst, const char *src, const struct rsd_fitted_pass *fitted,
                       const int64_t *panel)
{
    rsd_run_pass(dst + fitted->origin.dst, src + fitted->origin.src, fitted->pass, &fitted->grid,
                 panel);
}

static void run_route(char *dst, const char *src, const struct fitted_route *fitted,
                      const int64_t *panel, const struct rsd_worker *worker)
{
    const struct rsd_route *const route = fitted->route;

    if (route->load) {
        char *const loaded = route->convert || route->store ? worker->stage : dst;
        run_fitted(loaded, src, &fitted->load, panel);
        src = loaded;
    }
    if (route->convert) {
        char *const converted = route->store ? worker->stage + route->converted_at : dst;
        rsd_run_conversion_pass(converted, src, route->convert, panel, worker->job, dst);
        src = converted;
    }
    if (route->store)
        run_fitted(dst, src, &fitted->store, panel);
}

static void prefetch(const char *src, const struct rsd_sweep *sweep)
{
    enum { FOR_READING = 0, INTO_L2 = 2 };

    for (int i = 0; i < sweep->line_count; i++)
        __builtin_prefetch(src + sweep->lines[i], FOR_READING, INTO_L2);
}

void rsd_run_sweep(struct rsd_worker *worker, char *dst, const char *src,
                   const struct rsd_sweep *sweep, const int64_t *box, struct rsd_part part)
{
    const int first_carry = worker->carries.next;
    struct rsd_walk walk, ahead;
    struct fitted_route fitted;

    fitted.route = (uintptr_t)dst % RSD_LINE ? &sweep->route : &sweep->aligned_route;
    if (sweep->line_count > 0) {
        rsd_start_walk(&ahead, &sweep->panels, box, part);
        for (int i = 0; i < sweep->lead; i++, rsd_walk_on(&ahead))
            prefetch(src + ahead.at.src, sweep);
    }
    for (int64_t left = rsd_start_walk(&walk, &sweep->panels, box, part); left > 0;) {
        if (sweep->line_count > 0 && left > sweep->lead) {
            prefetch(src + ahead.at.src, sweep);
            rsd_walk_on(&ahead);
        }
        if (walk.box_has_changed)
            fit_route(&fitted, walk.box, worker);
        walk.box_has_changed = false;
        run_route(dst + walk.at.dst, src + walk.at.src, &fitted, walk.box, worker);
        if (--left > 0 && rsd_walk_on(&walk) >= sweep->panels.resuming)
            worker->carries.next = first_carry;
    }
}
