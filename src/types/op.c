/* The three ops, on memrefs and on tensors. Errors come in the order of MLIR's verifier. */
#include "src/types/op.h"

#include <string.h>

#include "src/base/error.h"
#include "src/types/outlook.h"

static struct rsd_dims dims_of(const restride_memref_type *type)
{
    return (struct rsd_dims){type->rank, type->sizes};
}

static restride_status require_ranked(int rank, const char *name)
{
    if (rank == RESTRIDE_UNRANKED)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the %s is unranked, which only reshape allows",
                        name);
    return RESTRIDE_OK;
}

static restride_status check_operands(const restride_op *op, const restride_memref_type *src)
{
    RSD_REQUIRE(op);
    RSD_REQUIRE(src);
    if (op->kind == RESTRIDE_OP_RESHAPE)
        return RESTRIDE_OK;
    if (op->kind != RESTRIDE_OP_COLLAPSE && op->kind != RESTRIDE_OP_EXPAND)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the op has the unknown kind %d", (int)op->kind);
    return require_ranked(src->rank, "source");
}

/* `declared` may have no sizes. */
static restride_status collapse(restride_memref_type *result, struct rsd_merge_test *test,
                                const restride_op *op, const restride_memref_type *src,
                                struct rsd_dims declared)
{
    int64_t sizes[RESTRIDE_MAX_RANK];

    RSD_TRY(rsd_check_groups(sizes, op, dims_of(src), declared));
    rsd_type_start(result, src, op->group_count, sizes);
    return rsd_collapse_layout(result, test, op, src);
}

static restride_status expand(restride_memref_type *result, const restride_op *op,
                              const restride_memref_type *src, struct rsd_dims wide)
{
    int64_t sizes[RESTRIDE_MAX_RANK];

    RSD_TRY(require_ranked(wide.rank, "result"));
    RSD_TRY(rsd_check_groups(sizes, op, wide, dims_of(src)));
    rsd_type_start(result, src, wide.rank, wide.sizes);
    return rsd_expand_layout(result, op, src);
}

static restride_status check_shape_operand(const restride_memref_type *shape, int result_rank)
{
    if (!shape)
        return RESTRIDE_OK;
    /* Of all element types, only iN and index start with this letter. */
    if (shape->rank != 1 || shape->element[0] != 'i')
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "the shape operand must have rank 1 and hold signless integers or index, "
                        "but it is %s",
                        rsd_type_text(shape).text);
    if (result_rank == RESTRIDE_UNRANKED)
        return RESTRIDE_OK;
    if (!rsd_is_static(shape->sizes[0]))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "a result of rank %d cannot take a shape operand of dynamic length",
                        result_rank);
    if (shape->sizes[0] != result_rank)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "the shape operand has length %s, but the result has rank %d",
                        rsd_number_text(shape->sizes[0]).text, result_rank);
    return RESTRIDE_OK;
}

static restride_status require_identity(const restride_memref_type *type, const char *name,
                                        restride_status status)
{
    if (!rsd_type_is_identity(type))
        return RSD_FAIL(status, "the %s of memref.reshape needs the identity layout, but it is %s",
                        name, rsd_type_text(type).text);
    return RESTRIDE_OK;
}

static restride_status check_element_counts(const restride_memref_type *src,
                                            const restride_memref_type *result)
{
    int64_t count, result_count;

    if (src->rank == RESTRIDE_UNRANKED || result->rank == RESTRIDE_UNRANKED)
        return RESTRIDE_OK;
    RSD_TRY(rsd_count_dynamic(&count, src->rank, src->sizes));
    RSD_TRY(rsd_count_dynamic(&result_count, result->rank, result->sizes));
    if (rsd_is_static(count) && rsd_is_static(result_count) && count != result_count)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "cannot reshape %s (%s elements) to %s (%s)",
                        rsd_sizes_text(src->rank, src->sizes).text, rsd_number_text(count).text,
                        rsd_sizes_text(result->rank, result->sizes).text,
                        rsd_number_text(result_count).text);
    return RESTRIDE_OK;
}

/* What memrefs and tensors share: the type if it is a view, and the test if it is a collapse. */
static restride_status apply(restride_memref_type *result, struct rsd_merge_test *test,
                             const restride_op *op, const restride_memref_type *src)
{
    RSD_TRY(check_operands(op, src));
    if (op->kind == RESTRIDE_OP_COLLAPSE)
        return collapse(result, test, op, src, (struct rsd_dims){op->group_count, NULL});

    *test = (struct rsd_merge_test){.verdict = RSD_MERGE_GUARANTEED};
    RSD_TRY(rsd_check_dynamic_sizes(op->rank, op->sizes));
    if (op->kind == RESTRIDE_OP_EXPAND)
        return expand(result, op, src, (struct rsd_dims){op->rank, op->sizes});
    rsd_type_start(result, src, op->rank, op->sizes);
    return check_shape_operand(op->shape, op->rank);
}

static restride_status require_merge(const struct rsd_merge_test *test,
                                     const restride_memref_type *src)
{
    if (test->verdict == RSD_MERGE_FAILS)
        return RSD_FAIL(RESTRIDE_ERR_NEEDS_COPY, "%s", rsd_merge_test_text(test, src).text);
    return RESTRIDE_OK;
}

restride_status restride_op_infer(restride_memref_type **out, const restride_op *op,
                                  const restride_memref_type *src)
{
    restride_memref_type result;
    struct rsd_merge_test test;

    RSD_REQUIRE(out);
    RSD_TRY(apply(&result, &test, op, src));
    RSD_TRY(require_merge(&test, src));
    if (op->kind == RESTRIDE_OP_RESHAPE)
        RSD_TRY(require_identity(src, "source", RESTRIDE_ERR_NEEDS_COPY));
    return rsd_type_publish(out, &result);
}

static restride_status verify_reshape(const restride_op *op, const restride_memref_type *src,
                                      const restride_memref_type *result)
{
    RSD_TRY(check_shape_operand(op->shape, RESTRIDE_UNRANKED));
    if (strcmp(src->element, result->element) != 0)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "the source holds %.200s, but the result %.200s",
                        src->element, result->element);
    RSD_TRY(require_identity(src, "source", RESTRIDE_ERR_NEEDS_COPY));
    RSD_TRY(require_identity(result, "result", RESTRIDE_ERR_SHAPE));
    return check_shape_operand(op->shape, result->rank);
}

static restride_status verify_output_shape(const restride_op *op,
                                           const restride_memref_type *result)
{
    RSD_TRY(rsd_check_dynamic_sizes(op->rank, op->sizes));
    if (op->rank != result->rank)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "output_shape has length %d, but the result has rank %d", op->rank,
                        result->rank);
    for (int k = 0; k < result->rank; k++)
        if (rsd_is_static(result->sizes[k]) && op->sizes[k] != result->sizes[k])
            return RSD_FAIL(
                RESTRIDE_ERR_SHAPE, "output_shape has %s for dimension %d, but the result has %s",
                rsd_number_text(op->sizes[k]).text, k, rsd_number_text(result->sizes[k]).text);
    return RESTRIDE_OK;
}

restride_status restride_op_verify(const restride_op *op, const restride_memref_type *src,
                                   const restride_memref_type *result)
{
    restride_memref_type computed;
    struct rsd_merge_test test;

    RSD_TRY(check_operands(op, src));
    RSD_REQUIRE(result);
    if (op->kind == RESTRIDE_OP_RESHAPE)
        return verify_reshape(op, src, result);

    RSD_TRY(require_ranked(result->rank, "result"));
    if (op->kind == RESTRIDE_OP_COLLAPSE) {
        RSD_TRY(collapse(&computed, &test, op, src, dims_of(result)));
        RSD_TRY(require_merge(&test, src));
    } else {
        RSD_TRY(expand(&computed, op, src, dims_of(result)));
    }
    if (!rsd_types_equal(&computed, result))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "the result type must be %s, not %s",
                        rsd_type_text(&computed).text, rsd_type_text(result).text);
    return op->kind == RESTRIDE_OP_EXPAND ? verify_output_shape(op, result) : RESTRIDE_OK;
}

restride_status restride_op_is_guaranteed(int *out, const restride_op *op,
                                          const restride_memref_type *src)
{
    restride_memref_type result;
    struct rsd_merge_test test;

    RSD_REQUIRE(out);
    RSD_REQUIRE(op);
    if (op->kind != RESTRIDE_OP_COLLAPSE)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the op is of kind %d, and no collapse",
                        (int)op->kind);
    RSD_TRY(apply(&result, &test, op, src));
    *out = test.verdict == RSD_MERGE_GUARANTEED;
    return RESTRIDE_OK;
}

restride_status rsd_bufferize(struct rsd_bufferized *out, const restride_op *op,
                              const restride_memref_type *src)
{
    RSD_TRY(apply(&out->type, &out->test, op, src));

    bool view = out->test.verdict == RSD_MERGE_GUARANTEED;
    if (op->kind == RESTRIDE_OP_RESHAPE) {
        RSD_TRY(check_element_counts(src, &out->type));
        view = rsd_type_is_identity(src);
    }
    out->buffer = view ? RESTRIDE_BUFFER_VIEW : rsd_judge_copy(&out->test, op, src, &out->type);
    if (!view) {
        out->type.strided = false;
        out->type.offset = 0;
    }
    return RESTRIDE_OK;
}

restride_status restride_op_bufferize(restride_memref_type **out, restride_buffer *buffer,
                                      const restride_op *op, const restride_memref_type *src)
{
    struct rsd_bufferized bufferized;

    RSD_REQUIRE(out);
    RSD_REQUIRE(buffer);
    RSD_TRY(rsd_bufferize(&bufferized, op, src));
    RSD_TRY(rsd_type_publish(out, &bufferized.type));
    *buffer = bufferized.buffer;
    return RESTRIDE_OK;
}
