#include "src/run/phases.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "src/base/arithmetic.h"
#include "src/base/clock.h"
#include "src/base/error.h"
#include "src/memory/allocation.h"
#include "src/plan/recent.h"
#include "src/problem/check.h"
#include "src/run/threads.h"

enum { STACK_SCRATCH = 4 << 10 };

/* ---- One thread's part of one phase ---- */

struct job {
    const struct rsd_problem *problem;
    const struct rsd_plan *plan;
    const struct rsd_node *node;
    char *scratch;
    bool may_map;
};

static const char *repeat_value(char *run, const struct job *job)
{
    static const _Alignas(RSD_LINE) char zeros[RSD_VALUE_BYTES];
    const char *const value = job->problem->value;
    const int64_t bytes = job->plan->value_bytes;

    if (!value || bytes == 0)
        return value ? value : zeros;

    int64_t done = rsd_bytes_of(job->problem, RSD_SRC, 1);
    memcpy(run, value, (size_t)done);
    if (rsd_elem_size(job->problem, RSD_SRC) == RESTRIDE_HALF_BYTE)
        *run = (char)((*value & 0x0f) * 0x11);
    for (; done < bytes; done *= 2)
        memcpy(run + done, run, (size_t)rsd_min(done, bytes - done));
    return run;
}

static void run_node(const struct job *job, struct rsd_part part, char *buffer,
                     struct rsd_stream *stream)
{
    _Alignas(RSD_LINE) char value[RSD_VALUE_BYTES];
    struct rsd_context context;

    context.problem = job->problem;
    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
        context.bases[side][RSD_BASE_OF(RSD_BUFFER)] = buffer;
        context.bases[side][RSD_BASE_OF(RSD_SCRATCH)] = job->scratch;
        context.bases[side][RSD_BASE_OF(0)] =
            job->problem->sides[side].count > 0 ? rsd_base(job->problem, side, 0) : NULL;
    }
    context.bases[RSD_SRC][RSD_BASE_OF(RSD_VALUE)] = (char *)repeat_value(value, job);
    context.scratch = job->scratch;
    context.stream = stream;
    context.may_map = job->may_map;
    rsd_run_node(job->node, &context, part);
}

/* Apart, so that a plan with no use for the buffer does not pay for its frame. */
__attribute__((noinline)) static void run_with_buffer(const struct job *job, struct rsd_part part)
{
    /* With a line to spare on either side, a streamer need not take care at its ends. */
    _Alignas(RSD_LINE) char buffer[RSD_LINE + RSD_BUFFER_BYTES + RSD_LINE];
    char carries[RSD_MOST_CHANNELS][RSD_LINE], *ends[RSD_MOST_CHANNELS];
    struct rsd_stream stream = {.lines = carries, .ends = ends, .capacity = RSD_MOST_CHANNELS};

    run_node(job, part, buffer + RSD_LINE, &stream);
    if (job->plan->streamer)
        job->plan->streamer->finish(&stream);
}

static void run_part(const void *context, int part, int parts)
{
    const struct job *const job = context;

    if (job->plan->wants_buffer || job->plan->streamer)
        run_with_buffer(job, (struct rsd_part){part, parts});
    else
        run_node(job, (struct rsd_part){part, parts}, NULL, NULL);
}

/* ---- All phases ---- */

/* `threads` is how many have scratch of their own. Returns the most that shared any phase. */
static int run_on_threads(struct job job, int threads)
{
    const struct rsd_tuning *const tuning = rsd_options_target(job.problem->options).tuning;
    int64_t most = 1;

    for (const struct rsd_phase *phase = job.plan->phases; phase; phase = phase->next) {
        job.node = phase->node;
        most = rsd_max(most, rsd_run_on_threads(rsd_threads_worth(job.node->bytes, tuning),
                                                (int)rsd_min(job.node->parts, threads),
                                                job.problem->options->max_threads, run_part, &job));
    }
    return (int)most;
}

/* Apart, so that other plans do not pay for its frame. */
__attribute__((noinline)) static restride_status run_with_scratch(int *threads, struct job job)
{
    const restride_options *const options = job.problem->options;
    _Alignas(RSD_LINE) char small[STACK_SCRATCH];
    struct rsd_block block = {NULL, small};
    int64_t bytes = 0;

    *threads = job.plan->parts == 1 || options->max_threads == 1 ? 1 : rsd_available_threads();
    if (options->max_threads > 0)
        *threads = (int)rsd_min(*threads, options->max_threads);
    for (const struct rsd_phase *phase = job.plan->phases; phase; phase = phase->next)
        bytes = rsd_max(bytes, phase->scratch_bytes + phase->scratch_bytes_per_part *
                                                          rsd_min(phase->node->parts, *threads));
    if (bytes > STACK_SCRATCH || options->allocator.allocate) {
        rsd_hold_plans(1);
        const restride_status status = rsd_allocate(&block, bytes, &options->allocator);
        rsd_hold_plans(-1);
        RSD_TRY(status);
    }
    job.scratch = block.data;
    *threads = run_on_threads(job, *threads);
    if (block.allocation) {
        rsd_hold_plans(1);
        rsd_free(block.allocation);
        rsd_hold_plans(-1);
    }
    return RESTRIDE_OK;
}

/* Apart for its frame too. */
__attribute__((noinline)) static void report(const struct job *job, int threads, int64_t start)
{
    static const char *const classes[] = {"contiguous", "inner-contiguous", "general"};
    const double time = (double)(rsd_nanoseconds() - start) * 1e-3;
    restride_tensor tensors[2];
    const struct rsd_problem problem = rsd_in_whole_elements(tensors, job->problem);

    fprintf(stderr,
            "restride: class=%s kernel=%s isa=%s threads=%d bytes=%" PRId64
            " time=%.3fus operation=%s%s%s\n",
            classes[rsd_classify(job->problem)], rsd_name_plan(job->plan).text,
            rsd_isa_name(rsd_options_isa(problem.options)), threads,
            rsd_bytes_of(&problem, RSD_DST, rsd_element_count(rsd_scaled(&problem))), time,
            rsd_operation_name(&problem), job->plan->candidates ? " candidate=" : "",
            job->plan->candidates ? rsd_candidate_name(job->plan->candidate) : "");
}

restride_status rsd_refuse_overlapping_part(void)
{
    return RSD_FAIL(RESTRIDE_ERR_OVERLAP,
                    "the destination may share memory with the source or with itself, and a part "
                    "cannot take a temporary: use restride_plan_run() or restride_run()");
}

restride_status rsd_run_phases(const struct rsd_problem *problem, const struct rsd_plan *plan,
                               struct rsd_part part)
{
    const bool reports = rsd_machine()->verbose && part.index == 0;
    const int64_t start = reports ? rsd_nanoseconds() : 0;
    const struct job job = {problem, plan, plan->phases ? plan->phases->node : NULL, NULL,
                            part.count == 0};
    int threads = part.count > 0 ? part.count : 1;

    if (plan->wants_scratch && part.count > 0)
        return rsd_refuse_overlapping_part();
    if (plan->wants_scratch)
        RSD_TRY(run_with_scratch(&threads, job));
    else if (part.count == 0 && plan->parts > 1)
        threads = run_on_threads(job, plan->parts);
    else if (job.node) /* only scratch makes a second phase */
        run_part(&job, part.index, threads);
    if (reports)
        report(&job, threads, start);
    return RESTRIDE_OK;
}
