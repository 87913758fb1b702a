/* A copy into fresh memory and its release, where page faults can cost more than the copy. */
#include <stdlib.h>
#include <string.h>

#include "bench/suites/suite.h"

static const struct recipe recipes[] = {
    {"fresh_repeated/*", "f32", .shape = "*,256"},
    {"fresh_first/*", "f32", .shape = "*,256"},
};

static void reshape(restride_tensor *result, const struct job *job)
{
    require(restride_reshape(result, &job->src, 1, (int64_t[]){-1}, RESTRIDE_COPY_ALWAYS,
                             job->options));
}

static void run_restride(void *job)
{
    restride_tensor result;

    reshape(&result, job);
    restride_release(&result);
}

static void run_malloc(void *context)
{
    const struct job *const job = context;
    void *const result = resize(NULL, 1, job->bytes);

    escape(memcpy(result, job->src.data, job->bytes));
    free(result);
}

static void enter(struct contest *contest)
{
    void (*const reset)(void) = contest->row->recipe == recipes ? NULL : forget_released_memory;
    struct job job = job_describe(contest, contest->row);
    restride_tensor result;

    job.src.data = buffer_get(BUFFER_SOURCE, job.bytes);
    forget_released_memory(); /* a reused block would hold the right bytes already */
    reshape(&result, &job);
    if (result.data == job.src.data || memcmp(result.data, job.src.data, job.bytes) != 0)
        snprintf(contest->error, sizeof contest->error,
                 "restride's result is no copy of the source");
    restride_release(&result);
    job_enter(&job, (struct contender){.run = run_restride, .reset = reset});
    job_enter(&job, (struct contender){"malloc", run_malloc, .reset = reset});
}

const struct suite fresh_suite = {
    .name = "fresh",
    .title = "Reshape and release, against malloc, memcpy and free",
    .enter = enter,
    .baselines = "malloc",
    .ratio = "speedup",
    RECIPES(recipes),
    .kib = {4, 32, 256, 1024, 3072, 8192, 16384, 24576, 49152, 131072, 262144}};
