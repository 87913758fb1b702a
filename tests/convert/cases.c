/* Conversions that other libraries got wrong, and what restride_convert() refuses. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/convert/reference.h"
#include "tests/support/tunings.h"

static void bf16_rounds_alike_at_any_stride(void **state)
{
    static const uint32_t values[] = {0x3f808000, 0x3f818000, 0x3f80c000, 0x7f7fffff, 0x7f800001};
    static const uint16_t expected[] = {0x3f80, 0x3f82, 0x3f81, 0x7f80, 0x7fc0};

    (void)state;
    for (int64_t stride = 1; stride <= 2; stride++) {
        uint32_t in[10] = {0};
        uint16_t out[5] = {0};
        const restride_tensor dst = make_tensor(out, 2, 0, 1, DIMS(5), DIMS(1));
        const restride_tensor src = make_tensor(in, 4, 0, 1, DIMS(5), &stride);
        for (int64_t k = 0; k < 5; k++)
            in[k * stride] = values[k];
        assert_ok(restride_convert(&dst, RESTRIDE_BF16, &src, RESTRIDE_F32, NULL, TESTED_OPTIONS));
        assert_memory_equal(out, expected, sizeof out);
    }
}

static void a_zero_point_is_subtracted_after_widening(void **state)
{
    uint8_t in[51];

    for (size_t k = 0; k < sizeof in; k++)
        in[k] = (uint8_t)k;
    assert_ok(restride_transform_set_scale(*state, 1, -1));
    float out[17][3] = {{0}};
    const restride_tensor dst = make_tensor(out, 4, 0, 2, DIMS(17, 3), DIMS(3, 1));
    const restride_tensor src = make_tensor(in, 1, 0, 2, DIMS(17, 3), DIMS(1, 17));
    assert_ok(restride_convert(&dst, RESTRIDE_F32, &src, RESTRIDE_U8, *state, TESTED_OPTIONS));
    for (int i = 0; i < 17; i++)
        for (int j = 0; j < 3; j++)
            assert_true(out[i][j] == (float)(i + 17 * j - 1));
}

static void a_row_of_bytes_may_have_an_odd_pitch(void **state)
{
    enum { ROWS = 5, COLUMNS = 37, PITCH = 2 * COLUMNS + 3 };
    unsigned char in[ROWS][PITCH];
    double biases[COLUMNS];
    float out[COLUMNS][ROWS];
    uint64_t seed = test_seed(1);
    const restride_tensor dst = make_tensor(out, 4, 0, 2, DIMS(ROWS, COLUMNS), DIMS(1, ROWS));
    const restride_tensor src =
        make_tensor(in, 1, 0, 2, DIMS(ROWS, INT64_C(2) * COLUMNS), DIMS(PITCH, 1));

    random_fill(&seed, in, sizeof in);
    for (int j = 0; j < COLUMNS; j++)
        biases[j] = j;
    assert_ok(restride_transform_set_scales(*state, 1, COLUMNS, NULL, biases));
    assert_ok(restride_convert(&dst, RESTRIDE_F32, &src, RESTRIDE_U16, *state, TESTED_OPTIONS));
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            assert_true(out[j][i] == (float)get_element(in[i], RESTRIDE_U16, j) + (float)j);
}

static bool narrows_on_two_threads(void)
{
    enum { COUNT = 1 << 20 };
    static double in[COUNT];
    static float out[COUNT];
    const restride_tensor dst = make_tensor(out, 4, 0, 1, DIMS(COUNT), DIMS(1));
    const restride_tensor src = make_tensor(in, 8, 0, 1, DIMS(COUNT), DIMS(1));
    const restride_options options = {.max_threads = 2, .max_isa = tested_isa};

    for (int k = 0; k < COUNT; k++) {
        in[k] = k / 3.0;
        out[k] = -1;
    }
    bool right = !restride_convert(&dst, RESTRIDE_F32, &src, RESTRIDE_F64, NULL, &options);
    for (int k = 0; k < COUNT; k++)
        right &= out[k] == (float)in[k];
    return right;
}

static void a_forked_child_converts_too(void **state)
{
    int status = -1;

    (void)state;
    assert_true(narrows_on_two_threads());
    const pid_t child = fork();
    if (child == 0) {
        alarm(300); /* a hang must fail, not stall the run */
        _exit(!narrows_on_two_threads());
    }
    assert_true(child > 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void a_destination_that_overlaps_itself_is_written_in_order(void **state)
{
    uint8_t in[] = {1, 2, 3, 4, 5, 6};
    float out[4] = {0};
    const restride_tensor dst = make_tensor(out, 4, 0, 2, DIMS(2, 3), DIMS(1, 1));
    const restride_tensor src = make_tensor(in, 1, 0, 2, DIMS(2, 3), DIMS(3, 1));

    assert_ok(restride_transform_set_scales(*state, 1, 3, (double[]){1, 10, 100}, NULL));
    assert_ok(restride_convert(&dst, RESTRIDE_F32, &src, RESTRIDE_U8, *state, TESTED_OPTIONS));
    assert_memory_equal(out, ((float[]){1, 4, 50, 600}), sizeof out);
}

/* The deepest calls: a streamed transpose, through five kernels and a pattern of scales. */
static void *convert_through_every_buffer(void *transform)
{
    enum { ROWS = 300, COLUMNS = 200 };
    static uint8_t in[COLUMNS][ROWS];
    static int32_t out[ROWS][COLUMNS];
    const int64_t sizes[] = {ROWS, COLUMNS / 2, 2};
    const restride_tensor dst = make_tensor(out, 4, 0, 3, sizes, DIMS(COLUMNS, 2, 1));
    const restride_tensor src = make_tensor(in, 1, 0, 3, sizes, DIMS(1, INT64_C(2) * ROWS, ROWS));
    const restride_options options = {
        .max_threads = 1, .max_isa = tested_isa, .tuning = &tiny_tuning};
    double biases[COLUMNS / 2];
    uint64_t seed = test_seed(1);

    random_fill(&seed, in, sizeof in);
    for (int k = 0; k < COLUMNS / 2; k++)
        biases[k] = -k;
    bool right = !restride_transform_set_scales(transform, 1, COLUMNS / 2, NULL, biases) &&
                 !restride_transform_set_function(transform, RESTRIDE_RELU) &&
                 !restride_convert(&dst, RESTRIDE_I32, &src, RESTRIDE_U8, transform, &options);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            right &= out[i][j] == (in[j][i] > j / 2 ? in[j][i] - j / 2 : 0);
    return right ? transform : NULL;
}

static void a_stack_of_128_kib_is_enough(void **state)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;

    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, (size_t)128 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, convert_through_every_buffer, *state), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    pthread_attr_destroy(&attributes);
    assert_non_null(result);
}

static void an_empty_conversion_needs_no_data(void **state)
{
    const restride_tensor dst = make_tensor(NULL, 4, 0, 2, DIMS(3, 0), DIMS(0, 0));
    const restride_tensor src = make_tensor(NULL, 1, 0, 2, DIMS(3, 0), DIMS(0, 0));

    assert_ok(restride_transform_set_scales(*state, 1, 0, NULL, NULL));
    assert_ok(restride_convert(&dst, RESTRIDE_F32, &src, RESTRIDE_U8, *state, TESTED_OPTIONS));
}

/* Both the call and its plan must fail, and write nothing. */
static void assert_refused(const restride_tensor *dst, int to, const restride_tensor *src, int from,
                           const restride_transform *transform, restride_status status)
{
    restride_plan *plan = NULL;

    assert_int_equal(
        restride_convert(dst, (restride_type)to, src, (restride_type)from, transform, NULL),
        status);
    assert_int_equal(restride_plan_convert(&plan, dst, (restride_type)to, src, (restride_type)from,
                                           transform, NULL),
                     status);
    assert_null(plan);
    for (int k = 0; dst && k < 6; k++)
        assert_true(((const float *)dst->data)[k] == -1);
}

static void bad_conversions_are_refused(void **state)
{
    float out[] = {-1, -1, -1, -1, -1, -1};
    uint8_t in[] = {1, 2, 3, 4, 5, 6};
    const restride_tensor dst = make_tensor(out, 4, 0, 2, DIMS(2, 3), DIMS(3, 1));
    const restride_tensor src = make_tensor(in, 1, 0, 2, DIMS(2, 3), DIMS(3, 1));
    const restride_tensor tall = make_tensor(in, 1, 0, 2, DIMS(3, 2), DIMS(2, 1));
    const restride_tensor repeated = make_tensor(out, 4, 0, 2, DIMS(2, 3), DIMS(0, 1));

    assert_refused(NULL, RESTRIDE_F32, &src, RESTRIDE_U8, NULL, RESTRIDE_ERR_ARGUMENT);
    assert_refused(&dst, RESTRIDE_F32, NULL, RESTRIDE_U8, NULL, RESTRIDE_ERR_ARGUMENT);
    assert_refused(&dst, 99, &src, RESTRIDE_U8, NULL, RESTRIDE_ERR_ARGUMENT);
    assert_non_null(strstr(restride_last_error(), "dst_type is 99"));
    assert_refused(&dst, RESTRIDE_F32, &src, -1, NULL, RESTRIDE_ERR_ARGUMENT);
    assert_refused(&dst, RESTRIDE_F64, &src, RESTRIDE_U8, NULL, RESTRIDE_ERR_SHAPE);
    assert_refused(&dst, RESTRIDE_F32, &src, RESTRIDE_U16, NULL, RESTRIDE_ERR_SHAPE);
    assert_refused(&dst, RESTRIDE_F32, &tall, RESTRIDE_U8, NULL, RESTRIDE_ERR_SHAPE);
    assert_refused(&repeated, RESTRIDE_F32, &src, RESTRIDE_U8, NULL, RESTRIDE_ERR_OVERLAP);

    assert_ok(restride_transform_set_scales(*state, 0, 3, NULL, NULL));
    assert_refused(&dst, RESTRIDE_F32, &src, RESTRIDE_U8, *state, RESTRIDE_ERR_SHAPE);
    assert_ok(restride_transform_set_scales(*state, 2, 3, NULL, NULL));
    assert_refused(&dst, RESTRIDE_F32, &src, RESTRIDE_U8, *state, RESTRIDE_ERR_ARGUMENT);
    assert_int_equal(restride_plan_convert(NULL, &dst, RESTRIDE_F32, &src, RESTRIDE_U8, NULL, NULL),
                     RESTRIDE_ERR_ARGUMENT);
}

static void a_refused_setting_changes_nothing(void **state)
{
    restride_transform *const transform = *state;
    int16_t values[] = {-3, 5};
    const restride_tensor tensor = make_tensor(values, 2, 0, 1, DIMS(2), DIMS(1));

    assert_ok(restride_transform_set_function(transform, RESTRIDE_RELU));
    assert_ok(restride_transform_set_scales(transform, 0, 2, (double[]){2, 3}, NULL));

    const restride_status statuses[] = {
        restride_transform_create(NULL),
        restride_transform_set_scale(NULL, 1, 0),
        restride_transform_set_scales(NULL, 0, 1, NULL, NULL),
        restride_transform_set_function(NULL, RESTRIDE_RELU),
        restride_transform_set_scales(transform, -1, 1, NULL, NULL),
        restride_transform_set_scales(transform, RESTRIDE_MAX_RANK, 1, NULL, NULL),
        restride_transform_set_scales(transform, 0, -1, NULL, NULL),
        restride_transform_set_function(transform, (restride_function)10)};
    for (size_t k = 0; k < COUNT_OF(statuses); k++)
        assert_int_equal(statuses[k], RESTRIDE_ERR_ARGUMENT);
    assert_int_equal(restride_transform_set_scales(transform, 0, INT64_MAX, NULL, NULL),
                     RESTRIDE_ERR_OVERFLOW);
    restride_transform_destroy(NULL);

    assert_ok(restride_convert(&tensor, RESTRIDE_I16, &tensor, RESTRIDE_I16, transform, NULL));
    assert_memory_equal(values, ((int16_t[]){0, 15}), sizeof values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bf16_rounds_alike_at_any_stride),
        TRANSFORM_TEST(a_zero_point_is_subtracted_after_widening),
        TRANSFORM_TEST(a_row_of_bytes_may_have_an_odd_pitch),
        cmocka_unit_test(a_forked_child_converts_too),
        TRANSFORM_TEST(a_destination_that_overlaps_itself_is_written_in_order),
        TRANSFORM_TEST(a_stack_of_128_kib_is_enough),
        TRANSFORM_TEST(an_empty_conversion_needs_no_data),
        TRANSFORM_TEST(bad_conversions_are_refused),
        TRANSFORM_TEST(a_refused_setting_changes_nothing),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
