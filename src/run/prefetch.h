/* Brings one side of the next tile into L2, a few lines at a time and in address order. */
#ifndef RSD_RUN_PREFETCH_H
#define RSD_RUN_PREFETCH_H

#include "src/run/walk.h"

enum { RSD_RATE_SHIFT = 16 };

struct rsd_prefetcher {
    int64_t rate; /* lines for each 64 Ki units of work; 0 once there are none left */
    int64_t owed; /* in the same fraction of a line */
    const char *data;
    enum rsd_side side;
    int64_t next, end; /* what is left of the present run */
    int64_t run_bytes;
    int64_t run_box[RSD_MAX_AXES];
    struct rsd_walk runs;
};

/* Aims at the box where `tile` is, to be fetched over `units` of work. `order` is that side's. */
void rsd_prefetch_aim(struct rsd_prefetcher *prefetcher, const struct rsd_nest *nest,
                      const uint8_t *order, const struct rsd_walk *tile, int64_t units);

/* Fetches that many lines, over as many runs as it takes. */
void rsd_prefetch_runs(struct rsd_prefetcher *prefetcher, int64_t lines);

static inline void rsd_prefetch_within_run(struct rsd_prefetcher *p, int64_t lines)
{
    const char *const first = p->data + p->next;

    p->next += lines * RSD_LINE;
#pragma GCC unroll 4
    for (int64_t line = 0; line < lines; line++)
        __builtin_prefetch(first + line * RSD_LINE, 0, 2);
}

/* Fetches the share that goes with `units` of work. */
static inline void rsd_prefetch(struct rsd_prefetcher *p, int64_t units)
{
    if (!p->rate)
        return;
    p->owed += units * p->rate;
    const int64_t lines = p->owed >> RSD_RATE_SHIFT;
    p->owed -= lines << RSD_RATE_SHIFT;

    if (p->next + lines * RSD_LINE < p->end)
        rsd_prefetch_within_run(p, lines);
    else
        rsd_prefetch_runs(p, lines);
}

#endif
