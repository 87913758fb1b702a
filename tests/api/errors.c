/* Each refusal, its status and its message. None may change the result. */
#include <pthread.h>
#include <string.h>

#include "tests/api/helpers.h"

#define ARGUMENT RESTRIDE_ERR_ARGUMENT
#define SHAPE RESTRIDE_ERR_SHAPE
#define OVERFLOWS RESTRIDE_ERR_OVERFLOW
#define ANY RESTRIDE_COPY_IF_NEEDED
#define VAST (INT64_C(1) << 40)

static restride_tensor out, before;

#define assert_refused(call, status, message)                                                      \
    do {                                                                                           \
        memset(&out, 0xa5, sizeof out);                                                            \
        memset(&before, 0xa5, sizeof before);                                                      \
        assert_fails(call, status, message);                                                       \
        assert_memory_equal(&out, &before, sizeof out);                                            \
    } while (0)

static restride_tensor four_by_six(void)
{
    return over_counting(0, 2, DIMS(4, 6), DIMS(6, 1));
}

static void assert_every_view_refuses(restride_tensor *result, const restride_tensor *src,
                                      restride_status status, const char *message)
{
    assert_refused(restride_slice(result, src, 0, 0, 1, 1), status, message);
    assert_refused(restride_flip(result, src, 0), status, message);
    assert_refused(restride_permute(result, src, INTS(1, 0)), status, message);
    assert_refused(restride_broadcast(result, src, 2, DIMS(4, 6)), status, message);
    assert_refused(restride_expand(result, src, INTS(1, 1), 2, DIMS(4, 6)), status, message);
    assert_refused(restride_reshape(result, src, 1, DIMS(-1), ANY, NULL), status, message);
    assert_refused(restride_collapse(result, src, 1, INTS(2), ANY, NULL), status, message);
}

TEST(null_arguments)
{
    restride_tensor src = four_by_six();

    assert_every_view_refuses(NULL, &src, ARGUMENT, "out is NULL");
    assert_every_view_refuses(&out, NULL, ARGUMENT, "the source is NULL");
    assert_refused(restride_wrap(NULL, "", 1, 0, NULL), ARGUMENT, "out is NULL");
    assert_refused(restride_allocate(NULL, 1, 0, NULL, NULL), ARGUMENT, "out is NULL");
    assert_refused(restride_wrap(&out, "", 1, 1, NULL), ARGUMENT, "sizes is NULL");
    assert_refused(restride_reshape(&out, &src, 1, NULL, ANY, NULL), ARGUMENT, "sizes is NULL");
    assert_refused(restride_permute(&out, &src, NULL), ARGUMENT, "order is NULL");
    assert_refused(restride_collapse(&out, &src, 1, NULL, ANY, NULL), ARGUMENT,
                   "group_lengths is NULL");
    assert_refused(restride_expand(&out, &src, NULL, 2, DIMS(4, 6)), ARGUMENT,
                   "group_lengths is NULL");
    src.data = NULL;
    assert_refused(restride_reshape(&out, &src, 1, DIMS(24), ANY, NULL), ARGUMENT,
                   "the source has elements, but its data is NULL");
}

TEST(invalid_sources)
{
    const char *const overflow = "the bytes of the source (4x6) overflow 64 bits";
    restride_tensor src = four_by_six();

    src.rank = 65;
    assert_every_view_refuses(&out, &src, ARGUMENT, "the source has rank 65; it must be 0 to 64");
    src = over_counting(0, 2, DIMS(4, -6), DIMS(6, 1));
    assert_every_view_refuses(&out, &src, ARGUMENT,
                              "dimension 1 of the source has negative size -6");
    src = make_tensor(src.data, 0, 0, 2, DIMS(4, 6), DIMS(6, 1));
    assert_every_view_refuses(&out, &src, ARGUMENT, "the source has element size 0");
    src = over_counting(0, 2, DIMS(4, 6), DIMS(INT64_MIN, 1));
    assert_every_view_refuses(&out, &src, OVERFLOWS, overflow);
    src = over_counting(INT64_MAX / 8, 2, DIMS(4, 6), DIMS(6, 1));
    assert_every_view_refuses(&out, &src, OVERFLOWS, overflow);
}

TEST(invalid_new_tensors)
{
    assert_refused(restride_wrap(&out, "", 1, -1, NULL), ARGUMENT,
                   "the result has rank -1; it must be 0 to 64");
    assert_refused(restride_wrap(&out, "", 0, 0, NULL), ARGUMENT, "the result has element size 0");
    assert_refused(restride_allocate(&out, 1, 2, DIMS(3, -1), NULL), ARGUMENT,
                   "dimension 1 of the result has negative size -1");
    assert_refused(restride_allocate(&out, 1 << 30, 1, DIMS(VAST), NULL), OVERFLOWS,
                   "the bytes of the result (1099511627776) overflow 64 bits");
    assert_refused(restride_allocate(&out, 1 << 20, 1, DIMS(VAST), NULL), RESTRIDE_ERR_NO_MEMORY,
                   "cannot allocate 1152921504606846976 bytes");
    assert_refused(restride_allocate(&out, 1, 1, DIMS(INT64_MAX), NULL), RESTRIDE_ERR_NO_MEMORY,
                   "cannot allocate 9223372036854775807 bytes");
}

TEST(bad_slices)
{
    const restride_tensor src = four_by_six();
    const int64_t out_of_range[][3] = {
        {-1, 1, 1}, {6, 1, 1},         {0, 7, 1},         {1, 3, -1},
        {0, 4, 2},  {5, 2, INT64_MAX}, {0, 3, INT64_MIN}, {0, INT64_MAX, 4},
    };

    assert_refused(restride_slice(&out, &src, 2, 0, 1, 1), ARGUMENT,
                   "the source has rank 2, and no dimension 2");
    assert_refused(restride_flip(&out, &src, -1), ARGUMENT,
                   "the source has rank 2, and no dimension -1");
    assert_refused(restride_slice(&out, &src, 0, 1, 2, 0), ARGUMENT,
                   "cannot slice dimension 0 (size 4) with start 1, count 2 and step 0: "
                   "the step is 0");
    assert_refused(restride_slice(&out, &src, 0, 1, -2, 1), ARGUMENT,
                   "cannot slice dimension 0 (size 4) with start 1, count -2 and step 1: "
                   "the count is negative");
    for (size_t k = 0; k < COUNT_OF(out_of_range); k++) {
        const int64_t *const slice = out_of_range[k];
        assert_int_equal(restride_slice(&out, &src, 1, slice[0], slice[1], slice[2]), ARGUMENT);
        assert_non_null(strstr(restride_last_error(), "an index is out of range"));
    }
}

TEST(bad_orders_and_broadcasts)
{
    const restride_tensor src = four_by_six();

    assert_refused(restride_permute(&out, &src, INTS(0, 2)), ARGUMENT,
                   "order[1] is 2, but the source has rank 2");
    assert_refused(restride_permute(&out, &src, INTS(-1, 0)), ARGUMENT,
                   "order[0] is -1, but the source has rank 2");
    assert_refused(restride_permute(&out, &src, INTS(1, 1)), ARGUMENT,
                   "order[1] repeats dimension 1");
    assert_refused(restride_broadcast(&out, &src, 1, DIMS(6)), SHAPE,
                   "cannot broadcast 4x6 to 6, which has a lower rank");
    assert_refused(restride_broadcast(&out, &src, 3, DIMS(2, 8, 6)), SHAPE,
                   "cannot broadcast 4x6 to 2x8x6: dimension 0 has size 4, not 1 or 8");
    assert_refused(restride_broadcast(&out, &src, 3, DIMS(INT64_MAX, 4, 6)), OVERFLOWS,
                   "the bytes of the result (9223372036854775807x4x6) overflow 64 bits");
}

TEST(bad_reshapes)
{
    const restride_tensor src = four_by_six();

    assert_refused(restride_reshape(&out, &src, 2, DIMS(5, 5), ANY, NULL), SHAPE,
                   "cannot reshape 4x6 (24 elements) to 5x5 (25)");
    assert_refused(restride_reshape(&out, &src, 2, DIMS(5, -1), ANY, NULL), SHAPE,
                   "cannot reshape 4x6 (24 elements) to 5x-1: 24 is not a multiple of 5");
    assert_refused(restride_reshape(&out, &src, 2, DIMS(-1, -1), ANY, NULL), ARGUMENT,
                   "cannot reshape 4x6 (24 elements) to -1x-1: only one size may be -1");
    assert_refused(restride_reshape(&out, &src, 2, DIMS(-4, -6), ANY, NULL), ARGUMENT,
                   "cannot reshape 4x6 (24 elements) to -4x-6: size -4 is negative");
    assert_refused(restride_reshape(&out, &src, 3, DIMS(VAST, VAST, -1), ANY, NULL), OVERFLOWS,
                   "cannot reshape 4x6 (24 elements) to 1099511627776x1099511627776x-1: "
                   "the product overflows 64 bits");
    assert_refused(restride_reshape(&out, &src, 65, DIMS(24), ANY, NULL), ARGUMENT,
                   "the result has rank 65; it must be 0 to 64");
    assert_refused(restride_reshape(&out, &src, 1, DIMS(24), (restride_copy_mode)4, NULL), ARGUMENT,
                   "4 is not a copy mode");
}

TEST(bad_groups)
{
    const restride_tensor src = four_by_six(), scalar = over_counting(0, 0, NULL, NULL);
    const restride_tensor empty = over_counting(0, 3, DIMS(0, VAST, VAST), DIMS(1, 1, 1));

    assert_refused(restride_collapse(&out, &src, 2, INTS(2, 0), ANY, NULL), ARGUMENT,
                   "group 1 has length 0; it must be 1 or more");
    assert_refused(restride_collapse(&out, &src, 1, INTS(1), ANY, NULL), ARGUMENT,
                   "the group lengths add up to 1, but the source has rank 2");
    assert_refused(restride_collapse(&out, &src, 3, INTS(INT32_MAX, INT32_MAX, 4), ANY, NULL),
                   ARGUMENT, "the group lengths add up to 4294967298, but the source has rank 2");
    assert_refused(restride_collapse(&out, &src, 0, NULL, ANY, NULL), SHAPE,
                   "cannot reshape 4x6 (24 elements) to a scalar (1)");
    assert_refused(restride_collapse(&out, &empty, 2, INTS(1, 2), ANY, NULL), OVERFLOWS,
                   "the size of group 1 (1099511627776x1099511627776) overflows 64 bits");

    assert_refused(restride_expand(&out, &src, INTS(1, 1), 3, DIMS(4, 2, 3)), ARGUMENT,
                   "the group lengths add up to 2, but the result has rank 3");
    assert_refused(restride_expand(&out, &src, INTS(2, 1), 3, DIMS(2, 3, 4)), SHAPE,
                   "cannot expand dimension 0 (size 4) to 2x3 (6)");
    assert_refused(restride_expand(&out, &src, INTS(1, 2), 3, DIMS(4, -1, 4)), SHAPE,
                   "cannot expand dimension 1 (size 6) to -1x4: 6 is not a multiple of 4");
    assert_refused(restride_expand(&out, &scalar, NULL, 2, DIMS(1, 2)), SHAPE,
                   "cannot reshape a scalar (1 element) to 1x2 (2)");
}

TEST(a_needed_copy_names_the_dimensions)
{
    const restride_tensor src = over_counting(0, 4, DIMS(3, 4, 1, 2), DIMS(100, 8, 2, 1));

    assert_refused(restride_collapse(&out, &src, 2, INTS(1, 3), RESTRIDE_COPY_NEVER, NULL),
                   RESTRIDE_ERR_NEEDS_COPY,
                   "cannot view 3x4x1x2 as 3x8: dimensions 1 and 3 do not merge: "
                   "stride 8 is not 2 * 1");
}

TEST(bad_options)
{
    restride_options *options;

    assert_fails(restride_options_create(NULL), ARGUMENT, "out is NULL");
    assert_fails(restride_options_set_threads(NULL, 1), ARGUMENT, "options is NULL");
    assert_fails(restride_options_set_isa(NULL, NULL), ARGUMENT, "options is NULL");
    assert_fails(restride_options_set_allocator(NULL, NULL, NULL, NULL), ARGUMENT,
                 "options is NULL");

    assert_ok(restride_options_create(&options));
    assert_fails(restride_options_set_threads(options, -1), ARGUMENT,
                 "the thread cap is -1; it must be 0 or more");
    assert_fails(restride_options_set_isa(options, "sse"), ARGUMENT,
                 "unknown instruction set \"sse\": use portable, avx2, avx512 or neon");
    restride_options_destroy(options);
    restride_options_destroy(NULL);
}

static void *fail_elsewhere(void *starts_empty)
{
    *(bool *)starts_empty = *restride_last_error() == '\0';
    restride_wrap(NULL, "", 1, 0, NULL);
    return NULL;
}

TEST(a_message_lasts_until_this_thread_fails_again)
{
    bool starts_empty = false;
    pthread_t thread;

    assert_int_equal(restride_flip(&out, NULL, 0), ARGUMENT);
    assert_ok(restride_wrap(&out, "", 1, 0, NULL));
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, &starts_empty), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_true(starts_empty);
    assert_string_equal(restride_last_error(), "the source is NULL");
}

TEST(a_layer_can_add_to_the_message)
{
    assert_fails(restride_options_create(NULL), RESTRIDE_ERR_ARGUMENT, "out is NULL");
    restride_set_error("step %d: %s", 3, restride_last_error());
    assert_string_equal(restride_last_error(), "step 3: out is NULL");
}

TEST(the_longest_message_keeps_its_reason)
{
    int64_t sizes[RESTRIDE_MAX_RANK] = {0};

    for (int k = 1; k < RESTRIDE_MAX_RANK; k++)
        sizes[k] = INT64_MAX;
    const restride_tensor src = over_counting(0, RESTRIDE_MAX_RANK, sizes, sizes);
    sizes[1] = -1;
    assert_int_equal(restride_reshape(&out, &src, RESTRIDE_MAX_RANK, sizes, ANY, NULL), ARGUMENT);
    assert_non_null(strstr(restride_last_error(), "...: -1 is ambiguous beside a size of 0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_arguments),
        cmocka_unit_test(invalid_sources),
        cmocka_unit_test(invalid_new_tensors),
        cmocka_unit_test(bad_slices),
        cmocka_unit_test(bad_orders_and_broadcasts),
        cmocka_unit_test(bad_reshapes),
        cmocka_unit_test(bad_groups),
        cmocka_unit_test(a_needed_copy_names_the_dimensions),
        cmocka_unit_test(bad_options),
        cmocka_unit_test(a_message_lasts_until_this_thread_fails_again),
        cmocka_unit_test(a_layer_can_add_to_the_message),
        cmocka_unit_test(the_longest_message_keeps_its_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
