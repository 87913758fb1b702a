/* The public functions: each spells a request, and then runs or plans it. */
#include "src/assemble/assemble.h"
#include "src/assemble/check.h"
#include "src/assemble/kept.h"
#include "src/assemble/shortcut.h"
#include "src/base/error.h"
#include "src/run/copy.h"

static restride_status run(struct rsd_request request, const restride_options *options)
{
    struct rsd_shortcut shortcut;

    request.options = rsd_options(options);
    RSD_TRY(rsd_check_request(&request));
    if (rsd_tensor_bytes(rsd_whole(&request)) > 0 && rsd_find_shortcut(&shortcut, &request))
        return rsd_copy(&shortcut.dst, &shortcut.src,
                        shortcut.is_map ? &shortcut.map.conversion : NULL, options);
    return rsd_assemble(&request, NULL);
}

static restride_status plan(restride_plan **out, struct rsd_request request,
                            const restride_options *options)
{
    RSD_REQUIRE(out);
    request.options = rsd_options(options);
    RSD_TRY(rsd_check_request(&request));
    return rsd_plan_request(out, &request);
}

static struct rsd_request between(enum rsd_operation operation, const restride_tensor *dst,
                                  const restride_tensor *src, const void *value)
{
    return (struct rsd_request){operation, dst, src, 1, 1, .value = value};
}

static struct rsd_request padding(const restride_tensor *dst, const restride_tensor *src,
                                  const int64_t *before, restride_pad_mode mode, const void *value)
{
    struct rsd_request request =
        between(RSD_PAD, dst, src, mode == RESTRIDE_PAD_CONSTANT ? value : NULL);

    request.before = before;
    request.mode = mode;
    return request;
}

static struct rsd_request indexing(struct rsd_request request, int dim, const int64_t *indices)
{
    request.dim = dim;
    request.indices = indices;
    return request;
}

static struct rsd_request tiling(struct rsd_request request, int count, const int *dims)
{
    request.tiled_count = count;
    request.tiled = dims;
    return request;
}

restride_status restride_fill(const restride_tensor *dst, const void *value,
                              const restride_options *options)
{
    return run((struct rsd_request){RSD_FILL, dst, NULL, 1, 0, .value = value}, options);
}

restride_status restride_pad(const restride_tensor *dst, const restride_tensor *src,
                             const int64_t *before, restride_pad_mode mode, const void *value,
                             const restride_options *options)
{
    return run(padding(dst, src, before, mode, value), options);
}

restride_status restride_concat(const restride_tensor *dst, const restride_tensor *srcs, int count,
                                int dim, const restride_options *options)
{
    return run((struct rsd_request){RSD_CONCAT, dst, srcs, 1, count, .dim = dim}, options);
}

restride_status restride_split(const restride_tensor *dsts, int count, const restride_tensor *src,
                               int dim, const restride_options *options)
{
    return run((struct rsd_request){RSD_SPLIT, dsts, src, count, 1, .dim = dim}, options);
}

restride_status restride_take(const restride_tensor *dst, const restride_tensor *src, int dim,
                              const int64_t *indices, const void *value,
                              const restride_options *options)
{
    return run(indexing(between(RSD_TAKE, dst, src, value), dim, indices), options);
}

restride_status restride_put(const restride_tensor *dst, const restride_tensor *src, int dim,
                             const int64_t *indices, const restride_options *options)
{
    return run(indexing(between(RSD_PUT, dst, src, NULL), dim, indices), options);
}

restride_status restride_pack(const restride_tensor *dst, const restride_tensor *src, int count,
                              const int *dims, const void *value, const restride_options *options)
{
    return run(tiling(between(RSD_PACK, dst, src, value), count, dims), options);
}

restride_status restride_unpack(const restride_tensor *dst, const restride_tensor *src, int count,
                                const int *dims, const restride_options *options)
{
    return run(tiling(between(RSD_UNPACK, dst, src, NULL), count, dims), options);
}

restride_status restride_plan_pad(restride_plan **out, const restride_tensor *dst,
                                  const restride_tensor *src, const int64_t *before,
                                  restride_pad_mode mode, const void *value,
                                  const restride_options *options)
{
    return plan(out, padding(dst, src, before, mode, value), options);
}

restride_status restride_plan_take(restride_plan **out, const restride_tensor *dst,
                                   const restride_tensor *src, int dim, const int64_t *indices,
                                   const void *value, const restride_options *options)
{
    return plan(out, indexing(between(RSD_TAKE, dst, src, value), dim, indices), options);
}

restride_status restride_plan_pack(restride_plan **out, const restride_tensor *dst,
                                   const restride_tensor *src, int count, const int *dims,
                                   const void *value, const restride_options *options)
{
    return plan(out, tiling(between(RSD_PACK, dst, src, value), count, dims), options);
}

restride_status restride_plan_unpack(restride_plan **out, const restride_tensor *dst,
                                     const restride_tensor *src, int count, const int *dims,
                                     const restride_options *options)
{
    return plan(out, tiling(between(RSD_UNPACK, dst, src, NULL), count, dims), options);
}
