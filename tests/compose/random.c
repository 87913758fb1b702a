/* Every operation, with every kind of conversion and of overlap, on each instruction set and on
 * threads. The elements, the layouts and the ways to run are seeded and random. */
#include "tests/compose/routes.h"
#include "tests/compose/trial.h"
#include "tests/support/tunings.h"

static uint64_t seed;

int64_t between(int64_t low, int64_t high)
{
    return random_between(&seed, low, high);
}

/* Some calls come again with other addresses, indices, values and scales, and find their plan. */
static void check_one(restride_operation_kind kind, enum change change, enum overlap overlap,
                      const struct rsd_tuning *tuning)
{
    trial.options = (restride_options){one_in(4) ? 0 : 1, tested_isa, .tuning = tuning};
    if (one_in(3))
        trial.options.candidate = (enum rsd_candidate)between(0, RSD_CANDIDATES - 1);
    do
        draw_shapes(kind, change, overlap);
    while (!draw_strides());
    for (int times = one_in(30) ? 10 : 1; times > 0; times--)
        check_trial(false);
}

/* Most routes are for operands that are apart, and many only for those that keep their bits. So
 * those have further turns in each round. */
static void cross(restride_operation_kind kind, int rounds)
{
    enum { CHANGE_TURNS = CHANGES + 4, OVERLAP_TURNS = OVERLAP_KINDS + 3 };

    seed = test_seed(20 + (uint64_t)kind);
    for (int turn = scaled_cases(rounds * CHANGE_TURNS * OVERLAP_TURNS); turn > 0; turn--) {
        const int change = turn % CHANGE_TURNS,
                  overlap = turn % OVERLAP_TURNS; /* no common factor */
        check_one(kind, change < CHANGES ? (enum change)change : KEEPS_BITS,
                  overlap < OVERLAP_KINDS ? (enum overlap)overlap : APART, random_tuning(&seed));
    }
}

#define CROSS_TEST(name, kind, rounds)                                                             \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        cross(RESTRIDE_OPERATION_##kind, rounds);                                                  \
    }

CROSS_TEST(copies, COPY, 4)
CROSS_TEST(fills, FILL, 2)
CROSS_TEST(pads, PAD, 8)
CROSS_TEST(concats, CONCAT, 5)
CROSS_TEST(splits, SPLIT, 4)
CROSS_TEST(takes, TAKE, 8)
CROSS_TEST(puts_in_rows, PUT, 5)
CROSS_TEST(packs, PACK, 3)
CROSS_TEST(unpacks, UNPACK, 3)

/* The rarest routes need these, and thresholds that are all tiny. */
static void more_in_place(void **state)
{
    (void)state;
    seed = test_seed(18);
    for (int cases = scaled_cases(1100); cases > 0; cases--)
        check_one((restride_operation_kind)ONE_OF(RESTRIDE_OPERATION_COPY, RESTRIDE_OPERATION_COPY,
                                                  RESTRIDE_OPERATION_PAD, RESTRIDE_OPERATION_TAKE,
                                                  RESTRIDE_OPERATION_TAKE),
                  one_in(4) ? (enum change)between(0, CHANGES - 1) : KEEPS_BITS, IN_PLACE,
                  &tiny_tuning);
}

static void more_lists(void **state)
{
    (void)state;
    seed = test_seed(19);
    for (int cases = scaled_cases(1200); cases > 0; cases--)
        check_one(one_in(2) ? RESTRIDE_OPERATION_CONCAT : RESTRIDE_OPERATION_SPLIT,
                  one_in(2) ? (enum change)between(CASTS, SCALES_A_DIM) : KEEPS_BITS, APART,
                  &tiny_tuning);
}

static void the_cases_above_took_every_route(void **state)
{
    (void)state;
    if (scaled_cases(100) < 100)
        skip();
    assert_every_route_was_taken();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies),       cmocka_unit_test(fills),
        cmocka_unit_test(pads),         cmocka_unit_test(concats),
        cmocka_unit_test(splits),       cmocka_unit_test(takes),
        cmocka_unit_test(puts_in_rows), cmocka_unit_test(packs),
        cmocka_unit_test(unpacks),      cmocka_unit_test(more_in_place),
        cmocka_unit_test(more_lists),   cmocka_unit_test(the_cases_above_took_every_route),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
