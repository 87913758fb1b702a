/* MLIR's ranked descriptor, for any rank. */
#ifndef RSD_MLIR_ABI_H
#define RSD_MLIR_ABI_H

#include <restride/mlir.h>

struct rsd_memref {
    void *allocated, *aligned;
    int64_t offset;
    int64_t dims[]; /* the sizes, then the strides */
};

#endif
