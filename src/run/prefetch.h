/* Brings one side of the next tile into L2, a few lines at a time and in address order. */
#ifndef RSD_RUN_PREFETCH_H
#define RSD_RUN_PREFETCH_H

#include "src/run/walk.h"

enum { RSD_RATE_SHIFT = 16 };

/* The tile is a set of runs. They lie in rows, and a walk finds each row. */
struct rsd_prefetcher {
    uintptr_t data;
    enum rsd_side side;
    int64_t rate; /* lines for each unit of work, in fixed point; 0 once there are none left */
    int64_t owed; /* the fraction of a line that is due */

    uintptr_t next;
    int64_t lines_left, run_lines; /* in the present run, and in each */
    int64_t runs_left, row_runs;   /* in the present row, and in each */
    int64_t run_gap;               /* from the end of a run's lines to the next run */
    int64_t row_box[RSD_MAX_AXES];
    struct rsd_walk rows;
};

/* Aims at the box where `tile` is, to be fetched over `units` of work. `order` is that side's. */
void rsd_prefetch_aim(struct rsd_prefetcher *prefetcher, const struct rsd_nest *nest,
                      const uint8_t *order, const struct rsd_walk *tile, int64_t units);

void rsd_prefetch_lines(struct rsd_prefetcher *prefetcher, int64_t lines);

/* Fetches the share that goes with `units` of work. */
static inline void rsd_prefetch(struct rsd_prefetcher *p, int64_t units)
{
    if (p->rate) {
        const int64_t due = p->owed + units * p->rate;
        p->owed = due & ((1 << RSD_RATE_SHIFT) - 1);
        rsd_prefetch_lines(p, due >> RSD_RATE_SHIFT);
    }
}

#endif
