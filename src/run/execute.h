/* Runs a transfer on real addresses: their checks, overlap, threads and the verbose report. */
#ifndef RSD_RUN_EXECUTE_H
#define RSD_RUN_EXECUTE_H

#include "src/base/options.h"
#include "src/schedule/schedule.h"

struct rsd_errand {
    const struct rsd_transfer *transfer;
    const struct rsd_schedule *schedule; /* if NULL, one is planned on the stack */
    const restride_options *options;
    char *dst_data; /* the tensors' `data`, unchecked */
    const char *src_data;
};

restride_status rsd_execute(const struct rsd_errand *errand);

/* On the calling thread, and with no report. Its sides are known to be valid and apart. */
void rsd_execute_alone(const struct rsd_errand *errand);

/* On the calling thread, without the heap. The errand has a schedule. */
restride_status rsd_execute_part(const struct rsd_errand *errand, int part, int parts);

restride_status rsd_refuse_overlapping_part(void);

#endif
