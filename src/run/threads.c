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
#include "src/base/machine.h"
#include "src/base/quota.h"
#include "src/run/forks.h"
#include "src/run/headroom.h"
#include "src/run/libomp.h"
#include "src/run/payoff.h"
#include "src/run/pool.h"

/* A job under the first size wakes nobody. From the second on, it wakes a team of any size. */
enum { BYTES_FOR_A_TEAM = 1 << 20, BYTES_FOR_ANY_TEAM = 2 << 20 };

static struct {
    int quota;
    int64_t worth_a_team, worth_any_team;
} limits;

/* The sizes are those of the usual tuning, so they shrink and grow with a chosen `thread_share`. */
static void read_limits(void)
{
    const char *const chosen = getenv("OMP_NUM_THREADS");
    const struct rsd_cpu cpu = rsd_identify_cpu();
    const int64_t share = rsd_tuning_for(&rsd_machine()->caches, &cpu).thread_share;

    limits.quota = chosen && *chosen ? INT_MAX : rsd_cpu_quota("");
    limits.worth_a_team = rsd_divide_up(BYTES_FOR_A_TEAM, share);
    limits.worth_any_team = BYTES_FOR_ANY_TEAM / share;
}

static bool may_start_team(void)
{
    if (rsd_may_have_lost_workers())
        return false;
    const int level = omp_get_active_level();
    return level < omp_get_max_active_levels() && (level > 0 || !rsd_in_libomp_team());
}

int rsd_available_threads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!may_start_team())
        return 1;
    pthread_once(&once, read_limits);

    /* Any count but one for each CPU comes from omp_set_num_threads(). */
    const int offered = omp_get_max_threads();
    const int quota = limits.quota;
    const int threads = quota < offered && offered == omp_get_num_procs() ? quota : offered;
    return (int)rsd_min(threads, omp_get_thread_limit());
}

/* libgomp ends the workers that a team leaves out, and the host's threadprivate data with them. So
 * a job gets the whole team or none. Members without a part spin as the others do, so a small job
 * must have work for half of them. */
static int team_size(int worth, int cap)
{
    if (worth <= 1 || cap == 1)
        return 1;
    const int team = (int)rsd_min(rsd_available_threads(), cap > 0 ? cap : INT_MAX);
    if (team == 1 || worth < limits.worth_a_team)
        return 1;
    return worth >= rsd_min(rsd_divide_up(team, 2), limits.worth_any_team) ? team : 1;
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

/* Does nothing, and has no parts, if the system has no room for the team's new threads. */
static struct teamwork run_in_team(int team, int most_parts, rsd_part_fn *run, const void *job)
{
    /* Held until the threads have started, so that two callers do not count on the same room. */
    static pthread_mutex_t growth = PTHREAD_MUTEX_INITIALIZER;
    /* Within a region, libgomp starts every team afresh. */
    const bool is_nested = omp_get_level() > 0;
    struct rsd_pool *pool = is_nested ? NULL : rsd_own_pool();
    const int new_threads = team - rsd_pool_size(pool);
    _Atomic int64_t quickest = INT64_MAX;
    atomic_int parts = 0;

    if (new_threads > 0) {
        pthread_mutex_lock(&growth);
        if (!pool && !is_nested) /* a thread's first malloc() takes room too */
            pool = rsd_create_pool();
        if (!rsd_can_start_threads(new_threads)) {
            pthread_mutex_unlock(&growth);
            return (struct teamwork){0};
        }
    }

#pragma omp parallel num_threads(team)
    {
        if (new_threads > 0 && omp_get_thread_num() == 0)
            pthread_mutex_unlock(&growth);
        rsd_join_pool(pool, omp_get_thread_num(), omp_get_num_threads());

        /* The team may be smaller than we asked for. */
        const int workers = (int)rsd_min(most_parts, omp_get_num_threads());

        if (omp_get_thread_num() < workers) {
            const int64_t start = nanoseconds();

            run(job, omp_get_thread_num(), workers);
            lower_to(&quickest, nanoseconds() - start);
            parts++;
        }
    }
    return (struct teamwork){parts, quickest};
}

int rsd_run_on_threads(int worth, int most_parts, int cap, rsd_part_fn *run, const void *job)
{
    static _Thread_local struct rsd_payoff payoff; /* each caller has its own workers */
    const int team = most_parts > 1 ? team_size(worth, cap) : 1;

    if (team == 1)
        return run_alone(run, job);

    if (rsd_team_pays(&payoff, worth)) {
        const int64_t start = nanoseconds();
        const struct teamwork done = run_in_team(team, (int)rsd_min(worth, most_parts), run, job);

        rsd_note_team(&payoff, nanoseconds() - start, done.parts * done.part_time);
        if (done.parts > 0)
            return done.parts;
    }
    const int64_t start = nanoseconds();
    run_alone(run, job);
    rsd_note_working_alone(&payoff, nanoseconds() - start);
    return 1;
}
#else
int rsd_available_threads(void)
{
    return 1;
}

int rsd_run_on_threads(int worth, int most_parts, int cap, rsd_part_fn *run, const void *job)
{
    (void)worth, (void)most_parts, (void)cap;
    return run_alone(run, job);
}
#endif
