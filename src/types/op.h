/* Bufferization with its reasons, for the command. */
#ifndef RSD_TYPES_OP_H
#define RSD_TYPES_OP_H

#include "src/types/groups.h"

struct rsd_bufferized {
    restride_memref_type type;
    restride_buffer buffer;
    /* The seam in the way of a view, or else the one that MLIR's collapse cannot prove. */
    struct rsd_merge_test test;
};

restride_status rsd_bufferize(struct rsd_bufferized *out, const restride_op *op,
                              const restride_memref_type *src);

#endif
