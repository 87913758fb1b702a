/* A view exists exactly when every seam that the result does not keep has strides that chain. With
 * `?` in the types, each half of that has three answers. A size of `?` is taken as 2 or more. */
#include "src/types/outlook.h"

#include "src/base/arithmetic.h"

enum answer { NO, PERHAPS, YES };

static enum answer strides_chain(int64_t outer_stride, int64_t size, int64_t stride)
{
    if (!rsd_is_static(outer_stride))
        return PERHAPS;
    if (stride == 0)
        return outer_stride == 0 ? YES : NO;
    if (rsd_is_static(size) && rsd_is_static(stride))
        return rsd_strides_chain(outer_stride, size, stride) ? YES : NO;
    if (rsd_is_static(size))
        return outer_stride % size == 0 ? PERHAPS : NO;
    if (rsd_is_static(stride))
        return outer_stride % stride == 0 && outer_stride / stride > 1 ? PERHAPS : NO;
    return rsd_abs(outer_stride) == 1 ? NO : PERHAPS;
}

/* Whether some run of the result's dimensions from one end holds as many elements as `part`. */
static enum answer has_run_of(struct rsd_dims part, const restride_memref_type *result,
                              bool from_back)
{
    int64_t count, product = 1;

    if (!rsd_all_static(part.rank, part.sizes) ||
        !rsd_count_elements(&count, part.rank, part.sizes))
        return PERHAPS;
    for (int k = 0; k < result->rank - 1 && product < count; k++) {
        const int64_t size = result->sizes[from_back ? result->rank - 1 - k : k];
        if (!rsd_is_static(size) || !rsd_multiply(&product, product, size))
            return PERHAPS;
    }
    return product == count ? YES : NO;
}

static enum answer keeps_seam(struct rsd_seam seam, const restride_op *op,
                              const restride_memref_type *src, const restride_memref_type *result)
{
    if (op->kind == RESTRIDE_OP_COLLAPSE) {
        int end = 0;
        for (int group = 0; end <= seam.outer; group++)
            end += op->group_lengths[group];
        return end <= seam.inner ? YES : NO;
    }
    if (result->rank == RESTRIDE_UNRANKED)
        return PERHAPS;
    if (result->rank <= 1)
        return NO;

    const struct rsd_dims before = {seam.inner, src->sizes};
    const struct rsd_dims after = {src->rank - seam.inner, src->sizes + seam.inner};
    const enum answer from_front = has_run_of(before, result, false);
    return from_front != PERHAPS ? from_front : has_run_of(after, result, true);
}

bool rsd_type_is_empty(const restride_memref_type *type)
{
    for (int k = 0; k < type->rank; k++)
        if (type->sizes[k] == 0)
            return true;
    return false;
}

restride_buffer rsd_judge_copy(struct rsd_merge_test *test, const restride_op *op,
                               const restride_memref_type *src, const restride_memref_type *result)
{
    restride_buffer judgement = RESTRIDE_BUFFER_COPY_VIEW_EXISTS;

    if (rsd_type_is_empty(src) || rsd_type_is_empty(result))
        return judgement;
    if (*src->map || (op->kind == RESTRIDE_OP_COLLAPSE && test->verdict == RSD_MERGE_FAILS))
        return RESTRIDE_BUFFER_COPY;

    int inner = rsd_innermost_member(src->rank, src->sizes);
    for (int outer = inner - 1; outer >= 0; outer--) {
        if (src->sizes[outer] == 1)
            continue;
        const struct rsd_seam seam = {outer, inner};
        const int64_t harmless =
            rsd_max(keeps_seam(seam, op, src, result),
                    strides_chain(src->strides[outer], src->sizes[inner], src->strides[inner]));
        if (harmless == NO) {
            *test = (struct rsd_merge_test){RSD_MERGE_FAILS, seam, src->strides[inner]};
            return RESTRIDE_BUFFER_COPY;
        }
        if (harmless == PERHAPS)
            judgement = RESTRIDE_BUFFER_COPY_VIEW_MAY_EXIST;
        inner = outer;
    }
    return judgement;
}

static bool count_static(int64_t *count, const restride_memref_type *type)
{
    return type->rank != RESTRIDE_UNRANKED && rsd_all_static(type->rank, type->sizes) &&
           rsd_count_elements(count, type->rank, type->sizes);
}

bool rsd_exact_view(restride_memref_type *view, const restride_memref_type *src,
                    const restride_memref_type *result)
{
    int64_t count, result_count, reach;
    struct rsd_seam seam;

    if (!src->strided || !count_static(&count, src) || !count_static(&result_count, result) ||
        count != result_count || count == 0)
        return false;
    for (int k = 0; k < src->rank; k++)
        if (!rsd_is_static(src->strides[k]) ||
            !rsd_multiply_dynamic(&reach, src->strides[k], src->sizes[k]))
            return false;

    rsd_type_start(view, src, result->rank, result->sizes);
    view->strided = true;
    view->offset = src->offset;
    return rsd_reshape_strides(view->strides, &seam, view->rank, view->sizes, src->rank, src->sizes,
                               src->strides);
}
