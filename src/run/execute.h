/* Runs a scheduled transfer on real addresses: overlap, threads and the verbose report. */
#ifndef RSD_RUN_EXECUTE_H
#define RSD_RUN_EXECUTE_H

#include "src/run/job.h"

/* Sides that overlap are planned anew, in `spare`. To save stack it may be the job's own schedule.
 */
restride_status rsd_execute(const struct rsd_job *job, const restride_options *options,
                            struct rsd_schedule *spare);

/* On the calling thread, without the heap. */
restride_status rsd_execute_part(const struct rsd_job *job, int part, int parts);

#endif
