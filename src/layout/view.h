/* A result is drafted in a local descriptor, of which only the rank, sizes and strides are set, and
 * then published. So a failure leaves `*out` alone, and any argument may point into it. */
#ifndef RSD_LAYOUT_VIEW_H
#define RSD_LAYOUT_VIEW_H

#include "src/layout/tensor.h"

/* Drafts a dense row-major layout at offset 0, its element size too, and checks it. */
restride_status rsd_draft_dense(restride_tensor *draft, struct rsd_span *span, size_t elem_size,
                                int rank, const int64_t *sizes);

/* Sets `*out` to a dense draft over `data`. */
void rsd_publish_dense(restride_tensor *out, const restride_tensor *draft, void *data,
                       restride_allocation *allocation);

/* Sets `*out` to the draft over the memory of `src`, which it owns only if it is `src`. */
void rsd_publish_view(restride_tensor *out, const restride_tensor *draft,
                      const restride_tensor *src, int64_t offset);

#endif
