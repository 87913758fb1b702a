/*
 * One half of the depot fills while the other drains, a panel of each in turn. The drain's streamer
 * does the fill's prefetches, so that reads and writes are in flight together.
 */
#include "src/loops/depot.h"

/* Steps through the panels of one sweep, tile after tile. */
struct cursor {
    const struct rsd_sweep *sweep;
    int64_t tiles_left;               /* with this one */
    int64_t panel_count, panels_left; /* of this tile */
    struct rsd_walk tiles, panels;
};

static void start_tile(struct cursor *cursor)
{
    cursor->panel_count = cursor->panels_left =
        cursor->tiles_left > 0
            ? rsd_start_walk(&cursor->panels, &cursor->sweep->panels, cursor->tiles.box, RSD_WHOLE)
            : 0;
}

/* Returns the loop that made the step. */
static int next_tile(struct cursor *cursor)
{
    const int loop = rsd_walk_on(&cursor->tiles, 1);

    cursor->tiles_left--;
    start_tile(cursor);
    return loop;
}

static void start_cursor(struct cursor *cursor, const struct rsd_sweep *sweep,
                         const struct rsd_tiling *tiles, const int64_t *section,
                         struct rsd_part part)
{
    cursor->sweep = sweep;
    cursor->panels.box_has_changed = true;
    cursor->tiles_left = rsd_start_walk(&cursor->tiles, tiles, section, part);
    start_tile(cursor);
}

/* Whether it has done no more of its tile than the other has. */
static bool lags(const struct cursor *cursor, const struct cursor *other)
{
    return cursor->panels_left > 0 &&
           cursor->panels_left * other->panel_count >= other->panels_left * cursor->panel_count;
}

/* Leaves the streamer the lines of one more panel, and does those that it had no time for. */
static void read_ahead(struct rsd_worker *worker, const char *src, struct cursor *ahead)
{
    if (ahead->panels_left == 0)
        return;
    rsd_prefetch_all(worker->stream.prefetches);
    worker->stream.prefetches =
        rsd_lines_at((uintptr_t)(src + (ahead->tiles.at.src + ahead->panels.at.src)),
                     ahead->sweep->lines, ahead->sweep);
    if (--ahead->panels_left > 0)
        rsd_walk_on(&ahead->panels, 1);
    else
        next_tile(ahead);
}

/* The pointers are to the tile. Returns the loop that made the step to the next panel. */
static inline int run_panel(struct rsd_worker *worker, char *dst, const char *src,
                            struct cursor *cursor, struct rsd_fitted_route *fitted)
{
    struct rsd_walk *const panels = &cursor->panels;

    if (panels->box_has_changed)
        rsd_fit_route(fitted, &cursor->sweep->route, panels->box, worker);
    panels->box_has_changed = false;
    rsd_run_route(dst + panels->at.dst, src + panels->at.src, fitted, worker);
    cursor->panels_left--;
    return rsd_walk_on(panels, 1);
}

void rsd_run_through_depot(struct rsd_worker *worker, char *dst, const char *src,
                           const struct rsd_region *region, const int64_t *section,
                           struct rsd_part part, struct rsd_workspace *workspace)
{
    struct cursor ahead, fill, drain;
    struct rsd_fitted_route fill_route = {0}, drain_route = {0};

    start_cursor(&ahead, region->fill, &region->tiles, section, part);
    start_cursor(&fill, region->fill, &region->tiles, section, part);
    start_cursor(&drain, region->drain, &region->tiles, section, part);
    worker->readable = (uintptr_t)workspace->depot;
    worker->readable_size = sizeof workspace->depot;
    worker->stream.prefetches = (struct rsd_prefetches){0};
    for (int i = 0; i < region->fill->lead; i++)
        read_ahead(worker, src, &ahead);

    for (int half = 0; drain.tiles_left > 0; half = !half) {
        const bool drains = drain.tiles_left > fill.tiles_left;
        const int first_carry = worker->stream.next;

        while (fill.panels_left > 0 || (drains && drain.panels_left > 0)) {
            if (!drains || lags(&fill, &drain)) {
                read_ahead(worker, src, &ahead);
                run_panel(worker, workspace->depot[half], src + fill.tiles.at.src, &fill,
                          &fill_route);
                continue;
            }
            const int loop = run_panel(worker, dst + drain.tiles.at.dst, workspace->depot[!half],
                                       &drain, &drain_route);
            if (drain.panels_left > 0 && loop >= region->drain->panels.resuming)
                worker->stream.next = first_carry;
        }
        next_tile(&fill);
        if (drains && next_tile(&drain) >= region->tiles.resuming)
            worker->stream.next = 0;
    }
}
