/* RESTRIDE_TRACE: a program's distinct copies, as a workload file for restride-bench. */
#ifndef RSD_TRACE_TRACE_H
#define RSD_TRACE_TRACE_H

#include <stdbool.h>

#include <restride/restride.h>

struct rsd_traced_cast {
    restride_type dst_type, src_type;
    bool is_scaled;
    int scaled_dim; /* or -1, for one scale */
    bool does_more; /* it has a function or flags, for which a workload has no column */
};

/* The layouts are valid, and `cast` is NULL for a copy. Call it only if rsd_machine()->trace. */
void rsd_trace(const restride_tensor *dst, const restride_tensor *src,
               const struct rsd_traced_cast *cast);

#endif
