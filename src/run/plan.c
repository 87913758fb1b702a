/* Copies that are planned once and run many times. */
#include <stdlib.h>

#include "src/base/error.h"
#include "src/loops/workspace.h"
#include "src/packed/packed.h"
#include "src/run/copy.h"
#include "src/run/execute.h"
#include "src/run/ready.h"
#include "src/trace/trace.h"

struct restride_plan {
    struct rsd_ready ready;
    struct rsd_planned_job *job; /* or NULL, for one transfer */
    struct rsd_conversion *conversion;
    struct rsd_transfer transfer;
    restride_options options;
    struct rsd_kernel_names kernels;
    int64_t memory[]; /* the schedule's */
};

/* The most that planning takes of an arena, drafts included. */
__attribute__((noinline)) static size_t arena_needed(const struct rsd_transfer *transfer,
                                                     const restride_options *options)
{
    int64_t memory[RSD_SCHEDULE_BYTES / sizeof(int64_t)];
    struct rsd_arena arena = rsd_arena_in(memory, sizeof memory);
    struct rsd_schedule schedule;

    rsd_plan_schedule(&schedule, &arena, transfer, rsd_options_target(options), RSD_REUSED);
    return (size_t)(arena.furthest - (char *)memory);
}

restride_status rsd_create_plan(restride_plan **out, const restride_tensor *dst,
                                const restride_tensor *src, struct rsd_conversion *conversion,
                                const restride_options *options)
{
    struct rsd_transfer transfer;

    RSD_REQUIRE(out);
    RSD_TRY(rsd_describe(&transfer, dst, src, conversion));
    if (!conversion && rsd_machine()->trace)
        rsd_trace(dst, src, NULL);
    options = rsd_options(options);
    if (rsd_has_packed_side(&transfer))
        return rsd_plan_packed(out, &transfer, conversion, options);

    /* A schedule points into its arena and cannot move, so a first run finds that arena's size. */
    const size_t size = arena_needed(&transfer, options);
    restride_plan *const plan = malloc(sizeof *plan + size);
    if (!plan)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
    struct rsd_arena arena = rsd_arena_in(plan->memory, size);
    plan->options = *options;
    plan->job = NULL;
    plan->conversion = conversion;
    plan->transfer = transfer;
    rsd_make_ready(&plan->ready, &arena, &transfer, options, RSD_REUSED);
    plan->kernels = rsd_name_kernels(&plan->ready.schedule);
    if (plan->ready.schedule.wants_workspace) /* a part of a plan may map none */
        rsd_reserve_workspaces(plan->ready.schedule.parts);
    *out = plan;
    return RESTRIDE_OK;
}

restride_status rsd_create_job_plan(restride_plan **out, struct rsd_planned_job *job,
                                    restride_class copy_class, const restride_options *options)
{
    restride_plan *const plan = calloc(1, sizeof *plan);

    if (!plan)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
    plan->job = job;
    plan->ready.schedule.isa = rsd_options_isa(options);
    plan->ready.schedule.parts = job->parts;
    plan->transfer.copy_class = copy_class;
    plan->kernels = job->kernels;
    if (job->wants_workspace)
        rsd_reserve_workspaces(job->parts);
    *out = plan;
    return RESTRIDE_OK;
}

restride_status restride_plan_copy(restride_plan **out, const restride_tensor *dst,
                                   const restride_tensor *src, const restride_options *options)
{
    return rsd_create_plan(out, dst, src, NULL, options);
}

void restride_plan_destroy(restride_plan *plan)
{
    if (plan && plan->job)
        plan->job->destroy(plan->job);
    if (plan)
        free(plan->conversion);
    free(plan);
}

static struct rsd_errand errand_of(const restride_plan *plan, void *dst_data, const void *src_data)
{
    return (struct rsd_errand){&plan->transfer, &plan->ready.schedule, &plan->options, dst_data,
                               src_data};
}

restride_status restride_plan_run(const restride_plan *plan, void *dst_data, const void *src_data)
{
    RSD_REQUIRE(plan);
    if (rsd_run_briefly(&plan->ready, plan->conversion, dst_data, src_data, plan->transfer.offsets))
        return RESTRIDE_OK;
    if (plan->job)
        return plan->job->run(plan->job, dst_data, src_data, 0, 0);
    const struct rsd_errand errand = errand_of(plan, dst_data, src_data);
    return rsd_execute(&errand);
}

restride_status restride_plan_run_part(const restride_plan *plan, void *dst_data,
                                       const void *src_data, int part, int parts)
{
    RSD_REQUIRE(plan);
    if (part < 0 || part >= parts)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "there is no part %d of %d", part, parts);
    if (plan->job)
        return plan->job->run(plan->job, dst_data, src_data, part, parts);
    const struct rsd_errand errand = errand_of(plan, dst_data, src_data);
    return rsd_execute_part(&errand, part, parts);
}

restride_class restride_plan_class(const restride_plan *plan)
{
    return plan->transfer.copy_class;
}

const char *restride_plan_kernel(const restride_plan *plan)
{
    return plan->kernels.text;
}

const char *restride_plan_isa(const restride_plan *plan)
{
    return rsd_isa_name(plan->ready.schedule.isa);
}

int restride_plan_parts(const restride_plan *plan)
{
    return plan->ready.schedule.parts;
}
