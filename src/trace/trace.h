/* RESTRIDE_TRACE: a program's distinct calls, as a workload file for restride-bench. */
#ifndef RSD_TRACE_TRACE_H
#define RSD_TRACE_TRACE_H

#include "src/problem/problem.h"

struct rsd_traced_cast {
    restride_type dst_type, src_type;
    bool is_scaled;
    int scaled_dim;   /* or -1, for one scale */
    const char *note; /* what else it does, for which a workload has no column; or NULL */
    bool has_table;
};

/* The problem is valid, and `cast` is NULL unless it converts. Call it only if
 * rsd_machine()->trace. */
void rsd_trace(const struct rsd_problem *problem, const struct rsd_traced_cast *cast);

#endif
