#include "src/run/threads.h"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>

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

int rsd_available_threads(void)
{
    if (in_forked_child || omp_get_active_level() >= omp_get_max_active_levels())
        return 1;
    return omp_get_max_threads();
}

int rsd_run_on_threads(int worth, int cap, rsd_part_fn *run, const void *job)
{
    int threads = cap > 0 && cap < worth ? cap : worth, parts = 1;

    if (threads > 1 && threads > rsd_available_threads())
        threads = rsd_available_threads();
    if (threads <= 1) {
        run(job, 0, 1);
        return 1;
    }
#pragma omp parallel num_threads(threads)
    {
        /* The team may be smaller than we asked for. */
        run(job, omp_get_thread_num(), omp_get_num_threads());
        if (omp_get_thread_num() == 0)
            parts = omp_get_num_threads();
    }
    return parts;
}
#else
int rsd_available_threads(void)
{
    return 1;
}

int rsd_run_on_threads(int worth, int cap, rsd_part_fn *run, const void *job)
{
    (void)worth, (void)cap;
    run(job, 0, 1);
    return 1;
}
#endif
