/* Each thread keeps the schedules of its recent calls, so that a layout is planned once. */
#ifndef RSD_RUN_RECENT_H
#define RSD_RUN_RECENT_H

#include "src/run/ready.h"

/* A call's arguments, unchecked. Its addresses and offsets do not tell one call from another. */
struct rsd_call {
    const restride_tensor *dst, *src;
    const struct rsd_conversion *conversion; /* or NULL */
    const restride_options *options;
};

/* Returns NULL unless this thread has a schedule for such a call, and is content with it. */
const struct rsd_ready *rsd_recall(const struct rsd_call *call);

/* Plans a valid call, and keeps the schedule at least until this thread's next call. Returns NULL
 * if there is no memory for it. */
const struct rsd_ready *rsd_remember(const struct rsd_call *call,
                                     const struct rsd_transfer *transfer);

#endif
