#include "src/problem/fields.h"

#include <inttypes.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/problem/overlap.h"

static const char *const names[] = {[RSD_SRC] = "the source", [RSD_DST] = "the destination"};

static restride_status check_row(const restride_tensor *tensor, int64_t count, int bits,
                                 const char *name)
{
    const int64_t bytes = tensor->sizes[tensor->rank - 1];
    const int64_t stride = tensor->strides[tensor->rank - 1];
    int64_t row_bits;

    if (bytes > 1 && stride != 1 && rsd_element_count(tensor) > 0)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "%s has bit fields, so its last stride must be 1; it is %" PRId64, name,
                        stride);
    if (!rsd_multiply(&row_bits, count, bits))
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW, "the bits of a row of %s overflow 64 bits", name);
    if (bytes < rsd_divide_up(row_bits, 8))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "%" PRId64 " elements of %d bits need %" PRId64
                        " bytes, but a row of %s has %" PRId64,
                        count, bits, rsd_divide_up(row_bits, 8), name, bytes);
    return RESTRIDE_OK;
}

restride_status rsd_check_fields(const struct rsd_problem *problem, enum rsd_side side)
{
    const char *const name = names[side];

    if (problem->kind != RESTRIDE_OPERATION_COPY)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "a %s cannot take bit fields; only a copy can",
                        rsd_operation_name(problem));

    const restride_tensor *const tensor = problem->sides[side].tensors;
    const restride_tensor *const other = problem->sides[rsd_opposite(side)].tensors;
    struct rsd_span span;

    if (tensor->elem_size != 1)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "%s has bit fields, so its element size must be 1; it is %zu", name,
                        tensor->elem_size);
    if (tensor->rank == 0 || tensor->rank != other->rank)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "bit fields need sides of one rank, at least 1; %s has %d, and %s %d", name,
                        tensor->rank, names[rsd_opposite(side)], other->rank);
    RSD_TRY(check_row(tensor, other->sizes[other->rank - 1], problem->conversion->fields[side].bits,
                      name));
    RSD_TRY(rsd_check_layout(&span, tensor, name));
    if (span.high - span.low > INT64_MAX / 16)
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW, "the bits of %s overflow 64 bits", name);
    if (side == RSD_DST && span.count > 0 && rsd_may_overlap_itself(tensor))
        return RSD_FAIL(RESTRIDE_ERR_OVERLAP, "%s has bit fields, and its rows may overlap", name);
    return RESTRIDE_OK;
}

void rsd_count_bits(restride_tensor *out, const struct rsd_problem *problem, enum rsd_side side)
{
    const restride_tensor *const bytes = problem->sides[side].tensors;
    const int last = bytes->rank - 1;
    const bool has_elements = rsd_element_count(bytes) > 0;

    rsd_borrow(out, bytes);
    for (int k = 0; k < last; k++)
        out->strides[k] = has_elements ? 8 * rsd_stride_along(bytes, k) : 0;
    out->sizes[last] = problem->sides[rsd_opposite(side)].tensors->sizes[last];
    out->strides[last] = problem->conversion->fields[side].bits;
}
