/* Copies in one call. */
#include "src/run/copy.h"

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/packed/packed.h"
#include "src/run/execute.h"
#include "src/run/recent.h"
#include "src/trace/trace.h"

/* Apart, so that a brief copy does not pay for its frame. */
__attribute__((noinline)) static restride_status copy_with_checks(const struct rsd_call *call,
                                                                  const struct rsd_ready *ready)
{
    struct rsd_transfer transfer;

    RSD_TRY(rsd_describe(&transfer, call->dst, call->src, call->conversion));
    if (!ready && !call->conversion && rsd_machine()->trace)
        rsd_trace(call->dst, call->src, NULL);
    if (rsd_has_packed_side(&transfer))
        return rsd_copy_packed(
            &(struct rsd_packed_job){&transfer, call->options, call->dst->data, call->src->data});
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

/* One side, as a tensor of bytes. */
static void spell_side(restride_tensor *tensor, const struct rsd_nest *nest, enum rsd_side side)
{
    tensor->data = NULL;
    tensor->offset = 0;
    tensor->elem_size = 1;
    tensor->rank = nest->count;
    for (int k = 0; k < nest->count; k++) {
        tensor->sizes[nest->count - 1 - k] = nest->axes[k].extent;
        tensor->strides[nest->count - 1 - k] = rsd_stride(&nest->axes[k], side);
    }
}

void rsd_copy_nest(char *dst, const char *src, const struct rsd_nest *nest,
                   const restride_options *options)
{
    restride_tensor to, from;
    const struct rsd_call call = {&to, &from, NULL, options};
    struct rsd_transfer transfer;

    spell_side(&to, nest, RSD_DST);
    spell_side(&from, nest, RSD_SRC);
    dst += nest->origin.dst;
    src += nest->origin.src;

    const struct rsd_ready *ready = rsd_recall(&call);
    if (!ready && rsd_describe(&transfer, &to, &from, NULL) == RESTRIDE_OK &&
        !(ready = rsd_remember(&call, &transfer)))
        rsd_execute_alone(&(struct rsd_errand){&transfer, NULL, options, dst, src});
    if (ready)
        rsd_run_part(&(struct rsd_job){&ready->schedule, NULL, dst, src, true}, 0, 1);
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
