/* A conversion counts elements where a copy counts bytes, and may need each one's index. */
#ifndef RSD_PROBLEM_ELEMENTS_H
#define RSD_PROBLEM_ELEMENTS_H

#include "src/problem/transfer.h"

/* Where a tensor spells elements of `size` bytes as a last dimension of bytes, makes that dimension
 * count elements. The strides stay in bytes. */
restride_status rsd_in_whole_elements(restride_tensor *out, const restride_tensor *tensor,
                                      size_t size, int other_rank, const char *name);

/* Lists the dimensions that a nest has, from its innermost, and returns how many there are. */
int rsd_order_dims(int *dims, const restride_tensor *dst, bool in_index_order);

/* Finds how the conversion's dimension varies in the order of the nest. */
restride_status rsd_find_start(struct rsd_transfer *transfer, const restride_tensor *dst);

/* Of the element that has so many before it in the nest. */
static inline struct rsd_position rsd_position_of(const struct rsd_conversion *conversion,
                                                  const struct rsd_position *start, int64_t before)
{
    struct rsd_position at = *start;

    if (conversion->dim == RSD_EVERY_DIM) {
        at.index = before;
    } else if (conversion->dim >= 0) { /* it starts at the end that it steps away from */
        at.phase = before % at.repeat;
        at.index += at.step * (before / at.repeat % conversion->extent);
    }
    return at;
}

#endif
