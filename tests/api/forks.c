/* The library in a forked child, whatever the parent was doing. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/api/workload.h"

/* Only a child that hangs takes this long. */
enum { DEADLINE_SECONDS = 120 };

static bool holds_in_child(bool (*test)(const void *argument), const void *argument)
{
    int status;
    const pid_t child = fork();

    if (child == 0) {
        alarm(DEADLINE_SECONDS);
        _exit(!test(argument));
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool has_limit(const void *expected)
{
    return restride_cache_set_limit(0) == *(const size_t *)expected;
}

static bool has_default_limit(const void *unused)
{
    const size_t limit = restride_cache_set_limit(0);

    (void)unused;
    return limit >= 16 * MIB && limit <= 1024 * MIB;
}

/* First, so that each child is the first to use the cache. */
TEST(the_environment_sets_the_first_cache_limit)
{
    const char *const ignored[] = {"", "-1", "7x", " 7", "lots"};

    setenv("RESTRIDE_CACHE_MIB", "0", 1);
    assert_true(holds_in_child(has_limit, &(size_t){0}));
    setenv("RESTRIDE_CACHE_MIB", "3000", 1);
    assert_true(holds_in_child(has_limit, &(size_t){3000 * MIB}));
    setenv("RESTRIDE_CACHE_MIB", "99999999999999999999999", 1);
    assert_true(holds_in_child(has_limit, &(size_t){SIZE_MAX}));
    for (size_t k = 0; k < COUNT_OF(ignored); k++) {
        setenv("RESTRIDE_CACHE_MIB", ignored[k], 1);
        assert_true(holds_in_child(has_default_limit, NULL));
    }
    unsetenv("RESTRIDE_CACHE_MIB");
    assert_true(holds_in_child(has_default_limit, NULL));
}

static bool copies_a_million_doubles(const void *options)
{
    const int64_t count = 1 << 20;
    restride_tensor src, out;

    if (restride_allocate(&src, sizeof(double), 1, &count, NULL) != RESTRIDE_OK)
        return false;
    for (int64_t i = 0; i < count; i++)
        ((double *)src.data)[i] = (double)i;
    if (restride_reshape(&out, &src, 1, &count, RESTRIDE_COPY_ALWAYS, options) != RESTRIDE_OK)
        return false;

    const bool right = memcmp(out.data, src.data, (size_t)count * sizeof(double)) == 0;
    restride_release(&src);
    restride_release(&out);
    return right;
}

/* Before any other test has had the library enter OpenMP. */
TEST(a_child_copies_after_the_host_used_openmp)
{
#ifdef _OPENMP
    restride_options *const options = eager_options(2);
    int members = 0;

#pragma omp parallel num_threads(2) reduction(+ : members)
    members++;

    assert_true(members > 0);
    assert_true(holds_in_child(copies_a_million_doubles, options));
    restride_options_destroy(options);
#else
    skip_because("this build has no OpenMP");
#endif
}

TEST(a_child_repeats_a_threaded_copy)
{
    restride_options *const options = eager_options(2);

    assert_true(copies_a_million_doubles(options));
    assert_true(holds_in_child(copies_a_million_doubles, options));
    assert_true(copies_a_million_doubles(options));
    restride_options_destroy(options);
}

static bool releases_into_an_empty_cache(const void *inherited)
{
    restride_tensor tensor = *(const restride_tensor *)inherited;
    const bool right = restride_cache_trim(SIZE_MAX) == 0 && *(char *)tensor.data == 1;

    *(char *)tensor.data = 2;
    restride_release(&tensor);
    return right && restride_cache_trim(SIZE_MAX) == 32 * MIB;
}

TEST(a_child_inherits_results_but_no_cached_block)
{
    need_block_cache();
    restride_cache_trim(0);
    restride_cache_set_limit(256 * MIB);

    restride_tensor kept = allocate_bytes(32 * MIB), released = allocate_bytes(40 * MIB);
    *(char *)kept.data = 1;
    restride_release(&released);
    assert_true(holds_in_child(releases_into_an_empty_cache, &kept));
    assert_int_equal(restride_cache_trim(SIZE_MAX), 40 * MIB);
    assert_int_equal(*(char *)kept.data, 1);
    restride_release(&kept);
}

static atomic_bool stop, went_wrong;

static bool does_everything(const void *workload)
{
    uint64_t seed = (uintptr_t)&seed;
    return large_block_is_private(&seed) && workload_is_right(workload);
}

static void *keep_working(void *workload)
{
    while (!stop)
        if (!does_everything(workload))
            went_wrong = true;
    return NULL;
}

/* Holds the cache's lock for most of the time. */
static void *keep_asking(void *unused)
{
    while (!stop)
        restride_cache_trim(SIZE_MAX);
    return unused;
}

TEST(forks_while_threads_work)
{
    void *(*const jobs[])(void *) = {keep_working, keep_working, keep_asking};
    pthread_t threads[COUNT_OF(jobs)];
    bool children_right = true;

    if (runs_under_a_checker())
        skip_because("a checker's own malloc() may stay locked in the child");
    struct workload *const workload = workload_create(2);

    for (size_t k = 0; k < COUNT_OF(jobs); k++)
        assert_int_equal(pthread_create(&threads[k], NULL, jobs[k], workload), 0);
    for (int round = 0; round < 20 && children_right; round++)
        children_right = holds_in_child(does_everything, workload);
    stop = true;
    for (size_t k = 0; k < COUNT_OF(jobs); k++)
        assert_int_equal(pthread_join(threads[k], NULL), 0);

    assert_true(children_right);
    assert_false(went_wrong);
    workload_destroy(workload);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_environment_sets_the_first_cache_limit),
        cmocka_unit_test(a_child_copies_after_the_host_used_openmp),
        cmocka_unit_test(a_child_repeats_a_threaded_copy),
        cmocka_unit_test(a_child_inherits_results_but_no_cached_block),
        cmocka_unit_test(forks_while_threads_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
