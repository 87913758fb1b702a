/* The values of bool, u32, u64 and the small types, and what each flag does. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tests/convert/reference.h"

enum { CAPACITY = 1 << 16 };

static uint64_t inputs[CAPACITY], outputs[CAPACITY];

static restride_status convert(restride_type to, restride_type from, int64_t count,
                               restride_transform *transform, unsigned flags)
{
    const restride_tensor dst = make_tensor(outputs, types[to].size, 0, 1, &count, DIMS(1));
    const restride_tensor src = make_tensor(inputs, types[from].size, 0, 1, &count, DIMS(1));

    memset(outputs, 0xa5, bytes_of(to, count));
    assert_ok(restride_transform_set_flags(transform, flags));
    return restride_convert(&dst, to, &src, from, transform, TESTED_OPTIONS);
}

static uint64_t swapped(uint64_t bits, restride_type type, bool swaps)
{
    return swaps && types[type].bits > 8 ? __builtin_bswap64(bits) >> (64 - types[type].bits)
                                         : bits;
}

static void check_output(struct expectation expected, int64_t k, restride_type to,
                         restride_type from, unsigned flags)
{
    const uint64_t actual = swapped(get_element(outputs, to, k), to, flags & RESTRIDE_SWAP_DST);

    if (!matches(expected, actual, to))
        fail_msg("with flags %u, %s %#" PRIx64 " gives %s %#" PRIx64 ", not %#" PRIx64, flags,
                 types[from].name, get_element(inputs, from, k), types[to].name, actual,
                 expected.bits);
}

static uint64_t input_at(int64_t k, restride_type from, unsigned flags)
{
    return swapped(get_element(inputs, from, k), from, flags & RESTRIDE_SWAP_SRC);
}

static void check_cast(restride_type to, restride_type from, int64_t count,
                       restride_transform *transform, unsigned flags)
{
    assert_ok(convert(to, from, count, transform, flags));
    for (int64_t k = 0; k < count; k++)
        check_output(expect_flagged(to, from, input_at(k, from, flags), flags), k, to, from, flags);
}

/* Answers worked out from the formats. They check the reference too. */
static void known_answers(void **state)
{
    static const struct {
        restride_type from, to;
        unsigned flags;
        double value;
        uint64_t out;
    } rows[] = {
        {RESTRIDE_F32, RESTRIDE_F8_E4M3FN, 0, 1, 0x38},
        {RESTRIDE_F32, RESTRIDE_F8_E4M3FN, 0, 0.3, 0x2a},
        {RESTRIDE_F32, RESTRIDE_F8_E4M3FN, 0, -2.5, 0xc2},
        {RESTRIDE_F32, RESTRIDE_F8_E4M3FN, 0, 464, 0x7e},
        {RESTRIDE_F32, RESTRIDE_F8_E4M3FN, 0, 465, 0x7f},
        {RESTRIDE_F32, RESTRIDE_F8_E4M3FN, RESTRIDE_SATURATE_F8, -INFINITY, 0xfe},
        {RESTRIDE_F32, RESTRIDE_F8_E4M3FN, RESTRIDE_SATURATE_F8, NAN, 0x7f},
        {RESTRIDE_F64, RESTRIDE_F8_E4M3FN, 0, 1.0625 + 0x1p-40, 0x39}, /* an f32 would tie */
        {RESTRIDE_F32, RESTRIDE_F8_E5M2, 0, 0x1p-16, 0x01},
        {RESTRIDE_F32, RESTRIDE_F8_E5M2, 0, 61440, 0x7c},
        {RESTRIDE_F32, RESTRIDE_F8_E5M2, RESTRIDE_SATURATE_F8, 61440, 0x7b},
        {RESTRIDE_F8_E5M2, RESTRIDE_F8_E5M2, 0, INFINITY, 0x7c},
        {RESTRIDE_F8_E5M2, RESTRIDE_F8_E5M2, RESTRIDE_SATURATE_F8, INFINITY, 0x7b},
        {RESTRIDE_F8_E5M2, RESTRIDE_F8_E5M2, RESTRIDE_SATURATE_F8, -INFINITY, 0xfb},
        {RESTRIDE_F32, RESTRIDE_F4_E2M1, 0, 5, 0x6},
        {RESTRIDE_F32, RESTRIDE_F4_E2M1, 0, -100, 0xf},
        {RESTRIDE_F32, RESTRIDE_F4_E2M1, 0, NAN, 0x8},
        {RESTRIDE_F32, RESTRIDE_I4, 0, -9, 0x8},
        {RESTRIDE_F32, RESTRIDE_BOOL, 0, 0.25, 1},
        {RESTRIDE_F32, RESTRIDE_BOOL, RESTRIDE_TRUNCATE, 0.25, 1},
        {RESTRIDE_F32, RESTRIDE_BOOL, 0, -0.0, 0},
        {RESTRIDE_I16, RESTRIDE_BOOL, RESTRIDE_WRAP, 256, 1},
        {RESTRIDE_F32, RESTRIDE_I32, RESTRIDE_TRUNCATE, -2.7, 0xfffffffe},
        {RESTRIDE_F32, RESTRIDE_I32, RESTRIDE_TRUNCATE, 3.5, 3},
        {RESTRIDE_F32, RESTRIDE_U8, RESTRIDE_TRUNCATE | RESTRIDE_WRAP, 300, 255},
        {RESTRIDE_I32, RESTRIDE_U8, RESTRIDE_WRAP, 300, 44},
        {RESTRIDE_I8, RESTRIDE_U32, RESTRIDE_WRAP, -1, UINT32_MAX},
        {RESTRIDE_U32, RESTRIDE_F64, 0, 3e9, 0x41e65a0bc0000000},
        {RESTRIDE_F16, RESTRIDE_U64, 0, INFINITY, UINT64_MAX},
        {RESTRIDE_F64, RESTRIDE_U64, 0, 0x1.8p63, 0xc000000000000000},
    };

    for (size_t k = 0; k < COUNT_OF(rows); k++) {
        const uint64_t in = from_double(rows[k].from, rows[k].value);
        assert_int_equal(expect_flagged(rows[k].to, rows[k].from, in, rows[k].flags).bits,
                         rows[k].out);
        set_element(inputs, rows[k].from, 0, in);
        check_cast(rows[k].to, rows[k].from, 1, *state, rows[k].flags);
    }
    assert_int_equal(from_double(RESTRIDE_F8_E8M0, 1), 127);
    assert_int_equal(from_double(RESTRIDE_F8_E8M0, 1.25), 128);
    assert_int_equal(from_double(RESTRIDE_F8_E8M0, 4), 129);
    assert_true(to_double(RESTRIDE_F8_E8M0, 0) == 0x1p-127);
    assert_true(isnan(to_double(RESTRIDE_F8_E8M0, 0xff)));
}

static int64_t add_with_neighbours(restride_type type, int64_t count, double value)
{
    for (uint64_t k = 0; k < 6; k++)
        set_element(inputs, type, count++, from_double(type, k < 3 ? value : -value) + k % 3 - 1);
    return count;
}

/* Every value of a small type. Of another, the ties of the small types, the limits of the integers,
 * and random bits. */
static int64_t list_inputs(restride_type type, uint64_t *seed)
{
    static const restride_type small[] = {RESTRIDE_F8_E4M3FN, RESTRIDE_F8_E5M2, RESTRIDE_F4_E2M1};
    static const double special[] = {464, 61440, 7, INFINITY, NAN};
    int64_t count = 64;

    if (types[type].bits <= 8 || (types[type].bits == 16 && scaled_cases(100) >= 100)) {
        for (count = 0; count < 1 << types[type].bits; count++)
            set_element(inputs, type, count, (uint64_t)count);
        return count;
    }
    random_fill(seed, inputs, bytes_of(type, count));
    for (size_t k = 0; k < COUNT_OF(small) && types[type].fraction_bits; k++)
        for (uint64_t code = 0; to_double(small[k], code + 1) > to_double(small[k], code); code++)
            count = add_with_neighbours(
                type, count, (to_double(small[k], code) + to_double(small[k], code + 1)) / 2);
    for (size_t k = 0; k < COUNT_OF(special); k++)
        count = add_with_neighbours(type, count, special[k]);
    for (int power = 0; power <= 64; power++) {
        count = add_with_neighbours(type, count, ldexp(1, power) - 0.5);
        if (!types[type].fraction_bits) { /* ties of bf16 and of f32 */
            count = add_with_neighbours(type, count, ldexp(1 + 0x1p-8, power));
            count = add_with_neighbours(type, count, ldexp(1 + 0x1p-24, power));
        }
    }
    return count;
}

static void every_pair_with_the_flags_that_bear_on_it(void **state)
{
    uint64_t seed = test_seed(1);

    FOR_EVERY_TYPE(from) {
        const int64_t count = list_inputs(from, &seed);
        FOR_EVERY_TYPE(to) {
            if (from > RESTRIDE_F64 || to > RESTRIDE_F64)
                check_cast(to, from, count, *state, 0);
            if (!types[to].fraction_bits || types[to].bits == 8)
                check_cast(to, from, count, *state,
                           RESTRIDE_TRUNCATE | RESTRIDE_WRAP | RESTRIDE_SATURATE_F8);
        }
    }
}

static struct expectation expect_transformed(restride_type to, restride_type from, uint64_t bits,
                                             double scale, double bias, bool relu, unsigned flags)
{
    double value = to_double(from, bits);

    if (is_wide(to) || is_wide(from)) {
        const volatile double result = flags & RESTRIDE_DIVIDE ? value / scale : value * scale;
        value = result + bias;
    } else {
        const volatile float result =
            flags & RESTRIDE_DIVIDE ? (float)value / (float)scale : (float)value * (float)scale;
        value = result + (float)bias;
    }
    return expect_flagged(to, RESTRIDE_F64,
                          from_double(RESTRIDE_F64, relu && value <= 0 ? 0 : value), flags);
}

static void any_flags_with_any_transform(void **state)
{
    uint64_t seed = test_seed(2);

    for (int round = 0; round < scaled_cases(6000); round++) {
        const restride_type from = random_type(&seed), to = random_type(&seed);
        const unsigned flags = (unsigned)random_between(&seed, 0, 63);
        const int64_t count = random_between(&seed, 1, round % 50 ? 140 : 9000);
        const bool scales = round % 3, relu = round % 4 == 0;
        const double scale = (double)random_between(&seed, 1, 99) / 7, bias = round % 5 - 2;

        fill_with_numbers(&seed, inputs, from, count);
        for (int64_t k = 0; k < count; k++)
            set_element(inputs, from, k, input_at(k, from, flags));
        assert_ok(restride_transform_set_scale(*state, scales ? scale : 1, scales ? bias : 0));
        assert_ok(
            restride_transform_set_function(*state, relu ? RESTRIDE_RELU : RESTRIDE_IDENTITY));
        assert_ok(convert(to, from, count, *state, flags));
        for (int64_t k = 0; k < count; k++) {
            const uint64_t bits = input_at(k, from, flags);
            check_output(scales && (scale != 1 || bias != 0)
                             ? expect_transformed(to, from, bits, scale, bias, relu, flags)
                             : expect_flagged(to, from,
                                              relu && to_double(from, bits) <= 0 ? 0 : bits, flags),
                         k, to, from, flags);
        }
    }
}

static void dividing_is_not_multiplying_by_the_inverse(void **state)
{
    set_element(inputs, RESTRIDE_U8, 0, 3);
    assert_ok(restride_transform_set_flags(*state, RESTRIDE_DIVIDE));
    assert_ok(restride_transform_set_scales(*state, 0, 1, (double[]){255}, NULL));

    const restride_tensor dst = make_tensor(outputs, 4, 0, 1, DIMS(1), DIMS(1));
    const restride_tensor src = make_tensor(inputs, 1, 0, 1, DIMS(1), DIMS(1));
    assert_ok(restride_convert(&dst, RESTRIDE_F32, &src, RESTRIDE_U8, *state, TESTED_OPTIONS));
    assert_int_equal(get_element(outputs, RESTRIDE_F32, 0), 0x3c40c0c1);
}

static void bad_types_and_flags_are_refused(void **state)
{
    const restride_tensor bytes = make_tensor(outputs, 1, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor halves = make_tensor(inputs, RESTRIDE_HALF_BYTE, 0, 1, DIMS(2), DIMS(1));

    assert_int_equal(restride_transform_set_flags(*state, 64 | 1), RESTRIDE_ERR_ARGUMENT);
    assert_non_null(strstr(restride_last_error(), "0x40"));

    /* The first call leaves a schedule for these layouts, which must not spare the next its check.
     */
    assert_ok(restride_convert(&bytes, RESTRIDE_U8, &bytes, RESTRIDE_I8, NULL, NULL));
    assert_int_equal(restride_convert(&bytes, RESTRIDE_U8, &bytes, RESTRIDE_I4, NULL, NULL),
                     RESTRIDE_ERR_SHAPE);
    assert_non_null(strstr(restride_last_error(), "must be RESTRIDE_HALF_BYTE"));
    assert_int_equal(restride_convert(&bytes, RESTRIDE_U8, &halves, RESTRIDE_I8, NULL, NULL),
                     RESTRIDE_ERR_SHAPE);
    assert_int_equal(restride_copy(&bytes, &halves, NULL), RESTRIDE_ERR_SHAPE);
    assert_non_null(strstr(restride_last_error(), "4-bit"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRANSFORM_TEST(known_answers),
        TRANSFORM_TEST(every_pair_with_the_flags_that_bear_on_it),
        TRANSFORM_TEST(any_flags_with_any_transform),
        TRANSFORM_TEST(dividing_is_not_multiplying_by_the_inverse),
        TRANSFORM_TEST(bad_types_and_flags_are_refused),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
