#include <string.h>

#include "bench/buffers.h"
#include "bench/contest.h"
#include "bench/workloads.h"

static restride_plan *make_plan(const struct job *job)
{
    const restride_operation operation = job_operation(job);
    restride_plan *plan;

    require(restride_plan_operation(&plan, &operation, job->options));
    return plan;
}

void enter_call(const struct job *job)
{
    if (job->kind & (JOB_COPY | JOB_CONVERSION) && !*job->contest->kernel) {
        restride_plan *const plan = make_plan(job);

        snprintf(job->contest->kernel, sizeof job->contest->kernel, "%s",
                 restride_plan_kernel(plan));
        restride_plan_destroy(plan);
    }
    job_enter(job, (struct contender){.run = job_call});
}

struct planned {
    restride_plan *plan;
    void *dst, *src;
};

static void run_planned(void *context)
{
    const struct planned *const planned = context;

    require(restride_plan_run(planned->plan, planned->dst, planned->src));
}

static void destroy_planned(void *planned)
{
    restride_plan_destroy(((struct planned *)planned)->plan);
}

void enter_plan(const struct job *job, const char *name)
{
    const struct planned planned = {make_plan(job), job->dst.data, job->src.data};

    job_enter(job,
              (struct contender){name, run_planned, KEEP(planned), .destroy = destroy_planned});
}

void enter_limit(const struct job *job)
{
    const char *const names[] = {"memcpy", "stream"};
    plain_copy_fn *const copies[] = {memcpy, streaming_copy()};
    struct job plain = *job;

    plain.expected = job->src.data;
    plain.checked_bytes = job->bytes;
    for (size_t i = 0; i < COUNT_OF(copies) && copies[i]; i++) {
        for (int threads = job->threads; threads > 0; threads /= 2) {
            struct plain_copy copy = {copies[i], job->dst.data, job->src.data, job->bytes, threads};

            job_enter(&plain, (struct contender){names[i], plain_copy_run, .context = KEEP(copy)});
        }
    }
}

/* It needs no check, since it is what the others are checked against. */
void enter_loop(const struct job *job)
{
    contest_enter(job->contest,
                  (struct contender){"loop", job_run_reference, KEEP(*job), .bytes = job->bytes});
}

static void run_both(void *steps)
{
    job_call(steps);
    job_call((struct job *)steps + 1);
}

void enter_two_calls(const struct job *job, const char *name)
{
    const size_t dst_bytes = tensor_bytes(&job->dst), src_bytes = tensor_bytes(&job->src);
    /* After a copy, and after a conversion. */
    restride_tensor middles[] = {tensor_packed_like(&job->dst, job->src.elem_size),
                                 tensor_packed_like(&job->src, job->dst.elem_size)};

    middles[0].data = middles[1].data = buffer_get(BUFFER_TEMPORARY, LARGER(dst_bytes, src_bytes));
    if (dst_bytes == src_bytes && restride_is_dense(&job->dst))
        middles[0] = job->dst;
    for (size_t copying = 0; copying < 2; copying++) {
        struct job steps[] = {*job, *job};

        steps[0].dst = steps[1].src = middles[copying];
        steps[copying].kind = JOB_COPY;
        job_enter(job, (struct contender){name, run_both, .context = KEEP(steps)});
    }
}
