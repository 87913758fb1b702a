/* The library's teams beside those of a host that uses OpenMP too. */
#include "src/base/machine.h"
#include "src/run/threads.h"
#include "tests/api/helpers.h"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

enum { TEAM = 16, LARGE_TEAM = sizeof(void *) < 8 ? 32 : 128 };

/* LLVM's libomp leaks a block for each thread that led a team and has ended. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libomp.so";
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Runs a region of the host's, and returns how many of its threads had never been in one. */
static int count_newcomers(void)
{
    static _Thread_local bool is_known;
    int newcomers = 0;

#pragma omp parallel reduction(+ : newcomers)
    {
        newcomers += !is_known;
        is_known = true;
    }
    return newcomers;
}

static void transpose(int64_t side)
{
    restride_tensor src, out;

    assert_ok(restride_allocate(&src, sizeof(float), 2, DIMS(side, side), NULL));
    assert_ok(restride_permute(&src, &src, INTS(1, 0)));
    assert_ok(restride_reshape(&out, &src, 1, DIMS(-1), RESTRIDE_COPY_ALWAYS, NULL));
    restride_release(&out);
    restride_release(&src);
}

TEST(the_host_keeps_its_workers)
{
    omp_set_num_threads(TEAM);
    assert_int_equal(count_newcomers(), TEAM);
    for (int64_t side = 200; side <= 2000; side += 100) {
        transpose(side);
        assert_int_equal(count_newcomers(), 0);
    }
}

struct roll_call {
    int offered, worth, cap;
    int threads;                       /* that the library reported */
    atomic_int team, runs[LARGE_TEAM]; /* the size of the team, and how often each part ran */
};

static void answer(const void *job, int part, int parts)
{
    struct roll_call *const call = *(struct roll_call *const *)job;

    (void)parts;
    call->team = omp_get_num_threads();
    call->runs[part]++;
}

static void *hold_roll_call(void *argument)
{
    struct roll_call *const call = argument;

    omp_set_num_threads(call->offered);
    call->threads = rsd_run_on_threads(call->worth, call->worth, call->cap, answer, &call);
    return NULL;
}

/* On a new thread, which has lost no time on earlier teams. */
static void assert_team(int offered, int worth, int cap, int team, int threads)
{
    struct roll_call call = {.offered = offered, .worth = worth, .cap = cap};
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, hold_roll_call, &call), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(call.team, team);
    assert_int_equal(call.threads, threads);
    for (int part = 0; part < LARGE_TEAM; part++)
        assert_int_equal(call.runs[part], part < threads);
}

/* As the planner counts it. */
static int worth_of(size_t bytes)
{
    return (int)((int64_t)bytes / rsd_machine()->tuning.thread_share);
}

TEST(under_1_mib_a_job_wakes_nobody)
{
    for (int team = 2; team <= LARGE_TEAM; team *= 2)
        assert_team(team, worth_of(MIB - MIB / 4), 0, 1, 1);
}

TEST(from_2_mib_a_job_gets_the_threads_it_is_worth_in_any_team)
{
    for (size_t bytes = 2 * MIB; bytes <= 32 * MIB; bytes *= 4) {
        const int worth = worth_of(bytes);
        for (int team = 2; team <= LARGE_TEAM && worth > 1; team *= 2)
            assert_team(team, worth, 0, team, worth < team ? worth : team);
    }
}

TEST(between_them_it_needs_work_for_half_of_the_team)
{
    const int worth = worth_of(MIB + MIB / 2);

    if (worth < 2)
        skip_because("with these caches, such a job is worth one thread");
    assert_team(2 * worth, worth, 0, 2 * worth, worth);
    assert_team(2 * worth + 1, worth, 0, 1, 1);
}

TEST(a_cap_makes_the_team_smaller)
{
    assert_team(TEAM, 1000, 4, 4, 4);
    assert_team(3, 1000, 4, 3, 3);
}
#else
TEST(teams)
{
    skip_because("this build has no OpenMP");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifdef _OPENMP
        cmocka_unit_test(the_host_keeps_its_workers),
        cmocka_unit_test(under_1_mib_a_job_wakes_nobody),
        cmocka_unit_test(from_2_mib_a_job_gets_the_threads_it_is_worth_in_any_team),
        cmocka_unit_test(between_them_it_needs_work_for_half_of_the_team),
        cmocka_unit_test(a_cap_makes_the_team_smaller),
#else
        cmocka_unit_test(teams),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
