#ifndef RSD_RUN_JOB_H
#define RSD_RUN_JOB_H

#include "src/plan/schedule.h"

/* A scheduled transfer, bound to the tensors' `data` pointers. */
struct rsd_job {
    const struct rsd_transfer *transfer;
    const struct rsd_schedule *schedule;
    char *dst_data;
    const char *src_data;
};

/* Where the share of `part` starts, among `count` things that `parts` parts divide evenly. */
static inline int64_t rsd_share(int64_t count, int part, int parts)
{
    return count / parts * part + count % parts * part / parts;
}

#endif
