/* Copies and conversions with a side of packed 4-bit elements. The planner never sees one: each
 * method hands it bytes. */
#ifndef RSD_PACKED_PACKED_H
#define RSD_PACKED_PACKED_H

#include "src/packed/job.h"

/* As rsd_execute(), for a job whose addresses are unchecked, and whose sides may overlap. */
restride_status rsd_copy_packed(const struct rsd_packed_job *job);

/* On success the plan owns `conversion`, which is the transfer's. */
restride_status rsd_plan_packed(restride_plan **out, const struct rsd_transfer *transfer,
                                struct rsd_conversion *conversion, const restride_options *options);

#endif
