/* Known results and error messages of the assembling functions. */
#include <string.h>

#include "tests/api/helpers.h"

static int64_t memory[64];

/* Dense, over `memory`, which is all -1. */
static restride_tensor blank(int rank, const int64_t *sizes)
{
    restride_tensor tensor;

    memset(memory, 0xff, sizeof memory);
    assert_ok(restride_wrap(&tensor, memory, sizeof *memory, rank, sizes));
    return tensor;
}

/* The values were checked against numpy.pad. */
TEST(each_pad_mode_goes_on_at_any_distance)
{
    static const int64_t padded[][14] = {
        {9, 9, 9, 9, 9, 9, 9, 1, 2, 3, 9, 9, 9, 9}, {1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3},
        {2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3}, {1, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1},
        {3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1},
    };
    const restride_tensor src = over_counting(1, 1, DIMS(3), DIMS(1)), dst = blank(1, DIMS(14));

    for (int mode = RESTRIDE_PAD_CONSTANT; mode <= RESTRIDE_PAD_WRAP; mode++) {
        assert_ok(restride_pad(&dst, &src, DIMS(7), (restride_pad_mode)mode, DIMS(9), NULL));
        assert_true(holds_values(&dst, 14, padded[mode]));
    }
}

TEST(a_pad_crops_and_rolls)
{
    const restride_tensor src = over_counting(1, 2, DIMS(2, 3), DIMS(3, 1));
    restride_tensor dst = blank(2, DIMS(2, 3));

    assert_ok(restride_pad(&dst, &src, DIMS(1, 1), RESTRIDE_PAD_WRAP, NULL, NULL));
    assert_values(dst, 6, 4, 5, 3, 1, 2);
    dst = blank(2, DIMS(2, 2));
    assert_ok(restride_pad(&dst, &src, DIMS(-1, -1), RESTRIDE_PAD_CONSTANT, NULL, NULL));
    assert_values(dst, 5, 6, 0, 0);
}

TEST(rank_0_is_one_element)
{
    const restride_tensor src = over_counting(5, 0, NULL, NULL), dst = blank(0, NULL);

    assert_ok(restride_fill(&dst, DIMS(7), NULL));
    assert_values(dst, 7);
    assert_ok(restride_pad(&dst, &src, NULL, RESTRIDE_PAD_REFLECT, NULL, NULL));
    assert_values(dst, 5);
    assert_ok(restride_fill(&dst, NULL, NULL));
    assert_ok(restride_pack(&dst, &src, 0, NULL, NULL, NULL));
    assert_values(dst, 5);
    assert_int_equal(memory[1], -1);
}

TEST(rank_64_works)
{
    restride_tensor src = over_counting(1, 1, DIMS(2), DIMS(1)), dst = blank(1, DIMS(3));
    int64_t before[RESTRIDE_MAX_RANK] = {1};

    for (src.rank = 1; src.rank < RESTRIDE_MAX_RANK; src.rank++) {
        src.sizes[src.rank] = dst.sizes[src.rank] = 1;
        src.strides[src.rank] = dst.strides[src.rank] = INT64_MAX;
    }
    dst.rank = src.rank;
    assert_ok(restride_pad(&dst, &src, before, RESTRIDE_PAD_CONSTANT, NULL, NULL));
    assert_numbers(memory, 0, 1, 2, -1);
    assert_ok(restride_take(&dst, &src, 0, DIMS(1, 1, 0), NULL, NULL));
    assert_numbers(memory, 2, 2, 1, -1);
    assert_ok(restride_fill(&dst, NULL, NULL));
    assert_numbers(memory, 0, 0, 0, -1);
}

TEST(an_empty_part_may_have_no_data)
{
    const restride_tensor srcs[] = {make_tensor(NULL, 8, 0, 1, DIMS(0), DIMS(INT64_MIN)),
                                    over_counting(3, 1, DIMS(2), DIMS(1))};
    const restride_tensor dst = blank(1, DIMS(2));

    assert_ok(restride_concat(&dst, srcs, 2, 0, NULL));
    assert_values(dst, 3, 4);
    assert_ok(restride_pad(&dst, srcs, DIMS(1), RESTRIDE_PAD_CONSTANT, DIMS(8), NULL));
    assert_values(dst, 8, 8);
    assert_ok(
        restride_take(&dst, srcs, 0, DIMS(RESTRIDE_FILL_INDEX, RESTRIDE_FILL_INDEX), NULL, NULL));
    assert_values(dst, 0, 0);
    assert_ok(restride_concat(srcs, NULL, 0, 0, NULL));
}

TEST(the_indices_may_lie_in_the_destination)
{
    const restride_tensor src = over_counting(10, 1, DIMS(5), DIMS(1)), dst = blank(1, DIMS(5));

    memcpy(memory, DIMS(3, 0, 4, 1, 2), 5 * sizeof *memory);
    assert_ok(restride_take(&dst, &src, 0, memory, NULL, NULL));
    assert_values(dst, 13, 10, 14, 11, 12);
    memcpy(memory, DIMS(3, 0, 4, 1, 2), 5 * sizeof *memory);
    assert_ok(restride_put(&dst, &src, 0, memory, NULL));
    assert_values(dst, 11, 13, 14, 10, 12);
}

TEST(a_source_in_its_place_needs_no_temporary)
{
    struct ledger ledger = {0};
    restride_options *const options = ledger_options(&ledger);
    restride_tensor dst = blank(2, DIMS(4, 5));
    restride_tensor srcs[] = {make_tensor(memory, 8, 6, 2, DIMS(2, 3), DIMS(5, 1)),
                              over_counting(1, 2, DIMS(2, 3), DIMS(3, 1))};

    assert_ok(restride_copy(&srcs[0], &srcs[1], NULL));
    assert_ok(restride_pad(&dst, &srcs[0], DIMS(1, 1), RESTRIDE_PAD_WRAP, NULL, options));
    assert_values(dst, 6, 4, 5, 6, 4, 3, 1, 2, 3, 1, 6, 4, 5, 6, 4, 3, 1, 2, 3, 1);
    dst = make_tensor(memory, 8, 6, 2, DIMS(4, 3), DIMS(5, 1));
    assert_ok(restride_concat(&dst, srcs, 2, 0, options));
    assert_values(dst, 1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6);
    assert_int_equal(ledger.requests, 0);
    restride_options_destroy(options);
}

TEST(a_part_of_a_plan_refuses_an_overlap)
{
    const restride_tensor tensor = blank(1, DIMS(20));
    restride_plan *plan;

    for (int i = 0; i < 20; i++)
        memory[i] = i;
    assert_ok(restride_plan_pad(&plan, &tensor, &tensor, DIMS(3), RESTRIDE_PAD_WRAP, NULL, NULL));
    assert_int_equal(restride_plan_run_part(plan, memory, memory, 1, 2), RESTRIDE_ERR_OVERLAP);
    assert_fails(restride_plan_run(plan, NULL, memory), RESTRIDE_ERR_ARGUMENT,
                 "the destination has elements, but its data is NULL");
    assert_ok(restride_plan_run(plan, memory, memory));
    assert_numbers(memory, 17, 18, 19, 0, 1);
    restride_plan_destroy(plan);
}

static void assert_nothing_written(void)
{
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        assert_int_equal(memory[i], -1);
}

TEST(bad_indices_are_named)
{
    const restride_tensor src = over_counting(0, 2, DIMS(2, 3), DIMS(3, 1)),
                          dst = blank(2, DIMS(2, 3));

    assert_fails(restride_take(&dst, &src, 1, DIMS(0, -3, 3), NULL, NULL), RESTRIDE_ERR_ARGUMENT,
                 "indices[2] is 3, but dimension 1 of the source has size 3");
    assert_fails(restride_put(&dst, &src, 0, DIMS(1, -3), NULL), RESTRIDE_ERR_ARGUMENT,
                 "indices[1] is -3, but dimension 0 of the destination has size 2");
    assert_int_equal(restride_put(&dst, &src, 0, DIMS(1, RESTRIDE_FILL_INDEX), NULL),
                     RESTRIDE_ERR_ARGUMENT);
    assert_fails(restride_take(&dst, &src, 1, NULL, NULL, NULL), RESTRIDE_ERR_ARGUMENT,
                 "indices is NULL");
    assert_fails(restride_take(&dst, &src, 2, DIMS(0), NULL, NULL), RESTRIDE_ERR_ARGUMENT,
                 "the destination has rank 2, and no dimension 2");
    assert_nothing_written();
}

TEST(bad_lists_are_named)
{
    const restride_tensor dst = blank(2, DIMS(2, 5));
    restride_tensor srcs[] = {over_counting(0, 2, DIMS(2, 3), DIMS(3, 1)),
                              over_counting(0, 2, DIMS(2, 3), DIMS(0, 1))};

    assert_fails(restride_concat(&dst, srcs, 2, 1, NULL), RESTRIDE_ERR_SHAPE,
                 "the sizes of dimension 1 add up to 6, but the destination has 5");
    assert_fails(restride_concat(&dst, srcs, 2, 0, NULL), RESTRIDE_ERR_SHAPE,
                 "dimension 1 has size 3 in source 0, but 5 in the destination");
    assert_fails(restride_concat(&dst, srcs, -1, 0, NULL), RESTRIDE_ERR_ARGUMENT,
                 "the count is -1");
    assert_fails(restride_concat(&dst, NULL, 1, 0, NULL), RESTRIDE_ERR_ARGUMENT,
                 "source 0 is NULL");
    srcs[1].sizes[1] = 2;
    assert_fails(restride_split(srcs, 2, &dst, 1, NULL), RESTRIDE_ERR_OVERLAP,
                 "dimension 0 of destination 1 has size 2 and stride 0");
    srcs[1].data = NULL;
    assert_fails(restride_concat(&dst, srcs, 2, 1, NULL), RESTRIDE_ERR_ARGUMENT,
                 "source 1 has elements, but its data is NULL");
    srcs[1].elem_size = 4;
    assert_fails(restride_concat(&dst, srcs, 2, 1, NULL), RESTRIDE_ERR_SHAPE,
                 "source 1 has elements of 4 bytes, but the destination of 8");
    assert_nothing_written();
}

TEST(bad_pads_and_tiles_are_named)
{
    const restride_tensor src = over_counting(0, 2, DIMS(5, 3), DIMS(3, 1));
    const restride_tensor empty = over_counting(0, 2, DIMS(5, 0), DIMS(3, 1));
    const restride_tensor plain = blank(2, DIMS(5, 4)), packed = blank(4, DIMS(2, 2, 2, 2));

    assert_fails(restride_pad(&plain, &empty, DIMS(0, 1), RESTRIDE_PAD_EDGE, NULL, NULL),
                 RESTRIDE_ERR_SHAPE,
                 "dimension 1 of the source has size 0, so only a constant can pad it to size 4");
    assert_fails(restride_pad(&plain, &src, DIMS(0, 1), (restride_pad_mode)5, NULL, NULL),
                 RESTRIDE_ERR_ARGUMENT, "there is no pad mode 5");
    assert_fails(restride_pad(&plain, &src, NULL, RESTRIDE_PAD_EDGE, NULL, NULL),
                 RESTRIDE_ERR_ARGUMENT, "before is NULL");
    assert_fails(restride_pack(&packed, &src, 2, INTS(1, 1), NULL, NULL), RESTRIDE_ERR_ARGUMENT,
                 "dimension 1 is tiled twice");
    assert_fails(restride_pack(&packed, &src, 2, INTS(0, 2), NULL, NULL), RESTRIDE_ERR_ARGUMENT,
                 "the source has rank 2, and no dimension 2");
    assert_fails(restride_pack(&packed, &src, 1, INTS(0), NULL, NULL), RESTRIDE_ERR_SHAPE,
                 "the source has rank 2, so the destination must have rank 3, and not 4");
    assert_fails(
        restride_pack(&packed, &src, 2, INTS(0, 1), NULL, NULL), RESTRIDE_ERR_SHAPE,
        "dimension 0 of the source has size 5, which is 3 tiles of 2, but the destination has 2");
    assert_nothing_written();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pad_mode_goes_on_at_any_distance),
        cmocka_unit_test(a_pad_crops_and_rolls),
        cmocka_unit_test(rank_0_is_one_element),
        cmocka_unit_test(rank_64_works),
        cmocka_unit_test(an_empty_part_may_have_no_data),
        cmocka_unit_test(the_indices_may_lie_in_the_destination),
        cmocka_unit_test(a_source_in_its_place_needs_no_temporary),
        cmocka_unit_test(a_part_of_a_plan_refuses_an_overlap),
        cmocka_unit_test(bad_indices_are_named),
        cmocka_unit_test(bad_lists_are_named),
        cmocka_unit_test(bad_pads_and_tiles_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
