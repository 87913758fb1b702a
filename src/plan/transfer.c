#include "src/plan/transfer.h"

#include <inttypes.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"

static restride_status check_sizes(const restride_tensor *dst, const restride_tensor *src)
{
    bool equal = dst->rank == src->rank;

    for (int k = 0; equal && k < src->rank; k++)
        equal = dst->sizes[k] == src->sizes[k];
    if (!equal)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "cannot copy %s to %s: the sizes differ",
                        rsd_shape_text(src->rank, src->sizes).text,
                        rsd_shape_text(dst->rank, dst->sizes).text);
    return RESTRIDE_OK;
}

static restride_status refuse_broadcast(const restride_tensor *dst)
{
    for (int k = 0; k < dst->rank; k++)
        if (dst->sizes[k] > 1 && dst->strides[k] == 0)
            return RSD_FAIL(RESTRIDE_ERR_OVERLAP,
                            "dimension %d of the destination has size %" PRId64 " and stride 0", k,
                            dst->sizes[k]);
    return RESTRIDE_OK;
}

/* `nest` is sorted and merged, and no axis is reversed. */
static restride_class classify(const struct rsd_nest *nest, struct rsd_axis element)
{
    if (nest->count == 1)
        return RESTRIDE_CONTIGUOUS;
    return nest->axes[0].extent > element.extent ? RESTRIDE_INNER_CONTIGUOUS : RESTRIDE_GENERAL;
}

/* Each tensor's elem_size is the unit of its strides. `element` gives the elements' sizes. */
static restride_status normalise(struct rsd_transfer *transfer, struct rsd_axis element,
                                 const restride_tensor *dst, const restride_tensor *src)
{
    struct rsd_nest *const nest = &transfer->nest;

    RSD_TRY(check_sizes(dst, src));
    transfer->copy_class = RESTRIDE_CONTIGUOUS;
    transfer->ordered = false;
    if (transfer->src.count == 0)
        return RESTRIDE_OK;
    RSD_TRY(refuse_broadcast(dst));

    rsd_nest_of(nest, element, dst, src);
    rsd_nest_sort(nest);
    rsd_nest_merge(nest);
    transfer->copy_class = classify(nest, element);
    transfer->ordered = !rsd_nest_is_injective(nest);
    if (transfer->ordered)
        rsd_nest_of(nest, element, dst, src);
    else
        rsd_nest_ascend(nest);
    rsd_nest_merge(nest);
    return RESTRIDE_OK;
}

/* Where a tensor spells elements of `size` bytes as a last dimension of bytes, makes that dimension
 * count elements. The strides stay in bytes. */
static restride_status count_elements(restride_tensor *out, const restride_tensor *tensor,
                                      size_t size, int other_rank, const char *name)
{
    const int last = tensor->rank - 1;

    out->offset = tensor->offset;
    out->elem_size = tensor->elem_size;
    out->rank = tensor->rank;
    for (int k = 0; k <= last; k++) {
        out->sizes[k] = tensor->sizes[k];
        out->strides[k] = tensor->strides[k];
    }
    if (tensor->elem_size == size)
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

/* Finds how the filter's dimension varies in the order of the nest. */
static restride_status find_start(struct rsd_transfer *transfer, const restride_tensor *dst)
{
    const int dim = transfer->filter->dim;
    const int64_t extent = transfer->filter->extent;
    struct rsd_position *const start = &transfer->start;

    *start = (struct rsd_position){.repeat = 1, .step = 1};
    if (dim < 0)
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

/* Apart, so that a copy's stack frame has no room for the two tensors. */
__attribute__((noinline)) static restride_status describe_conversion(struct rsd_transfer *transfer,
                                                                     const restride_tensor *dst,
                                                                     const restride_tensor *src)
{
    const struct rsd_filter *const filter = transfer->filter;
    const struct rsd_axis element = {1, (int64_t)filter->src_size, (int64_t)filter->dst_size};
    restride_tensor to, from;

    RSD_TRY(count_elements(&to, dst, filter->dst_size, src->rank, "the destination"));
    RSD_TRY(count_elements(&from, src, filter->src_size, dst->rank, "the source"));
    RSD_TRY(normalise(transfer, element, &to, &from));
    return find_start(transfer, &to);
}

restride_status rsd_describe(struct rsd_transfer *transfer, const restride_tensor *dst,
                             const restride_tensor *src, const struct rsd_filter *filter)
{
    RSD_TRY(rsd_check_layout(&transfer->dst, dst, "the destination"));
    RSD_TRY(rsd_check_layout(&transfer->src, src, "the source"));
    transfer->filter = filter;
    if (filter)
        return describe_conversion(transfer, dst, src);
    if (dst->elem_size != src->elem_size)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "cannot copy elements of %zu bytes to elements of %zu",
                        src->elem_size, dst->elem_size);
    return normalise(transfer, (struct rsd_axis){(int64_t)src->elem_size, 1, 1}, dst, src);
}

int64_t rsd_split_transfer(struct rsd_transfer *read, struct rsd_transfer *write,
                           const struct rsd_transfer *whole)
{
    const int64_t unit = whole->nest.axes[0].src;

    *write = *whole;
    const int64_t size = rsd_nest_make_dense(&write->nest, RSD_SRC, unit);
    rsd_nest_merge(&write->nest);
    write->src = (struct rsd_span){whole->src.count, 0, size};

    *read = *whole;
    read->filter = NULL;
    read->ordered = false;
    read->nest.axes[0] = (struct rsd_axis){rsd_cell_bytes(&whole->nest, RSD_SRC), 1, 1};
    rsd_nest_make_dense(&read->nest, RSD_DST, 1);
    rsd_nest_merge(&read->nest);
    read->dst = write->src;
    return size;
}

struct rsd_position rsd_position_after(const struct rsd_transfer *transfer, int64_t done)
{
    struct rsd_position at = transfer->start;

    if (transfer->filter->dim >= 0) {
        at.phase = done % at.repeat;
        at.index += at.step * (done / at.repeat % transfer->filter->extent);
    }
    return at;
}
