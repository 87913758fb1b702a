/* Where MLIR copies: would the exact rule of restride_reshape() find a view? */
#ifndef RSD_TYPES_OUTLOOK_H
#define RSD_TYPES_OUTLOOK_H

#include "src/types/groups.h"

/* The judgement on a copy of a strided `src` to `result`. With RESTRIDE_BUFFER_COPY, `test` becomes
 * a seam that is in the way. For a collapse it comes in as MLIR's own test. */
restride_buffer rsd_judge_copy(struct rsd_merge_test *test, const restride_op *op,
                               const restride_memref_type *src, const restride_memref_type *result);

/* The view of `src` with the sizes of `result`, if it has elements and the types settle it. */
bool rsd_exact_view(restride_memref_type *view, const restride_memref_type *src,
                    const restride_memref_type *result);

bool rsd_type_is_empty(const restride_memref_type *type);

#endif
