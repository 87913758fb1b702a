/* restride_quantize() and restride_dequantize(), against ONNX's formulas in a naive loop. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/convert/operands.h"

struct call {
    bool quantises, has_zero_points, has_blocks;
    int64_t blocks[RESTRIDE_MAX_RANK];
    struct operand dst, src, scales, zero_points;
};

static double value_at(const struct operand *operand, int64_t flat)
{
    return to_double(operand->type, get_element(operand->tensor.data, operand->type,
                                                offset_of(&operand->tensor, flat)));
}

static int64_t block_of(const struct call *call, int64_t flat)
{
    const restride_tensor *const data = &call->src.tensor, *const scales = &call->scales.tensor;
    int64_t block = 0, blocks = 1;

    for (int k = data->rank - 1, dim = scales->rank - 1; dim >= 0; k--, dim--) {
        block += flat % data->sizes[k] / call->blocks[k] * blocks;
        blocks *= scales->sizes[dim];
        flat /= data->sizes[k];
    }
    return block;
}

static double rounded(restride_type type, double value)
{
    return to_double(type, from_double(type, value));
}

static uint64_t expect_dequantised(const struct call *call, double x, double scale,
                                   double zero_point)
{
    const restride_type from = call->src.type, to = call->dst.type;
    const restride_type precision =
        from == RESTRIDE_I32 && call->has_zero_points ? RESTRIDE_F64 : RESTRIDE_F32;
    const volatile double difference =
        rounded(RESTRIDE_F32, x) - (from == RESTRIDE_F4_E2M1 ? 0 : zero_point);
    const volatile double product = difference * scale;

    return from_double(to, rounded(to == RESTRIDE_BF16 ? RESTRIDE_F32 : precision, product));
}

/* An f64 has so many digits that the quotient of two f32 may be rounded to it first. */
static uint64_t expect_quantised(const struct call *call, double x, double scale, double zero_point)
{
    const restride_type from = call->src.type, to = call->dst.type;
    volatile double value = (from == RESTRIDE_I32 ? x : rounded(RESTRIDE_F32, x)) / scale;

    if (from != RESTRIDE_I32)
        value = rounded(RESTRIDE_F32, value);
    if (from == call->scales.type)
        value = rounded(from, value);
    if (!types[to].fraction_bits)
        value = rint(value);
    if (call->has_zero_points)
        value += zero_point;
    return expect_flagged(to, RESTRIDE_F32, from_double(RESTRIDE_F32, value), RESTRIDE_SATURATE_F8)
        .bits;
}

static uint64_t expected_element(const struct call *call, int64_t flat)
{
    const int64_t block = block_of(call, flat);

    return (call->quantises ? expect_quantised : expect_dequantised)(
        call, value_at(&call->src, flat), value_at(&call->scales, block),
        call->has_zero_points ? value_at(&call->zero_points, block) : 0);
}

static restride_tensor choose_blocks(struct call *call, uint64_t *seed,
                                     const restride_tensor *shape)
{
    restride_tensor scales = *shape;

    call->has_blocks = random_next(seed) % 4;
    scales.rank = call->has_blocks ? shape->rank : (int)random_between(seed, 0, shape->rank);
    for (int k = shape->rank - 1, dim = scales.rank - 1; dim >= 0; k--, dim--) {
        const int64_t size = shape->sizes[k];
        call->blocks[k] = call->has_blocks
                              ? PICK(seed, 1, 1, 2, 3, 16, 32, 32, 48, 128, 130, size, INT64_MAX)
                              : PICK(seed, 1, size);
        scales.sizes[dim] = (size - 1) / call->blocks[k] + 1;
    }
    return scales;
}

static int64_t capacity_of(const struct operand *operand)
{
    return (int64_t)operand->size * 8 / types[operand->type].bits;
}

/* Bochs misrounds ties on the way to f16, so there that type is only read. */
static restride_type random_float(uint64_t *seed)
{
    const restride_type type = (restride_type)random_between(seed, RESTRIDE_F16, RESTRIDE_F32);

    return type == RESTRIDE_F16 && cpu_misrounds_f16() ? RESTRIDE_BF16 : type;
}

/* Some take a result out of the normal range. None is 0 or infinite. */
static double random_scale(uint64_t *seed, restride_type type)
{
    const double scale = (double)random_between(seed, 1, 4000) / 200;

    if (type == RESTRIDE_F16 || type == RESTRIDE_F8_E8M0 || random_next(seed) % 16)
        return scale;
    return ldexp(-scale, (int)PICK(seed, -125, -118, -98, 0, 95, 120));
}

static void make_call(struct call *call, uint64_t *seed)
{
    const restride_tensor shape = random_sizes(seed, 30000);
    const restride_tensor scales = choose_blocks(call, seed, &shape);
    const restride_type real = random_next(seed) % 5
                                   ? random_float(seed)
                                   : (restride_type)PICK(seed, RESTRIDE_F64, RESTRIDE_I32);
    const restride_type quantised =
        (restride_type)PICK(seed, RESTRIDE_U8, RESTRIDE_I8, RESTRIDE_U16, RESTRIDE_I16, RESTRIDE_U4,
                            RESTRIDE_I4, RESTRIDE_F8_E4M3FN, RESTRIDE_F8_E5M2, RESTRIDE_F4_E2M1,
                            call->quantises ? RESTRIDE_I4 : RESTRIDE_I32);

    call->has_zero_points =
        random_next(seed) % 2 && quantised != RESTRIDE_F8_E4M3FN && quantised != RESTRIDE_F8_E5M2;
    call->dst = make_operand(seed, call->quantises ? quantised : real, &shape, false);
    call->src = make_operand(seed, call->quantises ? real : quantised, &shape, true);
    call->scales = make_operand(seed, random_next(seed) % 6 ? random_float(seed) : RESTRIDE_F8_E8M0,
                                &scales, true);
    call->zero_points = make_operand(seed, quantised, &scales, true);
    if (types[call->src.type].bits > PICK(seed, 4, 8) &&
        (call->src.type != RESTRIDE_I32 || random_next(seed) % 2))
        fill_with_numbers(seed, call->src.tensor.data, call->src.type, capacity_of(&call->src));
    for (int64_t k = 0; k < capacity_of(&call->scales); k++)
        set_element(call->scales.tensor.data, call->scales.type, k,
                    from_double(call->scales.type, random_scale(seed, call->scales.type)));
}

static void any_blocks_in_any_layout(void **state)
{
    uint64_t seed = test_seed(1);

    (void)state;
    for (int round = 0; round < scaled_cases(1200); round++) {
        const restride_options options = random_options(&seed);
        struct call call = {.quantises = round % 2};

        make_call(&call, &seed);
        unsigned char *const expected = snapshot(&call.dst);
        for (int64_t flat = 0, count = element_count(&call.dst.tensor); flat < count; flat++)
            set_element(expected, call.dst.type, offset_of(&call.dst.tensor, flat),
                        expected_element(&call, flat));
        assert_ok((call.quantises ? restride_quantize : restride_dequantize)(
            &call.dst.tensor, call.dst.type, &call.src.tensor, call.src.type, &call.scales.tensor,
            call.scales.type, call.has_zero_points ? &call.zero_points.tensor : NULL,
            call.has_blocks ? call.blocks : NULL, &options));
        assert_holds(&call.dst, expected, &call.src);
        free_operand(&call.dst);
        free_operand(&call.src);
        free_operand(&call.scales);
        free_operand(&call.zero_points);
    }
}

static restride_tensor dense(const void *data, size_t elem_size, int rank, const int64_t *sizes)
{
    restride_tensor tensor;

    assert_ok(restride_wrap(&tensor, data, elem_size, rank, sizes));
    return tensor;
}

static void the_zero_point_stands_outside_the_rounding(void **state)
{
    float values[] = {0.125F, 0.375F, 0.625F, NAN, INFINITY, -1e30F}, step = 0.25F;
    uint8_t codes[6] = {0}, zero = 3;
    const restride_tensor real = dense(values, 4, 1, DIMS(6)), bytes = dense(codes, 1, 1, DIMS(6));
    const restride_tensor scale = dense(&step, 4, 0, NULL), zero_point = dense(&zero, 1, 0, NULL);

    (void)state;
    assert_ok(restride_quantize(&bytes, RESTRIDE_U8, &real, RESTRIDE_F32, &scale, RESTRIDE_F32,
                                &zero_point, NULL, TESTED_OPTIONS));
    assert_memory_equal(codes, ((uint8_t[]){3, 5, 5, 0, 255, 0}), sizeof codes);

    memcpy(codes, (uint8_t[]){9, 10, 11}, 3);
    step = 0.1F;
    zero = 9;
    assert_ok(restride_dequantize(&real, RESTRIDE_F32, &bytes, RESTRIDE_U8, &scale, RESTRIDE_F32,
                                  &zero_point, NULL, TESTED_OPTIONS));
    assert_memory_equal(values, ((float[]){0, 0.1F, 0.2F}), 3 * sizeof(float));
}

static void e2m1_keeps_the_sign_of_zero_and_is_read_without_zero_points(void **state)
{
    float values[] = {-0.0F, 1}, one = 1;
    uint8_t codes = 0, zero = 0;
    const restride_tensor real = dense(values, 4, 1, DIMS(2)), scale = dense(&one, 4, 0, NULL);
    const restride_tensor pair = dense(&codes, RESTRIDE_HALF_BYTE, 1, DIMS(2));
    const restride_tensor zero_point = dense(&zero, RESTRIDE_HALF_BYTE, 0, NULL);

    (void)state;
    assert_ok(restride_quantize(&pair, RESTRIDE_F4_E2M1, &real, RESTRIDE_F32, &scale, RESTRIDE_F32,
                                NULL, NULL, TESTED_OPTIONS));
    assert_int_equal(codes, 0x28);

    zero = 0x2; /* 1 */
    assert_ok(restride_quantize(&pair, RESTRIDE_F4_E2M1, &real, RESTRIDE_F32, &scale, RESTRIDE_F32,
                                &zero_point, NULL, TESTED_OPTIONS));
    assert_int_equal(codes, 0x42);
    assert_ok(restride_dequantize(&real, RESTRIDE_F32, &pair, RESTRIDE_F4_E2M1, &scale,
                                  RESTRIDE_F32, &zero_point, NULL, TESTED_OPTIONS));
    assert_memory_equal(values, ((float[]){1, 2}), sizeof values);
}

/* No f32 holds 2^24 + 1. */
static void i32_is_computed_in_f64(void **state)
{
    int32_t whole = (1 << 24) + 1, zero = (1 << 24) + 1;
    float step = 0x1p25F, value = 0;
    int8_t code = 0;
    const restride_tensor src = dense(&whole, 4, 0, NULL), scale = dense(&step, 4, 0, NULL);
    const restride_tensor byte = dense(&code, 1, 0, NULL), real = dense(&value, 4, 0, NULL);
    const restride_tensor zero_point = dense(&zero, 4, 0, NULL);

    (void)state;
    assert_ok(restride_quantize(&byte, RESTRIDE_I8, &src, RESTRIDE_I32, &scale, RESTRIDE_F32, NULL,
                                NULL, TESTED_OPTIONS));
    assert_int_equal(code, 1);

    whole = 1 << 24;
    assert_ok(restride_dequantize(&real, RESTRIDE_F32, &src, RESTRIDE_I32, &scale, RESTRIDE_F32,
                                  &zero_point, NULL, TESTED_OPTIONS));
    assert_true(value == -0x1p25F);
}

/* As in ggml: a scale, and then 16 bytes that pair element j with element j + 16. */
static void scales_may_lie_between_the_elements(void **state)
{
    struct {
        uint16_t scale;
        uint8_t pairs[16];
    } blocks[3] = {{.scale = 0x3c00}, {.scale = 0x4000}, {.scale = 0x4400}};
    float values[96] = {0};
    const restride_tensor src = dense(values, 4, 3, DIMS(3, 2, 16));
    const restride_tensor scales = make_tensor(blocks, 2, 0, 3, DIMS(3, 1, 1), DIMS(9, 0, 0));
    restride_tensor dst = make_tensor(blocks, RESTRIDE_HALF_BYTE, 4, 3, src.sizes, DIMS(36, 1, 2));

    (void)state;
    for (int k = 0; k < 96; k++)
        values[k] = (float)((k % 32 < 16 ? k % 16 : 15 - k % 16) << k / 32);
    assert_ok(restride_quantize(&dst, RESTRIDE_U4, &src, RESTRIDE_F32, &scales, RESTRIDE_F16, NULL,
                                NULL, TESTED_OPTIONS));
    for (int k = 0; k < 48; k++)
        assert_int_equal(blocks[k / 16].pairs[k % 16], k % 16 | (15 - k % 16) << 4);

    dst.offset = 3;
    assert_int_equal(restride_quantize(&dst, RESTRIDE_U4, &src, RESTRIDE_F32, &scales, RESTRIDE_F16,
                                       NULL, NULL, TESTED_OPTIONS),
                     RESTRIDE_ERR_OVERLAP);
}

#define assert_refused(call, status, words)                                                        \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        if (!strstr(restride_last_error(), words))                                                 \
            fail_msg("\"%s\" lacks \"%s\"", restride_last_error(), words);                         \
    } while (0)

static void bad_factors_are_refused(void **state)
{
    static const int8_t codes[] = {1, 2, 3, 4, 5, 6, 7, 8};
    static const float steps[] = {1, 10, 100, 1000}, nothing[8];
    float values[8] = {0};
    const restride_tensor dst = dense(values, 4, 2, DIMS(4, 2)),
                          src = dense(codes, 1, 2, dst.sizes);
    const restride_tensor scales = dense(steps, 4, 2, DIMS(2, 2));

#define DEQUANTISE(...) restride_dequantize(&dst, RESTRIDE_F32, &src, __VA_ARGS__, TESTED_OPTIONS)
    (void)state;
    assert_refused(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, NULL, DIMS(3, 2)),
                   RESTRIDE_ERR_SHAPE, "is 2x2, but 4x2 in blocks of 3x2 needs 2x1");
    assert_refused(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, NULL, NULL), RESTRIDE_ERR_SHAPE,
                   "broadcast to 4x2");
    assert_refused(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, NULL, DIMS(2, 0)),
                   RESTRIDE_ERR_ARGUMENT, "blocks[1] is 0");
    assert_refused(DEQUANTISE(RESTRIDE_I8, NULL, RESTRIDE_F32, NULL, NULL), RESTRIDE_ERR_ARGUMENT,
                   "scale tensor is NULL");
    assert_refused(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F16, NULL, DIMS(2, 1)),
                   RESTRIDE_ERR_SHAPE, "element size 4");
    assert_refused(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_I32, NULL, DIMS(2, 1)),
                   RESTRIDE_ERR_UNSUPPORTED, "the scales are i32");
    assert_refused(DEQUANTISE(RESTRIDE_BOOL, &scales, RESTRIDE_F32, NULL, DIMS(2, 1)),
                   RESTRIDE_ERR_UNSUPPORTED, "bool");
    assert_refused(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, &src, DIMS(2, 1)),
                   RESTRIDE_ERR_SHAPE, "zero point tensor is 4x2");
    assert_refused(DEQUANTISE(RESTRIDE_F8_E5M2, &scales, RESTRIDE_F32, &src, DIMS(2, 1)),
                   RESTRIDE_ERR_ARGUMENT, "no zero points");
    assert_refused(DEQUANTISE(RESTRIDE_I8, &dst, RESTRIDE_F32, NULL, NULL), RESTRIDE_ERR_OVERLAP,
                   "share bytes");
    assert_memory_equal(values, nothing, sizeof values);

    assert_ok(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, NULL, DIMS(2, 1)));
    assert_memory_equal(values, ((float[]){1, 20, 3, 40, 500, 6000, 700, 8000}), sizeof values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_blocks_in_any_layout),
        cmocka_unit_test(the_zero_point_stands_outside_the_rounding),
        cmocka_unit_test(e2m1_keeps_the_sign_of_zero_and_is_read_without_zero_points),
        cmocka_unit_test(i32_is_computed_in_f64),
        cmocka_unit_test(scales_may_lie_between_the_elements),
        cmocka_unit_test(bad_factors_are_refused),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
