/* The value of every conversion and function, on each instruction set that the CPU has. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tests/convert/reference.h"

enum { CAPACITY = 1 << 19 };

static uint64_t inputs[CAPACITY], outputs[CAPACITY];
static struct expectation expected[CAPACITY];

static restride_status convert(restride_type to, restride_type from, int64_t count,
                               const restride_transform *transform, enum rsd_isa isa)
{
    const restride_tensor dst = make_tensor(outputs, types[to].size, 0, 1, &count, DIMS(1));
    const restride_tensor src = make_tensor(inputs, types[from].size, 0, 1, &count, DIMS(1));

    memset(outputs, 0xa5, (size_t)count * types[to].size);
    return restride_convert(&dst, to, &src, from, transform, &(restride_options){.max_isa = isa});
}

static void compare_outputs(restride_type to, restride_type from, int64_t count,
                            const restride_transform *transform)
{
    assert_ok(convert(to, from, count, transform, tested_isa));
    for (int64_t k = 0; k < count; k++)
        if (!matches(expected[k], get_element(outputs, to, k), to))
            fail_msg("%s %#" PRIx64 " gives %s %#" PRIx64 ", not %#" PRIx64, types[from].name,
                     get_element(inputs, from, k), types[to].name, get_element(outputs, to, k),
                     expected[k].bits);
}

static void check_cast(restride_type to, restride_type from, int64_t count)
{
    assert_in_range(count, 1, CAPACITY);
    for (int64_t k = 0; k < count; k++)
        expected[k] = expect_cast(to, from, get_element(inputs, from, k));
    compare_outputs(to, from, count, NULL);
}

/* ---- Plain conversions ---- */

/* Answers worked out from the formats. They check the reference too. */
static void known_answers(void **state)
{
    static const struct {
        restride_type from, to;
        uint64_t in, out;
    } rows[] = {
        {RESTRIDE_F32, RESTRIDE_BF16, 0x3f808000, 0x3f80},
        {RESTRIDE_F32, RESTRIDE_BF16, 0x3f818000, 0x3f82},
        {RESTRIDE_F32, RESTRIDE_BF16, 0x3f80c000, 0x3f81},
        {RESTRIDE_F32, RESTRIDE_BF16, 0x7f7fffff, 0x7f80},
        {RESTRIDE_F32, RESTRIDE_BF16, 0x7f800001, 0x7fc0},
        {RESTRIDE_F32, RESTRIDE_F16, 0x477fefff, 0x7bff}, /* just under 65520 */
        {RESTRIDE_F32, RESTRIDE_F16, 0x33000001, 0x0001}, /* just over 2^-25 */
        {RESTRIDE_F16, RESTRIDE_F32, 0x8001, 0xb3800000}, /* -2^-24 */
        {RESTRIDE_F32, RESTRIDE_U8, 0x40200000, 2},       /* 2.5 */
        {RESTRIDE_F32, RESTRIDE_I8, 0xc0600000, 0xfc},    /* -3.5 */
        {RESTRIDE_F32, RESTRIDE_U8, 0xffc00000, 0},       /* NaN */
        {RESTRIDE_F32, RESTRIDE_I32, 0x4f000000, INT32_MAX},
        {RESTRIDE_F64, RESTRIDE_I64, 0x43e0000000000000, INT64_MAX},
        {RESTRIDE_I16, RESTRIDE_U8, 0xffff, 0},
        {RESTRIDE_I64, RESTRIDE_I32, 0x100000000, INT32_MAX},
        /* Just over a tie, by less than a type in between would keep. */
        {RESTRIDE_F64, RESTRIDE_F16, 0x3ff0020000000001, 0x3c01},
        {RESTRIDE_F64, RESTRIDE_BF16, 0x3ff0100000000001, 0x3f81},
        {RESTRIDE_F64, RESTRIDE_U8, 0x4004000000000001, 3},
        {RESTRIDE_I32, RESTRIDE_BF16, 0x40400001, 0x4e81},
        {RESTRIDE_I64, RESTRIDE_F32, 0x4000004000000001, 0x5e800001},
    };

    (void)state;
    for (size_t k = 0; k < COUNT_OF(rows); k++) {
        assert_int_equal(expect_cast(rows[k].to, rows[k].from, rows[k].in).bits, rows[k].out);
        set_element(inputs, rows[k].from, 0, rows[k].in);
        check_cast(rows[k].to, rows[k].from, 1);
    }
}

static void every_value_of_8_and_16_bits(void **state)
{
    (void)state;
    FOR_EACH_TYPE(from) {
        if (types[from].size > 2)
            continue;
        const int64_t count = 1 << (8 * types[from].size);
        for (int64_t k = 0; k < count; k++)
            set_element(inputs, from, k, (uint64_t)k);
        FOR_EACH_TYPE(to)
            check_cast(to, from, count);
    }
}

/* Appends `bits` and its two neighbours. */
static int64_t add_with_neighbours(restride_type type, int64_t count, uint64_t bits)
{
    for (uint64_t k = 0; k < 3; k++)
        set_element(inputs, type, count++, bits + k - 1);
    return count;
}

static void every_tie_between_halves(void **state)
{
    (void)state;
    for (restride_type to = RESTRIDE_F16; to <= RESTRIDE_BF16; to++) {
        for (restride_type from = RESTRIDE_F32; from <= RESTRIDE_F64; from++) {
            int64_t count = 0;
            for (uint64_t half = 0; isfinite(to_double(to, half + 1)); half++) {
                const double tie = (to_double(to, half) + to_double(to, half + 1)) / 2;
                count = add_with_neighbours(from, count, from_double(from, half & 2 ? -tie : tie));
            }
            check_cast(to, from, count);
        }
    }
    if (cpu_misrounds_f16()) {
        print_message("this CPU's vcvtps2ph misrounds ties, so those were not compared\n");
        skip();
    }
}

/* Beneath the bits `top`, a tie at each place: above an even digit, an odd one, and all ones. They
 * include the limits of every integer type. */
static int64_t add_ties(restride_type type, int64_t count, uint64_t top, int places)
{
    for (int place = 0; place < places; place++) {
        const uint64_t patterns[] = {1, 3, UINT64_MAX};
        for (size_t k = 0; k < COUNT_OF(patterns); k++) {
            const uint64_t bits = top | (patterns[k] << place & ((UINT64_C(1) << places) - 1));
            count = add_with_neighbours(type, count, bits);
            count = add_with_neighbours(type, count,
                                        types[type].fraction_bits
                                            ? bits | UINT64_C(1) << (8 * types[type].size - 1)
                                            : -bits);
        }
    }
    return count;
}

/* Where one type or another changes its behaviour. */
static bool is_telling_exponent(int exponent, int bias)
{
    return (exponent >= -27 && exponent <= 33) || (exponent >= 51 && exponent <= 64) ||
           (exponent >= -151 && exponent <= -148) || (exponent >= -136 && exponent <= -125) ||
           (exponent >= 127 && exponent <= 128) || exponent == -bias || exponent >= bias;
}

static void ties_and_limits_of_the_wide_types(void **state)
{
    uint64_t seed = test_seed(1);

    (void)state;
    FOR_EACH_TYPE(from) {
        const int width = 8 * (int)types[from].size, places = types[from].fraction_bits;
        int64_t count = 4096;
        if (width < 32)
            continue;
        random_fill(&seed, inputs, (size_t)count * types[from].size);
        if (places) {
            const int bias = (1 << (width - places - 2)) - 1;
            for (int field = 0; field <= 2 * bias + 1; field++)
                if (is_telling_exponent(field - bias, bias))
                    count = add_ties(from, count, (uint64_t)field << places, places);
        } else {
            for (int top = 0; top < width; top++)
                count = add_ties(from, count, UINT64_C(1) << top, top);
        }
        FOR_EACH_TYPE(to)
            check_cast(to, from, count);
    }
}

/* ---- Scale, bias and relu ---- */

static void check_scale(restride_transform *transform, restride_type from, int64_t count,
                        double scale, double bias, bool relu)
{
    assert_ok(restride_transform_set_scale(transform, scale, bias));
    assert_ok(restride_transform_set_function(transform, relu ? RESTRIDE_RELU : RESTRIDE_IDENTITY));
    FOR_EACH_TYPE(to) {
        for (int64_t k = 0; k < count; k++)
            expected[k] = expect_scaled(to, from, get_element(inputs, from, k), scale, bias, relu);
        compare_outputs(to, from, count, transform);
    }
}

static void scales_in_the_documented_precision(void **state)
{
    enum { COUNT = 1500 };
    uint64_t seed = test_seed(2);

    FOR_EACH_TYPE(from) {
        fill_with_numbers(&seed, inputs, from, COUNT);
        check_scale(*state, from, COUNT, 1 / 0.7, -3.3, false);
        check_scale(*state, from, COUNT, 1 / 0.7, -3.3, true);
        check_scale(*state, from, COUNT, -2.5, 0, false);
    }
}

/* Kernels take another way for a batch with such a value, so each lane gets one in turn. */
static void lone_extremes_among_ordinary_values(void **state)
{
    static const double extremes[] = {NAN,     -NAN, INFINITY, -INFINITY, 0x1p31,
                                      -0x1p31, 3e9,  -3e9,     0x1p63,    -1e19};
    enum { LANES = 64, SPACING = LANES + 1, COUNT = LANES * SPACING };
    uint64_t seed = test_seed(6);

    for (restride_type from = RESTRIDE_I32; from <= RESTRIDE_F64; from++) {
        fill_with_numbers(&seed, inputs, from, COUNT);
        for (int64_t k = 0; k < LANES; k++)
            set_element(inputs, from, k * SPACING,
                        from_double(from, extremes[random_next(&seed) % COUNT_OF(extremes)]));
        FOR_EACH_TYPE(to)
            check_cast(to, from, COUNT);
        check_scale(*state, from, COUNT, -1, 0, false);
        check_scale(*state, from, COUNT, 300, 0.5, false);
    }
}

static void scales_without_biases_keep_the_sign_of_zero(void **state)
{
    assert_ok(restride_transform_set_scales(*state, 0, 3, (double[]){2, -2, 2}, NULL));
    for (restride_type type = RESTRIDE_F16; type <= RESTRIDE_F64; type++) {
        for (int64_t k = 0; k < 3; k++) {
            set_element(inputs, type, k, from_double(type, k == 0 ? -0.0 : 0.0));
            expected[k] = (struct expectation){from_double(type, k < 2 ? -0.0 : 0.0), false};
        }
        compare_outputs(type, type, 3, *state);
    }
}

/* Even an i64 above 2^53 keeps its digits. */
static void relu_alone_adds_no_rounding(void **state)
{
    enum { COUNT = 1500 };
    restride_transform *const transform = *state;
    uint64_t seed = test_seed(3);

    assert_ok(restride_transform_set_scale(transform, 1, 0));
    assert_ok(restride_transform_set_function(transform, RESTRIDE_RELU));
    FOR_EACH_TYPE(from) {
        random_fill(&seed, inputs, COUNT * types[from].size);
        for (int64_t k = 0; k < COUNT; k++)
            if (isnan(to_double(from, get_element(inputs, from, k))))
                set_element(inputs, from, k, from_double(from, k % 2 ? NAN : -NAN));
        FOR_EACH_TYPE(to) {
            for (int64_t k = 0; k < COUNT; k++) {
                const uint64_t bits = get_element(inputs, from, k);
                expected[k] = expect_cast(to, from, to_double(from, bits) <= 0 ? 0 : bits);
            }
            compare_outputs(to, from, COUNT, transform);
        }
    }
}

/* ---- Functions ---- */

#ifdef HAVE_SLEEF

static long double sigmoid(long double x)
{
    return x < 0 ? expl(x) / (1 + expl(x)) : 1 / (1 + expl(-x));
}

static long double silu(long double x)
{
    return x == -INFINITY ? 0 : x * sigmoid(x);
}

static long double gelu(long double x)
{
    return x == -INFINITY ? 0 : x / 2 * erfcl(-x / sqrtl(2));
}

/* The bounds of docs/conversion.md, for f32 and for f64: so many ULP, or an absolute error. */
static const struct function {
    const char *name;
    restride_function function;
    long double (*exact)(long double);
    double ulps[2], absolute[2];
} functions[] = {
    {"exp", RESTRIDE_EXP, expl, {1, 1}, {0, 0}},
    {"log", RESTRIDE_LOG, logl, {3.5, 1}, {0, 0}},
    {"tanh", RESTRIDE_TANH, tanhl, {3.5, 1.5}, {0, 0}},
    {"sigmoid", RESTRIDE_SIGMOID, sigmoid, {10, 3}, {3e-39, 0}},
    {"silu", RESTRIDE_SILU, silu, {10, 4}, {3e-37, 1e-320}},
    {"gelu", RESTRIDE_GELU, gelu, {16, 5}, {0, 1e-320}},
    {"sin", RESTRIDE_SIN, sinl, {3.5, 1}, {0, 0}},
    {"cos", RESTRIDE_COS, cosl, {3.5, 1}, {0, 0}},
};

enum { ARGUMENTS = 8192, FIRST_RANDOM = 22 };

/* Special values, every magnitude, and dense sweeps of the ranges where the functions move. */
static void make_arguments(restride_type type)
{
    static const double special[] = {0,       1,       INFINITY,     NAN,  FLT_MAX,     FLT_MIN,
                                     DBL_MAX, DBL_MIN, FLT_TRUE_MIN, M_PI, DBL_TRUE_MIN};
    static const double ranges[] = {1, 6, 16, 40, 110, 760};
    uint64_t seed = test_seed(4);

    _Static_assert(FIRST_RANDOM == 2 * COUNT_OF(special), "each has both signs");
    random_fill(&seed, inputs, ARGUMENTS * types[type].size);
    for (size_t k = 0; k < FIRST_RANDOM; k++)
        set_element(inputs, type, (int64_t)k,
                    from_double(type, k % 2 ? -special[k / 2] : special[k / 2]));
    for (size_t k = ARGUMENTS / 4; k < ARGUMENTS; k++) {
        const double unit = (double)(int64_t)random_next(&seed) * 0x1p-63;
        set_element(inputs, type, (int64_t)k,
                    from_double(type, unit * ranges[k % COUNT_OF(ranges)]));
    }
}

static bool is_within(restride_type type, double actual, long double exact, double ulps,
                      double absolute)
{
    const double rounded = to_double(type, from_double(type, (double)exact));
    if (!isfinite(rounded))
        return isnan(rounded) ? isnan(actual) : actual == rounded;

    const double least = to_double(type, 1);
    const double ulp = fmax(ldexp(1, rounded == 0 ? DBL_MIN_EXP : ilogb(rounded)) *
                                ldexp(1, -types[type].fraction_bits),
                            least);
    return fabsl(actual - exact) <= fmaxl((long double)ulps * ulp, absolute);
}

static void check_functions(restride_transform *transform, restride_type type, bool roughly)
{
    const int step = scaled_cases(100) < 10 ? 7 : 1; /* an emulator is slow at long doubles */
    const bool wide = type == RESTRIDE_F64;

    make_arguments(type);
    for (const struct function *f = functions; f < functions + COUNT_OF(functions); f++) {
        assert_ok(restride_transform_set_function(transform, f->function));
        assert_ok(convert(type, type, ARGUMENTS, transform, tested_isa));
        for (int64_t k = 0; k < ARGUMENTS; k += k < FIRST_RANDOM ? 1 : step) {
            const double x = to_double(type, get_element(inputs, type, k));
            const double y = to_double(type, get_element(outputs, type, k));
            const long double exact = f->exact(x);
            if (roughly && (fpclassify(x) == FP_SUBNORMAL || fabs(x) > 1000))
                continue;
            if (!is_within(type, y, exact, roughly ? 4096 : f->ulps[wide], f->absolute[wide]))
                fail_msg("%s %s(%a) is %a, not %La", types[type].name, f->name, x, y, exact);
        }
    }
}

static void f32_functions_keep_their_bounds(void **state)
{
    check_functions(*state, RESTRIDE_F32, false);
}

/* Valgrind has no long double to compare with. Bochs, known by its fault with f16, gets the last
 * bits of some functions wrong, and more for log of subnormals and sin of huge values. */
static void f64_functions_keep_their_bounds(void **state)
{
    const volatile long double one = 1;
    const bool roughly = one + 0x1p-60L == one || cpu_misrounds_f16();

    check_functions(*state, RESTRIDE_F64, roughly);
    if (roughly) {
        print_message(
            "this CPU is not exact enough, so only 40 bits were compared, for moderate inputs\n");
        skip();
    }
}

/* From the last argument that SLEEF 3.5 gets right to the first that does overflow. */
static void f64_exp_overflows_no_sooner_than_it_must(void **state)
{
    static const double rows[][2] = {
        {0x1.62e42fe102c83p+9, 0x1.ffffc57ca84a9p+1023},
        {0x1.62e42fe102c84p+9, 0x1.ffffc57ca88a9p+1023},
        {0x1.62e42fee82df8p+9, 0x1.fffffb7d0237cp+1023},
        {0x1.62e42fefa39efp+9, 0x1.fffffffffff2ap+1023},
        {0x1.62e42fefa39f0p+9, INFINITY},
    };

    for (size_t k = 0; k < COUNT_OF(rows); k++)
        inputs[k] = from_double(RESTRIDE_F64, rows[k][0]);
    assert_ok(restride_transform_set_function(*state, RESTRIDE_EXP));
    assert_ok(convert(RESTRIDE_F64, RESTRIDE_F64, COUNT_OF(rows), *state, tested_isa));
    for (size_t k = 0; k < COUNT_OF(rows); k++) {
        const uint64_t nearest = from_double(RESTRIDE_F64, rows[k][1]);
        assert_in_range(outputs[k], nearest - 1, nearest + 1);
        assert_int_equal(isfinite(to_double(RESTRIDE_F64, outputs[k])), isfinite(rows[k][1]));
    }
}

static void avx2_and_avx512_give_the_same_numbers(void **state)
{
    static uint64_t first[ARGUMENTS];

    if (tested_isa < RSD_ISA_AVX512) {
        print_message("this is a test of AVX-512\n");
        skip();
    }
    /* Bochs has its fault in the f64 log with AVX-512 alone. */
    const restride_type last = cpu_misrounds_f16() ? RESTRIDE_F32 : RESTRIDE_F64;
    for (restride_type type = RESTRIDE_F32; type <= last; type++) {
        make_arguments(type);
        for (size_t f = 0; f < COUNT_OF(functions); f++) {
            assert_ok(restride_transform_set_function(*state, functions[f].function));
            assert_ok(convert(type, type, ARGUMENTS, *state, RSD_ISA_AVX2));
            memcpy(first, outputs, sizeof first);
            assert_ok(convert(type, type, ARGUMENTS, *state, RSD_ISA_AVX512));
            for (int64_t k = 0; k < ARGUMENTS; k++)
                if (!isnan(to_double(type, get_element(first, type, k))))
                    assert_int_equal(get_element(outputs, type, k), get_element(first, type, k));
        }
    }
}

static void a_function_follows_the_scale_for_every_pair(void **state)
{
    enum { COUNT = 100 };
    restride_transform *const transform = *state;
    uint64_t seed = test_seed(5);

    assert_ok(restride_transform_set_scale(transform, 1.0 / 32, 0.5));
    assert_ok(restride_transform_set_function(transform, RESTRIDE_EXP));
    FOR_EACH_TYPE(from) {
        fill_with_numbers(&seed, inputs, from, COUNT);
        FOR_EACH_TYPE(to) {
            assert_ok(convert(to, from, COUNT, transform, tested_isa));
            for (int64_t k = 0; k < COUNT; k++) {
                const double y = exp(to_double(from, get_element(inputs, from, k)) / 32 + 0.5);
                assert_in_range(get_element(outputs, to, k), from_double(to, y * (1 - 1e-6)),
                                from_double(to, y * (1 + 1e-6)));
            }
        }
    }
}

#else

static void functions_are_refused_without_sleef(void **state)
{
    for (restride_function function = RESTRIDE_EXP; function <= RESTRIDE_COS; function++) {
        assert_ok(restride_transform_set_function(*state, function));
        assert_int_equal(convert(RESTRIDE_F32, RESTRIDE_F32, 1, *state, RSD_ISA_PORTABLE),
                         RESTRIDE_ERR_UNSUPPORTED);
        assert_non_null(strstr(restride_last_error(), "SLEEF"));
        assert_int_equal(get_element(outputs, RESTRIDE_F32, 0), 0xa5a5a5a5);
    }
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_answers),
        cmocka_unit_test(every_value_of_8_and_16_bits),
        cmocka_unit_test(every_tie_between_halves),
        cmocka_unit_test(ties_and_limits_of_the_wide_types),
        TRANSFORM_TEST(scales_in_the_documented_precision),
        TRANSFORM_TEST(lone_extremes_among_ordinary_values),
        TRANSFORM_TEST(scales_without_biases_keep_the_sign_of_zero),
        TRANSFORM_TEST(relu_alone_adds_no_rounding),
#ifdef HAVE_SLEEF
        TRANSFORM_TEST(f32_functions_keep_their_bounds),
        TRANSFORM_TEST(f64_functions_keep_their_bounds),
        TRANSFORM_TEST(f64_exp_overflows_no_sooner_than_it_must),
        TRANSFORM_TEST(avx2_and_avx512_give_the_same_numbers),
        TRANSFORM_TEST(a_function_follows_the_scale_for_every_pair),
#else
        TRANSFORM_TEST(functions_are_refused_without_sleef),
#endif
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
