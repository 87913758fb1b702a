/* Runs a scheduled transfer on real addresses: overlap, threads and the verbose report. */
#ifndef RSD_RUN_EXECUTE_H
#define RSD_RUN_EXECUTE_H

#include "src/run/job.h"

restride_status rsd_execute(const struct rsd_job *job, const restride_options *options);

/* On the calling thread, without the heap. */
restride_status rsd_execute_part(const struct rsd_job *job, int part, int parts);

#endif
