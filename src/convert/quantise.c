/* Quantising is a conversion whose factors come from tensors, block by block. */
#include <inttypes.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/base/options.h"
#include "src/convert/blocks.h"
#include "src/convert/chain.h"
#include "src/convert/types.h"
#include "src/problem/elements.h"
#include "src/problem/overlap.h"
#include "src/run/copy.h"

static const char *const factor_names[RSD_FACTORS] = {"the scale tensor", "the zero point tensor"};

struct request {
    enum rsd_formula formula;
    const restride_tensor *dst, *src, *factors[RSD_FACTORS];
    restride_type dst_type, src_type, factor_types[RSD_FACTORS];
    const int64_t *lengths; /* of blocks, or NULL */
    const restride_options *options;
};

static restride_status check_types(const struct request *request)
{
    const restride_type scale = request->factor_types[RSD_SCALES];
    const restride_type quantised = request->factor_types[RSD_ZERO_POINTS];

    RSD_TRY(rsd_check_types(request->dst, request->dst_type, request->src, request->src_type));
    RSD_TRY(rsd_check_type(scale, "scale_type", NULL, NULL));
    if (!rsd_is_float(scale) || !rsd_fits_f32(scale) ||
        (rsd_types[scale].bits < 16 && scale != RESTRIDE_F8_E8M0))
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                        "the scales are %s; they must be f32, f16, bf16 or e8m0",
                        rsd_types[scale].name);
    if ((rsd_types[quantised].bits > (rsd_is_float(quantised) ? 8 : 16) &&
         !(quantised == RESTRIDE_I32 && request->formula == RSD_DEQUANTISED)) ||
        quantised == RESTRIDE_BOOL || quantised == RESTRIDE_F8_E8M0)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                        "the quantised side is %s; it must be an integer of up to 16 bits, "
                        "e4m3fn, e5m2 or e2m1, or i32 to dequantise",
                        rsd_types[quantised].name);
    if (rsd_is_fp8(quantised) && request->factors[RSD_ZERO_POINTS])
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has no zero points: pass NULL",
                        rsd_types[quantised].name);
    return RESTRIDE_OK;
}

static restride_status check_factor(const struct request *request, enum rsd_factor factor,
                                    struct rsd_span written)
{
    const restride_tensor *const tensor = request->factors[factor];
    const restride_type type = request->factor_types[factor];
    const char *const name = factor_names[factor];
    struct rsd_span span;

    RSD_TRY(rsd_check_layout(&span, tensor, name));
    RSD_TRY(rsd_check_type(type, "", tensor, name));
    if (!rsd_is_packed(tensor) && tensor->elem_size != (size_t)rsd_size_of(type))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s has element size %zu, but %s has size %d", name,
                        tensor->elem_size, rsd_types[type].name, rsd_size_of(type));
    RSD_TRY(rsd_check_address(&span, tensor->data, name));
    if (rsd_may_overlap(request->dst, written, tensor, span))
        return RSD_FAIL(RESTRIDE_ERR_OVERLAP, "%s may share bytes with the destination", name);
    return RESTRIDE_OK;
}

static bool has_sizes(const restride_tensor *tensor, int rank, const int64_t *sizes)
{
    bool equal = tensor->rank == rank;

    for (int k = 0; equal && k < rank; k++)
        equal = tensor->sizes[k] == sizes[k];
    return equal;
}

static restride_status check_blocks(const struct request *request, const restride_tensor *data)
{
    const restride_tensor *const scales = request->factors[RSD_SCALES];
    int64_t expected[RESTRIDE_MAX_RANK];

    for (int k = 0; k < data->rank; k++) {
        if (request->lengths[k] < 1)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "blocks[%d] is %" PRId64 "; it must be positive",
                            k, request->lengths[k]);
        expected[k] = rsd_divide_up(data->sizes[k], request->lengths[k]);
    }
    if (!has_sizes(scales, data->rank, expected))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "the scale tensor is %s, but %s in blocks of %s needs %s",
                        rsd_shape_text(scales->rank, scales->sizes).text,
                        rsd_shape_text(data->rank, data->sizes).text,
                        rsd_shape_text(data->rank, request->lengths).text,
                        rsd_shape_text(data->rank, expected).text);
    return RESTRIDE_OK;
}

static restride_status check_broadcast(const restride_tensor *scales, const restride_tensor *data)
{
    bool fits = scales->rank <= data->rank;

    for (int k = 0; fits && k < scales->rank; k++)
        fits =
            scales->sizes[k] == 1 || scales->sizes[k] == data->sizes[k + data->rank - scales->rank];
    if (!fits)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "the scale tensor is %s, but without blocks it must broadcast to %s",
                        rsd_shape_text(scales->rank, scales->sizes).text,
                        rsd_shape_text(data->rank, data->sizes).text);
    return RESTRIDE_OK;
}

static restride_status check_factors(const struct request *request, const restride_tensor *data,
                                     struct rsd_span written)
{
    const restride_tensor *const scales = request->factors[RSD_SCALES];
    const restride_tensor *const zero_points = request->factors[RSD_ZERO_POINTS];

    RSD_TRY(check_factor(request, RSD_SCALES, written));
    RSD_TRY(request->lengths ? check_blocks(request, data) : check_broadcast(scales, data));
    if (!zero_points)
        return RESTRIDE_OK;
    RSD_TRY(check_factor(request, RSD_ZERO_POINTS, written));
    if (!has_sizes(zero_points, scales->rank, scales->sizes))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "the zero point tensor is %s, but the scale tensor is %s",
                        rsd_shape_text(zero_points->rank, zero_points->sizes).text,
                        rsd_shape_text(scales->rank, scales->sizes).text);
    return RESTRIDE_OK;
}

static struct rsd_factor_tensor describe_factor(const struct request *request,
                                                enum rsd_factor factor)
{
    const restride_tensor *const tensor = request->factors[factor];
    const restride_type type = request->factor_types[factor];
    const struct rsd_converters *const converters =
        rsd_sets[rsd_options_isa(request->options)]->converters;

    /* ONNX adds the zero points of e2m1 to quantise, and ignores them to dequantise. */
    if (!tensor || (type == RESTRIDE_F4_E2M1 && request->formula == RSD_DEQUANTISED))
        return (struct rsd_factor_tensor){0};
    if (type == RESTRIDE_I32) /* an f32 would round them */
        return (struct rsd_factor_tensor){tensor->data, tensor->offset, tensor->elem_size, NULL};
    return (struct rsd_factor_tensor){
        tensor->data, tensor->offset, tensor->elem_size,
        converters->of[RSD_CAST][RESTRIDE_F32][type == RESTRIDE_U4 ? RESTRIDE_U8 : type]};
}

static void list_blocks(struct rsd_blocks *blocks, const struct request *request,
                        const restride_tensor *dst, bool in_index_order)
{
    int dims[RESTRIDE_MAX_RANK];
    const int count = rsd_order_dims(dims, dst, in_index_order);

    for (enum rsd_factor factor = 0; factor < RSD_FACTORS; factor++)
        blocks->factors[factor] = describe_factor(request, factor);
    /* Adding +0 would turn -0 into +0. */
    blocks->no_zero_point =
        request->formula == RSD_QUANTISED && rsd_is_float(request->dst_type) ? -0.0F : 0;
    blocks->count = 0;
    rsd_add_block_axis(blocks, (struct rsd_block_axis){.extent = 1, .length = 1}, false);

    for (int i = 0; i < count; i++) {
        const int k = dims[i], dim = k - (dst->rank - request->factors[RSD_SCALES]->rank);
        struct rsd_block_axis axis = {.extent = dst->sizes[k],
                                      .length = request->lengths ? request->lengths[k] : 1};
        for (enum rsd_factor factor = 0; factor < RSD_FACTORS && dim >= 0; factor++) {
            const restride_tensor *const tensor = request->factors[factor];
            axis.strides[factor] = tensor && tensor->sizes[dim] > 1 ? tensor->strides[dim] : 0;
        }
        rsd_add_block_axis(blocks, axis, !in_index_order && dst->strides[k] < 0);
    }
}

/* Apart, so that the copy does not pay for its frame. */
__attribute__((noinline)) static restride_status
prepare(struct rsd_chain *chain, struct rsd_blocks *blocks, const struct request *request)
{
    struct rsd_transfer transfer;
    restride_tensor dst;

    RSD_TRY(check_types(request));
    rsd_build_quantising_chain(chain, request->formula, request->dst_type, request->src_type,
                               request->factor_types[RSD_SCALES], request->factors[RSD_ZERO_POINTS],
                               rsd_options_isa(request->options));
    RSD_TRY(rsd_describe(&transfer, request->dst, request->src, &chain->conversion));
    RSD_TRY(rsd_check_address(&transfer.dst, request->dst->data, "the destination"));
    RSD_TRY(rsd_in_whole_elements(&dst, request->dst, chain->conversion.dst_size,
                                  request->src->rank, "the destination"));
    RSD_TRY(check_factors(request, &dst, transfer.dst));
    if (transfer.dst.count == 0)
        return RESTRIDE_OK;

    list_blocks(blocks, request, &dst, transfer.ordered);
    chain->scaling.blocks = blocks;
    chain->scaling.scale = rsd_scale_by_block;
    if (!rsd_is_one_block(blocks)) {
        chain->conversion.dim = RSD_EVERY_DIM;
        chain->conversion.extent = rsd_nest_units(&transfer.nest);
    }
    return RESTRIDE_OK;
}

static restride_status run(const struct request *request)
{
    struct rsd_chain chain;
    struct rsd_blocks blocks;

    RSD_TRY(prepare(&chain, &blocks, request));
    return rsd_copy(request->dst, request->src, &chain.conversion, request->options);
}

restride_status restride_quantize(const restride_tensor *dst, restride_type dst_type,
                                  const restride_tensor *src, restride_type src_type,
                                  const restride_tensor *scales, restride_type scale_type,
                                  const restride_tensor *zero_points, const int64_t *blocks,
                                  const restride_options *options)
{
    return run(&(struct request){.formula = RSD_QUANTISED,
                                 .dst = dst,
                                 .src = src,
                                 .factors = {scales, zero_points},
                                 .dst_type = dst_type,
                                 .src_type = src_type,
                                 .factor_types = {scale_type, dst_type},
                                 .lengths = blocks,
                                 .options = options});
}

restride_status restride_dequantize(const restride_tensor *dst, restride_type dst_type,
                                    const restride_tensor *src, restride_type src_type,
                                    const restride_tensor *scales, restride_type scale_type,
                                    const restride_tensor *zero_points, const int64_t *blocks,
                                    const restride_options *options)
{
    return run(&(struct request){.formula = RSD_DEQUANTISED,
                                 .dst = dst,
                                 .src = src,
                                 .factors = {scales, zero_points},
                                 .dst_type = dst_type,
                                 .src_type = src_type,
                                 .factor_types = {scale_type, src_type},
                                 .lengths = blocks,
                                 .options = options});
}
