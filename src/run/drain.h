/* Empties the stage into the destination, through the filter if there is one. */
#ifndef RSD_RUN_DRAIN_H
#define RSD_RUN_DRAIN_H

#include "src/run/job.h"

/* The rows of `runs` are runs, and its columns their contiguous pieces. The first run has
 * carry number `carry`. */
static inline void rsd_store_runs(const struct rsd_schedule *schedule, char *to, const char *from,
                                  const struct rsd_grid *runs, struct rsd_carries *carries,
                                  int carry)
{
    if (schedule->route == RSD_STREAMED)
        schedule->gather.kernels->stream(to, from, runs, carries, carry);
    else
        schedule->gather.kernels->move(to, from, runs);
}

/* The same for runs in the source's type, of the panel at `dst_offset`. */
void rsd_filter_runs(const struct rsd_job *job, int64_t dst_offset, const char *from,
                     const struct rsd_grid *runs, struct rsd_carries *carries, int carry);

#endif
