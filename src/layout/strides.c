#include "src/layout/strides.h"

#include "src/base/arithmetic.h"

bool rsd_count_elements(int64_t *count, int rank, const int64_t *sizes)
{
    bool fits = true;

    *count = 1;
    for (int k = 0; k < rank; k++) {
        fits &= rsd_multiply(count, *count, sizes[k]);
        if (sizes[k] == 0)
            return true;
    }
    return fits;
}

bool rsd_strides_chain(int64_t outer_stride, int64_t inner_size, int64_t inner_stride)
{
    int64_t extent;
    return rsd_multiply(&extent, inner_size, inner_stride) && extent == outer_stride;
}

bool rsd_collapse_group(int64_t *stride, struct rsd_seam *seam, int length, const int64_t *sizes,
                        const int64_t *strides)
{
    int inner = length - 1;

    while (inner > 0 && sizes[inner] == 1)
        inner--;
    *stride = length > 0 ? strides[inner] : 1;

    for (int outer = inner - 1; outer >= 0; outer--) {
        if (sizes[outer] == 1)
            continue;
        if (!rsd_strides_chain(strides[outer], sizes[inner], strides[inner])) {
            *seam = (struct rsd_seam){outer, inner};
            return false;
        }
        inner = outer;
    }
    return true;
}

bool rsd_expand_group(int64_t *strides, int length, const int64_t *sizes, int64_t stride)
{
    bool fits = true;

    for (int k = length - 1; k >= 0; k--) {
        strides[k] = stride;
        if (k > 0 && !rsd_multiply(&stride, stride, sizes[k])) {
            stride = 0;
            fits = false;
        }
    }
    return fits;
}

bool rsd_strides_are_dense(int rank, const int64_t *sizes, const int64_t *strides)
{
    int64_t dense = 1;

    for (int k = rank - 1; k >= 0; k--)
        if (sizes[k] != 1 && (strides[k] != dense || !rsd_multiply(&dense, dense, sizes[k])))
            return false;
    return true;
}

/* Cuts both shapes into the shortest groups that hold equally many elements. Each old group must
 * collapse to one dimension, which then expands to the new group. */
bool rsd_reshape_strides(int64_t *new_strides, struct rsd_seam *seam, int new_rank,
                         const int64_t *new_sizes, int rank, const int64_t *sizes,
                         const int64_t *strides)
{
    for (int end = 0, new_end = 0; new_end < new_rank;) {
        const int first = end, new_first = new_end;
        int64_t count = 1, new_count = 1, stride;

        while (new_end == new_first || count != new_count) {
            if (count <= new_count && end < rank)
                count *= sizes[end++];
            else
                new_count *= new_sizes[new_end++];
        }
        if (!rsd_collapse_group(&stride, seam, end - first, sizes + first, strides + first)) {
            seam->outer += first;
            seam->inner += first;
            return false;
        }
        rsd_expand_group(new_strides + new_first, new_end - new_first, new_sizes + new_first,
                         stride);
    }
    return true;
}
