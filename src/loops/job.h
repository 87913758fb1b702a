#ifndef RSD_LOOPS_JOB_H
#define RSD_LOOPS_JOB_H

#include "src/schedule/schedule.h"

/* A schedule, bound to memory. The sides are apart, or a conversion works in place. */
struct rsd_job {
    const struct rsd_schedule *schedule;
    const struct rsd_conversion *conversion; /* NULL for a copy */
    char *dst;                               /* the element whose indices are all 0 */
    const char *src;
    bool may_map; /* a workspace, if none is idle */
};

/* Does one of `parts` even shares of a `struct rsd_job`. */
void rsd_run_part(const void *job, int part, int parts);

#endif
