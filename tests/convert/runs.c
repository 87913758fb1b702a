/* What the copy driver relies on when it hands a run to a conversion. */
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "kernels/convert/float_modes.h"
#include "src/convert/chain.h"
#include "tests/convert/reference.h"

enum { LONGEST = 9000, ROOM = 8 * LONGEST + RSD_LINE };

static void apply(const struct rsd_chain *chain, void *out, const void *in, int64_t count)
{
    chain->conversion.apply(&chain->conversion, out, in, count,
                            &(struct rsd_position){.repeat = 1, .step = 1});
}

/* Runs of every short length, cut from a long one, must give its bits: at either end of a guarded
 * buffer, misaligned, and in place. */
static void check_short_runs(restride_type to, restride_type from,
                             const restride_transform *transform)
{
    enum { WHOLE = 220, PAGES = 1 << 16 };
    const size_t to_size = types[to].size, from_size = types[from].size;
    struct guarded dst = guarded_map(PAGES, false), src = guarded_map(PAGES, false);
    unsigned char in[8 * WHOLE], whole[8 * WHOLE], untouched[8];
    struct rsd_chain chain;
    uint64_t seed = test_seed(1);

    fill_with_numbers(&seed, in, from, WHOLE);
    for (int64_t k = 0; k < WHOLE; k += 23) /* a huge lane must not disturb its neighbours */
        set_element(in, from, k, from_double(from, k % 2 ? 1e30 : -1e30));
    memset(untouched, 0xa5, sizeof untouched);
    assert_ok(rsd_build_chain(
        &chain, &(restride_conversion){RESTRIDE_CONVERT, to, from, .transform = transform},
        tested_isa));
    apply(&chain, whole, in, WHOLE);

    for (size_t count = 1; count <= 2 * RSD_LONGEST_BATCH + 2; count++) {
        const size_t first = count * 7 % 80, out_bytes = count * to_size;
        const size_t in_bytes = count * from_size;
        unsigned char *const outs[] = {dst.bytes, dst.bytes + PAGES - out_bytes, dst.bytes + 9};
        unsigned char *const ins[] = {src.bytes, src.bytes + PAGES - in_bytes, src.bytes + 3};

        memset(dst.bytes, 0xa5, 2 * sizeof whole);
        for (int place = 2; place >= 0; place--) {
            memcpy(ins[place], in + first * from_size, in_bytes);
            apply(&chain, outs[place], ins[place], (int64_t)count);
            assert_memory_equal(outs[place], whole + first * to_size, out_bytes);
            if (place == 2) {
                assert_memory_equal(outs[place] - 8, untouched, 8);
                assert_memory_equal(outs[place] + out_bytes, untouched, 8);
            }
            if (to_size == from_size) {
                apply(&chain, ins[place], ins[place], (int64_t)count);
                assert_memory_equal(ins[place], whole + first * to_size, out_bytes);
            }
        }
    }
    guarded_unmap(&dst);
    guarded_unmap(&src);
}

static void casts_and_scales_ignore_tails_and_alignment(void **state)
{
    assert_ok(restride_transform_set_scale(*state, 0.3, 1.7));
    FOR_EACH_TYPE(from) {
        FOR_EACH_TYPE(to) {
            check_short_runs(to, from, NULL);
            check_short_runs(to, from, *state);
        }
    }
}

static void functions_ignore_tails_and_alignment(void **state)
{
#ifdef HAVE_SLEEF
    const restride_function last = RESTRIDE_COS;
#else
    const restride_function last = RESTRIDE_RELU;
#endif

    for (restride_function function = RESTRIDE_RELU; function <= last; function++) {
        assert_ok(restride_transform_set_function(*state, function));
        check_short_runs(RESTRIDE_F32, RESTRIDE_F32, *state);
        check_short_runs(RESTRIDE_F64, RESTRIDE_F64, *state);
        check_short_runs(RESTRIDE_I64, RESTRIDE_I64, *state);
    }
}

static void check_positions(restride_transform *transform, uint64_t *seed, int64_t extent,
                            struct rsd_position at)
{
    static unsigned char sources[ROOM], destinations[ROOM];
    static double scales[LONGEST], biases[LONGEST];
    unsigned char *const in = sources + random_next(seed) % RSD_LINE;
    unsigned char *const out = destinations + random_next(seed) % RSD_LINE;
    const restride_type from = (restride_type)random_between(seed, 0, RESTRIDE_F64);
    const restride_type to = (restride_type)random_between(seed, 0, RESTRIDE_F64);
    const int64_t count = random_between(seed, 1, random_next(seed) % 4 ? 150 : LONGEST);

    for (int64_t k = 0; k < extent; k++) {
        scales[k] = 0.5 + (double)k / 7;
        biases[k] = (double)random_between(seed, -99, 99);
    }
    assert_ok(restride_transform_set_scales(transform, 0, extent, scales, biases));
    fill_with_numbers(seed, in, from, count);

    struct rsd_chain chain;
    assert_ok(rsd_build_chain(
        &chain, &(restride_conversion){RESTRIDE_CONVERT, to, from, .transform = transform},
        tested_isa));
    memcpy(out, in, (size_t)count * types[from].size);
    chain.conversion.apply(&chain.conversion, out, types[to].size == types[from].size ? out : in,
                           count, &at);
    for (int64_t j = 0; j < count; j++) {
        const int64_t index =
            ((at.index + at.step * ((at.phase + j) / at.repeat)) % extent + extent) % extent;
        const struct expectation expected =
            expect_scaled(to, from, get_element(in, from, j), scales[index], biases[index], false);
        if (!matches(expected, get_element(out, to, j), to))
            fail_msg("%s to %s: element %" PRId64 " of %" PRId64 " with extent %" PRId64
                     ", repeat %" PRId64 " and step %d",
                     types[from].name, types[to].name, j, count, extent, at.repeat, at.step);
    }
}

static void each_element_gets_the_scale_of_its_index(void **state)
{
    static const int64_t extents[] = {1, 2, 3, 4, 7, 16, 17, 63, 64, 65, 192, 193, 448, 449, 1100};
    static const int64_t repeats[] = {1, 2, 3, 5, 16, 31, 32, 49, 700, INT64_C(1) << 40};
    uint64_t seed = test_seed(2);

    for (size_t e = 0; e < COUNT_OF(extents); e++) {
        for (size_t r = 0; r < COUNT_OF(repeats); r++) {
            for (int round = 0; round < scaled_cases(6); round++) {
                struct rsd_position at = {.repeat = repeats[r],
                                          .step = random_next(&seed) % 2 ? -1 : 1};
                at.index = random_between(&seed, 0, extents[e] - 1);
                at.phase = at.repeat - 1 - random_between(&seed, 0, 999) % at.repeat;
                check_positions(*state, &seed, extents[e], at);
            }
        }
    }
}

static void skip_where_modes_stand(void)
{
    if (RSD_FLOAT_MODE_BITS == 0) {
        print_message("on this architecture the caller's modes stand\n");
        skip();
    }
}

/* Rounding downwards is the mode that changes even an exact difference: 0 becomes -0. */
static void no_cast_follows_the_callers_rounding(void **state)
{
    enum { COUNT = 200 };
    uint64_t in[COUNT], out[COUNT], seed = test_seed(3);

    (void)state;
    skip_where_modes_stand();
    FOR_EACH_TYPE(from) {
        random_fill(&seed, in, sizeof in);
        fill_with_numbers(&seed, in, from, COUNT / 2);
        set_element(in, from, 0, 0);
        FOR_EACH_TYPE(to) {
            const restride_tensor src =
                make_tensor(in, types[from].size, 0, 1, DIMS(COUNT), DIMS(1));
            const restride_tensor dst =
                make_tensor(out, types[to].size, 0, 1, DIMS(COUNT), DIMS(1));
            assert_int_equal(fesetround(FE_DOWNWARD), 0);
            assert_ok(restride_convert(&dst, to, &src, from, NULL, TESTED_OPTIONS));
            fesetround(FE_TONEAREST);
            for (int64_t k = 0; k < COUNT; k++)
                assert_true(matches(expect_cast(to, from, get_element(in, from, k)),
                                    get_element(out, to, k), to));
        }
    }
}

/* Rounds upwards, flushes subnormals, and traps everything that this CPU can. */
static void the_callers_floating_point_modes_do_not_matter(void **state)
{
    static double wide[] = {0x1p-140, 1 + 0x1p-30, -0x1p-149, 1e300};
    static const float expected[] = {0x1p-140F, 1, -0x1p-149F, INFINITY};
    /* The first three are 1 as an f32, unless they are rounded up. */
    static const double scales[] = {1 + 0x1p-30, 1 + 0x1p-40, 1 + 0x1p-50, 1e300};
    float out[3][4];
    const restride_tensor from_wide = make_tensor(wide, 8, 0, 1, DIMS(4), DIMS(1));
    restride_tensor rows[3];
    const uint64_t usual = rsd_float_control();

    skip_where_modes_stand();
    for (int k = 0; k < 3; k++)
        rows[k] = make_tensor(out[k], 4, 0, 1, DIMS(4), DIMS(1));
    assert_int_equal(fesetround(FE_UPWARD), 0);
    rsd_set_float_control(rsd_float_control() ^ (RSD_FLOAT_MODE_BITS & ~RSD_ROUNDING_MODE));
    const uint64_t before = rsd_float_control();
    const bool failed =
        restride_convert(&rows[0], RESTRIDE_F32, &from_wide, RESTRIDE_F64, NULL, TESTED_OPTIONS) ||
        restride_transform_set_scale(*state, scales[0], -0.0) ||
        restride_convert(&rows[1], RESTRIDE_F32, &rows[0], RESTRIDE_F32, *state, TESTED_OPTIONS) ||
        restride_transform_set_scales(*state, 0, 4, scales, NULL) ||
        restride_convert(&rows[2], RESTRIDE_F32, &rows[0], RESTRIDE_F32, *state, TESTED_OPTIONS);
    const uint64_t after = rsd_float_control();
    fesetround(FE_TONEAREST);
    rsd_set_float_control(usual);

    assert_false(failed);
    for (int k = 0; k < 3; k++)
        assert_memory_equal(out[k], expected, sizeof expected);
    assert_int_equal(after & RSD_FLOAT_MODE_BITS, before & RSD_FLOAT_MODE_BITS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRANSFORM_TEST(casts_and_scales_ignore_tails_and_alignment),
        TRANSFORM_TEST(functions_ignore_tails_and_alignment),
        TRANSFORM_TEST(each_element_gets_the_scale_of_its_index),
        cmocka_unit_test(no_cast_follows_the_callers_rounding),
        TRANSFORM_TEST(the_callers_floating_point_modes_do_not_matter),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
