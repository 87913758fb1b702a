/* Particular compositions, with their right values. */
#include <stdlib.h>
#include <string.h>

#include <restride/operation.h>

#include "tests/api/helpers.h"

/* A transposed matrix of bytes becomes 4-bit elements at the start of its own buffer. */
static void narrow_in_own_buffer(const restride_conversion *conversion, int64_t src_offset,
                                 int divisor)
{
    enum { SIDE = 64, SIZE = SIDE * SIDE + 4096 };
    struct guarded buffer = guarded_map(SIZE, false);
    const restride_tensor src =
        make_tensor(buffer.bytes, 1, src_offset, 2, DIMS(SIDE, SIDE), DIMS(1, SIDE));
    const restride_tensor dst = DENSE(buffer.bytes, RESTRIDE_HALF_BYTE, SIDE, SIDE);
    unsigned char expected[SIZE];
    uint64_t seed = test_seed(1);

    for (int at = 0; at < SIZE; at++)
        expected[at] = buffer.bytes[at] = (unsigned char)(random_between(&seed, 0, 15) * divisor);
    for (int i = 0; i < SIDE * SIDE; i += 2)
        expected[i / 2] = (unsigned char)(*element_at(&src, i) / divisor |
                                          *element_at(&src, i + 1) / divisor << 4);
    assert_ok(restride_run(
        &(restride_operation){.dst = &dst, .src = &src, .conversion = conversion}, NULL));
    assert_memory_equal(buffer.bytes, expected, SIZE);
    guarded_unmap(&buffer);
}

TEST(transposed_bytes_become_4_bits_in_their_own_buffer)
{
    const restride_tensor scale = dense_tensor(&(float){4}, sizeof(float), 0, NULL);
    const restride_conversion cast = {.dst_type = RESTRIDE_U4, .src_type = RESTRIDE_U8};
    const restride_conversion quantise = {RESTRIDE_QUANTIZE, RESTRIDE_U4, RESTRIDE_U8,
                                          .scales = &scale, .scale_type = RESTRIDE_F32};
    const int64_t offsets[] = {0, 1, 1000, 2047, 4096};

    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        narrow_in_own_buffer(&cast, offsets[i], 1);
        narrow_in_own_buffer(&quantise, offsets[i], 4);
    }
}

TEST(bgra_becomes_normalised_rgb_planes)
{
    enum { HEIGHT = 37, WIDTH = 53 };
    static unsigned char pixels[HEIGHT][WIDTH][4];
    static float planes[3][HEIGHT][WIDTH];
    const restride_tensor src = DENSE(pixels, 1, HEIGHT, WIDTH, 4);
    const restride_tensor dst = make_tensor(planes, sizeof(float), 0, 3, DIMS(HEIGHT, WIDTH, 3),
                                            DIMS(WIDTH, 1, (int64_t)HEIGHT * WIDTH));
    const double scales[] = {0.5, 0.25, 0.125}, biases[] = {-1, -2, -3};
    restride_transform *normalise;
    uint64_t seed = test_seed(2);

    random_fill(&seed, pixels, sizeof pixels);
    memcpy(pixels, (unsigned char[]){8, 16, 32, 255}, 4);
    assert_ok(restride_transform_create(&normalise));
    assert_ok(restride_transform_set_scales(normalise, 2, 3, scales, biases));

    const restride_conversion conversion = {RESTRIDE_CONVERT, RESTRIDE_F32, RESTRIDE_U8,
                                            .transform = normalise};
    assert_ok(
        restride_run(&(restride_operation){RESTRIDE_OPERATION_TAKE, &dst, &src, .dim = 2,
                                           .indices = DIMS(2, 1, 0), .conversion = &conversion},
                     NULL));
    restride_transform_destroy(normalise);
    assert_true(planes[0][0][0] == 15 && planes[1][0][0] == 2 && planes[2][0][0] == -2);
    for (int c = 0; c < 3; c++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                assert_true(planes[c][y][x] == pixels[y][x][2 - c] * scales[c] + biases[c]);
}

/* Evenly spaced ones too, which make the put a copy. */
TEST(no_part_writes_indices_that_another_has_yet_to_read)
{
    int64_t table[] = {3, 2, 1, 0};
    const restride_tensor dst = DENSE(table, 8, 4), src = over_counting(100, 1, DIMS(4), DIMS(1));
    const restride_operation put = {RESTRIDE_OPERATION_PUT, &dst, &src, .indices = table};

    for (int part = 0; part < 2; part++)
        assert_int_equal(restride_run_part(&put, NULL, part, 2), RESTRIDE_ERR_OVERLAP);
    assert_numbers(table, 3, 2, 1, 0);
    assert_ok(restride_run(&put, NULL));
    assert_numbers(table, 103, 102, 101, 100);
}

/* ---- An allocator that calls the library ---- */

/* They are enough to replace all plans that the thread remembers. */
static void plan_other_layouts(void)
{
    static int64_t row[1024];

    for (int64_t length = 2; length < 400; length++) {
        const restride_tensor src = over_counting(0, 1, DIMS(length), DIMS(1 + length % 2));
        const restride_tensor dst = DENSE(row, 8, length);
        assert_ok(restride_copy(&dst, &src, NULL));
        assert_ok(restride_pad(&dst, &dst, DIMS(1), RESTRIDE_PAD_WRAP, NULL, NULL));
        assert_int_equal(row[0], (length - 1) * src.strides[0]);
    }
}

static void *allocate_busily(void *calls, size_t bytes, size_t alignment)
{
    ++*(int *)calls;
    plan_other_layouts();
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void free_busily(void *calls, void *block, size_t bytes)
{
    (void)calls, (void)bytes;
    plan_other_layouts();
    free(block);
}

TEST(an_allocator_may_call_the_library)
{
    enum { ROWS = 40, COLUMNS = 24, COUNT = ROWS * COLUMNS };
    static int64_t matrix[ROWS][COLUMNS], order[ROWS];
    const restride_tensor tensor = DENSE(matrix, 8, ROWS, COLUMNS);
    const restride_tensor counting = over_counting(0, 2, tensor.sizes, tensor.strides);
    const restride_conversion cast = {.dst_type = RESTRIDE_U64, .src_type = RESTRIDE_I64};
    /* Each moves the rows on by one: with a temporary, or in place. */
    const restride_operation operations[] = {
        {RESTRIDE_OPERATION_PAD, &tensor, &tensor, .before = DIMS(1, 0), .mode = RESTRIDE_PAD_WRAP,
         .conversion = &cast},
        {RESTRIDE_OPERATION_PAD, &tensor, &tensor, .before = DIMS(1, 0), .mode = RESTRIDE_PAD_WRAP},
        {RESTRIDE_OPERATION_TAKE, &tensor, &tensor, .indices = order}};
    restride_options *const options = eager_options(1);
    int calls = 0;

    for (int row = 0; row < ROWS; row++)
        order[row] = row - 1;
    assert_ok(restride_options_set_allocator(options, allocate_busily, free_busily, &calls));
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        naive_copy(&tensor, &counting);
        for (int times = 1; times <= 3; times++) { /* the later calls find their plan */
            calls = 0;
            assert_ok(restride_run(&operations[i], options));
            assert_true(calls > 0);
            for (int at = 0; at < COUNT; at++)
                assert_int_equal(matrix[(at / COLUMNS + times) % ROWS][at % COLUMNS], at);
        }
    }
    restride_options_destroy(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transposed_bytes_become_4_bits_in_their_own_buffer),
        cmocka_unit_test(bgra_becomes_normalised_rgb_planes),
        cmocka_unit_test(no_part_writes_indices_that_another_has_yet_to_read),
        cmocka_unit_test(an_allocator_may_call_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
