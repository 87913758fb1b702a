/* Wrapping, slicing, permuting, broadcasting, collapsing and expanding. */
#include "tests/api/helpers.h"

#define NEVER RESTRIDE_COPY_NEVER
#define VAST (INT64_C(1) << 40)

static const int64_t wild_strides[] = {0, 1, -7, 999, INT64_MAX, INT64_MIN};

TEST(wrap_describes_a_dense_buffer)
{
    const int64_t buffer[] = {5, 6, 7, 8, 9, 10};
    restride_tensor tensor;

    assert_ok(restride_wrap(&tensor, buffer, sizeof *buffer, 3, DIMS(2, 1, 3)));
    assert_null(tensor.allocation);
    assert_sizes(tensor, 2, 1, 3);
    assert_numbers(tensor.strides, 3, 3, 1);
    assert_values(tensor, 5, 6, 7, 8, 9, 10);

    assert_ok(restride_wrap(&tensor, buffer, sizeof *buffer, 0, NULL));
    assert_values(tensor, 5);
}

TEST(layouts_need_no_data)
{
    restride_tensor tensor;

    assert_ok(restride_wrap(&tensor, NULL, 4, 2, DIMS(2, 3)));
    assert_ok(restride_permute(&tensor, &tensor, INTS(1, 0)));
    assert_ok(restride_flip(&tensor, &tensor, 0));
    assert_ok(restride_broadcast(&tensor, &tensor, 3, DIMS(5, 3, 2)));
    assert_null(tensor.data);
    assert_int_equal(tensor.offset, 2);
    assert_numbers(tensor.strides, 0, -1, 3);
}

TEST(dense_means_consecutive_in_row_major_order)
{
    const struct {
        restride_tensor tensor;
        int dense;
    } cases[] = {
        {over_counting(7, 2, DIMS(2, 3), DIMS(3, 1)), 1},
        {over_counting(0, 3, DIMS(2, 1, 3), DIMS(3, INT64_MIN, 1)), 1},
        {over_counting(0, 1, DIMS(1), DIMS(9)), 1},
        {over_counting(3, 0, NULL, NULL), 1},
        {over_counting(0, 2, DIMS(0, 3), DIMS(5, 5)), 1},
        {over_counting(0, 2, DIMS(2, 3), DIMS(4, 1)), 0},
        {over_counting(0, 2, DIMS(2, 3), DIMS(1, 2)), 0},
        {over_counting(0, 2, DIMS(2, 3), DIMS(6, 2)), 0},
        {over_counting(5, 2, DIMS(2, 3), DIMS(-3, -1)), 0},
        {over_counting(0, 1, DIMS(2), DIMS(0)), 0},
        {over_counting(0, 1, DIMS(-2), DIMS(1)), 0},
    };

    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_int_equal(restride_is_dense(&cases[k].tensor), cases[k].dense);
    assert_int_equal(restride_is_dense(NULL), 0);
}

TEST(slice_steps_either_way)
{
    const restride_tensor src = over_counting(10, 2, DIMS(2, 7), DIMS(20, 1));
    restride_tensor out;

    assert_ok(restride_slice(&out, &src, 1, 0, 3, 3));
    assert_values(out, 10, 13, 16, 30, 33, 36);
    assert_ok(restride_slice(&out, &src, 1, 5, 3, -2));
    assert_values(out, 15, 13, 11, 35, 33, 31);
    assert_ok(restride_slice(&out, &out, 0, 1, 1, INT64_MIN));
    assert_values(out, 35, 33, 31);
    assert_ok(restride_slice(&out, &src, 1, 7, 0, 1));
    assert_sizes(out, 2, 0);
}

TEST(flip_and_permute)
{
    const restride_tensor src = over_counting(0, 3, DIMS(2, 2, 3), DIMS(6, 3, 1));
    restride_tensor out;

    assert_ok(restride_flip(&out, &src, 1));
    assert_values(out, 3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8);
    assert_ok(restride_flip(&out, &out, 1));
    assert_true(same_elements(&out, &src));
    assert_ok(restride_permute(&out, &out, INTS(2, 0, 1)));
    assert_sizes(out, 3, 2, 2);
    assert_values(out, 0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11);

    out = over_counting(4, 0, NULL, NULL);
    assert_ok(restride_permute(&out, &out, NULL));
    assert_values(out, 4);
}

TEST(broadcast_matches_from_the_last_dimension)
{
    const restride_tensor src = over_counting(1, 2, DIMS(2, 1), DIMS(5, INT64_MIN));
    restride_tensor out;

    assert_ok(restride_broadcast(&out, &src, 3, DIMS(2, 2, 3)));
    assert_numbers(out.strides, 0, 5, 0);
    assert_values(out, 1, 1, 1, 6, 6, 6, 1, 1, 1, 6, 6, 6);
    assert_ok(restride_broadcast(&out, &src, 2, DIMS(2, 0)));
    assert_sizes(out, 2, 0);
}

TEST(mlir_expand_and_collapse_back)
{
    const restride_tensor src = over_counting(0, 3, DIMS(3, 4, 5), DIMS(20, 5, 1));
    restride_tensor out;

    assert_ok(restride_expand(&out, &src, INTS(2, 1, 2), 5, DIMS(1, 3, 4, 1, 5)));
    assert_sizes(out, 1, 3, 4, 1, 5);
    assert_true(same_elements(&out, &src));
    assert_ok(restride_collapse(&out, &out, 3, INTS(2, 1, 2), NEVER, NULL));
    assert_sizes(out, 3, 4, 5);
    assert_numbers(out.strides, 20, 5, 1);
}

TEST(mlir_collapse_skips_a_unit_dimension)
{
    const restride_tensor src = over_counting(0, 3, DIMS(4, 2, 1), DIMS(8, 4, 1));
    restride_tensor out;

    assert_ok(restride_collapse(&out, &src, 1, INTS(3), NEVER, NULL));
    assert_sizes(out, 8);
    assert_numbers(out.strides, 4);
}

TEST(mlir_collapse_one_element)
{
    restride_tensor tensor = over_counting(0, 2, DIMS(1, 1), DIMS(2, 1));

    assert_ok(restride_collapse(&tensor, &tensor, 1, INTS(2), NEVER, NULL));
    assert_sizes(tensor, 1);

    tensor = over_counting(1, 1, DIMS(1), DIMS(1));
    assert_ok(restride_collapse(&tensor, &tensor, 0, NULL, NEVER, NULL));
    assert_int_equal(tensor.rank, 0);
    assert_values(tensor, 1);
    assert_ok(restride_expand(&tensor, &tensor, NULL, 2, DIMS(1, 1)));
    assert_sizes(tensor, 1, 1);
    assert_values(tensor, 1);
}

TEST(mlir_expand_rows_with_gaps)
{
    const restride_tensor src = over_counting(0, 2, DIMS(14, 10), DIMS(20, 1));
    restride_tensor out;

    assert_ok(restride_expand(&out, &src, INTS(2, 2), 4, DIMS(2, 7, 2, 5)));
    assert_numbers(out.strides, 140, 20, 5, 1);
    assert_ok(restride_expand(&out, &src, INTS(2, 2), 4, DIMS(-1, 7, 2, -1)));
    assert_sizes(out, 2, 7, 2, 5);
}

TEST(mlir_dense_result_copies_only_if_it_must)
{
    restride_tensor src = over_counting(3, 2, DIMS(2, 10), DIMS(16, 1)), out;

    assert_ok(restride_reshape(&out, &src, 3, DIMS(2, 2, 5), RESTRIDE_COPY_UNLESS_DENSE, NULL));
    assert_non_null(out.allocation);
    assert_int_equal((uintptr_t)out.data % 64, 0);
    assert_numbers(out.strides, 10, 5, 1);
    assert_true(same_elements(&out, &src));
    restride_release(&out);

    src = over_counting(3, 1, DIMS(4), DIMS(1));
    assert_ok(restride_reshape(&out, &src, 3, DIMS(2, 1, 2), RESTRIDE_COPY_UNLESS_DENSE, NULL));
    assert_null(out.allocation);
    assert_ptr_equal(out.data, (int64_t *)src.data + 3);
    assert_int_equal(out.offset, 0);
    assert_numbers(out.strides, 2, 2, 1);
}

TEST(collapse_copies_across_a_gap_alone)
{
    const restride_tensor src = over_counting(0, 3, DIMS(2, 2, 2), DIMS(10, 2, 1));
    restride_tensor out;

    assert_ok(restride_collapse(&out, &src, 2, INTS(1, 2), RESTRIDE_COPY_IF_NEEDED, NULL));
    assert_null(out.allocation);
    assert_numbers(out.strides, 10, 1);
    assert_ok(restride_collapse(&out, &src, 2, INTS(2, 1), RESTRIDE_COPY_IF_NEEDED, NULL));
    assert_non_null(out.allocation);
    assert_sizes(out, 4, 2);
    assert_values(out, 0, 1, 2, 3, 10, 11, 12, 13);
    restride_release(&out);
}

TEST(the_stride_of_a_unit_dimension_means_nothing)
{
    for (size_t k = 0; k < COUNT_OF(wild_strides); k++) {
        const int64_t any = wild_strides[k];
        const restride_tensor src =
            over_counting(2, 5, DIMS(1, 2, 1, 2, 1), DIMS(any, 6, any, 3, any));
        restride_tensor out;

        assert_ok(restride_flip(&out, &src, 2));
        assert_ok(restride_slice(&out, &out, 4, 0, 1, -5));
        assert_ok(restride_expand(&out, &out, INTS(2, 1, 1, 1, 2), 7, DIMS(1, 1, 2, 1, 2, 1, 1)));
        assert_ok(restride_collapse(&out, &out, 2, INTS(1, 6), NEVER, NULL));
        assert_values(out, 2, 5, 8, 11);
        assert_ok(restride_reshape(&out, &src, 1, DIMS(4), RESTRIDE_COPY_ALWAYS, NULL));
        assert_values(out, 2, 5, 8, 11);
        restride_release(&out);
    }
}

TEST(a_new_unit_dimension_never_overflows)
{
    const int64_t stride = (INT64_C(1) << 62) + 1;
    char byte = 0;
    const restride_tensor src = make_tensor(&byte, 1, 0, 1, DIMS(2), &stride);
    restride_tensor out;

    if (sizeof(void *) < 8)
        skip_because("the span needs 64-bit addresses");
    assert_ok(restride_expand(&out, &src, INTS(2), 2, DIMS(1, 2)));
    assert_int_equal(out.strides[1], stride);
    assert_ok(restride_reshape(&out, &out, 1, DIMS(2), NEVER, NULL));
    assert_int_equal(out.strides[0], stride);
}

TEST(an_empty_tensor_is_a_view_whatever_else_it_holds)
{
    for (size_t k = 0; k < COUNT_OF(wild_strides); k++) {
        const int64_t any = wild_strides[k];
        const restride_tensor src =
            make_tensor(NULL, 8, any, 3, DIMS(VAST, VAST, 0), DIMS(any, any, any));
        restride_tensor out;

        for (restride_copy_mode mode = 0; mode <= RESTRIDE_COPY_UNLESS_DENSE; mode++) {
            assert_ok(restride_reshape(&out, &src, 4, DIMS(VAST, -1, VAST, VAST), mode, NULL));
            assert_sizes(out, VAST, 0, VAST, VAST);
            assert_null(out.allocation);
            assert_null(out.data);
            assert_int_equal(out.offset, mode == RESTRIDE_COPY_UNLESS_DENSE ? 0 : any);
            assert_ok(restride_collapse(&out, &src, 1, INTS(3), mode, NULL));
            assert_sizes(out, 0);
        }
        assert_ok(restride_flip(&out, &src, 0));
        assert_ok(restride_flip(&out, &out, 2));
        assert_ok(restride_slice(&out, &out, 1, VAST - 1, 3, -1000));
        assert_ok(restride_expand(&out, &out, INTS(1, 1, 3), 5, DIMS(VAST, 3, VAST, VAST, 0)));
        assert_ok(restride_broadcast(&out, &src, 4, DIMS(VAST, VAST, VAST, 0)));
        assert_ok(restride_allocate(&out, 8, 3, DIMS(0, VAST, VAST), NULL));
        assert_null(out.allocation);
        assert_null(out.data);
    }
}

TEST(rank_64)
{
    const restride_tensor src = over_counting(0, 1, DIMS(8), DIMS(2));
    int64_t sizes[RESTRIDE_MAX_RANK];
    int reversed[RESTRIDE_MAX_RANK];
    restride_tensor out;

    for (int k = 0; k < RESTRIDE_MAX_RANK; k++) {
        sizes[k] = k == 0 || k == 30 || k == 63 ? 2 : 1;
        reversed[k] = RESTRIDE_MAX_RANK - 1 - k;
    }
    assert_ok(restride_expand(&out, &src, INTS(RESTRIDE_MAX_RANK), RESTRIDE_MAX_RANK, sizes));
    assert_ok(restride_permute(&out, &out, reversed));
    assert_ok(
        restride_collapse(&out, &out, 1, INTS(RESTRIDE_MAX_RANK), RESTRIDE_COPY_IF_NEEDED, NULL));
    assert_values(out, 0, 8, 4, 12, 2, 10, 6, 14);
    restride_release(&out);
}

TEST(sizes_may_point_into_the_result)
{
    restride_tensor tensor = over_counting(0, 3, DIMS(1, 2, 3), DIMS(0, 1, 2));

    assert_ok(restride_reshape(&tensor, &tensor, 2, tensor.sizes + 1, RESTRIDE_COPY_ALWAYS, NULL));
    assert_sizes(tensor, 2, 3);
    assert_values(tensor, 0, 2, 4, 1, 3, 5);
    restride_release(&tensor);
}

/* The descriptor stops at an inaccessible page, just after its last stride. */
TEST(entries_past_the_rank_are_never_read)
{
    struct guarded memory = guarded_map(offsetof(restride_tensor, strides[2]), true);
    restride_tensor *const src = (void *)memory.bytes;
    const int64_t buffer[] = {0, 1, 2, 3, 4, 5};
    restride_tensor out;

    for (int k = 0; k < RESTRIDE_MAX_RANK; k++)
        src->sizes[k] = INT64_MIN;
    assert_ok(restride_wrap(src, buffer, sizeof *buffer, 2, DIMS(2, 3)));
    assert_ok(restride_permute(src, src, INTS(1, 0)));
    assert_ok(restride_flip(&out, src, 0));
    assert_ok(restride_broadcast(&out, src, 3, DIMS(2, 3, 2)));
    assert_ok(restride_expand(&out, src, INTS(2, 1), 3, DIMS(3, 1, 2)));
    assert_ok(restride_collapse(&out, src, 1, INTS(2), RESTRIDE_COPY_IF_NEEDED, NULL));
    assert_values(out, 0, 3, 1, 4, 2, 5);
    restride_release(&out);
    guarded_unmap(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrap_describes_a_dense_buffer),
        cmocka_unit_test(layouts_need_no_data),
        cmocka_unit_test(dense_means_consecutive_in_row_major_order),
        cmocka_unit_test(slice_steps_either_way),
        cmocka_unit_test(flip_and_permute),
        cmocka_unit_test(broadcast_matches_from_the_last_dimension),
        cmocka_unit_test(mlir_expand_and_collapse_back),
        cmocka_unit_test(mlir_collapse_skips_a_unit_dimension),
        cmocka_unit_test(mlir_collapse_one_element),
        cmocka_unit_test(mlir_expand_rows_with_gaps),
        cmocka_unit_test(mlir_dense_result_copies_only_if_it_must),
        cmocka_unit_test(collapse_copies_across_a_gap_alone),
        cmocka_unit_test(the_stride_of_a_unit_dimension_means_nothing),
        cmocka_unit_test(a_new_unit_dimension_never_overflows),
        cmocka_unit_test(an_empty_tensor_is_a_view_whatever_else_it_holds),
        cmocka_unit_test(rank_64),
        cmocka_unit_test(sizes_may_point_into_the_result),
        cmocka_unit_test(entries_past_the_rank_are_never_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
