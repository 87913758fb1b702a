/* Whether threads still pay, or at least do no harm, when others want the cores too. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "bench/suites/suite.h"

/* One run is as many copies as make this much, so that it spans several time slices. */
#define RUN_BYTES ((size_t)(1024 * MIB))

static const struct recipe recipes[] = {
    {"idle/contiguous_*", "f32", .shape = "*,1024"},
    {"idle/transposed_*", "f32", "*,1024", .traits = TRANSPOSED},
    {"busy/contiguous_*", "f32", .shape = "*,1024"},
    {"busy/transposed_*", "f32", "*,1024", .traits = TRANSPOSED},
};

static pthread_t neighbours[MAX_THREADS];
static int wanted, started;
static atomic_bool stop;

static void *spin(void *unused)
{
    while (!stop)
        continue;
    return unused;
}

static void start_neighbours(void)
{
    for (stop = false; started < wanted; started++)
        if (pthread_create(&neighbours[started], NULL, spin, NULL) != 0)
            die("cannot start a busy thread");
}

static void stop_neighbours(void *unused)
{
    (void)unused;
    for (stop = true; started > 0; started--)
        pthread_join(neighbours[started - 1], NULL);
}

static void run(void *context)
{
    struct job *const job = context;

    require(restride_options_set_threads(job->contest->options, job->threads));
    for (size_t count = RUN_BYTES / job->bytes; count > 0; count--)
        job_call(job);
}

static void enter(struct contest *contest)
{
    struct contender copies = {
        .run = run, .reset = start_neighbours, .bytes = RUN_BYTES, .stalls_count = true};
    struct job job = job_prepare(contest, contest->row);

    wanted = strcmp(contest->row->group, "busy") == 0 ? (contest->threads + 1) / 2 : 0;
    defer(stop_neighbours, NULL);
    job_enter(&job, copies);
    job.name = "one_thread";
    job.threads = 1;
    job_enter(&job, copies);
}

const struct suite busy_suite = {
    .name = "busy",
    .title = "Threads against one thread, on an idle machine and beside busy neighbours",
    .enter = enter,
    .baselines = "one_thread",
    .ratio = "speedup",
    RECIPES(recipes),
    .kib = {1024, 4096, 16384}};
