/*
 * Brings one side of the tiles ahead into L2, a few lines at a time and in address order.
 *
 * It keeps the pace of the copy, about a whole tile ahead. Fetching each tile during the one before
 * would not do: after a short tile at an edge, the bursts would be too long.
 */
#ifndef RSD_RUN_PREFETCH_H
#define RSD_RUN_PREFETCH_H

#include "src/plan/schedule.h"
#include "src/run/walk.h"

enum { RSD_RATE_SHIFT = 16 };

struct rsd_prefetcher {
    const struct rsd_schedule *schedule;
    uintptr_t data;
    enum rsd_side side;

    struct rsd_walk tile; /* the last that it aimed at */
    int64_t tiles_left;
    int64_t lead,
        most_lead; /* the units in the tiles that it has aimed at and the copy has not begun */
    int64_t rate;  /* lines for each unit of work, in fixed point; 0 once the tile has none left */
    int64_t owed;  /* the fraction of a line that is due */

    /* A tile is a set of runs. They lie in rows, and a walk finds each row. */
    uintptr_t next;
    int64_t lines_left, run_lines; /* in the present run, and in each */
    int64_t runs_left, row_runs;   /* in the present row, and in each */
    int64_t run_gap;               /* from the end of a run's lines to the next run */
    int64_t row_box[RSD_MAX_AXES];
    struct rsd_walk rows;
};

/* The copy is about to run `count` tiles, from where `tile` is. */
void rsd_prefetch_start(struct rsd_prefetcher *prefetcher, const struct rsd_schedule *schedule,
                        enum rsd_side side, const char *data, const struct rsd_walk *tile,
                        int64_t count);

/* Aims at the next tile. */
void rsd_prefetch_advance(struct rsd_prefetcher *prefetcher);

void rsd_prefetch_lines(struct rsd_prefetcher *prefetcher, int64_t lines);

/* The copy begins its next tile, which has so many units. */
void rsd_prefetch_begin_tile(struct rsd_prefetcher *prefetcher, int64_t units);

/* Fetches the share that goes with `units` of work. */
static inline void rsd_prefetch(struct rsd_prefetcher *p, int64_t units)
{
    if (!p->rate && p->tiles_left > 0 && p->lead < p->most_lead)
        rsd_prefetch_advance(p);
    if (p->rate) {
        const int64_t due = p->owed + units * p->rate;
        p->owed = due & ((1 << RSD_RATE_SHIFT) - 1);
        rsd_prefetch_lines(p, due >> RSD_RATE_SHIFT);
    }
}

#endif
