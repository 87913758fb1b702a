/* A conversion is a copy whose runs go through a chain of kernels. */
#include <stdlib.h>

#include "src/base/error.h"
#include "src/base/options.h"
#include "src/convert/chain.h"
#include "src/convert/transform.h"
#include "src/convert/types.h"
#include "src/run/copy.h"
#include "src/trace/trace.h"

static void trace(const restride_tensor *dst, restride_type dst_type, const restride_tensor *src,
                  restride_type src_type, const restride_transform *transform)
{
    if (!transform)
        transform = &rsd_identity_transform;
    rsd_trace(
        dst, src,
        &(struct rsd_traced_cast){dst_type, src_type, transform->is_scaled, transform->dim,
                                  transform->function != RESTRIDE_IDENTITY || transform->flags});
}

restride_status restride_convert(const restride_tensor *dst, restride_type dst_type,
                                 const restride_tensor *src, restride_type src_type,
                                 const restride_transform *transform,
                                 const restride_options *options)
{
    struct rsd_chain chain;

    RSD_TRY(rsd_check_types(dst, dst_type, src, src_type));
    RSD_TRY(rsd_build_chain(&chain, dst_type, src_type, transform, rsd_options_isa(options)));
    RSD_TRY(rsd_copy(dst, src, &chain.conversion, options));
    if (rsd_machine()->trace)
        trace(dst, dst_type, src, src_type, transform);
    return RESTRIDE_OK;
}

restride_status restride_plan_convert(restride_plan **out, const restride_tensor *dst,
                                      restride_type dst_type, const restride_tensor *src,
                                      restride_type src_type, const restride_transform *transform,
                                      const restride_options *options)
{
    struct rsd_chain *chain;

    RSD_TRY(rsd_check_types(dst, dst_type, src, src_type));
    RSD_TRY(rsd_create_chain(&chain, dst_type, src_type, transform, rsd_options_isa(options)));
    const restride_status status = rsd_create_plan(out, dst, src, &chain->conversion, options);
    if (status != RESTRIDE_OK)
        free(chain);
    else if (rsd_machine()->trace)
        trace(dst, dst_type, src, src_type, transform);
    return status;
}
