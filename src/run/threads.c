#include "src/run/threads.h"

static int run_alone(rsd_part_fn *run, const void *job)
{
    run(job, 0, 1);
    return 1;
}

#ifdef _OPENMP
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "src/base/arithmetic.h"
#include "src/base/quota.h"
#include "src/run/libomp.h"
#include "src/run/payoff.h"

/* A job that is worth this many threads has left the caches, and may wake a team of any size. */
enum { WORTH_ANY_TEAM = 32 };

/* After fork(), libgomp waits for ever on workers that only the parent has. */
static bool in_forked_child;

static void note_fork(void)
{
    in_forked_child = true;
}

/* At load time, since the host may start the pool and fork before its first call to us. */
__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

static int quota;

static void read_quota(void)
{
    const char *const chosen = getenv("OMP_NUM_THREADS");

    quota = chosen && *chosen ? INT_MAX : rsd_cpu_quota("");
}

static bool may_start_team(void)
{
    if (in_forked_child)
        return false;
    const int level = omp_get_active_level();
    return level < omp_get_max_active_levels() && (level > 0 || !rsd_in_libomp_team());
}

int rsd_available_threads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!may_start_team())
        return 1;
    pthread_once(&once, read_quota);

    /* Any count but one for each CPU comes from omp_set_num_threads(). */
    const int offered = omp_get_max_threads();
    const int threads = quota < offered && offered == omp_get_num_procs() ? quota : offered;
    return (int)rsd_min(threads, omp_get_thread_limit());
}

/* libgomp ends the workers that a team leaves out, and the host's threadprivate data with them. So
 * a job gets the whole team or none. Members without a part spin as the others do, so it must have
 * work for half of them. */
static int team_size(int worth, int cap)
{
    if (worth <= 1 || cap == 1)
        return 1;
    const int team = (int)rsd_min(rsd_available_threads(), cap > 0 ? cap : INT_MAX);
    return worth >= rsd_min(rsd_divide_up(team, 2), WORTH_ANY_TEAM) ? team : 1;
}

static int64_t nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

struct teamwork {
    int parts;
    int64_t part_time; /* of the quickest, which is the least likely to have waited for a core */
};

/* Not a reduction clause, for which Clang would export a lock from the library. */
static void lower_to(_Atomic int64_t *least, int64_t value)
{
    int64_t seen = *least;

    while (value < seen && !atomic_compare_exchange_weak(least, &seen, value))
        continue;
}

static struct teamwork run_in_team(int team, int worth, rsd_part_fn *run, const void *job)
{
    _Atomic int64_t quickest = INT64_MAX;
    atomic_int parts = 0;

#pragma omp parallel num_threads(team)
    {
        /* The team may be smaller than we asked for. */
        const int workers = (int)rsd_min(worth, omp_get_num_threads());

        if (omp_get_thread_num() < workers) {
            const int64_t start = nanoseconds();

            run(job, omp_get_thread_num(), workers);
            lower_to(&quickest, nanoseconds() - start);
            parts++;
        }
    }
    return (struct teamwork){parts, quickest};
}

int rsd_run_on_threads(int worth, int cap, rsd_part_fn *run, const void *job)
{
    static _Thread_local struct rsd_payoff payoff; /* each caller has its own workers */
    const int team = team_size(worth, cap);

    if (team == 1)
        return run_alone(run, job);

    const int64_t start = nanoseconds();
    if (!rsd_team_pays(&payoff, worth)) {
        run_alone(run, job);
        rsd_note_working_alone(&payoff, nanoseconds() - start);
        return 1;
    }
    const struct teamwork done = run_in_team(team, worth, run, job);
    rsd_note_team(&payoff, nanoseconds() - start, done.parts * done.part_time);
    return done.parts;
}
#else
int rsd_available_threads(void)
{
    return 1;
}

int rsd_run_on_threads(int worth, int cap, rsd_part_fn *run, const void *job)
{
    (void)worth, (void)cap;
    return run_alone(run, job);
}
#endif
