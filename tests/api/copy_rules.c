/* What the header promises of copies, classes, plans and their options. */
#include <string.h>

#include "tests/api/workload.h"

static restride_tensor over(int64_t *buffer, int64_t offset, int rank, const int64_t *sizes,
                            const int64_t *strides)
{
    return make_tensor(buffer, sizeof *buffer, offset, rank, sizes, strides);
}

/* Both at once and as a plan. */
static void assert_copy_refused(const restride_tensor *dst, const restride_tensor *src,
                                restride_status status, const char *part_of_message)
{
    restride_plan *plan = NULL;

    assert_int_equal(restride_copy(dst, src, NULL), status);
    if (!strstr(restride_last_error(), part_of_message))
        fail_msg("\"%s\" lacks \"%s\"", restride_last_error(), part_of_message);
    assert_int_equal(restride_plan_copy(&plan, dst, src, NULL), status);
    assert_null(plan);
}

TEST(a_refused_copy_changes_no_element)
{
    int64_t buffer[] = {9, 9, 9, 9, 9, 9};
    const restride_tensor src = over_counting(0, 2, DIMS(2, 3), DIMS(3, 1));
    restride_tensor dst = over(buffer, 0, 2, DIMS(3, 2), DIMS(2, 1));

    assert_copy_refused(NULL, &src, RESTRIDE_ERR_ARGUMENT, "destination is NULL");
    assert_copy_refused(&dst, NULL, RESTRIDE_ERR_ARGUMENT, "source is NULL");
    assert_copy_refused(&dst, &src, RESTRIDE_ERR_SHAPE, "3");
    dst = over(buffer, 0, 1, DIMS(6), DIMS(1));
    assert_copy_refused(&dst, &src, RESTRIDE_ERR_SHAPE, "2");
    dst = make_tensor(buffer, 4, 0, 2, DIMS(2, 3), DIMS(3, 1));
    assert_copy_refused(&dst, &src, RESTRIDE_ERR_SHAPE, "4");
    dst = over(buffer, 0, 2, DIMS(2, 3), DIMS(3, 0));
    assert_copy_refused(&dst, &src, RESTRIDE_ERR_OVERLAP, "dimension 1");
    dst = over(buffer, 0, 2, DIMS(2, 3), DIMS(INT64_MAX, 1));
    assert_copy_refused(&dst, &src, RESTRIDE_ERR_OVERFLOW, "2x3");
    assert_numbers(buffer, 9, 9, 9, 9, 9, 9);
}

TEST(addresses_are_checked_when_a_copy_runs)
{
    int64_t buffer[] = {9, 9};
    const restride_tensor dst = over(buffer, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor no_data = over(NULL, 0, 1, DIMS(2), DIMS(1));
    const restride_tensor below_0 = over(buffer, INT64_MIN / 16, 1, DIMS(2), DIMS(1));
    restride_plan *plan;

    assert_int_equal(restride_copy(&dst, &no_data, NULL), RESTRIDE_ERR_ARGUMENT);
    assert_int_equal(restride_copy(&no_data, &dst, NULL), RESTRIDE_ERR_ARGUMENT);
    assert_int_equal(restride_copy(&dst, &below_0, NULL), RESTRIDE_ERR_OVERFLOW);
    assert_ok(restride_plan_copy(&plan, &no_data, &no_data, NULL));
    assert_int_equal(restride_plan_run(plan, buffer, NULL), RESTRIDE_ERR_ARGUMENT);
    assert_int_equal(restride_plan_run_part(plan, NULL, buffer, 0, 1), RESTRIDE_ERR_ARGUMENT);
    assert_numbers(buffer, 9, 9);
    restride_plan_destroy(plan);
}

TEST(an_empty_copy_needs_no_data_and_takes_any_strides)
{
    const restride_tensor empty =
        over(NULL, INT64_MIN, 3, DIMS(INT64_MAX, 0, INT64_MAX), DIMS(0, INT64_MIN, INT64_MAX));
    restride_plan *plan;

    assert_ok(restride_copy(&empty, &empty, NULL));
    assert_ok(restride_plan_copy(&plan, &empty, &empty, NULL));
    assert_int_equal(restride_plan_class(plan), RESTRIDE_CONTIGUOUS);
    assert_int_equal(restride_plan_parts(plan), 1);
    assert_ok(restride_plan_run(plan, NULL, NULL));
    assert_ok(restride_plan_run_part(plan, NULL, NULL, 1, 2));
    restride_plan_destroy(plan);
}

TEST(classes)
{
    const struct {
        int64_t sizes[3], to[3], from[3];
        restride_class class;
    } cases[] = {
        {{2, 3, 4}, {12, 4, 1}, {12, 4, 1}, RESTRIDE_CONTIGUOUS},
        {{2, 3, 4}, {1, 2, 6}, {1, 2, 6}, RESTRIDE_CONTIGUOUS},
        {{2, 1, 4}, {4, 0, 1}, {4, INT64_MIN, 1}, RESTRIDE_CONTIGUOUS},
        {{1, 1, 1}, {5, 6, 7}, {8, 9, 0}, RESTRIDE_CONTIGUOUS},
        {{2, 3, 4}, {12, 4, 1}, {20, 5, 1}, RESTRIDE_INNER_CONTIGUOUS},
        {{2, 3, 4}, {12, 4, 1}, {4, 8, 1}, RESTRIDE_INNER_CONTIGUOUS},
        {{2, 3, 4}, {12, 4, 1}, {0, -4, 1}, RESTRIDE_INNER_CONTIGUOUS},
        {{2, 3, 4}, {12, 4, 1}, {1, 2, 6}, RESTRIDE_GENERAL},
        {{2, 3, 4}, {12, 4, 1}, {12, 4, -1}, RESTRIDE_GENERAL},
        {{2, 3, 1}, {3, 1, 1}, {6, 2, 1}, RESTRIDE_GENERAL},
    };

    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        const restride_tensor dst = over(NULL, 0, 3, cases[k].sizes, cases[k].to);
        const restride_tensor src = over(NULL, 30, 3, cases[k].sizes, cases[k].from);
        restride_class class;

        assert_ok(restride_classify(&class, &dst, &src));
        assert_int_equal(class, cases[k].class);
    }
}

TEST(a_destination_that_overlaps_itself_is_written_in_index_order)
{
    int64_t buffer[] = {9, 9, 9, 9};
    const restride_tensor src = over_counting(0, 2, DIMS(3, 2), DIMS(2, 1));
    const restride_tensor dst = over(buffer, 0, 2, DIMS(3, 2), DIMS(1, 1));

    assert_ok(restride_copy(&dst, &src, NULL));
    assert_numbers(buffer, 0, 2, 4, 5);
}

TEST(a_part_refuses_what_it_cannot_do_alone)
{
    int64_t buffer[] = {0, 1, 2, 3}, other[4];
    const restride_tensor dst = over(NULL, 0, 1, DIMS(4), DIMS(1));
    const restride_tensor src = over(NULL, 3, 1, DIMS(4), DIMS(-1));
    restride_plan *plan;

    assert_ok(restride_plan_copy(&plan, &dst, &src, NULL));
    assert_int_equal(restride_plan_run_part(plan, other, buffer, 2, 2), RESTRIDE_ERR_ARGUMENT);
    assert_int_equal(restride_plan_run_part(plan, other, buffer, -1, 2), RESTRIDE_ERR_ARGUMENT);
    assert_int_equal(restride_plan_run_part(plan, other, buffer, 0, 0), RESTRIDE_ERR_ARGUMENT);
    for (int part = 0; part < 2; part++)
        assert_int_equal(restride_plan_run_part(plan, buffer, buffer, part, 2),
                         RESTRIDE_ERR_OVERLAP);
    assert_numbers(buffer, 0, 1, 2, 3);

    assert_ok(restride_plan_run(plan, buffer, buffer));
    assert_numbers(buffer, 3, 2, 1, 0);
    restride_plan_destroy(plan);
    restride_plan_destroy(NULL);
}

TEST(a_plan_follows_and_outlives_its_options)
{
    int64_t buffer[32 * 32];
    const restride_tensor src = over_counting(0, 2, DIMS(32, 32), DIMS(1, 32));
    const restride_tensor dst = over(buffer, 0, 2, DIMS(32, 32), DIMS(32, 1));
    restride_options *const options = eager_options(1);
    restride_plan *capped, *uncapped;

    assert_ok(restride_options_set_isa(options, "portable"));
    assert_ok(restride_plan_copy(&capped, &dst, &src, options));
    assert_ok(restride_options_set_isa(options, NULL));
    assert_ok(restride_plan_copy(&uncapped, &dst, &src, options));
    restride_options_destroy(options);

    assert_string_equal(restride_plan_isa(capped), "portable");
    assert_string_equal(restride_plan_isa(uncapped), restride_isa());
    assert_ok(restride_plan_run(capped, buffer, src.data));
    assert_true(same_elements(&dst, &src));
    restride_plan_destroy(capped);
    restride_plan_destroy(uncapped);
}

TEST(any_instruction_set_may_be_named)
{
    const char *const names[] = {"portable", "avx2", "avx512", "neon"};
    struct workload *const workload = workload_create(1);

    for (size_t k = 0; k < COUNT_OF(names); k++) {
        assert_ok(restride_options_set_isa(workload->options, names[k]));
        assert_true(workload_is_right(workload));
    }
    workload_destroy(workload);
}

TEST(the_version)
{
    assert_string_equal(restride_version(), RESTRIDE_VERSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_copy_changes_no_element),
        cmocka_unit_test(addresses_are_checked_when_a_copy_runs),
        cmocka_unit_test(an_empty_copy_needs_no_data_and_takes_any_strides),
        cmocka_unit_test(classes),
        cmocka_unit_test(a_destination_that_overlaps_itself_is_written_in_index_order),
        cmocka_unit_test(a_part_refuses_what_it_cannot_do_alone),
        cmocka_unit_test(a_plan_follows_and_outlives_its_options),
        cmocka_unit_test(any_instruction_set_may_be_named),
        cmocka_unit_test(the_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
