#include "src/run/small.h"

#include "src/plan/schedule.h"
#include "src/run/loops.h"

/* With sizes, strides and offsets below these powers of two, no arithmetic here can overflow. */
enum { SIZE_BITS = 16, STRIDE_BITS = 32 };

/* Index order is right even for a destination that overlaps itself, so nothing is sorted. */
bool rsd_try_small_copy(const restride_tensor *dst, const restride_tensor *src)
{
    if (!dst || !src || dst->rank != src->rank || (unsigned)src->rank > RESTRIDE_MAX_RANK ||
        dst->elem_size != src->elem_size || (uint64_t)(src->elem_size - 1) >> SIZE_BITS ||
        (uint64_t)(dst->offset | src->offset) >> STRIDE_BITS)
        return false;

    const int64_t size = (int64_t)src->elem_size;
    int64_t bytes = size, dst_span = size, src_span = size;
    struct rsd_nest nest;
    struct rsd_axis *last = nest.axes;

    *last = (struct rsd_axis){size, 1, 1};
    for (int k = src->rank - 1; k >= 0; k--) {
        const int64_t extent = src->sizes[k];
        if (extent != dst->sizes[k])
            return false;
        if (extent == 1)
            continue;
        /* Less 1, a destination stride of 0 and an empty tensor both look huge. */
        if (((uint64_t)extent - 1) >> SIZE_BITS ||
            (((uint64_t)dst->strides[k] - 1) | (uint64_t)src->strides[k]) >> STRIDE_BITS ||
            (bytes *= extent) >> SIZE_BITS)
            return false;

        const struct rsd_axis axis = {extent, src->strides[k] * size, dst->strides[k] * size};
        src_span += (extent - 1) * axis.src;
        dst_span += (extent - 1) * axis.dst;
        if (axis.src == last->extent * last->src && axis.dst == last->extent * last->dst)
            last->extent *= extent;
        else
            *++last = axis;
    }
    nest.count = (int)(last - nest.axes) + 1;

    /* Addresses in the lower half cannot have wrapped. Less 1, NULL is not among them. */
    const uint64_t to = (uintptr_t)dst->data + (uint64_t)(dst->offset * size);
    const uint64_t from = (uintptr_t)src->data + (uint64_t)(src->offset * size);
    const uint64_t to_end = to + (uint64_t)dst_span, from_end = from + (uint64_t)src_span;
    if ((((uintptr_t)dst->data - 1) | ((uintptr_t)src->data - 1) | to_end | from_end) >
            UINTPTR_MAX / 2 ||
        (to < from_end && from < to_end) || bytes > RSD_FEW_CELLS * nest.axes[0].extent)
        return false;
    rsd_copy_loops((char *)dst->data + dst->offset * size,
                   (const char *)src->data + src->offset * size, &nest);
    return true;
}
