/* A conversion counts elements where a copy counts bytes, and may need each one's index. */
#ifndef RSD_PLAN_ELEMENTS_H
#define RSD_PLAN_ELEMENTS_H

#include "src/plan/transfer.h"

/* Where a tensor spells elements of `size` bytes as a last dimension of bytes, makes that dimension
 * count elements. The strides stay in bytes. */
restride_status rsd_in_whole_elements(restride_tensor *out, const restride_tensor *tensor,
                                      size_t size, int other_rank, const char *name);

/* Finds how the conversion's dimension varies in the order of the nest. */
restride_status rsd_find_start(struct rsd_transfer *transfer, const restride_tensor *dst);

#endif
