#include "bench/job.h"

#include <math.h>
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

void job_bind(struct job *job, const struct contest *contest, const struct workload *row)
{
    *job = (struct job){
        .dst = row->dst,
        .src = row->src,
        .cast = row->cast,
        .scales = values_scales(row),
        .options = contest->options,
        .threads = contest->threads,
        .bytes = tensor_bytes(&row->dst),
        .checked_bytes = tensor_extent(&row->dst) + MARGIN,
    };
    if (row->cast.converts)
        job->bytes = (job->bytes + tensor_bytes(&row->src)) / 2;

    /* A layout that repeats elements spans less than the plain copies need. */
    const size_t src_size = larger(tensor_extent(&row->src), job->bytes);
    job->src.data = row->cast.converts ? values_source(row->cast.src_type, src_size)
                                       : buffer_get(BUFFER_SOURCE, src_size);
    job->dst.data = buffer_get(BUFFER_DESTINATION, larger(job->checked_bytes, job->bytes));
    job->expected = buffer_get(BUFFER_EXPECTED, job->checked_bytes);
    memset(job->expected, POISON, job->checked_bytes);
}

void job_prepare(struct job *job, const struct contest *contest, const struct workload *row)
{
    job_bind(job, contest, row);
    job_run_reference(job, job->expected);
}

void job_run_reference(const struct job *job, void *dst_data)
{
    restride_tensor dst = job->dst;

    dst.data = dst_data;
    if (job->cast.converts)
        reference_convert(&dst, &job->src, &job->cast, job->scales.factors);
    else
        reference_copy(&dst, &job->src);
}

void job_call(const struct job *job)
{
    require(job->cast.converts
                ? restride_convert(&job->dst, job->cast.dst_type, &job->src, job->cast.src_type,
                                   job->scales.transform, job->options)
                : restride_copy(&job->dst, &job->src, job->options));
}

restride_plan *job_plan(const struct job *job)
{
    restride_plan *plan;

    require(job->cast.converts
                ? restride_plan_convert(&plan, &job->dst, job->cast.dst_type, &job->src,
                                        job->cast.src_type, job->scales.transform, job->options)
                : restride_plan_copy(&plan, &job->dst, &job->src, job->options));
    return plan;
}

static void check_bytes(struct contest *contest, const struct job *job, const char *name, size_t at)
{
    const unsigned char *result = job->dst.data;

    if (memcmp(result + at, job->expected + at, job->checked_bytes - at) == 0)
        return;
    while (result[at] == job->expected[at])
        at++;
    contest_fail(contest, "%s is wrong: byte %zu of the destination is 0x%02x, not 0x%02x", name,
                 at, result[at], job->expected[at]);
}

static void check_floats(struct contest *contest, const struct job *job, const char *name)
{
    size_t size = tensor_bytes(&job->dst);

    for (size_t at = 0; at < size; at += sizeof(float)) {
        float result, expected;

        memcpy(&result, (const char *)job->dst.data + at, sizeof result);
        memcpy(&expected, job->expected + at, sizeof expected);
        if (!(fabsf(result - expected) <= job->tolerance * (1 + fabsf(expected)))) {
            contest_fail(contest, "%s is wrong: element %zu is %.9g, not %.9g", name,
                         at / sizeof result, result, expected);
            return;
        }
    }
    check_bytes(contest, job, name, size);
}

void job_enter(struct contest *contest, const struct job *job, struct contender contender)
{
    memset(job->dst.data, POISON, job->checked_bytes);
    if (job->original)
        memcpy(job->dst.data, job->original, job->bytes);
    contender.run(contender.context);
    if (contender.deliver)
        contender.deliver(contender.context);
    if (job->tolerance > 0)
        check_floats(contest, job, contender.name);
    else
        check_bytes(contest, job, contender.name, 0);
    contender.bytes = job->bytes;
    contest_enter(contest, contender);
}

static void run_restride(void *job)
{
    job_call(job);
}

struct contender job_restride(struct contest *contest, const struct job *job)
{
    restride_plan *plan = job_plan(job);

    if (!*contest->kernel)
        snprintf(contest->kernel, sizeof contest->kernel, "%s", restride_plan_kernel(plan));
    restride_plan_destroy(plan);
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
