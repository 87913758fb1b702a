/* Blocks for fresh results and temporaries. */
#ifndef RSD_MEMORY_ALLOCATION_H
#define RSD_MEMORY_ALLOCATION_H

#include "src/base/options.h"

struct rsd_block {
    restride_allocation *allocation;
    void *data; /* 64-byte aligned */
};

/* `bytes` is positive. */
restride_status rsd_allocate(struct rsd_block *out, int64_t bytes,
                             const struct rsd_allocator *allocator);
void rsd_free(restride_allocation *allocation);

#endif
