/* Copies that are planned and run in one call. */
#include "src/base/error.h"
#include "src/run/execute.h"
#include "src/run/small.h"

restride_status rsd_copy_filtered(const restride_tensor *dst, const restride_tensor *src,
                                  const struct rsd_filter *filter, const restride_options *options)
{
    struct rsd_transfer transfer;
    struct rsd_schedule schedule;

    options = rsd_options(options);
    RSD_TRY(rsd_describe(&transfer, dst, src, filter));
    rsd_plan_schedule(&schedule, &transfer, options);
    return rsd_execute(&(struct rsd_job){&transfer, &schedule, dst->data, src->data}, options,
                       &schedule);
}

restride_status restride_copy(const restride_tensor *dst, const restride_tensor *src,
                              const restride_options *options)
{
    if (!rsd_machine()->verbose && rsd_try_small_copy(dst, src))
        return RESTRIDE_OK;
    return rsd_copy_filtered(dst, src, NULL, options);
}

restride_status restride_classify(restride_class *out, const restride_tensor *dst,
                                  const restride_tensor *src)
{
    struct rsd_transfer transfer;

    RSD_REQUIRE(out);
    RSD_TRY(rsd_describe(&transfer, dst, src, NULL));
    *out = transfer.copy_class;
    return RESTRIDE_OK;
}
