/* Copies in one call. */
#include "src/run/copy.h"

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/run/execute.h"
#include "src/run/recent.h"

/* Apart, so that a brief copy does not pay for its frame. */
__attribute__((noinline)) static restride_status copy_with_checks(const struct rsd_call *call,
                                                                  const struct rsd_ready *ready)
{
    struct rsd_transfer transfer;

    RSD_TRY(rsd_describe(&transfer, call->dst, call->src, call->conversion));
    if (!ready && transfer.src.count > 0)
        ready = rsd_remember(call, &transfer);
    return rsd_execute(&(struct rsd_errand){&transfer, ready ? &ready->schedule : NULL,
                                            call->options, call->dst->data, call->src->data});
}

restride_status rsd_copy(const restride_tensor *dst, const restride_tensor *src,
                         const struct rsd_conversion *conversion, const restride_options *options)
{
    const struct rsd_call call = {dst, src, conversion, rsd_options(options)};
    const struct rsd_ready *const ready = rsd_recall(&call);
    struct rsd_offset offsets;

    if (ready && rsd_multiply(&offsets.dst, dst->offset, (int64_t)dst->elem_size) &&
        rsd_multiply(&offsets.src, src->offset, (int64_t)src->elem_size) &&
        rsd_run_briefly(ready, conversion, dst->data, src->data, offsets))
        return RESTRIDE_OK;
    return copy_with_checks(&call, ready);
}

restride_status restride_copy(const restride_tensor *dst, const restride_tensor *src,
                              const restride_options *options)
{
    return rsd_copy(dst, src, NULL, options);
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
