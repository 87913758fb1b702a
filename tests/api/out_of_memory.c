/* Whichever allocation fails: an error, no output changed, and nothing leaked. The linker's --wrap
 * sends the library's calls of malloc() and mmap() here. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <restride/memref_type.h>
#include <restride/mlir.h>
#include <restride/operation.h>

#include "src/base/options.h"
#include "tests/api/helpers.h"
#include "tests/support/tunings.h"

/* Volatile, since the compiler takes it that malloc() changes no variable. */
static volatile struct {
    int requests;
    int first_failing, last_failing; /* counted from 1 */
    int64_t blocks, mapped_bytes;
} heap;

static bool refuses(void)
{
    const int request = ++heap.requests;
    return request >= heap.first_failing && request <= heap.last_failing;
}

static void *counted(void *block)
{
    heap.blocks += block != NULL;
    return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define WRAP(result, name, ...)                                                                    \
    result __real_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return refuses() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return refuses() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return refuses() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t size)
{
    const int error = refuses() ? ENOMEM : __real_posix_memalign(block, alignment, size);

    heap.blocks += error == 0;
    return error;
}

WRAP(void, free, void *block)
{
    heap.blocks -= block != NULL;
    __real_free(block);
}

WRAP(void *, mmap, void *address, size_t size, int access, int flags, int file, off_t offset)
{
    void *const mapping =
        refuses() ? MAP_FAILED : __real_mmap(address, size, access, flags, file, offset);

    heap.mapped_bytes += mapping == MAP_FAILED ? 0 : (int64_t)size;
    return mapping;
}

WRAP(int, munmap, void *address, size_t size)
{
    heap.mapped_bytes -= (int64_t)size;
    return __real_munmap(address, size);
}
// NOLINTEND(bugprone-reserved-identifier)

/* An operation checks its own outputs, whether it fails or not, and frees what it made. */
typedef restride_status operation(const restride_options *options);

/* Fails each request in turn: first that one alone, which a retry may survive, then all from it. */
static void fail_each_request(operation *run, const restride_options *options)
{
    int failures = 0;

    for (int failing = 1, requests = 1; failing <= requests; failing++) {
        for (int lasting = 0; lasting < 2; lasting++) {
            restride_cache_trim(0);
            const int64_t blocks = heap.blocks, mapped_bytes = heap.mapped_bytes;

            heap.requests = 0;
            heap.first_failing = failing;
            heap.last_failing = lasting ? INT32_MAX : failing;
            const restride_status status = run(options);
            heap.last_failing = 0;

            restride_cache_trim(0);
            assert_int_equal(heap.blocks, blocks);
            assert_int_equal(heap.mapped_bytes, mapped_bytes);
            assert_true(status == RESTRIDE_OK || status == RESTRIDE_ERR_NO_MEMORY);
            failures += status != RESTRIDE_OK;
            if (heap.requests > requests)
                requests = heap.requests;
        }
    }
    assert_true(failures > 0);
    assert_ok(run(options));
}

/* The custom allocator gets its blocks through the wrappers too. */
static void fail_each_with_either_allocator(operation *run)
{
    struct ledger ledger = {0};
    restride_options *const options = ledger_options(&ledger);

    assert_ok(restride_options_set_threads(options, 1));
    fail_each_request(run, options);
    assert_int_equal(ledger.live, 0);
    assert_ok(restride_options_set_allocator(options, NULL, NULL, NULL));
    fail_each_request(run, options);
    restride_options_destroy(options);
}

static restride_status reshape_rows(int64_t rows, const restride_options *options)
{
    restride_tensor tensor = over_counting(0, 2, DIMS(rows, 1024), DIMS(0, 1)), before;

    memcpy(&before, &tensor, sizeof tensor);
    const restride_status status =
        restride_reshape(&tensor, &tensor, 1, DIMS(-1), RESTRIDE_COPY_ALWAYS, options);
    if (status == RESTRIDE_OK)
        assert_int_equal(((int64_t *)tensor.data)[rows * 1024 - 1], 1023);
    else
        assert_memory_equal(&tensor, &before, sizeof tensor);
    restride_release(&tensor);
    return status;
}

static restride_status reshape_small(const restride_options *options)
{
    return reshape_rows(2, options);
}

static restride_status reshape_32_mib(const restride_options *options)
{
    return reshape_rows(4096, options);
}

TEST(fresh_results)
{
    fail_each_with_either_allocator(reshape_small);
    fail_each_with_either_allocator(reshape_32_mib);
}

static restride_status transpose_in_place(const restride_options *options, bool planned)
{
    enum { N = 300 };
    static int32_t matrix[N][N];
    const restride_tensor dst = make_tensor(matrix, 4, 0, 2, DIMS(N, N), DIMS(N, 1));
    const restride_tensor src = make_tensor(matrix, 4, 0, 2, DIMS(N, N), DIMS(1, N));
    restride_plan *plan = NULL;
    int wrong = 0;

    for (int i = 0; i < N * N; i++)
        matrix[i / N][i % N] = i;
    restride_status status = planned ? restride_plan_copy(&plan, &dst, &src, options)
                                     : restride_copy(&dst, &src, options);
    if (status != RESTRIDE_OK)
        assert_null(plan);
    else if (planned)
        status = restride_plan_run(plan, matrix, matrix);
    restride_plan_destroy(plan);

    for (int i = 0; i < N * N; i++)
        wrong += (status == RESTRIDE_OK ? matrix[i % N][i / N] : matrix[i / N][i % N]) != i;
    assert_int_equal(wrong, 0);
    return status;
}

static restride_status overlap_at_once(const restride_options *options)
{
    return transpose_in_place(options, false);
}

static restride_status overlap_by_plan(const restride_options *options)
{
    return transpose_in_place(options, true);
}

static restride_status measure_a_plan(const restride_options *options)
{
    enum { N = 100 };
    static int32_t from[N][N], to[N][N];
    const restride_tensor dst = make_tensor(to, 4, 0, 2, DIMS(N, N), DIMS(N, 1));
    const restride_tensor src = make_tensor(from, 4, 0, 2, DIMS(N, N), DIMS(1, N));
    restride_plan *plan = NULL;
    const restride_status status = restride_plan_copy(&plan, &dst, &src, options);

    for (int run = 0; status == RESTRIDE_OK && run < 2; run++) {
        for (int i = 0; i < N * N; i++)
            from[i / N][i % N] = i + run;
        assert_ok(
            (run == 0 ? restride_plan_measure(plan, to, from) : restride_plan_run(plan, to, from)));
        for (int i = 0; i < N * N; i++)
            assert_int_equal(to[i % N][i / N], i + run);
    }
    restride_plan_destroy(plan);
    return status;
}

TEST(temporaries_and_plans)
{
    fail_each_with_either_allocator(measure_a_plan);
    fail_each_with_either_allocator(overlap_at_once);
    fail_each_with_either_allocator(overlap_by_plan);
}

/* Its source is its destination, so it takes a temporary too. */
static restride_status roll(const restride_options *options, bool planned)
{
    enum { N = 100 };
    int32_t row[N];
    const restride_tensor tensor = make_tensor(row, 4, 0, 1, DIMS(N), DIMS(1));
    restride_plan *plan = NULL;

    for (int i = 0; i < N; i++)
        row[i] = i;
    restride_status status =
        planned
            ? restride_plan_pad(&plan, &tensor, &tensor, DIMS(1), RESTRIDE_PAD_WRAP, NULL, options)
            : restride_pad(&tensor, &tensor, DIMS(1), RESTRIDE_PAD_WRAP, NULL, options);
    if (plan)
        status = restride_plan_run(plan, row, row);
    restride_plan_destroy(plan);
    for (int i = 0; i < N; i++)
        assert_int_equal(row[(i + (status == RESTRIDE_OK)) % N], i);
    return status;
}

/* Unlike sources, whose plan takes several blocks, are joined over themselves and converted. */
static restride_status join(const restride_options *options, bool planned,
                            restride_conversion conversion)
{
    enum { COUNT = 60, LENGTH = COUNT * (COUNT + 1) / 2 };
    static restride_tensor srcs[COUNT];
    static int32_t row[LENGTH];
    const void *addresses[COUNT];
    const restride_tensor dst = DENSE(row, 4, LENGTH);
    const restride_operation concat = {RESTRIDE_OPERATION_CONCAT, &dst, srcs, COUNT,
                                       .conversion = &conversion};
    restride_plan *plan = NULL;

    for (int i = 0; i < LENGTH; i++)
        row[i] = i + 1;
    for (int i = 0; i < COUNT; i++)
        addresses[i] = (srcs[i] = DENSE(row, 4, i + 1)).data;
    conversion.dst_type = RESTRIDE_F32;
    conversion.src_type = RESTRIDE_I32;

    restride_status status =
        planned ? restride_plan_operation(&plan, &concat, options) : restride_run(&concat, options);
    assert_int_equal(plan != NULL, planned && status == RESTRIDE_OK);
    if (plan)
        status = restride_plan_run_on(
            plan,
            &(restride_operands){(void *[]){row}, addresses,
                                 .scales = conversion.scales ? conversion.scales->data : NULL});
    restride_plan_destroy(plan);
    for (int i = 0, at = 0; i < COUNT; i++) {
        for (int k = 0; k <= i; k++, at++) {
            const float converted = (float)(k + 1);
            assert_memory_equal(
                &row[at], status == RESTRIDE_OK ? (const void *)&converted : &(int32_t){at + 1}, 4);
        }
    }
    return status;
}

static restride_status join_and_cast(const restride_options *options, bool planned)
{
    return join(options, planned, (restride_conversion){.kind = RESTRIDE_CONVERT});
}

static restride_status join_and_dequantise(const restride_options *options, bool planned)
{
    const restride_tensor scale = DENSE(&(float){1}, 4, 1);

    return join(
        options, planned,
        (restride_conversion){RESTRIDE_DEQUANTIZE, .scales = &scale, .scale_type = RESTRIDE_F32});
}

/* The indices lie in the destination, so the call copies them. Then it shuffles in place. */
static restride_status shuffle_by_own_column(const restride_options *options, bool planned)
{
    enum { ROWS = 5, COLUMNS = 200 };
    int64_t matrix[ROWS][COLUMNS] = {{3, 0, 4, 1, 2}, {10}, {20}, {30}, {40}};
    const restride_tensor tensor = DENSE(matrix, 8, ROWS, COLUMNS);
    restride_operation take = {.kind = RESTRIDE_OPERATION_TAKE, &tensor, &tensor};
    restride_options eager = *options;
    restride_plan *plan = NULL;

    eager.tuning = &tiny_tuning;
    take.indices = planned ? NULL : matrix[0];

    restride_status status =
        planned ? restride_plan_operation(&plan, &take, &eager) : restride_run(&take, &eager);
    if (plan)
        status = restride_plan_run_on(plan, &(restride_operands){(void *[]){matrix},
                                                                 (const void *[]){matrix},
                                                                 .indices = matrix[0]});
    restride_plan_destroy(plan);
    for (int row = 0; row < ROWS; row++)
        assert_int_equal(matrix[row][0], (status == RESTRIDE_OK ? DIMS(30, 3, 40, 10, 20)
                                                                : DIMS(3, 10, 20, 30, 40))[row]);
    return status;
}

/* A part plans by itself, on the heap if its thread can remember nothing. */
static restride_status pad_as_a_part(const restride_options *options, bool planned)
{
    int64_t row[4] = {0};
    const restride_tensor dst = DENSE(row, 8, 4), src = over_counting(7, 1, DIMS(2), DIMS(1));
    const restride_operation pad = {RESTRIDE_OPERATION_PAD, &dst, &src, .before = DIMS(1),
                                    .mode = RESTRIDE_PAD_EDGE};
    restride_plan *plan = NULL;

    restride_status status = planned ? restride_plan_operation(&plan, &pad, options)
                                     : restride_run_part(&pad, options, 0, 1);
    if (plan)
        status = restride_plan_run_part_on(
            plan, &(restride_operands){.dst = (void *[]){row}, .src = (const void *[]){src.data}},
            0, 1);
    restride_plan_destroy(plan);
    assert_memory_equal(row, status == RESTRIDE_OK ? DIMS(7, 7, 8, 8) : DIMS(0, 0, 0, 0),
                        sizeof row);
    return status;
}

static struct errand {
    restride_status (*run)(const restride_options *options, bool planned);
    bool planned;
    const restride_options *options;
    restride_status status;
} errand;

static void *run_errand(void *unused)
{
    errand.status = errand.run(errand.options, errand.planned);
    return unused;
}

/* What a thread remembers is freed when it ends. */
static restride_status run_on_a_thread(const restride_options *options)
{
    pthread_t thread;

    errand.options = options;
    assert_int_equal(pthread_create(&thread, NULL, run_errand, NULL), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    return errand.status;
}

TEST(jobs_of_several_transfers)
{
    const struct errand errands[] = {{.run = roll},
                                     {.run = join_and_cast},
                                     {.run = join_and_dequantise},
                                     {.run = shuffle_by_own_column},
                                     {.run = pad_as_a_part}};

    for (size_t i = 0; i < 2 * COUNT_OF(errands); i++) {
        errand = errands[i / 2];
        errand.planned = i % 2;
        fail_each_with_either_allocator(run_on_a_thread);
    }
}

/* At offset 0 the pairs stay together, and at 1 they part. */
static restride_status negate_halves(const restride_options *options, int64_t offset)
{
    uint8_t bytes[] = {0x21, 0x43, 0x65};
    const uint8_t results[][3] = {{0x21, 0x43, 0x65}, {0xef, 0xcd, 0x65}, {0xe1, 0xcd, 0x6b}};
    const restride_tensor halves =
        make_tensor(bytes, RESTRIDE_HALF_BYTE, offset, 1, DIMS(4), DIMS(1));
    restride_transform *transform = NULL;
    restride_plan *plan = NULL;
    restride_status status = restride_transform_create(&transform);

    if (status == RESTRIDE_OK)
        status = restride_transform_set_scale(transform, -1, 0);
    if (status == RESTRIDE_OK)
        status = restride_plan_convert(&plan, &halves, RESTRIDE_I4, &halves, RESTRIDE_I4, transform,
                                       options);
    if (status == RESTRIDE_OK)
        status = restride_plan_run(plan, bytes, bytes);
    restride_plan_destroy(plan);
    restride_transform_destroy(transform);
    assert_memory_equal(bytes, results[status == RESTRIDE_OK ? 1 + offset : 0], sizeof bytes);
    return status;
}

static restride_status negate_pairs(const restride_options *options)
{
    return negate_halves(options, 0);
}

static restride_status negate_from_mid_byte(const restride_options *options)
{
    return negate_halves(options, 1);
}

TEST(packed_tensors)
{
    fail_each_with_either_allocator(negate_pairs);
    fail_each_with_either_allocator(negate_from_mid_byte);
}

static restride_status create_options(const restride_options *unused)
{
    restride_options *options = NULL;
    const restride_status status = restride_options_create(&options);

    (void)unused;
    assert_int_equal(options != NULL, status == RESTRIDE_OK);
    restride_options_destroy(options);
    return status;
}

TEST(new_options)
{
    fail_each_request(create_options, NULL);
}

static restride_status plan_conversion(const restride_options *options)
{
    const restride_tensor tensor = over_counting(0, 2, DIMS(4, 3), DIMS(3, 1));
    restride_transform *transform = NULL;
    restride_plan *plan = NULL;
    restride_status status = restride_transform_create(&transform);

    if (status == RESTRIDE_OK)
        status = restride_transform_set_scales(transform, 1, 3, (const double[]){2, 3, 4}, NULL);
    if (status == RESTRIDE_OK)
        status = restride_plan_convert(&plan, &tensor, RESTRIDE_F64, &tensor, RESTRIDE_I64,
                                       transform, options);
    assert_int_equal(plan != NULL, status == RESTRIDE_OK);
    restride_plan_destroy(plan);
    restride_transform_destroy(transform);
    return status;
}

static restride_status infer_type(const restride_options *unused)
{
    const restride_op op = {
        .kind = RESTRIDE_OP_COLLAPSE, .group_count = 1, .group_lengths = (const int[]){2}};
    restride_memref_type *src = NULL, *result = NULL;
    restride_status status = restride_memref_type_parse(&src, "memref<4x2xf32>");

    (void)unused;
    if (status == RESTRIDE_OK)
        status = restride_op_infer(&result, &op, src);
    assert_int_equal(result != NULL, status == RESTRIDE_OK);
    restride_memref_type_destroy(result);
    restride_memref_type_destroy(src);
    return status;
}

/* A reshape that fails still writes an empty memref, if it can. */
static restride_status hand_to_mlir(const restride_options *unused)
{
    const restride_tensor tensor = over_counting(0, 2, DIMS(4, 3), DIMS(1, 4));
    int64_t twelve = 12;
    const RESTRIDE_MEMREF(1) shape = {NULL, &twelve, 0, {1}, {1}};
    restride_unranked_memref results[2] = {{0}};
    restride_status status = restride_to_unranked_memref(&results[0], &tensor, 1);

    (void)unused;
    assert_int_equal(results[0].descriptor != NULL, status == RESTRIDE_OK);
    if (status == RESTRIDE_OK)
        status = restride_memref_reshape(&results[1], &results[0], sizeof twelve, &shape, 1);
    for (int k = 0; k < 2; k++) {
        if (results[k].descriptor)
            free(*(void **)results[k].descriptor);
        free(results[k].descriptor);
    }
    return status;
}

TEST(transforms_types_and_memrefs)
{
    fail_each_request(plan_conversion, NULL);
    fail_each_request(infer_type, NULL);
    fail_each_request(hand_to_mlir, NULL);
}

TEST(views_parts_and_arenas_need_no_heap)
{
    static _Alignas(64) int64_t arena[32][32];
    const restride_tensor src = over_counting(0, 2, DIMS(32, 32), DIMS(1, 32));
    const restride_tensor dst = make_tensor(arena, 8, 0, 2, DIMS(32, 32), DIMS(32, 1));
    restride_options *const options = eager_options(1);
    const restride_conversion cast = {.dst_type = RESTRIDE_U64, .src_type = RESTRIDE_I64};
    const restride_operation take = {RESTRIDE_OPERATION_TAKE, &dst, &src,
                                     .indices32 = (const int32_t[32]){5, 3}, .conversion = &cast};
    restride_plan *plan, *rolling;
    restride_tensor out;

    assert_ok(restride_options_set_allocator(options, give_context, NULL, arena));
    assert_ok(restride_plan_copy(&plan, &dst, &src, options));
    assert_ok(
        restride_plan_pad(&rolling, &dst, &src, DIMS(1, 1), RESTRIDE_PAD_WRAP, NULL, options));

    heap.requests = 0;
    assert_ok(restride_plan_run_part(rolling, arena, src.data, 0, 1));
    assert_int_equal(arena[1][2], 32);
    for (int part = 0; part < 2; part++)
        assert_ok(restride_plan_run_part(plan, arena, src.data, part, 2));
    assert_true(same_elements(&dst, &src));
    for (int part = 0; part < 2; part++)
        assert_ok(restride_run_part(&take, options, part, 2));
    assert_int_equal(arena[1][2], 64 + 3);
    assert_ok(restride_expand(&out, &src, INTS(2, 1), 3, DIMS(4, 8, 32)));
    assert_ok(restride_flip(&out, &out, 0));
    assert_ok(restride_collapse(&out, &out, 1, INTS(3), RESTRIDE_COPY_IF_NEEDED, options));
    restride_release(&out);
    assert_int_equal(heap.requests, 0);

    restride_plan_destroy(rolling);
    restride_plan_destroy(plan);
    restride_options_destroy(options);
}

TEST(under_an_address_space_cap)
{
    restride_tensor fits = {0}, too_large = {0};
    struct rlimit usual, capped, applied;

    need_block_cache();
    restride_cache_trim(0);
    restride_cache_set_limit(256 * MIB);
    restride_tensor cached = allocate_bytes(200 * MIB);
    restride_release(&cached);

    assert_int_equal(getrlimit(RLIMIT_AS, &usual), 0);
    capped = (struct rlimit){(rlim_t)process_status("VmSize:") * 1024 + 16 * MIB, usual.rlim_max};
    if (setrlimit(RLIMIT_AS, &capped) != 0 || getrlimit(RLIMIT_AS, &applied) != 0 ||
        applied.rlim_cur != capped.rlim_cur)
        skip_because("the address space cannot be capped here");
    /* The cached block is too large to serve this one, and has to make room for it. */
    const restride_status first = restride_allocate(&fits, MIB, 1, DIMS(100), NULL);
    const restride_status second = restride_allocate(&too_large, MIB, 1, DIMS(150), NULL);
    assert_int_equal(setrlimit(RLIMIT_AS, &usual), 0);

    assert_int_equal(first, RESTRIDE_OK);
    assert_fails(second, RESTRIDE_ERR_NO_MEMORY, "cannot allocate 157286400 bytes");
    assert_null(too_large.data);
    assert_int_equal(restride_cache_trim(SIZE_MAX), 0);
    restride_release(&fits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fresh_results),
        cmocka_unit_test(temporaries_and_plans),
        cmocka_unit_test(jobs_of_several_transfers),
        cmocka_unit_test(packed_tensors),
        cmocka_unit_test(new_options),
        cmocka_unit_test(transforms_types_and_memrefs),
        cmocka_unit_test(views_parts_and_arenas_need_no_heap),
        cmocka_unit_test(under_an_address_space_cap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
