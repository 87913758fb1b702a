#include "src/layout/tensor.h"

#include <inttypes.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"

restride_status rsd_check_layout(struct rsd_span *span, const restride_tensor *tensor,
                                 const char *name)
{
    if (!tensor)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s is NULL", name);
    if (tensor->rank < 0 || tensor->rank > RESTRIDE_MAX_RANK)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has rank %d; it must be 0 to %d", name,
                        tensor->rank, RESTRIDE_MAX_RANK);
    if (tensor->elem_size == 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has element size 0", name);

    const int64_t elem_size = rsd_stride_unit(tensor);
    int64_t count = 1, low = tensor->offset, high = tensor->offset, bytes;
    bool empty = false, fits = elem_size > 0;

    for (int k = 0; k < tensor->rank; k++) {
        const int64_t size = tensor->sizes[k];
        int64_t reach;
        if (size < 0)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "dimension %d of %s has negative size %" PRId64,
                            k, name, size);
        empty |= size == 0;
        fits &= rsd_multiply(&count, count, size);
        fits &= rsd_multiply(&reach, size - 1, tensor->strides[k]);
        fits &= reach < 0 ? rsd_add(&low, low, reach) : rsd_add(&high, high, reach);
    }
    if (empty) {
        *span = (struct rsd_span){0};
        return RESTRIDE_OK;
    }
    if (!(fits && rsd_multiply(&bytes, count, elem_size) && rsd_multiply(&low, low, elem_size) &&
          rsd_add(&high, high, 1) && rsd_multiply(&high, high, elem_size) && low != INT64_MIN &&
          rsd_add(&bytes, high, -low)))
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW, "the bytes of %s (%s) overflow 64 bits", name,
                        rsd_shape_text(tensor->rank, tensor->sizes).text);
    *span = rsd_is_packed(tensor) ? (struct rsd_span){count, low >> 1, ((high - 1) >> 1) + 1}
                                  : (struct rsd_span){count, low, high};
    return RESTRIDE_OK;
}

restride_status rsd_refuse_broadcast(const restride_tensor *dst, const char *name)
{
    for (int k = 0; k < dst->rank; k++)
        if (dst->sizes[k] > 1 && dst->strides[k] == 0)
            return RSD_FAIL(RESTRIDE_ERR_OVERLAP,
                            "dimension %d of %s has size %" PRId64 " and stride 0", k, name,
                            dst->sizes[k]);
    return RESTRIDE_OK;
}

restride_status rsd_check_address(const struct rsd_span *span, const void *data, const char *name)
{
    uintptr_t address;

    if (span->count == 0)
        return RESTRIDE_OK;
    if (!data)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has elements, but its data is NULL", name);
    if (__builtin_add_overflow((uintptr_t)data, span->low, &address) ||
        __builtin_add_overflow((uintptr_t)data, span->high, &address))
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW,
                        "%s spans bytes %" PRId64 " to %" PRId64
                        " from %p, which leaves the address space",
                        name, span->low, span->high, data);
    return RESTRIDE_OK;
}
