/* Brings one side of the next tile into L2, a few lines at a time and in address order. */
#ifndef RSD_RUN_PREFETCH_H
#define RSD_RUN_PREFETCH_H

#include "src/run/walk.h"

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

/* Fetches the share that goes with `units` of work. */
void rsd_prefetch_some(struct rsd_prefetcher *prefetcher, int64_t units);

/* One for each side. */
static inline void rsd_prefetch(struct rsd_prefetcher *prefetchers, int64_t units)
{
    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++)
        if (prefetchers[side].rate)
            rsd_prefetch_some(&prefetchers[side], units);
}

#endif
