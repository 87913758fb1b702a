#include "src/problem/transfer.h"

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/problem/elements.h"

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
    transfer->offsets = (struct rsd_offset){0, 0};
    transfer->is_packed[RSD_SRC] = transfer->src.count > 0 && rsd_is_packed(src);
    transfer->is_packed[RSD_DST] = transfer->src.count > 0 && rsd_is_packed(dst);
    if (transfer->src.count == 0)
        return RESTRIDE_OK;
    RSD_TRY(rsd_refuse_broadcast(dst, "the destination"));

    transfer->offsets =
        (struct rsd_offset){src->offset * rsd_stride_unit(src), dst->offset * rsd_stride_unit(dst)};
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

/* Apart, so that a copy's stack frame has no room for the two tensors. */
__attribute__((noinline)) static restride_status describe_conversion(struct rsd_transfer *transfer,
                                                                     const restride_tensor *dst,
                                                                     const restride_tensor *src)
{
    const struct rsd_conversion *const conversion = transfer->conversion;
    const struct rsd_axis element = {1, (int64_t)conversion->src_size,
                                     (int64_t)conversion->dst_size};
    restride_tensor to, from;

    RSD_TRY(rsd_in_whole_elements(&to, dst, conversion->dst_size, src->rank, "the destination"));
    RSD_TRY(rsd_in_whole_elements(&from, src, conversion->src_size, dst->rank, "the source"));
    RSD_TRY(normalise(transfer, element, &to, &from));
    return rsd_find_start(transfer, &to);
}

restride_status rsd_describe(struct rsd_transfer *transfer, const restride_tensor *dst,
                             const restride_tensor *src, const struct rsd_conversion *conversion)
{
    RSD_TRY(rsd_check_layout(&transfer->dst, dst, "the destination"));
    RSD_TRY(rsd_check_layout(&transfer->src, src, "the source"));
    transfer->conversion = conversion;
    transfer->starts_a_line = rsd_starts_a_line(dst);
    if (conversion)
        return describe_conversion(transfer, dst, src);
    if (rsd_is_packed(dst) != rsd_is_packed(src))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "cannot copy between 4-bit elements and ones of %zu bytes",
                        (rsd_is_packed(dst) ? src : dst)->elem_size);
    if (dst->elem_size != src->elem_size)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "cannot copy elements of %zu bytes to elements of %zu",
                        src->elem_size, dst->elem_size);
    return normalise(transfer, (struct rsd_axis){rsd_stride_unit(src), 1, 1}, dst, src);
}

static struct rsd_span span_of(const struct rsd_nest *nest, enum rsd_side side)
{
    const int64_t origin = side == RSD_SRC ? nest->origin.src : nest->origin.dst;
    struct rsd_span span = {rsd_nest_units(nest), origin, origin + 1};

    for (int k = 0; k < nest->count; k++) {
        const int64_t reach = (nest->axes[k].extent - 1) * rsd_stride(&nest->axes[k], side);
        *(reach < 0 ? &span.low : &span.high) += reach;
    }
    return span;
}

void rsd_describe_nest(struct rsd_transfer *transfer, const struct rsd_nest *loops)
{
    struct rsd_nest *const nest = &transfer->nest;
    struct rsd_nest given;

    given.origin = loops->origin;
    given.count = 0;
    for (int k = 0; k < loops->count; k++)
        if (k == 0 || loops->axes[k].extent > 1)
            given.axes[given.count++] = loops->axes[k];
    transfer->dst = span_of(&given, RSD_DST);
    transfer->src = span_of(&given, RSD_SRC);
    transfer->offsets = (struct rsd_offset){0, 0};
    transfer->copy_class = RESTRIDE_GENERAL;
    transfer->starts_a_line = false;
    transfer->is_packed[RSD_SRC] = transfer->is_packed[RSD_DST] = false;
    transfer->conversion = NULL;
    rsd_nest_assign(nest, &given);
    rsd_nest_sort(nest);
    transfer->ordered = !rsd_nest_is_injective(nest);
    if (transfer->ordered)
        rsd_nest_assign(nest, &given);
    else
        rsd_nest_ascend(nest);
    rsd_nest_merge(nest);
}

int64_t rsd_split_transfer(struct rsd_transfer *read, struct rsd_transfer *write,
                           const struct rsd_transfer *whole)
{
    const int64_t unit = whole->nest.axes[0].src;

    *write = *whole;
    const int64_t size = rsd_nest_make_dense(&write->nest, RSD_SRC, unit);
    rsd_nest_merge(&write->nest);
    write->src = (struct rsd_span){whole->src.count, 0, size};
    write->offsets.src = 0;

    *read = *whole;
    read->conversion = NULL;
    read->ordered = false;
    read->is_packed[RSD_DST] = whole->is_packed[RSD_SRC];
    read->nest.axes[0] = (struct rsd_axis){rsd_cell_bytes(&whole->nest, RSD_SRC), 1, 1};
    rsd_nest_make_dense(&read->nest, RSD_DST, 1);
    rsd_nest_merge(&read->nest);
    read->dst = write->src;
    read->offsets.dst = 0;
    return size;
}
