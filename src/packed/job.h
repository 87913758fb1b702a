#ifndef RSD_PACKED_JOB_H
#define RSD_PACKED_JOB_H

#include "kernels/convert/kernels.h"
#include "src/base/options.h"
#include "src/problem/transfer.h"

/* A transfer with a packed side, bound to memory. The sides are apart. */
struct rsd_packed_job {
    const struct rsd_transfer *transfer;
    const restride_options *options;
    char *dst_data;
    const char *src_data;
};

static inline const struct rsd_converters *rsd_converters_for(const restride_options *options)
{
    return rsd_sets[rsd_options_isa(options)]->converters;
}

/* From the tensors' `data` to index 0 of the nest. */
static inline struct rsd_offset rsd_first_element(const struct rsd_transfer *transfer)
{
    return (struct rsd_offset){transfer->offsets.src + transfer->nest.origin.src,
                               transfer->offsets.dst + transfer->nest.origin.dst};
}

#endif
