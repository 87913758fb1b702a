/* The stride rules, as pure functions of sizes that are not negative. Strides are in elements, and
 * may hold any value. */
#ifndef RSD_LAYOUT_STRIDES_H
#define RSD_LAYOUT_STRIDES_H

#include <stdbool.h>
#include <stdint.h>

/* Two dimensions that do not merge. Any between them have size 1. */
struct rsd_seam {
    int outer, inner;
};

/* The product of the sizes. False if it does not fit; with a 0 among them it always does. */
bool rsd_count_elements(int64_t *count, int rank, const int64_t *sizes);

/* Whether one step of the outer dimension lands just past the last step of the inner one. */
bool rsd_strides_chain(int64_t outer_stride, int64_t inner_size, int64_t inner_stride);

/* The stride of one dimension that visits `length` dimensions in row-major order, or false and the
 * innermost seam. If all have size 1 it is the first one's stride, and 1 if there are none. */
bool rsd_collapse_group(int64_t *stride, struct rsd_seam *seam, int length, const int64_t *sizes,
                        const int64_t *strides);

/* The strides of `length` dimensions that split one of stride `stride`. Returns false if some do
 * not fit, and are 0 instead. In a valid tensor only a stride without meaning can fail to fit. */
bool rsd_expand_group(int64_t *strides, int length, const int64_t *sizes, int64_t stride);

/* Row-major strides, with the result of rsd_expand_group(). */
static inline bool rsd_dense_strides(int64_t *strides, int rank, const int64_t *sizes)
{
    return rsd_expand_group(strides, rank, sizes, 1);
}

/* For a layout that is not empty: whether its elements are consecutive in row-major order. */
bool rsd_strides_are_dense(int rank, const int64_t *sizes, const int64_t *strides);

/* Strides that give the same elements, in row-major order, the new sizes. False, with the seam in
 * the way, exactly when there are none. Both shapes hold the same positive number of elements. */
bool rsd_reshape_strides(int64_t *new_strides, struct rsd_seam *seam, int new_rank,
                         const int64_t *new_sizes, int rank, const int64_t *sizes,
                         const int64_t *strides);

#endif
