/* Whether threads still pay, or at least do no harm, when others want the cores too. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "bench/common.h"
#include "bench/job.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"

/* One run is as many copies as make this much, so that it spans several time slices. */
#define RUN_BYTES ((size_t)(1024 * MIB))

static struct {
    pthread_t threads[MAX_THREADS];
    int wanted, count;
    atomic_bool stop;
} neighbours;

static void *spin(void *unused)
{
    while (!neighbours.stop)
        continue;
    return unused;
}

static void start_neighbours(void)
{
    for (; neighbours.count < neighbours.wanted; neighbours.count++)
        if (pthread_create(&neighbours.threads[neighbours.count], NULL, spin, NULL) != 0)
            die("cannot start a busy thread");
}

static void stop_neighbours(void)
{
    neighbours.stop = true;
    while (neighbours.count > 0)
        pthread_join(neighbours.threads[--neighbours.count], NULL);
    neighbours.stop = false;
}

static void list_rows(struct workloads *out)
{
    static const char *const groups[] = {"idle", "busy"};
    static const int mib[] = {1, 4, 16};

    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        for (size_t i = 0; i < COUNT_OF(mib); i++) {
            int rows = mib[i] * 256;

            workloads_add(out, "contiguous_%dM\t%s\t4\t%d,1024\t1024,1", mib[i], groups[group],
                          rows);
            workloads_add(out, "transposed_%dM\t%s\t4\t%d,1024\t1,%d", mib[i], groups[group], rows,
                          rows);
        }
    }
}

struct copies {
    restride_tensor dst, src;
    restride_options *options;
};

static void run(void *context)
{
    const struct copies *copies = context;

    for (size_t count = RUN_BYTES / tensor_bytes(&copies->dst); count > 0; count--)
        require(restride_copy(&copies->dst, &copies->src, copies->options));
}

static void destroy(void *context)
{
    struct copies *copies = context;

    stop_neighbours();
    restride_options_destroy(copies->options);
    free(copies);
}

static void enter_copies(struct contest *contest, const struct job *job, const char *name,
                         enum role role, int threads)
{
    struct copies copies = {.dst = job->dst, .src = job->src};

    require(restride_options_create(&copies.options));
    require(restride_options_set_threads(copies.options, threads));
    require(restride_options_set_isa(copies.options, settings.isa));
    job_enter(contest, job,
              (struct contender){.name = name,
                                 .role = role,
                                 .run = run,
                                 .reset = start_neighbours,
                                 .destroy = destroy,
                                 .stalls_count = true,
                                 .context = duplicate(&copies, sizeof copies)});
}

static void enter(struct contest *contest)
{
    struct job job;

    neighbours.wanted = strcmp(contest->row->group, "busy") == 0 ? (contest->threads + 1) / 2 : 0;
    job_prepare(&job, contest, contest->row);
    job.bytes = RUN_BYTES;
    enter_copies(contest, &job, "restride", ROLE_OURS, contest->threads);
    enter_copies(contest, &job, "one_thread", ROLE_BASELINE, 1);
}

const struct suite busy_suite = {
    .name = "busy",
    .title = "Threads against one thread, on an idle machine and beside busy neighbours",
    .ratio = "speedup",
    .list_rows = list_rows,
    .enter = enter,
};
