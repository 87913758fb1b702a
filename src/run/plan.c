/* Copies that are planned once and run many times. */
#include <stdlib.h>

#include "src/base/error.h"
#include "src/run/execute.h"

struct restride_plan {
    restride_options options;
    struct rsd_filter *filter;
    struct rsd_transfer transfer;
    struct rsd_schedule schedule;
};

restride_status rsd_plan_filtered(restride_plan **out, const restride_tensor *dst,
                                  const restride_tensor *src, struct rsd_filter *filter,
                                  const restride_options *options)
{
    struct rsd_transfer transfer;

    RSD_REQUIRE(out);
    RSD_TRY(rsd_describe(&transfer, dst, src, filter));
    restride_plan *const plan = malloc(sizeof *plan);
    if (!plan)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
    plan->options = *rsd_options(options);
    plan->filter = filter;
    plan->transfer = transfer;
    rsd_plan_schedule(&plan->schedule, &plan->transfer, &plan->options);
    *out = plan;
    return RESTRIDE_OK;
}

restride_status restride_plan_copy(restride_plan **out, const restride_tensor *dst,
                                   const restride_tensor *src, const restride_options *options)
{
    return rsd_plan_filtered(out, dst, src, NULL, options);
}

void restride_plan_destroy(restride_plan *plan)
{
    if (plan)
        free(plan->filter);
    free(plan);
}

restride_status restride_plan_run(const restride_plan *plan, void *dst_data, const void *src_data)
{
    RSD_REQUIRE(plan);
    const struct rsd_job job = {&plan->transfer, &plan->schedule, dst_data, src_data};
    struct rsd_schedule spare;
    return rsd_execute(&job, &plan->options, &spare);
}

restride_status restride_plan_run_part(const restride_plan *plan, void *dst_data,
                                       const void *src_data, int part, int parts)
{
    RSD_REQUIRE(plan);
    if (part < 0 || part >= parts)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "there is no part %d of %d", part, parts);
    const struct rsd_job job = {&plan->transfer, &plan->schedule, dst_data, src_data};
    return rsd_execute_part(&job, part, parts);
}

restride_class restride_plan_class(const restride_plan *plan)
{
    return plan->transfer.copy_class;
}

const char *restride_plan_kernel(const restride_plan *plan)
{
    return rsd_schedule_name(&plan->schedule);
}

const char *restride_plan_isa(const restride_plan *plan)
{
    return rsd_isa_name(plan->schedule.isa);
}

int restride_plan_parts(const restride_plan *plan)
{
    return plan->schedule.parts;
}
