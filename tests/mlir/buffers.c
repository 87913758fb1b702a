/* The allocation hooks, descriptors, and reshape by a shape operand. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <restride/mlir.h>

#include "tests/support/support.h"

enum { MIB = 1 << 20 };

typedef RESTRIDE_MEMREF(1) memref1;
typedef RESTRIDE_MEMREF(2) memref2;

static int32_t counting[24] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                               12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23};
static memref2 window = {counting, counting, 11, {2, 3}, {12, -2}};
static const restride_unranked_memref unranked_window = {2, &window};
static const int32_t window_values[] = {11, 9, 7, 23, 21, 19};

static void assert_fails(restride_status status, restride_status expected, const char *words)
{
    assert_int_equal(status, expected);
    if (!strstr(restride_last_error(), words))
        fail_msg("\"%s\" lacks \"%s\"", restride_last_error(), words);
}

static void test_hooks_align(void **state)
{
    static const size_t sizes[] = {1, 100, MIB - 1, MIB, (size_t)3 * MIB + 1};

    (void)state;
    for (size_t k = 0; k < COUNT_OF(sizes); k++)
        for (size_t alignment = 1; alignment <= (size_t)4 * MIB; alignment *= 4) {
            char *const block = alignment == 1
                                    ? _mlir_memref_to_llvm_alloc(sizes[k])
                                    : _mlir_memref_to_llvm_aligned_alloc(alignment, sizes[k]);
            assert_non_null(block);
            assert_int_equal((uintptr_t)block % alignment, 0);
            block[0] = block[sizes[k] - 1] = 1;
            _mlir_memref_to_llvm_free(block);
        }
    assert_null(_mlir_memref_to_llvm_aligned_alloc(24, 48));
    assert_null(_mlir_memref_to_llvm_aligned_alloc(0, 48));
}

static void test_free_hook_takes_heap_pointers(void **state)
{
    (void)state;
    restride_cache_trim(0);
    _mlir_memref_to_llvm_free(NULL);
    _mlir_memref_to_llvm_free(malloc(10));
    _mlir_memref_to_llvm_free(malloc((size_t)64 * MIB));
    assert_int_equal(restride_cache_trim(SIZE_MAX), 0);
}

static void test_large_blocks_use_the_cache(void **state)
{
    const size_t bytes = (size_t)64 * MIB, limit = restride_cache_set_limit(2 * bytes);
    restride_tensor tensor;

    (void)state;
    assert_ok(restride_allocate(&tensor, bytes, 0, NULL, NULL));
    restride_release(&tensor);
    const bool caches = restride_cache_trim(SIZE_MAX) > 0; /* not under a memory checker */
    restride_cache_trim(0);

    _mlir_memref_to_llvm_free(_mlir_memref_to_llvm_alloc(bytes));
    const size_t cached = restride_cache_trim(SIZE_MAX);
    restride_cache_set_limit(limit);
    if (!caches)
        skip();
    assert_true(cached >= bytes);
}

struct keeper {
    size_t count;
    int wrong;
};

static void *keep_blocks(void *argument)
{
    struct keeper *const keeper = argument;
    void **blocks[1100];

    for (size_t k = 0; k < keeper->count; k++) {
        blocks[k] = _mlir_memref_to_llvm_alloc(MIB);
        if (blocks[k])
            *blocks[k] = &blocks[k];
    }
    for (size_t k = 0; k < keeper->count; k++) {
        keeper->wrong += !blocks[k] || *blocks[k] != &blocks[k];
        _mlir_memref_to_llvm_free(blocks[k]);
    }
    return NULL;
}

/* The first thread keeps more blocks than the hooks' table has room for. */
static void test_many_blocks_on_threads(void **state)
{
    struct keeper keepers[] = {{1100, 0}, {100, 0}, {100, 0}};
    pthread_t threads[COUNT_OF(keepers)];

    (void)state;
    for (size_t k = 0; k < COUNT_OF(threads); k++)
        assert_int_equal(pthread_create(&threads[k], NULL, keep_blocks, &keepers[k]), 0);
    for (size_t k = 0; k < COUNT_OF(threads); k++) {
        pthread_join(threads[k], NULL);
        assert_int_equal(keepers[k].wrong, 0);
    }
}

/* Checks that it is the window's values in a fresh buffer, and frees that. */
static void take_fresh_window(const memref2 *memref, int64_t rows, int64_t columns)
{
    const memref2 expected = {memref->allocated, memref->aligned, 0, {rows, columns}, {columns, 1}};

    assert_memory_equal(memref, &expected, sizeof expected);
    assert_int_equal((uintptr_t)memref->aligned % 64, 0);
    assert_memory_equal(memref->aligned, window_values, sizeof window_values);
    free(memref->allocated);
}

static void test_descriptors(void **state)
{
    memref2 ranked, borrowed = window;
    restride_unranked_memref unranked;
    restride_tensor tensor;

    (void)state;
    borrowed.allocated = NULL;
    assert_ok(restride_from_memref(&tensor, &window, 2, sizeof(int32_t)));
    assert_null(tensor.allocation);
    for (int flat = 0; flat < 6; flat++)
        assert_ptr_equal(element_at(&tensor, flat), &counting[window_values[flat]]);
    assert_ok(restride_to_memref(&ranked, &tensor, 0));
    assert_memory_equal(&ranked, &borrowed, sizeof ranked);
    assert_ok(restride_to_memref(&ranked, &tensor, 1));
    take_fresh_window(&ranked, 2, 3);

    assert_ok(restride_from_unranked_memref(&tensor, &unranked_window, sizeof(int32_t)));
    assert_ok(restride_to_unranked_memref(&unranked, &tensor, 0));
    assert_int_equal(unranked.rank, 2);
    assert_memory_equal(unranked.descriptor, &borrowed, sizeof borrowed);
    free(unranked.descriptor);
    assert_ok(restride_to_unranked_memref(&unranked, &tensor, 1));
    take_fresh_window(unranked.descriptor, 2, 3);
    free(unranked.descriptor);

    tensor.sizes[0] = 0;
    assert_ok(restride_to_memref(&ranked, &tensor, 1));
    assert_true(!ranked.allocated && !ranked.aligned && ranked.sizes[0] == 0);
}

static void test_rank_0_descriptor_is_short(void **state)
{
    struct guarded scalar = guarded_map(2 * sizeof(void *) + sizeof(int64_t), true);
    restride_tensor tensor = make_tensor(counting, sizeof(int32_t), 5, 0, NULL, NULL);

    (void)state;
    assert_ok(restride_to_memref(scalar.bytes, &tensor, 0));
    assert_ok(restride_from_memref(&tensor, scalar.bytes, 0, sizeof(int32_t)));
    assert_ptr_equal(element_at(&tensor, 0), &counting[5]);
    guarded_unmap(&scalar);
}

static void test_bad_descriptors(void **state)
{
    const restride_status argument = RESTRIDE_ERR_ARGUMENT;
    const restride_unranked_memref wraps = {(INT64_C(1) << 32) + 2, &window};
    restride_unranked_memref unranked = {7, NULL};
    restride_tensor tensor = make_tensor(NULL, 4, 0, 1, DIMS(3), DIMS(1));
    memref1 ranked = {.offset = 7};

    (void)state;
    assert_fails(restride_from_memref(NULL, &window, 2, 4), argument, "out is NULL");
    assert_fails(restride_from_memref(&tensor, NULL, 2, 4), argument, "source is NULL");
    assert_fails(restride_from_memref(&tensor, &window, 65, 4), argument, "rank 65");
    assert_fails(restride_from_memref(&tensor, &window, 2, 0), argument, "element size 0");
    assert_fails(restride_from_unranked_memref(&tensor, NULL, 4), argument, "source is NULL");
    assert_fails(restride_from_unranked_memref(&tensor, &wraps, 4), argument, "rank");
    assert_fails(restride_to_memref(NULL, &tensor, 0), argument, "out is NULL");
    assert_fails(restride_to_memref(&ranked, NULL, 0), argument, "source is NULL");
    assert_fails(restride_to_memref(&ranked, &tensor, 1), argument, "data is NULL");
    assert_fails(restride_to_unranked_memref(NULL, &tensor, 0), argument, "out is NULL");
    assert_fails(restride_to_unranked_memref(&unranked, &tensor, 1), argument, "data is NULL");
    assert_fails(restride_memref_reshape(NULL, &unranked_window, 4, &ranked, 1), argument,
                 "out is NULL");
    assert_true(unranked.rank == 7 && ranked.offset == 7 && tensor.rank == 1);
}

static void test_reshape(void **state)
{
    int32_t narrow[] = {2, 9, -1};
    int64_t wide[] = {9, 1, 6};
    restride_unranked_memref result;

    (void)state;
    assert_ok(restride_memref_reshape(&result, &unranked_window, 4,
                                      &(memref1){NULL, narrow, 2, {2}, {-2}}, 0));
    assert_int_equal(result.rank, 2);
    take_fresh_window(result.descriptor, 3, 2);
    free(result.descriptor);
    assert_ok(restride_memref_reshape(&result, &unranked_window, 4,
                                      &(memref1){NULL, wide, 1, {2}, {1}}, 1));
    take_fresh_window(result.descriptor, 1, 6);
    free(result.descriptor);
}

static void test_view(void **state)
{
    restride_unranked_memref result;
    int owned = -1;

    (void)state;
    assert_ok(restride_memref_view(&result, &owned, &unranked_window, 4,
                                   &(memref1){NULL, (int32_t[]){2, -1}, 0, {2}, {1}}, 0));
    const memref2 *const view = result.descriptor;
    assert_true(owned == 0 && !view->allocated && view->sizes[0] == 2 && view->sizes[1] == 3);
    assert_ptr_equal((int32_t *)view->aligned + view->offset, &counting[11]);
    assert_true(view->strides[0] == 12 && view->strides[1] == -2);
    free(result.descriptor);

    assert_ok(restride_memref_view(&result, &owned, &unranked_window, 4,
                                   &(memref1){NULL, (int64_t[]){3, 2}, 0, {2}, {1}}, 1));
    assert_int_equal(owned, 1);
    take_fresh_window(result.descriptor, 3, 2);
    free(result.descriptor);

    const memref1 eight = {NULL, (int64_t[]){2, 4}, 0, {2}, {1}};
    assert_fails(restride_memref_view(&result, &owned, &unranked_window, 4, &eight, 1),
                 RESTRIDE_ERR_SHAPE, "(6 elements) to 2x4");
    assert_true(owned == 0 && ((const memref2 *)result.descriptor)->sizes[0] == 0);
    free(result.descriptor);
    assert_fails(restride_memref_view(&result, NULL, &unranked_window, 4, &eight, 1),
                 RESTRIDE_ERR_ARGUMENT, "owned is NULL");
}

typedef void entry_point(restride_unranked_memref *, const restride_unranked_memref *,
                         const void *);

/* Every other element of the source, by a shape that only its own width reads as 1, 3. */
static void check_entry_point(entry_point *entry, size_t elem_size, void *shape)
{
    unsigned char bytes[96];
    uint64_t seed = test_seed(3);
    restride_unranked_memref result;

    random_fill(&seed, bytes, sizeof bytes);
    entry(&result, &(restride_unranked_memref){1, &(memref1){NULL, bytes, 0, {3}, {2}}},
          &(memref1){NULL, shape, 0, {2}, {1}});
    const memref2 *const memref = result.descriptor;
    assert_true(result.rank == 2 && memref->sizes[0] == 1 && memref->sizes[1] == 3);
    for (size_t k = 0; k < 3; k++)
        assert_memory_equal((char *)memref->aligned + k * elem_size, bytes + 2 * k * elem_size,
                            elem_size);
    free(memref->allocated);
    free(result.descriptor);
}

#define CHECK_ENTRY_POINTS(element, bits)                                                          \
    do {                                                                                           \
        extern entry_point _mlir_ciface_restride_reshape_##element##_i32,                          \
            _mlir_ciface_restride_reshape_##element##_i64,                                         \
            _mlir_ciface_restride_reshape_##element##_index;                                       \
        check_entry_point(_mlir_ciface_restride_reshape_##element##_i32, (bits) / 8,               \
                          (int32_t[]){1, 3, 0, 0});                                                \
        check_entry_point(_mlir_ciface_restride_reshape_##element##_i64, (bits) / 8,               \
                          (int64_t[]){1, 3});                                                      \
        check_entry_point(_mlir_ciface_restride_reshape_##element##_index, (bits) / 8,             \
                          (int64_t[]){1, 3});                                                      \
    } while (0)

static void test_entry_points(void **state)
{
    (void)state;
    CHECK_ENTRY_POINTS(i1, 8);
    CHECK_ENTRY_POINTS(index, 64);
    CHECK_ENTRY_POINTS(f8E4M3FN, 8);
    CHECK_ENTRY_POINTS(f8E5M2, 8);
    CHECK_ENTRY_POINTS(complex_f16, 32);
    CHECK_ENTRY_POINTS(complex_f32, 64);
    CHECK_ENTRY_POINTS(complex_f64, 128);
    CHECK_ENTRY_POINTS(i8, 8);
    CHECK_ENTRY_POINTS(i16, 16);
    CHECK_ENTRY_POINTS(i32, 32);
    CHECK_ENTRY_POINTS(i64, 64);
    CHECK_ENTRY_POINTS(f16, 16);
    CHECK_ENTRY_POINTS(bf16, 16);
    CHECK_ENTRY_POINTS(f32, 32);
    CHECK_ENTRY_POINTS(f64, 64);
}

static void assert_empty_result(const memref1 *shape, int64_t rank, const char *words)
{
    restride_unranked_memref result;

    assert_int_not_equal(restride_memref_reshape(&result, &unranked_window, 4, shape, 0),
                         RESTRIDE_OK);
    assert_non_null(strstr(restride_last_error(), words));
    assert_int_equal(result.rank, rank);
    for (size_t k = 0; k < sizeof(memref1) + 16 * ((size_t)rank - 1); k++)
        assert_int_equal(((const char *)result.descriptor)[k], 0);
    free(result.descriptor);
}

static void test_failed_reshape_is_empty(void **state)
{
    (void)state;
    assert_empty_result(&(memref1){NULL, counting, 2, {3}, {1}}, 3, "(6 elements) to 2x3x4");
    assert_empty_result(&(memref1){NULL, counting, 0, {0}, {1}}, 1, "(6 elements) to a scalar");
    assert_empty_result(&(memref1){NULL, counting, 1, {65}, {0}}, 65, "rank 65");
    assert_empty_result(NULL, 1, "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_hooks_align),
        cmocka_unit_test(test_free_hook_takes_heap_pointers),
        cmocka_unit_test(test_large_blocks_use_the_cache),
        cmocka_unit_test(test_many_blocks_on_threads),
        cmocka_unit_test(test_descriptors),
        cmocka_unit_test(test_rank_0_descriptor_is_short),
        cmocka_unit_test(test_bad_descriptors),
        cmocka_unit_test(test_reshape),
        cmocka_unit_test(test_view),
        cmocka_unit_test(test_entry_points),
        cmocka_unit_test(test_failed_reshape_is_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
