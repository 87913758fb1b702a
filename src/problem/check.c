#include "src/problem/check.h"

#include <inttypes.h>
#include <stdio.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/problem/fields.h"

struct rsd_operand_name rsd_name_operand(const struct rsd_problem *problem, enum rsd_side side,
                                         int i)
{
    const char *const noun = side == RSD_SRC ? "source" : "destination";
    struct rsd_operand_name name;

    if (problem->kind == (side == RSD_SRC ? RESTRIDE_OPERATION_CONCAT : RESTRIDE_OPERATION_SPLIT))
        snprintf(name.text, sizeof name.text, "%s %d", noun, i);
    else
        snprintf(name.text, sizeof name.text, "the %s", noun);
    return name;
}

#define WHOLE_NAME(problem) rsd_name_operand(problem, rsd_whole_side(problem), 0).text
#define OTHER_NAME(problem, i)                                                                     \
    rsd_name_operand(problem, rsd_opposite(rsd_whole_side(problem)), i).text

/* ---- Each operand alone ---- */

static restride_status check_operand(const restride_tensor *tensor, enum rsd_side side,
                                     const char *name)
{
    struct rsd_span span;

    RSD_TRY(rsd_check_layout(&span, tensor, name));
    return side == RSD_DST && span.count > 0 ? rsd_refuse_broadcast(tensor, name) : RESTRIDE_OK;
}

/* How many of a side's tensors there are to check. */
static int count_layouts(const struct rsd_operands *operands)
{
    return operands->are_alike && operands->count > 0 ? 1 : operands->count;
}

/* A name takes longer than a check, so only a tensor that fails gets one, and is checked again. */
static restride_status check_side(const struct rsd_problem *problem, enum rsd_side side)
{
    const struct rsd_operands *const operands = &problem->sides[side];

    if (operands->count < 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the count is %d", operands->count);
    for (int i = 0; i < count_layouts(operands); i++) {
        const restride_tensor *const tensor = operands->tensors ? &operands->tensors[i] : NULL;
        if (check_operand(tensor, side, "") != RESTRIDE_OK)
            return check_operand(tensor, side, rsd_name_operand(problem, side, i).text);
    }
    return RESTRIDE_OK;
}

/* ---- Element sizes ---- */

static bool counts_bytes(const struct rsd_problem *problem, enum rsd_side side)
{
    const restride_tensor *const tensor = problem->sides[side].tensors;
    const size_t size = rsd_elem_size(problem, side);

    return problem->kind == RESTRIDE_OPERATION_COPY && problem->conversion &&
           !rsd_has_any_fields(problem->conversion) && tensor->elem_size == 1 && tensor->rank > 0 &&
           size != 1 && size != RESTRIDE_HALF_BYTE;
}

static restride_status check_counted_bytes(const struct rsd_problem *problem, enum rsd_side side)
{
    const restride_tensor *const tensor = problem->sides[side].tensors;
    const int64_t length = tensor->sizes[tensor->rank - 1];
    const int64_t stride = tensor->strides[tensor->rank - 1];
    const size_t size = rsd_elem_size(problem, side);

    if (length % (int64_t)size != 0 || (stride != 1 && length != 0))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "%s has element size 1, so its last dimension must be whole elements of "
                        "%zu bytes with stride 1; it has size %" PRId64 " and stride %" PRId64,
                        rsd_name_operand(problem, side, 0).text, size, length, stride);
    return RESTRIDE_OK;
}

static restride_status refuse_elem_size(const struct rsd_problem *problem, enum rsd_side side,
                                        int i)
{
    const size_t size = rsd_operand(problem, side, i)->elem_size;
    const size_t expected = rsd_elem_size(problem, side);
    const struct rsd_operand_name name = rsd_name_operand(problem, side, i);
    const bool is_packed = size == RESTRIDE_HALF_BYTE;

    if (is_packed || expected == RESTRIDE_HALF_BYTE)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "cannot copy between 4-bit elements and ones of %zu bytes: %s has %s",
                        is_packed ? expected : size, name.text,
                        is_packed ? "the first" : "the second");
    if (problem->conversion)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s has element size %zu, but its type has size %zu",
                        name.text, size, expected);
    if (problem->kind == RESTRIDE_OPERATION_COPY)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "cannot copy elements of %zu bytes to elements of %zu",
                        size, expected);
    return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s has elements of %zu bytes, but %s of %zu", name.text,
                    size, WHOLE_NAME(problem), expected);
}

static restride_status check_elem_sizes(const struct rsd_problem *problem, enum rsd_side side)
{
    if (rsd_has_fields(problem->conversion, side))
        return rsd_check_fields(problem, side);
    if (counts_bytes(problem, side))
        return check_counted_bytes(problem, side);
    for (int i = 0; i < count_layouts(&problem->sides[side]); i++)
        if (rsd_operand(problem, side, i)->elem_size != rsd_elem_size(problem, side))
            return refuse_elem_size(problem, side, i);
    return RESTRIDE_OK;
}

struct rsd_problem rsd_in_whole_elements(restride_tensor tensors[2],
                                         const struct rsd_problem *problem)
{
    struct rsd_problem result = *problem;

    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
        restride_tensor *const tensor = &tensors[side];
        if (rsd_has_fields(problem->conversion, side)) {
            rsd_count_bits(tensor, problem, side);
            result.sides[side].tensors = tensor;
        }
        if (!counts_bytes(problem, side))
            continue;
        rsd_borrow(tensor, problem->sides[side].tensors);

        const int last = tensor->rank - 1;
        tensor->strides[last] = (int64_t)rsd_elem_size(problem, side);
        tensor->sizes[last] /= tensor->strides[last];
        if (tensor->sizes[last] == 1 && last >= problem->sides[rsd_opposite(side)].tensors->rank)
            tensor->rank--;
        result.sides[side].tensors = tensor;
    }
    return result;
}

/* ---- Sizes ---- */

static restride_status check_copy(const struct rsd_problem *problem)
{
    const restride_tensor *const dst = rsd_whole(problem), *const src = rsd_other(problem, 0);

    if (!rsd_has_sizes(dst, src->rank, src->sizes))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "cannot copy %s to %s: the sizes differ",
                        rsd_shape_text(src->rank, src->sizes).text,
                        rsd_shape_text(dst->rank, dst->sizes).text);
    return RESTRIDE_OK;
}

/* The whole has `more` dimensions than operand `i` of the other side. */
static restride_status check_rank(const struct rsd_problem *problem, int i, int more)
{
    const int rank = rsd_other(problem, i)->rank;

    if (rank != rsd_whole(problem)->rank - more)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s has rank %d, so %s must have rank %d, and not %d",
                        OTHER_NAME(problem, i), rank, WHOLE_NAME(problem), rank + more,
                        rsd_whole(problem)->rank);
    return RESTRIDE_OK;
}

/* All but those in the bit set `free_dims` must be equal. */
static restride_status check_sizes(const struct rsd_problem *problem, int i, uint64_t free_dims)
{
    const restride_tensor *const whole = rsd_whole(problem), *const other = rsd_other(problem, i);

    for (int k = 0; k < other->rank; k++)
        if (!(free_dims & rsd_bit(k)) && other->sizes[k] != whole->sizes[k])
            return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                            "dimension %d has size %" PRId64 " in %s, but %" PRId64 " in %s", k,
                            other->sizes[k], OTHER_NAME(problem, i), whole->sizes[k],
                            WHOLE_NAME(problem));
    return RESTRIDE_OK;
}

static restride_status check_dim(const struct rsd_problem *problem)
{
    if (problem->dim < 0 || problem->dim >= rsd_whole(problem)->rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has rank %d, and no dimension %d",
                        WHOLE_NAME(problem), rsd_whole(problem)->rank, problem->dim);
    return RESTRIDE_OK;
}

static restride_status check_pad(const struct rsd_problem *problem)
{
    const restride_tensor *const dst = rsd_whole(problem), *const src = rsd_other(problem, 0);
    const int64_t *const before = problem->before;

    RSD_TRY(check_rank(problem, 0, 0));
    if (src->rank > 0)
        RSD_REQUIRE(before);
    if ((unsigned)problem->mode > RESTRIDE_PAD_WRAP)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "there is no pad mode %d", (int)problem->mode);
    if (problem->mode == RESTRIDE_PAD_CONSTANT || rsd_element_count(dst) == 0)
        return RESTRIDE_OK;
    for (int k = 0; k < src->rank; k++)
        if (src->sizes[k] == 0)
            return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                            "dimension %d of the source has size 0, so only a constant can pad it "
                            "to size %" PRId64,
                            k, dst->sizes[k]);
    return RESTRIDE_OK;
}

static restride_status check_list(const struct rsd_problem *problem)
{
    const struct rsd_operands *const list = &problem->sides[rsd_opposite(rsd_whole_side(problem))];
    const int dim = problem->dim;
    int64_t sum = 0, size;

    RSD_TRY(check_dim(problem));
    for (int i = 0; i < count_layouts(list); i++) {
        RSD_TRY(check_rank(problem, i, 0));
        RSD_TRY(check_sizes(problem, i, rsd_bit(dim)));
        if (!rsd_multiply(&size, list->tensors[i].sizes[dim], list->are_alike ? list->count : 1) ||
            !rsd_add(&sum, sum, size))
            return RSD_FAIL(RESTRIDE_ERR_OVERFLOW,
                            "the sizes of dimension %d overflow 64 bits at %s", dim,
                            OTHER_NAME(problem, i));
    }
    if (sum != rsd_whole(problem)->sizes[dim])
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "the sizes of dimension %d add up to %" PRId64 ", but %s has %" PRId64, dim,
                        sum, WHOLE_NAME(problem), rsd_whole(problem)->sizes[dim]);
    return RESTRIDE_OK;
}

static restride_status check_indexed(const struct rsd_problem *problem)
{
    RSD_TRY(check_dim(problem));
    RSD_TRY(check_rank(problem, 0, 0));
    return check_sizes(problem, 0, rsd_bit(problem->dim));
}

static restride_status check_tile(const struct rsd_problem *problem, int i)
{
    const restride_tensor *const tiles = rsd_whole(problem), *const plain = rsd_other(problem, 0);
    const int dim = problem->tiled[i];
    const int64_t tile = tiles->sizes[plain->rank + i];

    if (tile == 0)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "the tiles of dimension %d have size 0", dim);
    if (tiles->sizes[dim] != rsd_divide_up(plain->sizes[dim], tile))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "dimension %d of %s has size %" PRId64 ", which is %" PRId64
                        " tiles of %" PRId64 ", but %s has %" PRId64,
                        dim, OTHER_NAME(problem, 0), plain->sizes[dim],
                        rsd_divide_up(plain->sizes[dim], tile), tile, WHOLE_NAME(problem),
                        tiles->sizes[dim]);
    return RESTRIDE_OK;
}

static restride_status check_tiles(const struct rsd_problem *problem)
{
    const int rank = rsd_other(problem, 0)->rank, *const dims = problem->tiled;
    uint64_t tiled = 0;

    if (problem->tiled_count < 0 || problem->tiled_count > rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "cannot tile %d dimensions of %s, which has rank %d",
                        problem->tiled_count, OTHER_NAME(problem, 0), rank);
    if (problem->tiled_count > 0)
        RSD_REQUIRE(dims);
    for (int i = 0; i < problem->tiled_count; i++) {
        if (dims[i] < 0 || dims[i] >= rank)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has rank %d, and no dimension %d",
                            OTHER_NAME(problem, 0), rank, dims[i]);
        if (tiled & rsd_bit(dims[i]))
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "dimension %d is tiled twice", dims[i]);
        tiled |= rsd_bit(dims[i]);
    }
    RSD_TRY(check_rank(problem, 0, problem->tiled_count));
    for (int i = 0; i < problem->tiled_count; i++)
        RSD_TRY(check_tile(problem, i));
    return check_sizes(problem, 0, tiled);
}

static restride_status check_shapes(const struct rsd_problem *problem)
{
    switch (problem->kind) {
    case RESTRIDE_OPERATION_COPY:
        return check_copy(problem);
    case RESTRIDE_OPERATION_PAD:
        return check_pad(problem);
    case RESTRIDE_OPERATION_CONCAT:
    case RESTRIDE_OPERATION_SPLIT:
        return check_list(problem);
    case RESTRIDE_OPERATION_TAKE:
    case RESTRIDE_OPERATION_PUT:
        return check_indexed(problem);
    case RESTRIDE_OPERATION_PACK:
    case RESTRIDE_OPERATION_UNPACK:
        return check_tiles(problem);
    default:
        return RESTRIDE_OK;
    }
}

/* The whole is visited in the other side's type too. */
static restride_status check_converted_bytes(const struct rsd_problem *problem)
{
    const struct rsd_conversion *const conversion = problem->conversion;
    const restride_tensor *const whole = rsd_whole(problem);
    int64_t bytes;

    if (!rsd_multiply(&bytes, rsd_element_count(whole),
                      rsd_max((int64_t)conversion->src_size, (int64_t)conversion->dst_size)))
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW,
                        "the bytes of %s (%s) overflow 64 bits in its other type",
                        WHOLE_NAME(problem), rsd_shape_text(whole->rank, whole->sizes).text);
    return RESTRIDE_OK;
}

static restride_status check_scales(const struct rsd_problem *problem)
{
    const restride_tensor *const scaled = rsd_scaled(problem);
    const int dim = problem->conversion->dim;

    if (dim < 0 || dim == RSD_EVERY_DIM)
        return RESTRIDE_OK;
    if (dim >= scaled->rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "the scales are for dimension %d, but the rank is %d", dim, scaled->rank);
    if (scaled->sizes[dim] != problem->conversion->extent)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "there are %" PRId64 " scales, but dimension %d has size %" PRId64,
                        problem->conversion->extent, dim, scaled->sizes[dim]);
    return RESTRIDE_OK;
}

restride_status rsd_check_problem(const struct rsd_problem *problem)
{
    restride_tensor tensors[2];

    RSD_TRY(check_side(problem, RSD_DST));
    RSD_TRY(check_side(problem, RSD_SRC));
    RSD_TRY(check_elem_sizes(problem, RSD_DST));
    RSD_TRY(check_elem_sizes(problem, RSD_SRC));
    if (!problem->conversion)
        return check_shapes(problem);

    const struct rsd_problem in_elements = rsd_in_whole_elements(tensors, problem);
    RSD_TRY(check_shapes(&in_elements));
    RSD_TRY(check_converted_bytes(&in_elements));
    return check_scales(&in_elements);
}

restride_class rsd_classify(const struct rsd_problem *given)
{
    restride_tensor tensors[2];
    struct rsd_nest nest;

    if (given->kind != RESTRIDE_OPERATION_COPY || rsd_has_any_fields(given->conversion))
        return RESTRIDE_GENERAL;
    if (rsd_element_count(rsd_whole(given)) == 0)
        return RESTRIDE_CONTIGUOUS;

    const struct rsd_problem problem = rsd_in_whole_elements(tensors, given);
    const struct rsd_conversion *const conversion = problem.conversion;
    const struct rsd_axis element =
        conversion
            ? (struct rsd_axis){1, (int64_t)conversion->src_size, (int64_t)conversion->dst_size}
            : (struct rsd_axis){rsd_stride_unit(rsd_whole(&problem)), 1, 1};

    rsd_nest_of(&nest, element, rsd_whole(&problem), rsd_other(&problem, 0));
    rsd_nest_sort(&nest);
    rsd_nest_merge(&nest);
    if (nest.count == 1)
        return RESTRIDE_CONTIGUOUS;
    return nest.axes[0].extent > element.extent ? RESTRIDE_INNER_CONTIGUOUS : RESTRIDE_GENERAL;
}
