/* restride_quantize() and restride_dequantize(), against ONNX's formulas in a naive loop. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/convert/factors.h"

static void check_random_call(uint64_t *seed, bool quantises)
{
    const restride_options options = random_options(seed);
    const restride_tensor shape = random_sizes(seed, 30000);
    struct factors factors;

    choose_quantising(&factors, seed, quantises);
    make_factors(&factors, seed, &shape);

    struct operand dst = make_operand(seed, factors.dst_type, &shape, false);
    struct operand src = make_operand(seed, factors.src_type, &shape, true);
    if (types[src.type].bits > PICK(seed, 4, 8) &&
        (src.type != RESTRIDE_I32 || random_next(seed) % 2))
        fill_with_numbers(seed, src.tensor.data, src.type, capacity_of(&src));

    unsigned char *const expected = snapshot(&dst);
    for (int64_t flat = 0, count = element_count(&shape); flat < count; flat++) {
        const uint64_t bits = get_element(src.tensor.data, src.type, offset_of(&src.tensor, flat));
        set_element(expected, dst.type, offset_of(&dst.tensor, flat),
                    expect_with_factors(&factors, &shape, flat, bits));
    }
    assert_ok((quantises ? restride_quantize : restride_dequantize)(
        &dst.tensor, dst.type, &src.tensor, src.type, &factors.scales.tensor, factors.scales.type,
        factors.has_zero_points ? &factors.zero_points.tensor : NULL,
        factors.has_blocks ? factors.blocks : NULL, &options));
    assert_holds(&dst, expected, &src);
    free_operand(&dst);
    free_operand(&src);
    free_factors(&factors);
}

static void any_blocks_in_any_layout(void **state)
{
    uint64_t seed = test_seed(1);

    (void)state;
    for (int round = 0; round < scaled_cases(1200); round++)
        check_random_call(&seed, round % 2);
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
    assert_fails_with(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, NULL, DIMS(3, 2)),
                      RESTRIDE_ERR_SHAPE, "is 2x2, but 4x2 in blocks of 3x2 needs 2x1");
    assert_fails_with(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, NULL, NULL),
                      RESTRIDE_ERR_SHAPE, "broadcast to 4x2");
    assert_fails_with(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, NULL, DIMS(2, 0)),
                      RESTRIDE_ERR_ARGUMENT, "blocks[1] is 0");
    assert_fails_with(DEQUANTISE(RESTRIDE_I8, NULL, RESTRIDE_F32, NULL, NULL),
                      RESTRIDE_ERR_ARGUMENT, "scale tensor is NULL");
    assert_fails_with(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F16, NULL, DIMS(2, 1)),
                      RESTRIDE_ERR_SHAPE, "element size 4");
    assert_fails_with(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_I32, NULL, DIMS(2, 1)),
                      RESTRIDE_ERR_UNSUPPORTED, "the scales are i32");
    assert_fails_with(DEQUANTISE(RESTRIDE_BOOL, &scales, RESTRIDE_F32, NULL, DIMS(2, 1)),
                      RESTRIDE_ERR_UNSUPPORTED, "bool");
    assert_fails_with(DEQUANTISE(RESTRIDE_I8, &scales, RESTRIDE_F32, &src, DIMS(2, 1)),
                      RESTRIDE_ERR_SHAPE, "zero point tensor is 4x2");
    assert_fails_with(DEQUANTISE(RESTRIDE_F8_E5M2, &scales, RESTRIDE_F32, &src, DIMS(2, 1)),
                      RESTRIDE_ERR_ARGUMENT, "no zero points");
    assert_fails_with(DEQUANTISE(RESTRIDE_I8, &dst, RESTRIDE_F32, NULL, NULL), RESTRIDE_ERR_OVERLAP,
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
