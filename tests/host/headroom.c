/* Jobs under limits that leave no room for a team. A failure here ends the process. */
#include "src/run/threads.h"
#include "tests/api/helpers.h"

#if defined(_OPENMP) && defined(__linux__)
#include <omp.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* So large a job tries for a team whatever earlier tries have cost. */
enum { TEAM = 8, WORTH = 1 << 20, SIDE = 1024 };

static struct rlimit usual_threads, usual_addresses;
static bool was_root;

static int remember_limits(void **state)
{
    (void)state;
    was_root = getuid() == 0;
    omp_set_num_threads(TEAM);
    return getrlimit(RLIMIT_NPROC, &usual_threads) || getrlimit(RLIMIT_AS, &usual_addresses);
}

static int lift_limits(void **state)
{
    (void)state;
    return (was_root && setresuid(0, 0, 0)) || setrlimit(RLIMIT_NPROC, &usual_threads) ||
           setrlimit(RLIMIT_AS, &usual_addresses);
}

/* A byte converts to either type that the C libraries give a resource. */
static void set_limit(uint8_t resource, rlim_t value)
{
    struct rlimit limit;

    if (runs_under_a_checker())
        skip_because("a checker needs threads and addresses of its own");
    assert_int_equal(getrlimit(resource, &limit), 0);
    limit.rlim_cur = value;
    if (setrlimit(resource, &limit) != 0 || getrlimit(resource, &limit) != 0 ||
        limit.rlim_cur != value)
        skip_because("the limit cannot be set here");
}

/* The limit counts the threads of a user, and does not bind root. */
static void limit_threads(int64_t count)
{
    const uid_t unused = 60000 + (uid_t)getpid() % 5000;

    if (was_root && setresuid(unused, unused, 0) != 0)
        skip_because("root cannot become another user here");
    set_limit(RLIMIT_NPROC, (rlim_t)count);
}

static void count_part(const void *job, int part, int parts)
{
    (void)parts;
    **(atomic_int *const *)job += 1 << part;
}

/* Returns 0 if a part was left out or done twice. */
static int threads_of_a_job(int cap)
{
    atomic_int parts = 0, *const job = &parts;
    const int threads = rsd_run_on_threads(WORTH, WORTH, cap, count_part, &job);

    return parts == (1 << threads) - 1 ? threads : 0;
}

static void assert_transposes(void)
{
    static int from[SIDE][SIDE], to[SIDE][SIDE];
    const restride_tensor src =
        make_tensor(from, sizeof(int), 0, 2, DIMS(SIDE, SIDE), DIMS(1, SIDE));
    const restride_tensor dst = make_tensor(to, sizeof(int), 0, 2, src.sizes, DIMS(SIDE, 1));
    int wrong = 0;

    for (int k = 0; k < SIDE * SIDE; k++) {
        from[k / SIDE][k % SIDE] = k;
        to[k / SIDE][k % SIDE] = -1;
    }
    assert_ok(restride_copy(&dst, &src, NULL));
    for (int k = 0; k < SIDE * SIDE; k++)
        wrong += to[k % SIDE][k / SIDE] != k;
    assert_int_equal(wrong, 0);
}

/* The first four leave this thread without workers. */

TEST(no_thread_can_be_started)
{
    limit_threads(1);
    assert_transposes();
    assert_int_equal(threads_of_a_job(0), 1);
}

TEST(no_stack_can_be_mapped)
{
    const int64_t size = process_status("VmSize:");

    set_limit(RLIMIT_AS, (rlim_t)size * 1024 + MIB);
    assert_transposes();
    assert_int_equal(threads_of_a_job(0), 1);
}

/* The stacks fit, but malloc() could reserve 64 MiB before the last of them is mapped. */
TEST(no_room_is_left_for_a_heap)
{
    if (sizeof(void *) < 8)
        skip_because("the heaps of a 32-bit process are small");
    set_limit(RLIMIT_AS, (rlim_t)process_status("VmSize:") * 1024 + 66 * MIB);
    assert_int_equal(threads_of_a_job(2), 1);
}

TEST(a_failed_try_keeps_no_stack)
{
    /* This skips in an emulator, whose own stacks would count. */
    set_limit(RLIMIT_AS, (rlim_t)process_status("VmSize:") * 1024 + 512 * MIB);
    limit_threads(TEAM / 2);
    const int64_t size = process_status("VmSize:");
    assert_int_equal(threads_of_a_job(0), 1);
    assert_in_range(process_status("VmSize:"), 0, size + 512);
}

TEST(a_team_grows_into_exactly_the_room_that_there_is)
{
    if (!was_root)
        skip_because("only root can become a user whose threads are all ours");
    const int64_t others = process_status("Threads:") - 1;

    for (int team = 2; team < TEAM; team++) {
        limit_threads(others + team);
        assert_int_equal(threads_of_a_job(team + 1), 1);
        assert_int_equal(threads_of_a_job(team), team);
    }
}

TEST(workers_that_are_there_need_no_room)
{
    assert_int_equal(threads_of_a_job(0), TEAM);
    limit_threads(1);
    assert_int_equal(threads_of_a_job(0), TEAM);
}

/* libgomp ends the workers that a team leaves out. libomp keeps them, so the team is whole. */
TEST(workers_that_the_host_ended_need_room_again)
{
    int members = 0;

    assert_int_equal(threads_of_a_job(0), TEAM);
    const int64_t threads = process_status("Threads:");
#pragma omp parallel num_threads(2) reduction(+ : members)
    members++;
    assert_int_equal(members, 2);
    for (int naps = 0; naps < 1000 && process_status("Threads:") > threads - TEAM + 2; naps++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);

    const bool were_ended = process_status("Threads:") < threads;
    limit_threads(1);
    assert_int_equal(threads_of_a_job(0), were_ended ? 1 : TEAM);
    assert_int_equal(lift_limits(NULL), 0);
    assert_int_equal(threads_of_a_job(0), TEAM);
}

TEST(a_nested_team_needs_room_every_time)
{
    int threads = 0;

    assert_int_equal(threads_of_a_job(0), TEAM);
    limit_threads(1);
#pragma omp parallel num_threads(1)
    threads = threads_of_a_job(0);
    assert_int_equal(threads, 1);
}

#define LIMITED(test) cmocka_unit_test_setup_teardown(test, remember_limits, lift_limits)
#else
TEST(headroom)
{
    skip_because("it needs Linux and OpenMP");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifdef LIMITED
        LIMITED(no_thread_can_be_started),
        LIMITED(no_stack_can_be_mapped),
        LIMITED(no_room_is_left_for_a_heap),
        LIMITED(a_failed_try_keeps_no_stack),
        LIMITED(a_team_grows_into_exactly_the_room_that_there_is),
        LIMITED(workers_that_are_there_need_no_room),
        LIMITED(workers_that_the_host_ended_need_room_again),
        LIMITED(a_nested_team_needs_room_every_time),
#else
        cmocka_unit_test(headroom),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
