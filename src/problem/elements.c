#include "src/problem/elements.h"

#include <inttypes.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"

restride_status rsd_in_whole_elements(restride_tensor *out, const restride_tensor *tensor,
                                      size_t size, int other_rank, const char *name)
{
    const int last = tensor->rank - 1;

    rsd_borrow(out, tensor);
    if (tensor->elem_size == size || rsd_is_packed(tensor))
        return RESTRIDE_OK;
    if (tensor->elem_size != 1 || last < 0)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s has element size %zu, but its type has size %zu",
                        name, tensor->elem_size, size);
    if (tensor->sizes[last] % (int64_t)size != 0 ||
        (tensor->strides[last] != 1 && tensor->sizes[last] != 0))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "%s has element size 1, so its last dimension must be whole elements of "
                        "%zu bytes with stride 1; it has size %" PRId64 " and stride %" PRId64,
                        name, size, tensor->sizes[last], tensor->strides[last]);
    out->sizes[last] /= (int64_t)size;
    out->strides[last] = (int64_t)size;
    if (out->sizes[last] == 1 && out->rank > other_rank)
        out->rank--;
    return RESTRIDE_OK;
}

int rsd_order_dims(int *dims, const restride_tensor *dst, bool in_index_order)
{
    int count = 0;

    for (int k = dst->rank - 1; k >= 0; k--) {
        if (dst->sizes[k] == 1)
            continue;
        int at = count++;
        for (; at > 0 && !in_index_order &&
               rsd_abs(dst->strides[dims[at - 1]]) > rsd_abs(dst->strides[k]);
             at--)
            dims[at] = dims[at - 1];
        dims[at] = k;
    }
    return count;
}

restride_status rsd_find_start(struct rsd_transfer *transfer, const restride_tensor *dst)
{
    const int dim = transfer->conversion->dim;
    const int64_t extent = transfer->conversion->extent;
    struct rsd_position *const start = &transfer->start;

    *start = (struct rsd_position){.repeat = 1, .step = 1};
    if (dim < 0 || dim == RSD_EVERY_DIM)
        return RESTRIDE_OK;
    if (dim >= dst->rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "the scales are for dimension %d, but the rank is %d", dim, dst->rank);
    if (dst->sizes[dim] != extent)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "there are %" PRId64 " scales, but dimension %d has size %" PRId64, extent,
                        dim, dst->sizes[dim]);
    if (transfer->dst.count == 0 || extent == 1)
        return RESTRIDE_OK;

    for (int k = 0; k < dst->rank; k++)
        if (dst->sizes[k] > 1 &&
            (transfer->ordered ? k > dim : rsd_abs(dst->strides[k]) < rsd_abs(dst->strides[dim])))
            start->repeat *= dst->sizes[k];
    if (!transfer->ordered && dst->strides[dim] < 0) {
        start->index = extent - 1;
        start->step = -1;
    }
    return RESTRIDE_OK;
}
