/* What mlir-types.tsv leaves out: declared results, reshape, overflow, and judging a copy. */
#include <string.h>

#include <restride/memref_type.h>

#include "tests/support/support.h"

#define DYNAMIC RESTRIDE_DYNAMIC
#define LENGTHS(...)                                                                               \
    .group_count = COUNT_OF(((const int[]){__VA_ARGS__})), .group_lengths = (const int[])          \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define SIZES(...) .rank = COUNT_OF(DIMS(__VA_ARGS__)), .sizes = DIMS(__VA_ARGS__)
#define COLLAPSE(...) ((restride_op){.kind = RESTRIDE_OP_COLLAPSE, __VA_ARGS__})
#define EXPAND(...) ((restride_op){.kind = RESTRIDE_OP_EXPAND, __VA_ARGS__})
#define RESHAPE(...) ((restride_op){.kind = RESTRIDE_OP_RESHAPE, __VA_ARGS__})

static restride_memref_type *parsed[128];
static size_t parsed_count;

/* It lasts until the tests end. */
static const restride_memref_type *type(const char *text)
{
    assert_true(parsed_count < COUNT_OF(parsed));
    assert_ok(restride_memref_type_parse(&parsed[parsed_count], text));
    return parsed[parsed_count++];
}

static int destroy_types(void **state)
{
    (void)state;
    while (parsed_count > 0)
        restride_memref_type_destroy(parsed[--parsed_count]);
    return 0;
}

static void assert_fails(restride_status status, restride_status expected, const char *words)
{
    if (status != expected || !strstr(restride_last_error(), words))
        fail_msg("expected \"%s\", but the status is %d: %s", words, status, restride_last_error());
}

static restride_status verify(restride_op op, const char *src, const char *result)
{
    return restride_op_verify(&op, type(src), type(result));
}

static restride_status infer(restride_op op, const char *src, const char *expected)
{
    restride_memref_type *result;
    const restride_status status = restride_op_infer(&result, &op, type(src));

    if (status == RESTRIDE_OK) {
        assert_string_equal(restride_memref_type_text(result), expected);
        restride_memref_type_destroy(result);
    }
    return status;
}

static void assert_buffer(restride_op op, const char *src, restride_buffer expected,
                          const char *expected_type)
{
    restride_memref_type *result;
    restride_buffer buffer;

    assert_ok(restride_op_bufferize(&result, &buffer, &op, type(src)));
    assert_string_equal(restride_memref_type_text(result), expected_type);
    if (buffer != expected)
        fail_msg("%s to %s is judged %d, not %d", src, expected_type, buffer, expected);
    restride_memref_type_destroy(result);
}

static void test_declared_results(void **state)
{
    const restride_op pair = COLLAPSE(LENGTHS(2));
    const restride_status shape = RESTRIDE_ERR_SHAPE, argument = RESTRIDE_ERR_ARGUMENT;

    (void)state;
    assert_fails(verify(pair, "memref<4x2xf32>", "memref<2x2x2xf32>"), argument,
                 "cannot collapse rank 2 to the higher rank 3");
    assert_fails(verify(pair, "memref<4x2xf32>", "memref<4x2xf32>"), argument,
                 "number of groups is 1");
    assert_fails(verify(pair, "memref<4x2xf32>", "memref<?xf32>"), shape, "both must be dynamic");
    assert_fails(verify(pair, "memref<4x2xf32>", "memref<9xf32>"), shape, "its group 4x2 is 8");
    assert_fails(verify(pair, "memref<4x2xf32, strided<[8, 1]>>", "memref<8xf32>"),
                 RESTRIDE_ERR_NEEDS_COPY, "stride 8 is not 2 * 1");
    assert_fails(verify(pair, "memref<4x2xf32, strided<[2, 1]>>", "memref<8xf32>"), shape,
                 "must be memref<8xf32, strided<[1]>>, not memref<8xf32>");
    assert_fails(verify(pair, "memref<4x2xf32, strided<[2, 1]>>", "memref<8xf32, strided<[?]>>"),
                 shape, "must be");
    assert_fails(verify(pair, "memref<4x2xf32>", "memref<8xi32>"), shape, "must be");
    assert_fails(verify(pair, "memref<4x2xf32, 1>", "memref<8xf32>"), shape, "must be");
    assert_fails(verify(pair, "memref<4x2xf32>", "memref<*xf32>"), argument, "result is unranked");
    assert_fails(verify(pair, "memref<*xf32>", "memref<8xf32>"), argument, "source is unranked");

    assert_ok(verify(EXPAND(LENGTHS(2), SIZES(3, 2)), "memref<?xf32>", "memref<?x2xf32>"));
    assert_fails(
        verify(EXPAND(LENGTHS(2), SIZES(DYNAMIC, DYNAMIC)), "memref<?xf32>", "memref<?x2xf32>"),
        shape, "output_shape has ? for dimension 1, but the result has 2");
    assert_fails(verify(EXPAND(LENGTHS(2), SIZES(DYNAMIC)), "memref<?xf32>", "memref<?x2xf32>"),
                 shape, "output_shape has length 1");
}

static void test_reshape_by_a_shape_operand(void **state)
{
    const restride_memref_type *const two = type("memref<2xi8, strided<[2]>>");
    const restride_memref_type *const any = type("tensor<?xindex>");
    const restride_status shape = RESTRIDE_ERR_SHAPE;

    (void)state;
    assert_ok(
        infer(RESHAPE(SIZES(2, DYNAMIC), .shape = two), "memref<6xf32, 1>", "memref<2x?xf32, 1>"));
    assert_ok(infer(RESHAPE(SIZES(2, 3), .shape = two), "memref<*xf32>", "memref<2x3xf32>"));
    assert_ok(
        infer(RESHAPE(.rank = RESTRIDE_UNRANKED, .shape = any), "memref<6xf32>", "memref<*xf32>"));
    assert_ok(
        infer(RESHAPE(.rank = RESTRIDE_UNRANKED, .shape = two), "memref<*xf32>", "memref<*xf32>"));
    assert_ok(infer(RESHAPE(.shape = type("memref<0xi64>")), "memref<1xf32, strided<[1]>>",
                    "memref<f32>"));
    assert_fails(infer(RESHAPE(SIZES(2, 3), .shape = any), "memref<*xf32>", ""), shape,
                 "dynamic length");
    assert_fails(infer(RESHAPE(SIZES(6), .shape = two), "memref<6xf32>", ""), shape,
                 "has length 2, but the result has rank 1");
    assert_fails(infer(RESHAPE(SIZES(6)), "memref<2x3xf32, strided<[3, 1]>>", ""),
                 RESTRIDE_ERR_NEEDS_COPY, "the source of memref.reshape needs the identity layout");

    static const char *const bad_shapes[] = {"memref<1xui32>", "memref<1xf32>", "memref<*xi32>",
                                             "memref<1x1xi32>"};
    for (size_t k = 0; k < COUNT_OF(bad_shapes); k++)
        assert_fails(infer(RESHAPE(SIZES(6), .shape = type(bad_shapes[k])), "memref<6xf32>", ""),
                     RESTRIDE_ERR_ARGUMENT, "the shape operand must");

    /* The op on memrefs compares neither element counts nor memory spaces. */
    assert_ok(verify(RESHAPE(.shape = two), "memref<6xf32, 1>", "memref<5x3xf32>"));
    assert_fails(verify(RESHAPE(.shape = two), "memref<6xf32>", "memref<2x3xi32>"), shape,
                 "holds f32");
    assert_fails(verify(RESHAPE(.shape = two), "memref<6xf32>", "memref<2x3xf32, strided<[3, 1]>>"),
                 shape, "the result of memref.reshape needs the identity layout");
    assert_fails(verify(RESHAPE(.shape = any), "memref<6xf32>", "memref<2x3xf32>"), shape,
                 "dynamic length");

    restride_memref_type *result;
    restride_buffer buffer;
    assert_fails(
        restride_op_bufferize(&result, &buffer, &RESHAPE(SIZES(5, 5)), type("tensor<4x6xf32>")),
        shape, "cannot reshape 4x6 (24 elements) to 5x5 (25)");
}

static void test_buffers(void **state)
{
    const restride_buffer view = RESTRIDE_BUFFER_VIEW, never = RESTRIDE_BUFFER_COPY;
    const restride_buffer may = RESTRIDE_BUFFER_COPY_VIEW_MAY_EXIST,
                          exists = RESTRIDE_BUFFER_COPY_VIEW_EXISTS;
    const restride_op pair = COLLAPSE(LENGTHS(2)), unranked = RESHAPE(.rank = RESTRIDE_UNRANKED);

    (void)state;
    assert_buffer(RESHAPE(SIZES(DYNAMIC, 4)), "memref<6xf32, strided<[1]>, 1>", view,
                  "memref<?x4xf32, 1>");
    assert_buffer(RESHAPE(SIZES(2, 3)), "tensor<*xf32>", view, "memref<2x3xf32>");
    assert_buffer(unranked, "memref<?xf32, strided<[1], offset: ?>, 1>", exists,
                  "memref<*xf32, 1>");
    assert_buffer(unranked, "memref<4x2xf32, strided<[8, 1]>>", may, "memref<*xf32>");
    assert_buffer(RESHAPE(SIZES(DYNAMIC, 2, 5)), "tensor<?x10xf32>", exists, "memref<?x2x5xf32>");
    assert_buffer(RESHAPE(SIZES(DYNAMIC, 4)), "memref<?x10xf32, strided<[20, 1]>>", never,
                  "memref<?x4xf32>");
    assert_buffer(pair, "tensor<4x2xf32>", may, "memref<8xf32>");
    assert_buffer(pair, "memref<4x?xf32, strided<[8, 1]>, 2>", may, "memref<?xf32, 2>");
    assert_buffer(pair, "memref<?x?xf32, strided<[1, ?]>>", never, "memref<?xf32>");
    assert_buffer(pair, "memref<4x?xf32, strided<[0, 0]>>", exists, "memref<?xf32>");
    assert_buffer(pair, "memref<0x2xf32, strided<[8, 1]>>", exists, "memref<0xf32>");
}

static void test_refusals(void **state)
{
    const int64_t huge = INT64_C(1) << 62;
    const restride_status overflow = RESTRIDE_ERR_OVERFLOW, argument = RESTRIDE_ERR_ARGUMENT;
    const restride_memref_type *const src = type("memref<4xf32>");
    restride_memref_type *result;
    int guaranteed;

    (void)state;
    assert_fails(infer(COLLAPSE(LENGTHS(2)), "memref<4294967296x4294967296xi8>", ""), overflow,
                 "product");
    assert_ok(infer(COLLAPSE(LENGTHS(3)), "memref<4294967296x4294967296x0xi8>", "memref<0xi8>"));
    assert_fails(
        infer(COLLAPSE(LENGTHS(2)), "memref<2x4xi8, strided<[0, 0x4000000000000000]>>", ""),
        overflow, "stride");
    /* The product would be the number that stands for `?`. */
    assert_fails(infer(EXPAND(LENGTHS(2), SIZES(DYNAMIC, huge)), "memref<?xi8, strided<[-2]>>", ""),
                 overflow, "stride");

    assert_fails(infer(COLLAPSE(LENGTHS(2, 0)), "memref<4x2xf32>", ""), argument, "empty");
    assert_fails(infer(COLLAPSE(LENGTHS(1, INT32_MAX)), "memref<4x2xf32>", ""), argument,
                 "out of range");
    assert_fails(infer(COLLAPSE(.group_count = -1), "memref<4xf32>", ""), argument, "group_count");
    assert_fails(infer(COLLAPSE(.group_count = 1), "memref<4xf32>", ""), argument, "NULL");
    assert_fails(infer(EXPAND(LENGTHS(2), SIZES(-1, 2)), "memref<4xf32>", ""), argument,
                 "negative");
    assert_fails(infer(EXPAND(LENGTHS(1), .rank = RESTRIDE_UNRANKED), "memref<4xf32>", ""),
                 argument, "unranked");
    assert_fails(infer((restride_op){.kind = (restride_op_kind)3}, "memref<4xf32>", ""), argument,
                 "kind 3");
    assert_fails(restride_op_is_guaranteed(&guaranteed, &RESHAPE(SIZES(4)), src), argument,
                 "no collapse");
    assert_fails(restride_op_infer(&result, NULL, src), argument, "op is NULL");
    assert_fails(restride_op_infer(&result, &RESHAPE(SIZES(4)), NULL), argument, "src is NULL");
    assert_fails(restride_op_bufferize(&result, NULL, &RESHAPE(SIZES(4)), src), argument,
                 "buffer is NULL");
}

/* By the definition: the addresses in row-major order are linear in the new indices. */
static bool view_exists(const restride_tensor *src, int rank, const int64_t *sizes)
{
    restride_tensor view = make_tensor(src->data, 1, src->offset, rank, sizes, sizes);

    for (int64_t k = rank - 1, step = 1; k >= 0; step *= sizes[k--])
        view.strides[k] = sizes[k] > 1 ? element_at(src, step) - element_at(src, 0) : 0;
    for (int64_t flat = 0; flat < element_count(src); flat++)
        if (element_at(src, flat) != element_at(&view, flat))
            return false;
    return true;
}

/* Sizes of 1 stay static, since a judgement takes `?` as 2 or more. */
static int64_t hide(uint64_t *seed, int64_t value, bool may_hide)
{
    return may_hide && random_between(seed, 0, 3) == 0 ? DYNAMIC : value;
}

/* Hides values of a tensor in a type. The judgement must be true of it, and exact if none is hid.
 */
static void test_judgements_are_true(void **state)
{
    static char memory[1 << 14];
    uint64_t seed = test_seed(5);
    int seen[4] = {0};

    (void)state;
    for (int round = 0; round < 20000; round++) {
        const bool hiding = round % 3 != 0, collapse = round % 2;
        restride_tensor src = {memory, NULL, sizeof memory / 2, 1, (int)random_between(&seed, 1, 4),
                               {0},    {0}};
        int64_t sizes[4], strides[4], new_sizes[8] = {1}, hidden_new_sizes[8], dense = 1;
        int lengths[4] = {0};
        restride_op op = {collapse ? RESTRIDE_OP_COLLAPSE : RESTRIDE_OP_RESHAPE,
                          .group_lengths = lengths, .sizes = hidden_new_sizes};

        for (int k = src.rank - 1; k >= 0; k--) {
            src.sizes[k] = random_between(&seed, 1, 4);
            src.strides[k] = dense =
                random_between(&seed, 0, 2) ? dense : random_between(&seed, -2, 6);
            dense *= src.sizes[k];
            sizes[k] = hide(&seed, src.sizes[k], hiding && src.sizes[k] > 1);
            strides[k] = hide(&seed, src.strides[k], hiding);
        }
        /* A reshape may also cut a 4 in two. */
        for (int k = 0; k < src.rank; k++)
            for (int64_t left = src.sizes[k], part = 0; part == 0 || left > 1; left /= part) {
                part = left == 4 && !collapse ? 2 : left;
                if (op.rank == 0 || random_between(&seed, 0, 1))
                    new_sizes[op.rank++] = 1;
                new_sizes[op.rank - 1] *= part;
                if (collapse)
                    lengths[op.rank - 1]++;
            }
        op.group_count = op.rank;
        for (int k = 0; k < op.rank; k++)
            hidden_new_sizes[k] = hide(&seed, new_sizes[k], hiding);

        restride_memref_type *src_type, *result;
        restride_buffer buffer;
        assert_ok(restride_memref_type_create(&src_type, src.rank, sizes, strides, 1, "i8", NULL));
        assert_ok(restride_op_bufferize(&result, &buffer, &op, src_type));
        if (buffer == RESTRIDE_BUFFER_COPY_VIEW_MAY_EXIST
                ? !hiding
                : view_exists(&src, op.rank, new_sizes) != (buffer != RESTRIDE_BUFFER_COPY))
            fail_msg("%s to %s is judged %d", restride_memref_type_text(src_type),
                     restride_memref_type_text(result), buffer);
        seen[buffer]++;
        restride_memref_type_destroy(src_type);
        restride_memref_type_destroy(result);
    }
    for (size_t k = 0; k < COUNT_OF(seen); k++)
        assert_true(seen[k] > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_declared_results),
        cmocka_unit_test(test_reshape_by_a_shape_operand),
        cmocka_unit_test(test_buffers),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_judgements_are_true),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_types);
}
