#include "src/convert/quantise.h"

#include <inttypes.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/convert/steps.h"
#include "src/convert/types.h"
#include "src/problem/check.h"
#include "src/problem/operands.h"
#include "src/problem/order.h"

static const char *const factor_names[RSD_FACTORS] = {"the scale tensor", "the zero point tensor",
                                                      "the bias tensor"};

static const restride_tensor *tensor_of(const restride_conversion *asked, enum rsd_factor factor)
{
    if (factor == RSD_BIASES)
        return asked->kind == RESTRIDE_DEQUANTIZE ? asked->biases : NULL;
    return factor == RSD_SCALES ? asked->scales : asked->zero_points;
}

static restride_type type_of(const restride_conversion *asked, enum rsd_factor factor)
{
    if (factor != RSD_ZERO_POINTS)
        return asked->scale_type;
    return asked->kind == RESTRIDE_QUANTIZE ? asked->dst_type : asked->src_type;
}

static restride_status check_types(const restride_conversion *asked)
{
    const restride_type scale = asked->scale_type;
    const restride_type quantised = type_of(asked, RSD_ZERO_POINTS);

    RSD_TRY(rsd_check_type(scale, "scale_type", NULL, NULL));
    if (!rsd_is_float(scale) || !rsd_fits_f32(scale) || rsd_types[scale].bits < 8)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                        "the scales are %s; they must be f32, f16, bf16 or a float of 8 bits",
                        rsd_types[scale].name);
    if ((rsd_types[quantised].bits > (rsd_is_float(quantised) ? 8 : 16) &&
         !(quantised == RESTRIDE_I32 && asked->kind == RESTRIDE_DEQUANTIZE)) ||
        quantised == RESTRIDE_BOOL || quantised == RESTRIDE_F8_E8M0)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                        "the quantised side is %s; it must be an integer of up to 16 bits, "
                        "e4m3fn, e5m2 or e2m1, or i32 to dequantise",
                        rsd_types[quantised].name);
    if (rsd_is_fp8(quantised) && asked->zero_points)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has no zero points: pass NULL",
                        rsd_types[quantised].name);
    if (rsd_has_table(asked) && asked->zero_points)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "a table has no zero points: pass NULL");
    if (quantised == RESTRIDE_I32 && asked->zero_points && asked->biases)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "biases cannot go with zero points of i32");
    return RESTRIDE_OK;
}

static restride_status check_factor(const restride_conversion *asked, enum rsd_factor factor)
{
    const restride_tensor *const tensor = tensor_of(asked, factor);
    const restride_type type = type_of(asked, factor);
    const char *const name = factor_names[factor];
    struct rsd_span span;

    RSD_TRY(rsd_check_layout(&span, tensor, name));
    return rsd_check_elements(tensor, type, name);
}

restride_status rsd_check_blocks(const restride_tensor *tensor, const char *name,
                                 const restride_tensor *data, const int64_t *blocks)
{
    int64_t expected[RESTRIDE_MAX_RANK];

    for (int k = 0; k < data->rank; k++) {
        if (blocks[k] < 1)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "blocks[%d] is %" PRId64 "; it must be positive",
                            k, blocks[k]);
        expected[k] = rsd_divide_up(data->sizes[k], blocks[k]);
    }
    if (!rsd_has_sizes(tensor, data->rank, expected))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s is %s, but %s in blocks of %s needs %s", name,
                        rsd_shape_text(tensor->rank, tensor->sizes).text,
                        rsd_shape_text(data->rank, data->sizes).text,
                        rsd_shape_text(data->rank, blocks).text,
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

static restride_status check_factors(const restride_conversion *asked, const restride_tensor *data)
{
    const restride_tensor *const scales = asked->scales;

    RSD_TRY(check_factor(asked, RSD_SCALES));
    RSD_TRY(asked->blocks ? rsd_check_blocks(scales, factor_names[RSD_SCALES], data, asked->blocks)
                          : check_broadcast(scales, data));
    for (enum rsd_factor factor = RSD_ZERO_POINTS; factor < RSD_FACTORS; factor++) {
        const restride_tensor *const tensor = tensor_of(asked, factor);
        if (!tensor)
            continue;
        RSD_TRY(check_factor(asked, factor));
        if (!rsd_has_sizes(tensor, scales->rank, scales->sizes))
            return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s is %s, but the scale tensor is %s",
                            factor_names[factor], rsd_shape_text(tensor->rank, tensor->sizes).text,
                            rsd_shape_text(scales->rank, scales->sizes).text);
    }
    return RESTRIDE_OK;
}

static struct rsd_factor_tensor describe_factor(const restride_conversion *asked,
                                                enum rsd_factor factor, enum rsd_isa isa)
{
    const restride_tensor *const tensor = tensor_of(asked, factor);
    const restride_type type = type_of(asked, factor);

    /* ONNX adds the zero points of e2m1 to quantise, and ignores them to dequantise. */
    if (!tensor || (type == RESTRIDE_F4_E2M1 && asked->kind == RESTRIDE_DEQUANTIZE))
        return (struct rsd_factor_tensor){.is_uniform = true};

    struct rsd_factor_tensor described = {tensor->data, tensor->offset, tensor->elem_size,
                                          .is_uniform = true};
    if (type != RESTRIDE_I32) /* an f32 would round those */
        described.widen = rsd_widener(rsd_converters_of[isa], type);
    for (int k = 0; k < tensor->rank; k++)
        described.is_uniform &= rsd_stride_along(tensor, k) == 0;
    return described;
}

static void list_blocks(struct rsd_blocks *blocks, const restride_conversion *asked,
                        const struct rsd_problem *problem)
{
    const restride_tensor *const scaled = rsd_scaled(problem);
    struct rsd_order order;

    rsd_order_positions(&order, problem);
    for (enum rsd_factor factor = 0; factor < RSD_FACTORS; factor++)
        blocks->factors[factor] = describe_factor(asked, factor, rsd_options_isa(problem->options));
    /* Adding +0 would turn -0 into +0. */
    blocks->no_zero_point =
        asked->kind == RESTRIDE_QUANTIZE && rsd_is_float(asked->dst_type) ? -0.0F : 0;
    blocks->count = 0;
    rsd_add_block_axis(blocks, (struct rsd_block_axis){.extent = 1, .length = 1}, false);

    for (int i = 0; i < order.count; i++) {
        const int k = order.dims[i], dim = k - (scaled->rank - asked->scales->rank);
        struct rsd_block_axis axis = {.extent = scaled->sizes[k],
                                      .length = asked->blocks ? asked->blocks[k] : 1};
        for (enum rsd_factor factor = 0; factor < RSD_FACTORS && dim >= 0; factor++) {
            const restride_tensor *const tensor = tensor_of(asked, factor);
            axis.strides[factor] = tensor && tensor->sizes[dim] > 1 ? tensor->strides[dim] : 0;
        }
        rsd_add_block_axis(blocks, axis, order.reversed & rsd_bit(k));
    }
}

restride_status rsd_build_quantising(struct rsd_quantising *out, struct rsd_problem *problem,
                                     const restride_conversion *asked)
{
    struct rsd_chain *const chain = &out->chain;
    restride_tensor tensors[2];

    RSD_TRY(rsd_check_problem_types(problem, asked));
    RSD_TRY(check_types(asked));
    rsd_build_quantising_chain(chain, asked, rsd_options_isa(problem->options));
    problem->conversion = &chain->conversion;
    RSD_TRY(rsd_check_problem(problem));

    const struct rsd_problem in_elements = rsd_in_whole_elements(tensors, problem);
    const int64_t count = rsd_element_count(rsd_scaled(&in_elements));
    RSD_TRY(check_factors(asked, rsd_scaled(&in_elements)));
    if (count == 0)
        return RESTRIDE_OK;

    list_blocks(&out->blocks, asked, &in_elements);
    if (asked->kind == RESTRIDE_DEQUANTIZE && rsd_has_long_blocks(&out->blocks))
        rsd_try_codes(chain, asked, rsd_options_isa(problem->options));
    chain->scaling.blocks = &out->blocks;
    chain->scaling.scale = rsd_scale_by_block;
    if (!rsd_is_one_block(&out->blocks)) {
        chain->conversion.dim = RSD_EVERY_DIM;
        chain->conversion.extent = count;
    }
    return RESTRIDE_OK;
}

restride_status rsd_check_factor_addresses(const struct rsd_problem *problem,
                                           const restride_conversion *asked)
{
    for (enum rsd_factor factor = 0; factor < RSD_FACTORS; factor++) {
        const restride_tensor *const tensor = tensor_of(asked, factor);
        const char *const name = factor_names[factor];
        struct rsd_span span;
        bool is_written;

        if (!tensor)
            continue;
        RSD_TRY(rsd_check_layout(&span, tensor, name));
        RSD_TRY(rsd_check_address(&span, tensor->data, name));
        RSD_TRY(rsd_may_write(&is_written, problem, rsd_memory_of(tensor, tensor->data, span)));
        if (is_written)
            return RSD_FAIL(RESTRIDE_ERR_OVERLAP, "%s may share bytes with the destination", name);
    }
    return RESTRIDE_OK;
}
