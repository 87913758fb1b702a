#include "src/types/groups.h"

#include "src/base/error.h"

static restride_status check_ranks(const restride_op *op, int wide_rank, int narrow_rank)
{
    const bool collapse = op->kind == RESTRIDE_OP_COLLAPSE;

    if (narrow_rank > wide_rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "cannot %s rank %d to the %s rank %d",
                        collapse ? "collapse" : "expand", collapse ? wide_rank : narrow_rank,
                        collapse ? "higher" : "lower", collapse ? narrow_rank : wide_rank);
    if (op->group_count != narrow_rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "the number of groups is %d, but it must be the rank of the %s, %d",
                        op->group_count, collapse ? "result" : "source", narrow_rank);
    return RESTRIDE_OK;
}

static restride_status check_indices(const restride_op *op, int group, int first, int wide_rank)
{
    if (op->group_lengths[group] <= 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "group %d has length %d; no group may be empty",
                        group, op->group_lengths[group]);
    for (int dim = first; dim - first < op->group_lengths[group]; dim++) {
        if (op->group_indices && op->group_indices[dim] != dim)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                            "the indices must count up from 0, but group %d has %d in place of %d",
                            group, op->group_indices[dim], dim);
        if (dim >= wide_rank)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                            "index %d of group %d is out of range: the %s has rank %d", dim, group,
                            op->kind == RESTRIDE_OP_COLLAPSE ? "source" : "result", wide_rank);
    }
    return RESTRIDE_OK;
}

static restride_status check_size(int group, int64_t size, struct rsd_dims members, int64_t product)
{
    if (rsd_is_static(size) != rsd_is_static(product))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "dimension %d has size %s and its group %s: both must be dynamic, or "
                        "neither",
                        group, rsd_number_text(size).text,
                        rsd_sizes_text(members.rank, members.sizes).text);
    if (size != product)
        return RSD_FAIL(
            RESTRIDE_ERR_SHAPE, "dimension %d has size %s, but the product of its group %s is %s",
            group, rsd_number_text(size).text, rsd_sizes_text(members.rank, members.sizes).text,
            rsd_number_text(product).text);
    return RESTRIDE_OK;
}

restride_status rsd_check_groups(int64_t *group_sizes, const restride_op *op, struct rsd_dims wide,
                                 struct rsd_dims narrow)
{
    int covered = 0;

    if (op->group_count < 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "group_count is %d", op->group_count);
    RSD_TRY(check_ranks(op, wide.rank, narrow.rank));
    if (op->group_count > 0)
        RSD_REQUIRE(op->group_lengths);

    for (int group = 0; group < op->group_count; group++) {
        const struct rsd_dims members = {op->group_lengths[group], wide.sizes + covered};
        RSD_TRY(check_indices(op, group, covered, wide.rank));
        RSD_TRY(rsd_count_dynamic(&group_sizes[group], members.rank, members.sizes));
        if (narrow.sizes)
            RSD_TRY(check_size(group, narrow.sizes[group], members, group_sizes[group]));
        covered += members.rank;
    }
    if (op->group_count > 0 && covered < wide.rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the groups cover only %d of the %d dimensions",
                        covered, wide.rank);
    for (int dim = covered; dim < wide.rank; dim++)
        if (wide.sizes[dim] != 1)
            return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                            "with no groups every size must be 1, but dimension %d has size %s",
                            dim, rsd_number_text(wide.sizes[dim]).text);
    return RESTRIDE_OK;
}

/* One step outwards in a group. */
static restride_status scale_stride(int64_t *stride, int dim, int64_t size)
{
    const int64_t inner = *stride;

    if (!rsd_multiply_dynamic(stride, inner, size))
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW,
                        "size %s times stride %s of dimension %d overflows 64 bits",
                        rsd_number_text(size).text, rsd_number_text(inner).text, dim);
    return RESTRIDE_OK;
}

/* MLIR's test differs from rsd_collapse_group() only where there is a `?`. It goes on from the
 * stride that it wanted, not the one that it found. And when members of size 1 follow `inner`, it
 * compares the group's stride with itself, which proves nothing if that is `?`. */
static restride_status test_group(struct rsd_merge_test *test, const restride_memref_type *src,
                                  int first, int last, int inner, int64_t want)
{
    const struct rsd_merge_test needless = {RSD_MERGE_UNCHECKED, {inner, inner + 1}, want};
    const bool compares_with_itself =
        inner < last && src->sizes[inner] != 1 && !rsd_is_static(want);

    for (int outer = inner - 1; outer >= first; outer--) {
        if (src->sizes[outer] == 1)
            continue;
        const int64_t found = src->strides[outer];
        const int64_t inner_stride = rsd_is_static(want) ? want : src->strides[inner];
        RSD_TRY(scale_stride(&want, inner, src->sizes[inner]));

        const enum rsd_merging verdict = !rsd_is_static(want) || !rsd_is_static(found)
                                             ? RSD_MERGE_UNCHECKED
                                         : want == found ? RSD_MERGE_GUARANTEED
                                                         : RSD_MERGE_FAILS;
        if (verdict < test->verdict)
            *test = (struct rsd_merge_test){verdict, {outer, inner}, inner_stride};
        inner = outer;
    }
    if (compares_with_itself && test->verdict == RSD_MERGE_GUARANTEED)
        *test = needless;
    return RESTRIDE_OK;
}

restride_status rsd_collapse_layout(restride_memref_type *result, struct rsd_merge_test *test,
                                    const restride_op *op, const restride_memref_type *src)
{
    *test = (struct rsd_merge_test){.verdict = RSD_MERGE_GUARANTEED};
    if (rsd_type_is_identity(src))
        return RESTRIDE_OK;
    if (*src->map) {
        test->verdict = RSD_MERGE_FAILS;
        return RESTRIDE_OK;
    }

    result->strided = true;
    result->offset = src->offset;
    for (int group = 0, first = 0; group < op->group_count; first += op->group_lengths[group++]) {
        const int inner =
            first + rsd_innermost_member(op->group_lengths[group], src->sizes + first);
        /* A size of `?` may be 1, and then the stride is that of a member further out. */
        result->strides[group] = inner == first || rsd_is_static(src->sizes[inner])
                                     ? src->strides[inner]
                                     : RESTRIDE_DYNAMIC;
        RSD_TRY(test_group(test, src, first, first + op->group_lengths[group] - 1, inner,
                           result->strides[group]));
    }
    return RESTRIDE_OK;
}

restride_status rsd_expand_layout(restride_memref_type *result, const restride_op *op,
                                  const restride_memref_type *src)
{
    if (rsd_type_is_identity(src))
        return RESTRIDE_OK;
    if (*src->map)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                        "MLIR cannot expand a layout that has no strides");

    result->strided = true;
    result->offset = src->offset;
    if (src->rank == 0)
        rsd_dense_strides(result->strides, result->rank, result->sizes);
    for (int group = 0, first = 0; group < op->group_count; first += op->group_lengths[group++]) {
        int64_t stride = src->strides[group];
        for (int dim = first + op->group_lengths[group] - 1; dim > first; dim--) {
            result->strides[dim] = stride;
            RSD_TRY(scale_stride(&stride, dim, result->sizes[dim]));
        }
        result->strides[first] = stride;
    }
    return RESTRIDE_OK;
}

struct rsd_brief rsd_merge_test_text(const struct rsd_merge_test *test,
                                     const restride_memref_type *src)
{
    const bool fails = test->verdict == RSD_MERGE_FAILS;
    struct rsd_brief brief;

    if (*src->map) {
        rsd_append(&RSD_TEXT_IN(brief.text), "the layout has no strides, so nothing merges");
        return brief;
    }
    if (src->sizes[test->seam.inner] == 1) {
        rsd_append(&RSD_TEXT_IN(brief.text),
                   "dimension %d has size 1, but MLIR does not merge it into dimension %d, whose "
                   "size or stride is ?",
                   test->seam.inner, test->seam.outer);
        return brief;
    }
    rsd_append(&RSD_TEXT_IN(brief.text),
               "dimensions %d and %d %s merge: stride %s is not %s%s * %s", test->seam.outer,
               test->seam.inner, fails ? "do not" : "may not",
               rsd_number_text(src->strides[test->seam.outer]).text, fails ? "" : "known to be ",
               rsd_number_text(src->sizes[test->seam.inner]).text,
               rsd_number_text(test->inner_stride).text);
    return brief;
}
