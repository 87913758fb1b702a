/* Tables, biases and block formats as they are stored, against naive loops. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/convert/factors.h"
#include "tests/convert/ways.h"

static restride_type random_entry_type(uint64_t *seed)
{
    for (;;) {
        const restride_type type = random_type(seed);
        if (types[type].bits >= 8 && !(type == RESTRIDE_F16 && cpu_misrounds_f16()))
            return type;
    }
}

static void check_random_table(uint64_t *seed)
{
    const restride_tensor shape = random_sizes(seed, 6000);
    const restride_type from = (restride_type)PICK(seed, RESTRIDE_U8, RESTRIDE_U4);
    const restride_type entry = random_entry_type(seed);
    const restride_type to = random_next(seed) % 2 ? entry : random_entry_type(seed);
    const int64_t length = INT64_C(1) << types[from].bits;
    struct operand dst = make_operand(seed, to, &shape, false);
    struct operand src = make_operand(seed, from, &shape, true);
    struct guarded table = guarded_map(bytes_of(entry, length), true);
    unsigned char *const expected = snapshot(&dst);

    if (to == entry && to != RESTRIDE_BOOL)
        random_fill(seed, table.bytes, bytes_of(entry, length));
    else
        fill_with_numbers(seed, table.bytes, entry, length);
    for (int64_t flat = 0, count = element_count(&shape); flat < count; flat++) {
        const uint64_t q = get_element(src.tensor.data, from, offset_of(&src.tensor, flat));
        set_element(expected, to, offset_of(&dst.tensor, flat),
                    expect_cast(to, entry, get_element(table.bytes, entry, (int64_t)q)).bits);
    }
    convert_some_way(seed, &dst.tensor, &src.tensor,
                     &(restride_conversion){RESTRIDE_CONVERT, to, from, .table = table.bytes,
                                            .table_length = length, .table_type = entry});
    assert_holds(&dst, expected, &src);
    free_operand(&dst);
    free_operand(&src);
    guarded_unmap(&table);
}

static void a_table_of_any_type_in_any_layout(void **state)
{
    uint64_t seed = test_seed(1);

    (void)state;
    for (int round = 0; round < scaled_cases(400); round++)
        check_random_table(&seed);
}

static void a_table_may_be_its_own_destination(void **state)
{
    uint8_t table[256], indices[256];
    const restride_tensor dst = make_tensor(table, 1, 0, 1, DIMS(256), DIMS(1));
    const restride_tensor src = make_tensor(indices, 1, 0, 1, DIMS(256), DIMS(1));

    (void)state;
    for (int k = 0; k < 256; k++) {
        table[k] = (uint8_t)(3 * k);
        indices[k] = (uint8_t)(255 - k);
    }
    assert_ok(convert_with(&dst, &src, (restride_conversion){.table = table, .table_length = 256}));
    for (int k = 0; k < 256; k++)
        assert_int_equal(table[k], (uint8_t)(3 * (255 - k)));
}

/* The product is what the same factors give as an f32, for the element or for its table's entry. */
static void check_random_biases(uint64_t *seed)
{
    const restride_tensor shape = random_sizes(seed, 10000);
    struct factors factors;
    float table[256];

    do
        choose_quantising(&factors, seed, false);
    while (factors.src_type == RESTRIDE_I32);
    make_factors(&factors, seed, &shape);

    const restride_type to = factors.dst_type, from = factors.src_type;
    const bool has_table = (from == RESTRIDE_U8 || from == RESTRIDE_U4) && !factors.has_zero_points;
    struct operand dst = make_operand(seed, to, &shape, false);
    struct operand src = make_operand(seed, from, &shape, true);
    struct operand biases = make_operand(seed, factors.scales.type, &factors.scales.tensor, true);
    unsigned char *const expected = snapshot(&dst);

    fill_with_numbers(seed, table, RESTRIDE_F32, 256);
    fill_with_numbers(seed, biases.tensor.data, biases.type, capacity_of(&biases));
    if (types[from].fraction_bits) /* the sign of a NaN in a sum is the CPU's to choose */
        fill_with_numbers(seed, src.tensor.data, from, capacity_of(&src));
    factors.dst_type = RESTRIDE_F32;
    factors.src_type = has_table ? RESTRIDE_F32 : from;
    for (int64_t flat = 0, count = element_count(&shape); flat < count; flat++) {
        uint64_t q = get_element(src.tensor.data, from, offset_of(&src.tensor, flat));
        q = has_table ? get_element(table, RESTRIDE_F32, (int64_t)q) : q;

        const volatile float sum =
            (float)to_double(RESTRIDE_F32, expect_with_factors(&factors, &shape, flat, q)) +
            (float)value_at(&biases, block_of(&factors, &shape, flat));
        set_element(expected, to, offset_of(&dst.tensor, flat), from_double(to, sum));
    }
    convert_some_way(
        seed, &dst.tensor, &src.tensor,
        &(restride_conversion){
            RESTRIDE_DEQUANTIZE, to, from, NULL, &factors.scales.tensor, factors.scales.type,
            factors.has_zero_points ? &factors.zero_points.tensor : NULL,
            factors.has_blocks ? factors.blocks : NULL, &biases.tensor, has_table ? table : NULL,
            INT64_C(1) << types[from].bits, .table_type = RESTRIDE_F32});
    assert_holds(&dst, expected, &src);
    free_operand(&dst);
    free_operand(&src);
    free_operand(&biases);
    free_factors(&factors);
}

static void biases_and_tables_with_any_blocks(void **state)
{
    uint64_t seed = test_seed(2);

    (void)state;
    for (int round = 0; round < scaled_cases(500); round++)
        check_random_biases(&seed);
}

/* Each block is a bf16 scale, and then bytes whose low halves come before their high ones. */
static void check_halves_apart(uint64_t *seed, restride_type to, restride_type from, int64_t run)
{
    const int64_t count = random_between(seed, 1, 300), block_bytes = 2 + run;
    const int64_t sizes[] = {count, 2, run};
    struct guarded file = guarded_map((size_t)(count * block_bytes), true);
    struct guarded result = guarded_map(bytes_of(to, 2 * count * run), true);
    const restride_tensor dst =
        make_tensor(result.bytes, types[to].size, 0, 3, sizes, DIMS(2 * run, run, 1));
    const restride_tensor src =
        make_tensor(file.bytes, RESTRIDE_HALF_BYTE, 4, 3, sizes, DIMS(2 * block_bytes, 1, 2));
    const restride_tensor scales =
        make_tensor(file.bytes, 2, 0, 3, DIMS(count, 1, 1), DIMS(block_bytes / 2, 0, 0));

    random_fill(seed, file.bytes, (size_t)(count * block_bytes));
    for (int64_t block = 0; block < count; block++)
        fill_with_numbers(seed, file.bytes + block * block_bytes, RESTRIDE_BF16, 1);
    convert_some_way(seed, &dst, &src,
                     &(restride_conversion){RESTRIDE_DEQUANTIZE, to, from, .scales = &scales,
                                            .scale_type = RESTRIDE_BF16});
    for (int64_t k = 0; k < 2 * count * run; k++) {
        const unsigned char *const block = file.bytes + k / (2 * run) * block_bytes;
        const unsigned q = block[2 + k % run] >> k / run % 2 * 4 & 0x0fU;
        const double scale = to_double(RESTRIDE_BF16, get_element(block, RESTRIDE_BF16, 0));
        assert_int_equal(get_element(result.bytes, to, k),
                         from_double(to, to_double(from, q) * scale));
    }
    guarded_unmap(&file);
    guarded_unmap(&result);
}

static void blocks_whose_halves_are_apart(void **state)
{
    uint64_t seed = test_seed(3);

    (void)state;
    for (int round = 0; round < 12 + scaled_cases(60); round++)
        check_halves_apart(
            &seed, (restride_type)PICK(&seed, RESTRIDE_BF16, RESTRIDE_F32, RESTRIDE_F64),
            (restride_type)(RESTRIDE_U4 + round % 3), DIMS(16, 32, 8, 64)[round / 3 % 4]);
}

/* Now and then 0, an infinity, or a NaN that rounding would carry out of its exponent. */
static void fill_with_awkward_floats(uint64_t *seed, float *floats, int64_t count)
{
    fill_with_numbers(seed, floats, RESTRIDE_F32, count);
    for (int64_t k = 0; k < count; k++)
        if (random_next(seed) % 8 == 0)
            set_element(floats, RESTRIDE_F32, k,
                        (uint64_t)PICK(seed, 0, 0x7f800000, 0x7fffffff, 0xff800001));
}

static void check_codes(uint64_t *seed, restride_type from, bool has_table, bool has_biases)
{
    enum { MOST_BLOCKS = 40, LONGEST = 256 };
    const int64_t length = PICK(seed, 16, 32, 48, 64, 131, LONGEST);
    const int64_t count = random_between(seed, 1, MOST_BLOCKS * length);
    const int64_t blocks = (count - 1) / length + 1;
    float table[16], factors[2][MOST_BLOCKS];
    unsigned char codes[MOST_BLOCKS * LONGEST / 2];
    struct guarded result = guarded_map(bytes_of(RESTRIDE_BF16, count), true);
    const restride_tensor dst = make_tensor(result.bytes, 2, 0, 1, &count, DIMS(1));
    const restride_tensor src = make_tensor(codes, RESTRIDE_HALF_BYTE, 0, 1, &count, DIMS(1));
    const restride_tensor scales = make_tensor(factors[0], 4, 0, 1, &blocks, DIMS(1));
    const restride_tensor biases = make_tensor(factors[1], 4, 0, 1, &blocks, DIMS(1));

    random_fill(seed, codes, sizeof codes);
    fill_with_awkward_floats(seed, table, 16);
    fill_with_awkward_floats(seed, factors[0], MOST_BLOCKS);
    fill_with_awkward_floats(seed, factors[1], MOST_BLOCKS);
    convert_some_way(seed, &dst, &src,
                     &(restride_conversion){RESTRIDE_DEQUANTIZE, RESTRIDE_BF16, from, NULL, &scales,
                                            RESTRIDE_F32, NULL, &length,
                                            has_biases ? &biases : NULL, has_table ? table : NULL,
                                            16, .table_type = RESTRIDE_F32});
    for (int64_t k = 0; k < count; k++) {
        const uint64_t q = get_element(codes, from, k) & 15;
        const uint64_t got = get_element(result.bytes, RESTRIDE_BF16, k);
        volatile float x = has_table ? table[q] : (float)to_double(from, q);

        x *= factors[0][k / length];
        if (has_biases)
            x += factors[1][k / length];
        if (isnan(x)) /* which one is the CPU's to choose */
            assert_true(isnan(to_double(RESTRIDE_BF16, got)));
        else
            assert_int_equal(got, from_double(RESTRIDE_BF16, x));
    }
    guarded_unmap(&result);
}

static void four_bits_to_bf16_with_any_factors(void **state)
{
    uint64_t seed = test_seed(4);

    (void)state;
    for (int round = 0; round < 16 + scaled_cases(100); round++)
        check_codes(&seed, (restride_type)(RESTRIDE_U4 + round % 4 % 3), round % 4 == 3,
                    round / 4 % 2);
}

static void small_blocks_with_known_values(void **state)
{
    uint8_t pairs[] = {0x21, 0xf7}, code = 128;
    float values[4], half = 0.5F, bias = -0.25F, table[16] = {[1] = 10, [2] = 20};
    const restride_tensor dst = make_tensor(values, 4, 0, 1, DIMS(4), DIMS(1));
    const restride_tensor two = make_tensor(values, 4, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor src = make_tensor(pairs, RESTRIDE_HALF_BYTE, 0, 1, DIMS(4), DIMS(1));
    const restride_tensor bytes = make_tensor(pairs, 1, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor small = make_tensor(&code, 1, 0, 0, NULL, NULL);
    const restride_tensor scale = make_tensor(&half, 4, 0, 0, NULL, NULL);
    const restride_tensor biases = make_tensor(&bias, 4, 0, 0, NULL, NULL);
    restride_conversion asked = {RESTRIDE_DEQUANTIZE, RESTRIDE_F32, RESTRIDE_F4_E2M1,
                                 .scales = &small, .scale_type = RESTRIDE_F8_E8M0};

    (void)state;
    assert_ok(convert_with(&dst, &src, asked));
    assert_memory_equal(values, ((float[]){1, 2, 12, -12}), sizeof values);
    code = 0x44;
    asked.scale_type = RESTRIDE_F8_E4M3FN;
    assert_ok(convert_with(&dst, &src, asked));
    assert_memory_equal(values, ((float[]){1.5F, 3, 18, -18}), sizeof values);

    asked = (restride_conversion){
        RESTRIDE_DEQUANTIZE,        RESTRIDE_F32,     RESTRIDE_U4, .scales = &scale,
        .scale_type = RESTRIDE_F32, .biases = &biases};
    assert_ok(convert_with(&dst, &src, asked));
    assert_memory_equal(values, ((float[]){0.25F, 0.75F, 3.25F, 7.25F}), sizeof values);

    asked = (restride_conversion){RESTRIDE_CONVERT,
                                  RESTRIDE_F32,
                                  RESTRIDE_U8,
                                  .table = table,
                                  16,
                                  RESTRIDE_F32,
                                  .src_field = {4, RESTRIDE_BIG_BIT_ORDER}};
    assert_ok(convert_with(&two, &bytes, asked));
    assert_memory_equal(values, ((float[]){20, 10}), 2 * sizeof *values);
}

static void bad_tables_and_biases_are_refused(void **state)
{
    int32_t whole[2] = {0};
    float values[2] = {5, 6}, table[16] = {0};
    const restride_tensor dst = make_tensor(values, 4, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor bytes = make_tensor(whole, 1, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor words = make_tensor(whole, 4, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor scales = make_tensor(table, 4, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor one = make_tensor(table, 4, 0, 1, DIMS(1), DIMS(1));
    restride_conversion asked = {
        RESTRIDE_DEQUANTIZE,        RESTRIDE_F32,   RESTRIDE_U8, .scales = &scales,
        .scale_type = RESTRIDE_F32, .table = table, 16,          RESTRIDE_F32};

    (void)state;
    assert_fails_with(convert_with(&dst, &bytes, asked), RESTRIDE_ERR_SHAPE,
                      "the table has 16 entries, but elements of 8 bits need 256");
    asked.src_field.bits = 4;
    asked.zero_points = &bytes;
    assert_fails_with(convert_with(&dst, &bytes, asked), RESTRIDE_ERR_ARGUMENT, "no zero points");
    asked.src_type = RESTRIDE_I8;
    assert_fails_with(convert_with(&dst, &bytes, asked), RESTRIDE_ERR_UNSUPPORTED, "not i8");

    asked = (restride_conversion){
        RESTRIDE_DEQUANTIZE,        RESTRIDE_F32,  RESTRIDE_I32, .scales = &scales,
        .scale_type = RESTRIDE_F32, .biases = &one};
    assert_fails_with(convert_with(&dst, &words, asked), RESTRIDE_ERR_SHAPE,
                      "the bias tensor is 1");
    asked.biases = &dst;
    assert_fails_with(convert_with(&dst, &words, asked), RESTRIDE_ERR_OVERLAP, "the bias tensor");
    asked.zero_points = &words;
    assert_fails_with(convert_with(&dst, &words, asked), RESTRIDE_ERR_UNSUPPORTED,
                      "zero points of i32");
    assert_memory_equal(values, ((float[]){5, 6}), sizeof values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_of_any_type_in_any_layout),
        cmocka_unit_test(a_table_may_be_its_own_destination),
        cmocka_unit_test(biases_and_tables_with_any_blocks),
        cmocka_unit_test(blocks_whose_halves_are_apart),
        cmocka_unit_test(four_bits_to_bf16_with_any_factors),
        cmocka_unit_test(small_blocks_with_known_values),
        cmocka_unit_test(bad_tables_and_biases_are_refused),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
