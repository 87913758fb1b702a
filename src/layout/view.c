/* The views that only rearrange sizes and strides. They never look at `data`. */
#include "src/layout/view.h"

#include <inttypes.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/layout/shape.h"
#include "src/layout/strides.h"

static void copy_dimensions(restride_tensor *to, const restride_tensor *from)
{
    to->rank = from->rank;
    for (int k = 0; k < from->rank; k++) {
        to->sizes[k] = from->sizes[k];
        to->strides[k] = from->strides[k];
    }
}

restride_status rsd_draft_dense(restride_tensor *draft, struct rsd_span *span, size_t elem_size,
                                int rank, const int64_t *sizes)
{
    RSD_TRY(rsd_shape_given(draft, rank, sizes));
    draft->offset = 0;
    draft->elem_size = elem_size;
    rsd_dense_strides(draft->strides, rank, draft->sizes);
    return rsd_check_layout(span, draft, "the result");
}

void rsd_publish_dense(restride_tensor *out, const restride_tensor *draft, void *data,
                       restride_allocation *allocation)
{
    out->data = data;
    out->allocation = allocation;
    out->offset = 0;
    out->elem_size = draft->elem_size;
    copy_dimensions(out, draft);
}

void rsd_publish_view(restride_tensor *out, const restride_tensor *draft,
                      const restride_tensor *src, int64_t offset)
{
    out->data = src->data;
    out->allocation = out == src ? src->allocation : NULL;
    out->offset = offset;
    out->elem_size = src->elem_size;
    copy_dimensions(out, draft);
}

restride_status restride_wrap(restride_tensor *out, const void *data, size_t elem_size, int rank,
                              const int64_t *sizes)
{
    restride_tensor draft;
    struct rsd_span span;

    RSD_REQUIRE(out);
    RSD_TRY(rsd_draft_dense(&draft, &span, elem_size, rank, sizes));
    rsd_publish_dense(out, &draft, (void *)data, NULL);
    return RESTRIDE_OK;
}

int restride_is_dense(const restride_tensor *tensor)
{
    struct rsd_span span;

    return rsd_check_layout(&span, tensor, "the tensor") == RESTRIDE_OK &&
           (span.count == 0 || rsd_strides_are_dense(tensor->rank, tensor->sizes, tensor->strides));
}

static restride_status check_dimension(struct rsd_span *span, const restride_tensor *src, int dim)
{
    RSD_TRY(rsd_check_layout(span, src, "the source"));
    if (dim < 0 || dim >= src->rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the source has rank %d, and no dimension %d",
                        src->rank, dim);
    return RESTRIDE_OK;
}

restride_status restride_slice(restride_tensor *out, const restride_tensor *src, int dim,
                               int64_t start, int64_t count, int64_t step)
{
    restride_tensor draft;
    struct rsd_span span;
    int64_t last;

    RSD_REQUIRE(out);
    RSD_TRY(check_dimension(&span, src, dim));

    const int64_t size = src->sizes[dim];
    if (count < 0 || step == 0 ||
        (count > 0 && !(start >= 0 && start < size && rsd_multiply(&last, count - 1, step) &&
                        rsd_add(&last, last, start) && last >= 0 && last < size)))
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "cannot slice dimension %d (size %" PRId64 ") with start %" PRId64
                        ", count %" PRId64 " and step %" PRId64 ": %s",
                        dim, size, start, count, step,
                        count < 0   ? "the count is negative"
                        : step == 0 ? "the step is 0"
                                    : "an index is out of range");

    /* Only steps between elements are known to fit. */
    const bool has_elements = span.count > 0 && count > 0;
    copy_dimensions(&draft, src);
    draft.sizes[dim] = count;
    if (has_elements && count > 1)
        draft.strides[dim] *= step;
    rsd_publish_view(out, &draft, src,
                     src->offset + (has_elements ? start * src->strides[dim] : 0));
    return RESTRIDE_OK;
}

restride_status restride_flip(restride_tensor *out, const restride_tensor *src, int dim)
{
    struct rsd_span span;

    RSD_TRY(check_dimension(&span, src, dim));
    return restride_slice(out, src, dim, src->sizes[dim] - 1, src->sizes[dim], -1);
}

restride_status restride_permute(restride_tensor *out, const restride_tensor *src, const int *order)
{
    restride_tensor draft;
    struct rsd_span span;
    uint64_t taken = 0;
    _Static_assert(RESTRIDE_MAX_RANK <= 64, "`taken` has a bit for each dimension");

    RSD_REQUIRE(out);
    RSD_TRY(rsd_check_layout(&span, src, "the source"));
    if (src->rank > 0)
        RSD_REQUIRE(order);

    draft.rank = src->rank;
    for (int k = 0; k < src->rank; k++) {
        const int dim = order[k];
        if (dim < 0 || dim >= src->rank)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "order[%d] is %d, but the source has rank %d", k,
                            dim, src->rank);
        if (taken >> dim & 1)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "order[%d] repeats dimension %d", k, dim);
        taken |= UINT64_C(1) << dim;
        draft.sizes[k] = src->sizes[dim];
        draft.strides[k] = src->strides[dim];
    }
    rsd_publish_view(out, &draft, src, src->offset);
    return RESTRIDE_OK;
}

restride_status restride_broadcast(restride_tensor *out, const restride_tensor *src, int rank,
                                   const int64_t *sizes)
{
    restride_tensor draft;
    struct rsd_span span;

    RSD_REQUIRE(out);
    RSD_TRY(rsd_check_layout(&span, src, "the source"));
    /* The result's bytes must be countable, as if it were dense. */
    RSD_TRY(rsd_draft_dense(&draft, &span, src->elem_size, rank, sizes));
    if (rank < src->rank)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "cannot broadcast %s to %s, which has a lower rank",
                        rsd_shape_text(src->rank, src->sizes).text,
                        rsd_shape_text(rank, sizes).text);

    for (int k = 0, dim = src->rank - rank; k < rank; k++, dim++) {
        const bool repeats = dim < 0 || src->sizes[dim] == 1;
        if (!repeats && src->sizes[dim] != sizes[k])
            return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                            "cannot broadcast %s to %s: dimension %d has size %" PRId64
                            ", not 1 or %" PRId64,
                            rsd_shape_text(src->rank, src->sizes).text,
                            rsd_shape_text(rank, sizes).text, dim, src->sizes[dim], sizes[k]);
        draft.strides[k] = repeats ? 0 : src->strides[dim];
    }
    rsd_publish_view(out, &draft, src, src->offset);
    return RESTRIDE_OK;
}
