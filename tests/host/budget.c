/* The block cache's default limit beside the system's own. Each case has a child process, which is
 * the first to use the cache. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/system_file.h"
#include "tests/api/helpers.h"

#define held() restride_cache_trim(SIZE_MAX)

enum { CANNOT_TELL = 77 };

static int64_t mock_quota = INT64_MAX, mock_overcommit;
static bool refuses_advice;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
#define WRAP(result, name, ...)                                                                    \
    result __real_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__)

WRAP(int64_t, rsd_memory_quota, const char *root)
{
    (void)root;
    return mock_quota;
}

WRAP(struct rsd_system_file, rsd_read_system_file, const char *directory, const char *name)
{
    if (strcmp(name, "overcommit_memory") == 0)
        return (struct rsd_system_file){.number = mock_overcommit};
    return __real_rsd_read_system_file(directory, name);
}

WRAP(int, madvise, void *start, size_t size, int advice)
{
    return refuses_advice ? -1 : __real_madvise(start, size, advice);
}
// NOLINTEND(bugprone-reserved-identifier)

static void assert_in_child(bool (*test)(uint8_t argument), uint8_t argument)
{
    int status;

    if (runs_under_a_checker())
        skip_because("a checker has a heap and addresses of its own");
    process_status("VmSize:"); /* skips here, and not in the child */
    const pid_t child = fork();
    if (child == 0) {
        unsetenv("RESTRIDE_CACHE_MIB");
        _exit(!test(argument));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_TELL)
        skip_because("the limit cannot be set here");
    assert_int_equal(status, 0);
}

static void release_results(int count, size_t bytes)
{
    static restride_tensor results[64];

    for (int k = 0; k < count; k++)
        if (restride_allocate(&results[k], bytes, 0, NULL, NULL) != RESTRIDE_OK)
            _exit(EXIT_FAILURE);
    for (int k = 0; k < count; k++)
        restride_release(&results[k]);
}

static void leave_room(uint8_t resource, size_t room)
{
    const int64_t used = process_status(resource == RLIMIT_AS ? "VmSize:" : "VmData:");
    const struct rlimit wanted = {(rlim_t)used * 1024 + room, (rlim_t)used * 1024 + room};
    struct rlimit applied;

    if (setrlimit(resource, &wanted) != 0 || getrlimit(resource, &applied) != 0 ||
        applied.rlim_cur != wanted.rlim_cur)
        _exit(CANNOT_TELL);
}

static bool host_gets_the_room_back(uint8_t resource)
{
    bool gets_it = true;

    leave_room(resource, 128 * MIB);
    for (int count = 1; count <= 50; count *= 7) {
        release_results(count, 100 * MIB / (size_t)count);
        void *volatile const block = malloc(120 * MIB);
        gets_it &= block && held() == 0;
        free(block);
    }
    return gets_it;
}

static bool follows_a_later_limit(uint8_t resource)
{
    release_results(4, 4 * MIB);
    const size_t before = held();
    leave_room(resource, 128 * MIB);
    release_results(12, 100000);
    return before >= 16 * MIB && held() == 0;
}

TEST(nothing_is_kept_under_a_resource_limit)
{
    assert_in_child(host_gets_the_room_back, RLIMIT_AS);
    assert_in_child(host_gets_the_room_back, RLIMIT_DATA);
    assert_in_child(follows_a_later_limit, RLIMIT_AS);
    assert_in_child(follows_a_later_limit, RLIMIT_DATA);
}

static bool keeps_what_was_asked_for(uint8_t by_variable)
{
    leave_room(RLIMIT_AS, 128 * MIB);
    if (by_variable)
        setenv("RESTRIDE_CACHE_MIB", "64", 1);
    else if (restride_cache_set_limit(64 * MIB) != 0)
        return false;
    release_results(3, 32 * MIB);
    return held() == 64 * MIB;
}

TEST(a_chosen_limit_holds_under_a_resource_limit)
{
    assert_in_child(keeps_what_was_asked_for, false);
    assert_in_child(keeps_what_was_asked_for, true);
}

static bool keeps_an_eighth_of(uint8_t mebibytes)
{
    mock_quota = (int64_t)mebibytes << 20;
    release_results(3, 16 * MIB);
    return held() >= 16 * MIB && held() < 25 * MIB &&
           restride_cache_set_limit(0) == (size_t)mock_quota / 8;
}

TEST(the_limit_follows_a_container)
{
    assert_in_child(keeps_an_eighth_of, 200);
}

static bool keeps_nothing_with_overcommit(uint8_t mode)
{
    mock_overcommit = mode;
    release_results(3, 4 * MIB);
    return held() == 0;
}

TEST(nothing_is_kept_where_the_system_counts_every_mapping)
{
    assert_in_child(keeps_nothing_with_overcommit, 2);
}

static bool keeps_little_without_advice(uint8_t mebibytes)
{
    refuses_advice = true;
    release_results(60 / mebibytes, (size_t)mebibytes * MIB);
    return held() <= 32 * MIB;
}

TEST(little_is_kept_that_the_kernel_cannot_take)
{
    assert_in_child(keeps_little_without_advice, 1);
    assert_in_child(keeps_little_without_advice, 6);
    assert_in_child(keeps_little_without_advice, 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_kept_under_a_resource_limit),
        cmocka_unit_test(a_chosen_limit_holds_under_a_resource_limit),
        cmocka_unit_test(the_limit_follows_a_container),
        cmocka_unit_test(nothing_is_kept_where_the_system_counts_every_mapping),
        cmocka_unit_test(little_is_kept_that_the_kernel_cannot_take),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
