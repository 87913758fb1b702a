/* restride_block_range(), against a naive loop. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/problem/overlap.h"
#include "tests/convert/factors.h"

/* With -0 below +0. */
static bool is_below(double a, double b)
{
    return a < b || (a == b && signbit(a) && !signbit(b));
}

static void expect_bound(unsigned char *expected, const restride_tensor *bound,
                         const struct factors *blocks, const struct operand *src, bool is_least)
{
    for (int64_t block = 0; block < element_count(bound); block++)
        set_element(expected, RESTRIDE_F32, offset_of(bound, block),
                    from_double(RESTRIDE_F32, is_least ? INFINITY : -INFINITY));
    for (int64_t flat = 0, count = element_count(&src->tensor); flat < count; flat++) {
        const int64_t at = offset_of(bound, block_of(blocks, &src->tensor, flat));
        const uint64_t bits =
            get_element(src->tensor.data, src->type, offset_of(&src->tensor, flat));
        const double x = to_double(RESTRIDE_F32, expect_cast(RESTRIDE_F32, src->type, bits).bits);
        const double held = to_double(RESTRIDE_F32, get_element(expected, RESTRIDE_F32, at));

        if (isnan(x))
            set_element(expected, RESTRIDE_F32, at, 0x7fc00000);
        else if (is_least ? is_below(x, held) : is_below(held, x))
            set_element(expected, RESTRIDE_F32, at, from_double(RESTRIDE_F32, x));
    }
}

static struct operand make_source(uint64_t *seed, const restride_tensor *shape)
{
    restride_type type = random_next(seed) % 2 ? RESTRIDE_F32 : random_type(seed);

    type = types[type].bits < 8 ? RESTRIDE_BF16 : type;

    struct operand src = make_operand(seed, type, shape, true);
    const int64_t capacity = capacity_of(&src);
    if (random_next(seed) % 2 && capacity >= element_count(shape))
        assert_ok(restride_wrap(&src.tensor, src.tensor.data, types[type].size, shape->rank,
                                shape->sizes));
    if (random_next(seed) % 4)
        fill_with_numbers(seed, src.tensor.data, type, capacity);
    for (int64_t k = 0; k < capacity && types[type].fraction_bits;
         k += random_between(seed, 1, 300)) {
        static const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN};
        set_element(src.tensor.data, type, k,
                    from_double(type, special[random_next(seed) % COUNT_OF(special)]));
    }
    return src;
}

static struct operand make_bound(uint64_t *seed, const restride_tensor *sizes)
{
    for (;;) {
        struct operand bound = make_operand(seed, RESTRIDE_F32, sizes, false);
        if (!rsd_may_overlap_itself(&bound.tensor))
            return bound;
        free_operand(&bound);
    }
}

static void check_random_call(uint64_t *seed)
{
    const restride_options options = random_options(seed);
    const restride_tensor shape = random_sizes(seed, 20000);
    struct operand src = make_source(seed, &shape);
    struct factors blocks = {.scales.tensor = shape};
    restride_tensor *const sizes = &blocks.scales.tensor;

    for (int k = 0; k < shape.rank; k++) {
        blocks.blocks[k] = PICK(seed, 1, 1, 2, 5, 16, 32, 32, 100, 1500, INT64_MAX);
        sizes->sizes[k] = (shape.sizes[k] - 1) / blocks.blocks[k] + 1;
    }

    struct operand bounds[] = {make_bound(seed, sizes), make_bound(seed, sizes)};
    unsigned char *const expected[] = {snapshot(&bounds[0]), snapshot(&bounds[1])};
    assert_ok(restride_block_range(&bounds[0].tensor, &bounds[1].tensor, &src.tensor, src.type,
                                   blocks.blocks, &options));
    for (int k = 0; k < 2; k++) {
        expect_bound(expected[k], &bounds[k].tensor, &blocks, &src, k == 0);
        assert_holds(&bounds[k], expected[k], &src);
        free_operand(&bounds[k]);
    }
    free_operand(&src);
}

static void any_blocks_in_any_layout(void **state)
{
    uint64_t seed = test_seed(1);

    (void)state;
    for (int round = 0; round < scaled_cases(500); round++)
        check_random_call(&seed);
}

static void bad_arguments_are_refused(void **state)
{
    float values[6] = {3, 1, 2, -0.0F, 0, 0}, bounds[4] = {0};
    const restride_tensor src = make_tensor(values, 4, 0, 1, DIMS(6), DIMS(1));
    const restride_tensor inside = make_tensor(values, 4, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor least = make_tensor(bounds, 4, 0, 1, DIMS(2), DIMS(2));
    const restride_tensor greatest = make_tensor(bounds, 4, 1, 1, DIMS(2), DIMS(2));

#define RANGE(...) restride_block_range(__VA_ARGS__, TESTED_OPTIONS)
    (void)state;
    assert_fails_with(RANGE(&least, &greatest, &src, RESTRIDE_F32, DIMS(2)), RESTRIDE_ERR_SHAPE,
                      "6 in blocks of 2 needs 3");
    assert_fails_with(RANGE(&least, &greatest, &src, RESTRIDE_F32, DIMS(0)), RESTRIDE_ERR_ARGUMENT,
                      "must be positive");
    assert_fails_with(RANGE(&least, &greatest, &src, RESTRIDE_F32, NULL), RESTRIDE_ERR_ARGUMENT,
                      "blocks");
    assert_fails_with(RANGE(&least, NULL, &src, RESTRIDE_F32, DIMS(3)), RESTRIDE_ERR_ARGUMENT,
                      "greatest");
    assert_fails_with(RANGE(&least, &greatest, &src, RESTRIDE_F16, DIMS(3)), RESTRIDE_ERR_SHAPE,
                      "f16 has size 2");
    assert_fails_with(RANGE(&least, &greatest, &src, RESTRIDE_I4, DIMS(3)),
                      RESTRIDE_ERR_UNSUPPORTED, "i4");
    assert_fails_with(RANGE(&least, &least, &src, RESTRIDE_F32, DIMS(3)), RESTRIDE_ERR_OVERLAP,
                      "share");
    assert_fails_with(RANGE(&least, &inside, &src, RESTRIDE_F32, DIMS(3)), RESTRIDE_ERR_OVERLAP,
                      "source");
    assert_memory_equal(bounds, ((float[4]){0}), sizeof bounds);

    assert_ok(RANGE(&least, &greatest, &src, RESTRIDE_F32, DIMS(3)));
    assert_memory_equal(bounds, ((float[]){1, 3, -0.0F, 0}), sizeof bounds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_blocks_in_any_layout),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
