/* Calls from many threads, from OpenMP regions and on small stacks. Nothing here forks. */
#include <pthread.h>
#include <time.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "src/memory/checker.h"
#include "tests/api/workload.h"

enum { THREADS = 6, SMALL_STACK = 128 << 10 };

/* cmocka's assertions are for the main thread alone, so a worker only reports. */
struct worker {
    bool (*run)(const struct worker *worker);
    const void *shared;
    int index;
    bool succeeded;
};

static void *start_worker(void *argument)
{
    struct worker *const worker = argument;

    worker->succeeded = worker->run(worker);
    return NULL;
}

static void assert_workers_succeed(bool (*run)(const struct worker *), const void *shared)
{
    /* A checker makes frames larger. */
    const size_t stack = rsd_heap_is_checked() ? 2 * SMALL_STACK : SMALL_STACK;
    struct worker workers[THREADS];
    pthread_t threads[THREADS];
    pthread_attr_t attributes;

    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, stack), 0);
    for (int k = 0; k < THREADS; k++) {
        workers[k] = (struct worker){run, shared, k, false};
        assert_int_equal(pthread_create(&threads[k], &attributes, start_worker, &workers[k]), 0);
    }
    for (int k = 0; k < THREADS; k++)
        assert_int_equal(pthread_join(threads[k], NULL), 0);
    for (int k = 0; k < THREADS; k++)
        assert_true(workers[k].succeeded);
    pthread_attr_destroy(&attributes);
}

/* These two come first: once OpenMP has started workers, it keeps them. */

TEST(a_modest_copy_wakes_no_worker)
{
    enum { COUNT = (1 << 18) - 1 }; /* just under 1 MiB */
    static float from[COUNT], to[COUNT];
    const int64_t threads = process_status("Threads:");
    const restride_tensor src = make_tensor(from, sizeof *from, 0, 1, DIMS(COUNT), DIMS(1));
    const restride_tensor dst = make_tensor(to, sizeof *to, 0, 1, DIMS(COUNT), DIMS(1));
    uint64_t seed = test_seed(1);

    for (int round = 0; round < 10; round++) {
        random_fill(&seed, from, sizeof from);
        assert_ok(restride_copy(&dst, &src, NULL));
        assert_memory_equal(to, from, sizeof to);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    assert_int_equal(process_status("Threads:"), threads);
}

TEST(a_cap_of_one_thread_starts_no_other)
{
    const int64_t threads = process_status("Threads:");
    struct workload *const workload = workload_create(1);

    assert_true(workload_is_right(workload));
    assert_int_equal(process_status("Threads:"), threads);
    workload_destroy(workload);
}

static bool repeat_workload(const struct worker *worker)
{
    return workload_is_right(worker->shared) && workload_is_right(worker->shared);
}

TEST(small_stacks_share_plans_and_options)
{
    for (int threads = 1; threads <= 2; threads++) {
        struct workload *const workload = workload_create(threads);
        assert_workers_succeed(repeat_workload, workload);
        workload_destroy(workload);
    }
}

/* With the machine's own cache sizes, tiles and staging buffers are at their largest. */
static bool transpose_large(const struct worker *worker)
{
    const int64_t elem_size = INT64_C(1) << worker->index, rows = 1021;
    const int64_t columns = (24 << 20) / elem_size / rows;
    const restride_tensor *const buffer = worker->shared;
    const restride_tensor src =
        make_tensor(buffer->data, (size_t)elem_size, 0, 2, DIMS(rows, columns), DIMS(1, rows));
    restride_tensor out;
    bool right = true;

    if (restride_reshape(&out, &src, 1, DIMS(-1), RESTRIDE_COPY_IF_NEEDED, NULL) != RESTRIDE_OK)
        return false;
    for (int64_t flat = 0; flat < rows * columns; flat += 997)
        right &= *element_at(&out, flat) == *element_at(&src, flat);
    restride_release(&out);
    return right;
}

TEST(small_stacks_make_large_results)
{
    restride_tensor buffer = allocate_bytes(24 * MIB);
    uint64_t seed = test_seed(2);

    random_fill(&seed, buffer.data, 24 * MIB);
    assert_workers_succeed(transpose_large, &buffer);
    restride_release(&buffer);
}

static bool churn_cache(const struct worker *worker)
{
    uint64_t seed = test_seed((uint64_t)worker->index);
    bool right = true;

    for (int round = 0; round < 60; round++) {
        right &= large_block_is_private(&seed);
        if (round % 16 == worker->index)
            restride_cache_set_limit((size_t)random_between(&seed, 0, 300) * MIB);
        right &= restride_cache_trim(round % 8 ? SIZE_MAX : 80 * MIB) <= 300 * MIB;
    }
    return right;
}

TEST(threads_share_the_block_cache)
{
    need_block_cache();
    restride_cache_set_limit(300 * MIB);
    assert_workers_succeed(churn_cache, NULL);
    assert_int_equal(restride_cache_trim(0), 0);
}

#ifdef _OPENMP
static bool transposes_512(const restride_options *options)
{
    const int64_t n = 512;
    restride_tensor buffer, out;
    bool right = true;

    if (restride_allocate(&buffer, sizeof n, 2, DIMS(n, n), NULL) != RESTRIDE_OK)
        return false;
    for (int64_t i = 0; i < n * n; i++)
        ((int64_t *)buffer.data)[i] = i;

    const restride_tensor src = make_tensor(buffer.data, sizeof n, 0, 2, DIMS(n, n), DIMS(1, n));
    if (restride_reshape(&out, &src, 1, DIMS(-1), RESTRIDE_COPY_ALWAYS, options) != RESTRIDE_OK)
        return false;
    for (int64_t i = 0; i < n * n; i++)
        right &= ((int64_t *)out.data)[i] == i / n + n * (i % n);
    restride_release(&buffer);
    restride_release(&out);
    return right;
}
#endif

TEST(calls_inside_an_openmp_region)
{
#ifdef _OPENMP
    struct workload *const workload = workload_create(4);

    omp_set_num_threads(4);
    for (int levels = 1; levels <= 2; levels++) {
        int wrong = 0;

        omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(2) reduction(+ : wrong)
        wrong += !transposes_512(workload->options) || !workload_is_right(workload);

        assert_int_equal(wrong, 0);
        assert_int_equal(omp_get_max_active_levels(), levels);
        assert_int_equal(omp_get_max_threads(), 4);
    }
    workload_destroy(workload);
#else
    skip_because("this build has no OpenMP");
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_modest_copy_wakes_no_worker),
        cmocka_unit_test(a_cap_of_one_thread_starts_no_other),
        cmocka_unit_test(small_stacks_share_plans_and_options),
        cmocka_unit_test(small_stacks_make_large_results),
        cmocka_unit_test(threads_share_the_block_cache),
        cmocka_unit_test(calls_inside_an_openmp_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
