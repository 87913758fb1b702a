/* Takes the panels of a box along their route, and prefetches ahead of them. */
#ifndef RSD_RUN_SWEEP_H
#define RSD_RUN_SWEEP_H

#include "src/run/job.h"
#include "src/run/walk.h"

/* What one thread has, to do its part of a job. */
struct rsd_worker {
    const struct rsd_job *job;
    char *stage;
    uintptr_t readable, readable_size; /* what the present sweep's source lies within */
    struct rsd_stream stream;
};

void rsd_run_sweep(struct rsd_worker *worker, char *dst, const char *src,
                   const struct rsd_sweep *sweep, const int64_t *box, struct rsd_part part);

#endif
