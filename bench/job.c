#include "bench/job.h"

#include <stdlib.h>
#include <string.h>

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/limit.h"
#include "bench/reference.h"

enum { MARGIN = 256 };

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

void job_prepare(struct job *job, const struct contest *contest, const struct workload *row)
{
    restride_tensor expected = row->dst;

    *job = (struct job){
        .dst = row->dst,
        .src = row->src,
        .options = contest->options,
        .threads = contest->threads,
        .bytes = tensor_bytes(&row->src),
        .checked_bytes = tensor_extent(&row->dst) + MARGIN,
    };
    /* A layout that repeats elements spans less than the plain copies need. */
    job->src.data = buffer_get(BUFFER_SOURCE, larger(tensor_extent(&row->src), job->bytes));
    job->dst.data = buffer_get(BUFFER_DESTINATION, larger(job->checked_bytes, job->bytes));
    expected.data = job->expected = buffer_get(BUFFER_EXPECTED, job->checked_bytes);
    memset(job->expected, POISON, job->checked_bytes);
    reference_copy(&expected, &job->src);
}

void job_enter(struct contest *contest, const struct job *job, struct contender contender)
{
    unsigned char *result = job->dst.data;

    memset(result, POISON, job->checked_bytes);
    contender.run(contender.context);
    if (memcmp(result, job->expected, job->checked_bytes) != 0) {
        size_t at = 0;

        while (result[at] == job->expected[at])
            at++;
        contest_fail(contest, "%s is wrong: byte %zu of the destination is 0x%02x, not 0x%02x",
                     contender.name, at, result[at], job->expected[at]);
    }
    contender.bytes = job->bytes;
    contest_enter(contest, contender);
}

static void run_restride(void *context)
{
    const struct job *job = context;

    require(restride_copy(&job->dst, &job->src, job->options));
}

struct contender job_restride(struct contest *contest, const struct job *job)
{
    (void)contest;
    return (struct contender){.name = "restride",
                              .role = ROLE_OURS,
                              .run = run_restride,
                              .destroy = free,
                              .context = duplicate(job, sizeof *job)};
}

void job_enter_limit(struct contest *contest, const struct job *job,
                     struct contender (*adapt)(struct contender, const struct job *))
{
    const char *const names[] = {"memcpy", "stream"};
    const plain_copy_fn copies[] = {memcpy, streaming_copy()};
    struct job plain = *job;

    plain.expected = job->src.data;
    plain.checked_bytes = job->bytes;
    for (size_t i = 0; i < COUNT_OF(copies) && copies[i]; i++) {
        for (int threads = job->threads; threads > 0; threads /= 2) {
            struct plain_copy copy = {copies[i], job->dst.data, job->src.data, job->bytes, threads};
            struct contender contender = {.name = names[i],
                                          .role = ROLE_BASELINE,
                                          .run = plain_copy_run,
                                          .destroy = free,
                                          .context = duplicate(&copy, sizeof copy)};

            job_enter(contest, &plain, adapt ? adapt(contender, job) : contender);
        }
    }
}
