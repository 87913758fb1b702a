/* A plan's memory follows the rank and the number of layouts, and work in place takes little. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include <restride/operation.h>

#include "src/base/options.h"
#include "tests/api/helpers.h"

/* Volatile, since the compiler takes it that malloc() changes no variable. */
static volatile struct {
    int64_t bytes, peak;
} heap;

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(free) __real_free, __wrap_free;

void *__wrap_malloc(size_t size)
{
    void *const block = __real_malloc(size);

    heap.bytes += (int64_t)malloc_usable_size(block);
    if (heap.bytes > heap.peak)
        heap.peak = heap.bytes;
    return block;
}

void __wrap_free(void *block)
{
    heap.bytes -= (int64_t)malloc_usable_size(block);
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

/* The most that it holds from malloc() at any time. */
static size_t bytes_to_plan(const restride_operation *operation)
{
    restride_plan *plan;

    heap.bytes = heap.peak = 0;
    assert_ok(restride_plan_operation(&plan, operation, NULL));
    restride_plan_destroy(plan);
    assert_true(heap.peak > 0);
    return (size_t)heap.peak;
}

static size_t bytes_to_run(const restride_operation *operation)
{
    heap.bytes = heap.peak = 0;
    assert_ok(restride_run(operation,
                           &(restride_options){1, rsd_default_options.max_isa, .tuning = NULL}));
    return (size_t)heap.peak;
}

static void assert_plans_in_a_mib(const restride_operation *operation)
{
    assert_in_range(bytes_to_plan(operation), 0, MIB - 1);
    assert_in_range(bytes_to_run(operation), 0, MIB - 1);
}

/* Of random bytes. The first `outer` dimensions have one size, and the rest another. */
static restride_tensor cube(int outer, int64_t outer_size, int inner, int64_t inner_size)
{
    int64_t sizes[RESTRIDE_MAX_RANK];
    uint64_t seed = test_seed((uint64_t)outer_size);
    restride_tensor tensor;

    for (int k = 0; k < outer + inner; k++)
        sizes[k] = k < outer ? outer_size : inner_size;
    assert_ok(restride_allocate(&tensor, 1, outer + inner, sizes, NULL));
    random_fill(&seed, tensor.data, (size_t)element_count(&tensor));
    return tensor;
}

static const int64_t ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

TEST(a_roll_of_23_axes)
{
    restride_tensor src = cube(23, 2, 0, 0), dst = cube(0, 0, 23, 2);
    const unsigned char *const from = src.data, *const to = dst.data;
    int wrong = 0;

    assert_plans_in_a_mib(&(restride_operation){RESTRIDE_OPERATION_PAD, &dst, &src, .before = ones,
                                                .mode = RESTRIDE_PAD_WRAP});
    for (int at = 0; at < 1 << 23; at++)
        wrong += to[at] != from[(1 << 23) - 1 - at];
    assert_int_equal(wrong, 0);
    restride_release(&src);
    restride_release(&dst);
}

/* Each axis of 2 gets a leading border. With a trailing one too, it is only planned. */
TEST(an_edge_pad_of_13_axes)
{
    restride_tensor src = cube(13, 2, 0, 0), dst = cube(13, 3, 0, 0), wider;
    restride_operation pad = {RESTRIDE_OPERATION_PAD, &dst, &src, .before = ones,
                              .mode = RESTRIDE_PAD_EDGE};
    int wrong = 0;

    assert_plans_in_a_mib(&pad);
    for (int64_t at = element_count(&dst) - 1; at >= 0; at--) {
        int64_t from = 0;
        for (int64_t k = 0, rest = at; k < 13; k++, rest /= 3)
            from += (int64_t)(rest % 3 == 2) << k;
        wrong += ((unsigned char *)dst.data)[at] != ((unsigned char *)src.data)[from];
    }
    assert_int_equal(wrong, 0);

    wider = DENSE(NULL, 1, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4);
    pad.dst = &wider;
    for (pad.mode = RESTRIDE_PAD_CONSTANT; pad.mode <= RESTRIDE_PAD_WRAP; pad.mode++)
        assert_in_range(bytes_to_plan(&pad), 0, MIB - 1);
    restride_release(&src);
    restride_release(&dst);
}

TEST(a_pack_of_10_ragged_axes)
{
    enum { RANK = 10 };
    restride_tensor plain = cube(RANK, 3, 0, 0), packed = cube(RANK, 2, RANK, 2),
                    back = cube(0, 0, RANK, 3);
    const int *const dims = INTS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    int wrong = 0;

    assert_plans_in_a_mib(&(restride_operation){RESTRIDE_OPERATION_PACK, &packed, &plain, RANK,
                                                .dims = dims, .value = "v"});
    for (int at = 0; at < 1 << 2 * RANK; at++) {
        const int tiles = at >> RANK, within = at % (1 << RANK);
        int from = 0;
        for (int k = RANK - 1; k >= 0; k--)
            from = 3 * from + 2 * (tiles >> k & 1) + (within >> k & 1);
        wrong += ((char *)packed.data)[at] != (tiles & within ? 'v' : ((char *)plain.data)[from]);
    }
    assert_int_equal(wrong, 0);
    assert_plans_in_a_mib(
        &(restride_operation){RESTRIDE_OPERATION_UNPACK, &back, &packed, RANK, .dims = dims});
    assert_memory_equal(back.data, plain.data, (size_t)element_count(&plain));
    restride_release(&plain);
    restride_release(&packed);
    restride_release(&back);
}

TEST(a_stack_of_100000_arrays)
{
    enum { COUNT = 100000, LITTLE = COUNT }; /* less than a byte for each */
    static int16_t arrays[COUNT][3], back[COUNT][3];
    static float rows[COUNT][3];
    static void *addresses[COUNT];
    const restride_tensor one = DENSE(NULL, 2, 1, 3), all = DENSE(rows, 4, COUNT, 3);
    const restride_operation stack = {
        RESTRIDE_OPERATION_CONCAT,
        &all,
        &one,
        COUNT,
        addresses,
        .conversion = &(restride_conversion){.dst_type = RESTRIDE_F32, .src_type = RESTRIDE_I16}};
    const restride_operation unstack = {
        RESTRIDE_OPERATION_SPLIT,
        &one,
        &all,
        COUNT,
        addresses,
        .conversion = &(restride_conversion){.dst_type = RESTRIDE_I16, .src_type = RESTRIDE_F32}};
    uint64_t seed = test_seed(3);

    random_fill(&seed, arrays, sizeof arrays);
    for (int i = 0; i < COUNT; i++)
        addresses[i] = arrays[i * 7 % COUNT];
    assert_in_range(bytes_to_plan(&stack), 0, LITTLE);
    assert_int_equal(bytes_to_run(&stack), 0);
    for (int i = 0; i < 3 * COUNT; i++)
        assert_true(rows[i / 3][i % 3] == arrays[i / 3 * 7 % COUNT][i % 3]);

    for (int i = 0; i < COUNT; i++)
        addresses[i] = back[i * 7 % COUNT];
    assert_in_range(bytes_to_plan(&unstack), 0, LITTLE);
    assert_int_equal(bytes_to_run(&unstack), 0);
    assert_memory_equal(back, arrays, sizeof arrays);
}

/* ---- In place ---- */

static void *allocate_and_count(void *total, size_t bytes, size_t alignment)
{
    *(size_t *)total += bytes;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void free_block(void *total, void *block, size_t bytes)
{
    (void)total, (void)bytes;
    free(block);
}

/* Of temporaries. */
static size_t extra_bytes(const restride_operation *operation)
{
    restride_options *options;
    size_t total = 0;

    assert_ok(restride_options_create(&options));
    assert_ok(restride_options_set_allocator(options, allocate_and_count, free_block, &total));
    assert_ok(restride_run(operation, options));
    restride_options_destroy(options);
    return total;
}

/* Element (y, x) comes from (rows[y], x - shift). It is a take, if `before` is NULL. */
static void check_in_place(int64_t height, int64_t width, const int64_t *before)
{
    uint32_t *const matrix = calloc((size_t)(height * width), sizeof *matrix);
    int64_t *const rows = malloc((size_t)height * sizeof *rows), wrong = 0;
    const int64_t shift = before ? before[1] : 0;
    const restride_tensor tensor = DENSE(matrix, sizeof *matrix, height, width);
    uint64_t seed = test_seed(4);

    assert_true(matrix && rows);
    for (int64_t at = 0; at < height * width; at++)
        matrix[at] = (uint32_t)at;
    for (int64_t y = 0; y < height; y++) {
        const int64_t other = before ? y : random_between(&seed, 0, y);
        rows[y] = y;
        rows[y] = rows[other];
        rows[other] = before ? (y - before[0] + height) % height : y;
    }

    const restride_operation operation = {before ? RESTRIDE_OPERATION_PAD : RESTRIDE_OPERATION_TAKE,
                                          &tensor,
                                          &tensor,
                                          .indices = rows,
                                          .before = before,
                                          .mode = RESTRIDE_PAD_WRAP};
    assert_in_range(extra_bytes(&operation), 0, (size_t)(height * width) * sizeof *matrix / 20);
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++)
            wrong += matrix[y * width + x] !=
                     rows[y] * width + (x < shift ? x - shift + width : x - shift);
    assert_int_equal(wrong, 0);
    free(matrix);
    free(rows);
}

TEST(a_roll_in_place_takes_a_twentieth_at_most)
{
    check_in_place(1, 2 << 20, DIMS(0, 3));
    check_in_place(2048, 1024, DIMS(3, 0));
    check_in_place(1501, 1399, DIMS(700, 3));
    check_in_place(3, 700001, DIMS(1, 0));
    check_in_place(700001, 3, DIMS(0, 1));
}

TEST(a_shuffle_in_place_takes_a_twentieth_at_most)
{
    check_in_place(2048, 1024, NULL);
    check_in_place(7, 300007, NULL);
    check_in_place(700001, 3, NULL);
}

TEST(columns_of_4_bits_need_no_temporary)
{
    enum { ROWS = 1000, PITCH = 1024, WIDTH = 500, PARTS = 3 };
    static unsigned char matrix[ROWS][PITCH / 2], expected[ROWS][PITCH / 2];
    const restride_tensor src =
        make_tensor(matrix, RESTRIDE_HALF_BYTE, 0, 2, DIMS(ROWS, WIDTH), DIMS(PITCH, 1));
    const restride_tensor dst =
        make_tensor(matrix, RESTRIDE_HALF_BYTE, 512, 2, src.sizes, src.strides);
    const restride_operation copy = {.dst = &dst, .src = &src};
    uint64_t seed = test_seed(5);
    restride_plan *plan;

    assert_ok(restride_plan_operation(&plan, &copy, NULL));
    for (int way = 0; way < 3; way++) {
        random_fill(&seed, matrix, sizeof matrix);
        memcpy(expected, matrix, sizeof matrix);
        for (int row = 0; row < ROWS; row++)
            memcpy(&expected[row][512 / 2], matrix[row], WIDTH / 2);
        if (way == 0)
            assert_int_equal(extra_bytes(&copy), 0);
        for (int part = 0; way > 0 && part < PARTS; part++)
            assert_ok(way == 1 ? restride_run_part(&copy, NULL, part, PARTS)
                               : restride_plan_run_part(plan, matrix, matrix, part, PARTS));
        assert_memory_equal(matrix, expected, sizeof matrix);
    }
    restride_plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_roll_of_23_axes),
        cmocka_unit_test(an_edge_pad_of_13_axes),
        cmocka_unit_test(a_pack_of_10_ragged_axes),
        cmocka_unit_test(a_stack_of_100000_arrays),
        cmocka_unit_test(a_roll_in_place_takes_a_twentieth_at_most),
        cmocka_unit_test(a_shuffle_in_place_takes_a_twentieth_at_most),
        cmocka_unit_test(columns_of_4_bits_need_no_temporary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
