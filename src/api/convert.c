/* The short ways to say a copy with a conversion. */
#include <restride/operation.h>

#include "src/base/error.h"
#include "src/convert/chain.h"
#include "src/convert/types.h"
#include "src/run/run.h"

/* Small conversions are common, so this one spells an operation only to be traced. */
restride_status restride_convert(const restride_tensor *dst, restride_type dst_type,
                                 const restride_tensor *src, restride_type src_type,
                                 const restride_transform *transform,
                                 const restride_options *options)
{
    const restride_conversion conversion = {RESTRIDE_CONVERT, dst_type, src_type,
                                            .transform = transform};
    struct rsd_chain chain;

    if (rsd_machine()->trace)
        return restride_run(
            &(restride_operation){.dst = dst, .src = src, .conversion = &conversion}, options);
    RSD_TRY(rsd_check_types(dst, dst_type, src, src_type));
    RSD_TRY(rsd_build_chain(&chain, &conversion, rsd_options_isa(options)));
    return rsd_run_copy(dst, src, &chain.conversion, options);
}

restride_status restride_plan_convert(restride_plan **out, const restride_tensor *dst,
                                      restride_type dst_type, const restride_tensor *src,
                                      restride_type src_type, const restride_transform *transform,
                                      const restride_options *options)
{
    const restride_conversion conversion = {RESTRIDE_CONVERT, dst_type, src_type,
                                            .transform = transform};

    return restride_plan_operation(
        out, &(restride_operation){.dst = dst, .src = src, .conversion = &conversion}, options);
}

restride_status restride_quantize(const restride_tensor *dst, restride_type dst_type,
                                  const restride_tensor *src, restride_type src_type,
                                  const restride_tensor *scales, restride_type scale_type,
                                  const restride_tensor *zero_points, const int64_t *blocks,
                                  const restride_options *options)
{
    const restride_conversion conversion = {
        RESTRIDE_QUANTIZE, dst_type,    src_type,        NULL, scales,
        scale_type,        zero_points, .blocks = blocks};

    return restride_run(&(restride_operation){.dst = dst, .src = src, .conversion = &conversion},
                        options);
}

restride_status restride_dequantize(const restride_tensor *dst, restride_type dst_type,
                                    const restride_tensor *src, restride_type src_type,
                                    const restride_tensor *scales, restride_type scale_type,
                                    const restride_tensor *zero_points, const int64_t *blocks,
                                    const restride_options *options)
{
    const restride_conversion conversion = {
        RESTRIDE_DEQUANTIZE, dst_type,    src_type,        NULL, scales,
        scale_type,          zero_points, .blocks = blocks};

    return restride_run(&(restride_operation){.dst = dst, .src = src, .conversion = &conversion},
                        options);
}
