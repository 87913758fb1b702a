/* Each call of operation.h refuses bad input by name and value, and writes nothing. */
#include <string.h>

#include <restride/operation.h>

#include "tests/api/helpers.h"

static float out[1024];
static const float untouched[COUNT_OF(out)];
static int16_t in[1024];
static const restride_conversion widen = {.dst_type = RESTRIDE_F32, .src_type = RESTRIDE_I16};

#define assert_refused(call, status, message)                                                      \
    do {                                                                                           \
        restride_set_error("none");                                                                \
        assert_fails(call, RESTRIDE_ERR_##status, message);                                        \
        assert_memory_equal(out, untouched, sizeof out);                                           \
    } while (0)

/* A plan reads no address, so it is left out. */
#define assert_runs_refused(operation, status, message)                                            \
    do {                                                                                           \
        assert_refused(restride_run(operation, NULL), status, message);                            \
        assert_refused(restride_run_part(operation, NULL, 0, 2), status, message);                 \
        assert_refused(restride_run_part(operation, NULL, 1, 2), status, message);                 \
    } while (0)

#define assert_all_refused(operation, status, message)                                             \
    do {                                                                                           \
        restride_plan *no_plan = NULL;                                                             \
        assert_runs_refused(operation, status, message);                                           \
        assert_refused(restride_plan_operation(&no_plan, operation, NULL), status, message);       \
        assert_null(no_plan);                                                                      \
    } while (0)

#define assert_plan_refuses(plan, operands, status, message)                                       \
    do {                                                                                           \
        assert_refused(restride_plan_run_on(plan, operands), status, message);                     \
        assert_refused(restride_plan_run_part_on(plan, operands, 0, 2), status, message);          \
    } while (0)

/* The thread then remembers its plans, which must not vouch for what comes next. */
static void run_and_clear(const restride_operation *operation)
{
    assert_ok(restride_run(operation, NULL));
    assert_ok(restride_run_part(operation, NULL, 0, 1));
    assert_memory_not_equal(out, untouched, sizeof out);
    memset(out, 0, sizeof out);
}

TEST(kinds_and_parts)
{
    const restride_tensor dst = DENSE(out, 4, 6), src = DENSE(in, 2, 6);
    restride_conversion conversion = widen;
    restride_operation copy = {.dst = &dst, .src = &src, .conversion = &conversion};

    run_and_clear(&copy);
    assert_all_refused(NULL, ARGUMENT, "operation is NULL");
    assert_refused(restride_plan_operation(NULL, &copy, NULL), ARGUMENT, "out is NULL");
    assert_refused(restride_run_part(&copy, NULL, 2, 2), ARGUMENT, "there is no part 2 of 2");
    assert_refused(restride_run_part(&copy, NULL, 0, 0), ARGUMENT, "there is no part 0 of 0");
    assert_refused(restride_run_part(&copy, NULL, -1, 3), ARGUMENT, "there is no part -1 of 3");
    conversion.src_type = (restride_type)19;
    assert_all_refused(&copy, ARGUMENT, "src_type is 19, which is not a restride_type");
    conversion.kind = (restride_conversion_kind)3;
    assert_all_refused(&copy, ARGUMENT, "3 is not a restride_conversion_kind");
    copy.kind = (restride_operation_kind)9;
    assert_all_refused(&copy, ARGUMENT, "9 is not a restride_operation_kind");
}

TEST(missing_tensors)
{
    const restride_tensor dst = DENSE(out, 4, 6), src = DENSE(in, 2, 6), scale = DENSE(in, 4, 1);
    const restride_conversion dequantise = {RESTRIDE_DEQUANTIZE, RESTRIDE_F32, RESTRIDE_I16,
                                            .scales = &scale, .scale_type = RESTRIDE_F32};
    const restride_conversion *const conversions[] = {NULL, &widen, &dequantise};

    for (int i = 0; i < 3 * (RESTRIDE_OPERATION_UNPACK + 1); i++) {
        restride_operation operation = {(restride_operation_kind)(i / 3), NULL, &src, 1,
                                        .conversion = conversions[i % 3]};
        assert_all_refused(&operation, ARGUMENT,
                           operation.kind == RESTRIDE_OPERATION_SPLIT ? "destination 0 is NULL"
                                                                      : "the destination is NULL");
        operation.dst = &dst;
        operation.src = NULL;
        if (operation.kind != RESTRIDE_OPERATION_FILL)
            assert_all_refused(&operation, ARGUMENT,
                               operation.kind == RESTRIDE_OPERATION_CONCAT ? "source 0 is NULL"
                                                                           : "the source is NULL");
    }
}

TEST(lists)
{
    const restride_tensor dst = DENSE(out, 4, 3, 5);
    restride_tensor srcs[] = {DENSE(in, 2, 1, 5), DENSE(in, 2, 1, 5), DENSE(in, 2, 1, 5)};
    restride_operation stack = {RESTRIDE_OPERATION_CONCAT, &dst, srcs, 3, .conversion = &widen};

    run_and_clear(&stack);
    srcs[2].offset = INT64_MAX;
    assert_all_refused(&stack, OVERFLOW, "the bytes of source 2 (1x5) overflow 64 bits");
    srcs[2] = DENSE(in, 2, 1, 4);
    assert_all_refused(&stack, SHAPE,
                       "dimension 1 has size 4 in source 2, but 5 in the destination");
    srcs[1].elem_size = 1; /* only a copy may count bytes */
    assert_all_refused(&stack, SHAPE, "source 1 has element size 1, but its type has size 2");
    srcs[1].elem_size = RESTRIDE_HALF_BYTE;
    assert_all_refused(
        &stack, SHAPE,
        "cannot copy between 4-bit elements and ones of 2 bytes: source 1 has the first");
    srcs[0].elem_size = RESTRIDE_HALF_BYTE;
    assert_all_refused(&stack, SHAPE,
                       "source 0 is i16, so its element size cannot be RESTRIDE_HALF_BYTE");

    srcs[0].elem_size = 2;
    stack.addresses = (void *[]){in, in, NULL};
    assert_runs_refused(&stack, ARGUMENT, "source 2 has elements, but its data is NULL");
    stack.count = 2;
    assert_all_refused(&stack, SHAPE,
                       "the sizes of dimension 0 add up to 2, but the destination has 3");
    stack.count = -1;
    assert_all_refused(&stack, ARGUMENT, "the count is -1");
    stack.count = 2;
    stack.dim = 2;
    assert_all_refused(&stack, ARGUMENT, "the destination has rank 2, and no dimension 2");
}

TEST(indices)
{
    enum { COUNT = 130 };
    int32_t narrow[COUNT] = {1, 0, 2};
    const int64_t wide[COUNT] = {[COUNT - 1] = INT64_C(1) << 32};
    const restride_tensor dst = DENSE(out, 4, 2, COUNT), src = DENSE(in, 2, 2, 50);
    const restride_tensor few = DENSE(out, 4, 2, 50), many = DENSE(in, 2, 2, COUNT);
    restride_operation take = {RESTRIDE_OPERATION_TAKE, &dst, &src, .dim = 1, .indices32 = narrow,
                               .conversion = &widen};
    const restride_operation put = {
        RESTRIDE_OPERATION_PUT, &few, &many, .dim = 1, .indices32 = narrow, .conversion = &widen};

    run_and_clear(&take);
    run_and_clear(&put);
    narrow[70] = 50;
    assert_all_refused(&take, ARGUMENT,
                       "indices[70] is 50, but dimension 1 of the source has size 50");
    narrow[70] = -51;
    assert_all_refused(&put, ARGUMENT,
                       "indices[70] is -51, but dimension 1 of the destination has size 50");
    narrow[70] = RESTRIDE_FILL_INDEX32;
    assert_all_refused(
        &put, ARGUMENT,
        "indices[70] is -2147483648, but dimension 1 of the destination has size 50");
    take.indices = wide;
    assert_all_refused(&take, ARGUMENT, "both indices and indices32 are set");
    take.indices32 = NULL;
    assert_all_refused(&take, ARGUMENT,
                       "indices[129] is 4294967296, but dimension 1 of the source has size 50");
    take.indices = NULL;
    assert_runs_refused(&take, ARGUMENT, "indices is NULL");
}

TEST(operands_of_a_plan)
{
    const restride_tensor dst = DENSE(NULL, 4, 3, 4), src = DENSE(NULL, 2, 5, 4),
                          scales = DENSE(NULL, 4, 3, 1);
    const restride_conversion dequantise = {RESTRIDE_DEQUANTIZE, RESTRIDE_F32, RESTRIDE_I16,
                                            .scales = &scales, .scale_type = RESTRIDE_F32};
    restride_operands operands = {0};
    restride_plan *plan;

    assert_ok(restride_plan_operation(
        &plan,
        &(restride_operation){RESTRIDE_OPERATION_TAKE, &dst, &src, .conversion = &dequantise},
        NULL));
    assert_refused(restride_plan_run(plan, out, in), ARGUMENT,
                   "this plan of a take needs more than two pointers: use restride_plan_run_on()");
    assert_plan_refuses(NULL, &operands, ARGUMENT, "plan is NULL");
    assert_plan_refuses(plan, NULL, ARGUMENT, "operands is NULL");
    assert_plan_refuses(plan, &operands, ARGUMENT, "operands->dst is NULL");
    operands.dst = (void *[]){out};
    assert_plan_refuses(plan, &operands, ARGUMENT, "operands->src is NULL");
    operands.src = (const void *[]){NULL};
    assert_plan_refuses(plan, &operands, ARGUMENT,
                        "the scale tensor has elements, but its data is NULL");
    operands.scales = &out[11];
    assert_plan_refuses(plan, &operands, OVERLAP,
                        "the scale tensor may share bytes with the destination");
    operands.scales = (const float[]){1, 2, 3};
    assert_plan_refuses(plan, &operands, ARGUMENT, "indices is NULL");
    operands.indices = DIMS(4, 0, 5);
    assert_plan_refuses(plan, &operands, ARGUMENT,
                        "indices[2] is 5, but dimension 0 of the source has size 5");
    operands.indices = DIMS(4, 0, 1);
    assert_plan_refuses(plan, &operands, ARGUMENT, "the source has elements, but its data is NULL");
    operands.src = (const void *[]){in};
    assert_refused(restride_plan_run_part_on(plan, &operands, 3, 3), ARGUMENT,
                   "there is no part 3 of 3");
    assert_ok(restride_plan_run_on(plan, &operands));
    assert_true(out[11] == 3 * 8);
    memset(out, 0, sizeof out);
    restride_plan_destroy(plan);
}

/* Those of a pad follow its result, and those of a split its source. */
TEST(scales)
{
    const restride_tensor src = DENSE(in, 2, 2, 4), padded = DENSE(out, 4, 2, 6);
    const restride_tensor halves[] = {DENSE(out, 4, 2, 2), DENSE(&out[100], 4, 2, 2)};
    restride_tensor steps = DENSE(&out[103], 4, 2);
    restride_conversion conversion = widen;
    const restride_operation pad = {RESTRIDE_OPERATION_PAD, &padded, &src, .before = DIMS(0, 1),
                                    .conversion = &conversion};
    const restride_operation split = {RESTRIDE_OPERATION_SPLIT, halves, &src, 2, .dim = 1,
                                      .conversion = &conversion};
    restride_transform *transform;

    assert_ok(restride_transform_create(&transform));
    conversion.transform = transform;
    assert_ok(restride_transform_set_scales(transform, 1, 4, (double[]){1, 2, 3, 4}, NULL));
    run_and_clear(&split);
    assert_all_refused(&pad, SHAPE, "there are 4 scales, but dimension 1 has size 6");
    assert_ok(restride_transform_set_scales(transform, 1, 2, (double[]){1, 2}, NULL));
    assert_all_refused(&split, SHAPE, "there are 2 scales, but dimension 1 has size 4");
    restride_transform_destroy(transform);

    conversion = (restride_conversion){RESTRIDE_DEQUANTIZE, RESTRIDE_F32, RESTRIDE_I16,
                                       .scale_type = RESTRIDE_F32};
    assert_all_refused(&pad, ARGUMENT, "the scale tensor is NULL");
    conversion.scales = &steps;
    assert_all_refused(&split, SHAPE,
                       "the scale tensor is 2, but without blocks it must broadcast to 2x4");
    steps = DENSE(&out[103], 4, 2, 1);
    assert_runs_refused(&split, OVERLAP, "the scale tensor may share bytes with the destination");
    conversion.blocks = DIMS(1, 4);
    assert_all_refused(&pad, SHAPE, "the scale tensor is 2x1, but 2x6 in blocks of 1x4 needs 2x2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds_and_parts),
        cmocka_unit_test(missing_tensors),
        cmocka_unit_test(lists),
        cmocka_unit_test(indices),
        cmocka_unit_test(operands_of_a_plan),
        cmocka_unit_test(scales),
    };

    for (size_t i = 0; i < COUNT_OF(in); i++)
        in[i] = (int16_t)(i + 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
