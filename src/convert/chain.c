#include "src/convert/chain.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/error.h"
#include "src/convert/apply.h"
#include "src/convert/steps.h"
#include "src/convert/transform.h"
#include "src/problem/nest.h"

#ifdef HAVE_SLEEF
#define SLEEF_ENTRY(isa, suffix) [isa] = &rsd_sleef_##suffix,
#else
#define SLEEF_ENTRY(isa, suffix) [isa] = NULL,
#endif
static const struct rsd_sleef_converters *const sleef_converters_of[RSD_ISA_COUNT] = {
    RSD_BUILT_SETS(SLEEF_ENTRY)};

/* The biases follow the scales. */
static void point_at_factors(struct rsd_scaling *scaling, const char *scales)
{
    const int64_t cycle = scaling->factors.cycle;

    scaling->factors.scales = scales;
    scaling->factors.biases = scales + (cycle ? rsd_table_length(cycle) : 1) * scaling->factor_size;
}

/* Describes the last step, which reads `from`. */
static void describe_scaling(const struct rsd_steps *steps, restride_type from,
                             restride_type working)
{
    struct rsd_chain *const chain = steps->chain;

    chain->scaling.kernel = chain->steps[chain->step_count - 1];
    chain->scaling.out_size = rsd_size_of(steps->type);
    chain->scaling.in_size = rsd_size_of(from);
    chain->scaling.factor_size = rsd_size_of(working);
}

static void add_scaling(struct rsd_steps *steps, const restride_transform *transform,
                        restride_type wanted, restride_type working)
{
    struct rsd_chain *const chain = steps->chain;
    const bool is_wide = working == RESTRIDE_F64;
    const enum rsd_formula formula = transform->flags & RESTRIDE_DIVIDE ? RSD_DIVIDED : RSD_SCALED;

    describe_scaling(steps, rsd_add_formula(steps, formula, wanted, working), working);
    chain->placed_step = transform->cycle ? chain->step_count - 1 : -1;
    chain->scaling.scale = rsd_scale_by_index;
    chain->scaling.factors.cycle = transform->cycle;
    chain->scaling.extent = transform->extent;
    chain->uniform = is_wide ? transform->uniform_f64 : transform->uniform_f32;
    point_at_factors(&chain->scaling, !transform->cycle ? (const char *)&chain->uniform
                                      : is_wide         ? (const char *)transform->tables_f64
                                                        : (const char *)transform->tables_f32);
}

/* An integer that has not been scaled stays one where a float would round it, or not wrap. */
static void add_relu(struct rsd_steps *steps, restride_type working, bool wraps)
{
    if (rsd_types[steps->type].kind == RSD_UNSIGNED)
        return;
    rsd_add_cast(steps, steps->type == RESTRIDE_I64 || (wraps && !rsd_is_float(steps->type))
                            ? RESTRIDE_I64
                            : working);
    rsd_add_step(steps, steps->converters->relu[steps->type], steps->type);
}

static restride_status add_function(struct rsd_steps *steps, restride_function function,
                                    restride_type working, const struct rsd_sleef_converters *sleef)
{
    if (!sleef)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                        "every function but relu needs SLEEF, and this library was configured "
                        "--without-sleef");
    rsd_add_cast(steps, working);
    rsd_add_step(steps, (working == RESTRIDE_F64 ? sleef->f64 : sleef->f32)[function], working);
    return RESTRIDE_OK;
}

/* `flags` are those that bear on the type. */
static void add_last_cast(struct rsd_steps *steps, restride_type to, unsigned flags)
{
    if (rsd_is_float(steps->type) && flags & RESTRIDE_TRUNCATE)
        rsd_add_formula(steps, RSD_TRUNCATED, to,
                        steps->type == RESTRIDE_F64 ? RESTRIDE_F64 : RESTRIDE_F32);
    else if (!rsd_is_float(steps->type) && flags & RESTRIDE_WRAP)
        rsd_add_wrap(steps, to);
    else if (steps->type == RESTRIDE_F8_E5M2 && to == steps->type && flags & RESTRIDE_SATURATE_F8)
        rsd_add_cast(steps, RESTRIDE_F32); /* a copy would keep its infinities */
    rsd_add_cast(steps, to);
}

static struct rsd_field field_of(restride_bit_field field, restride_type type, bool wraps)
{
    return (struct rsd_field){(uint8_t)field.bits, rsd_types[type].kind == RSD_SIGNED,
                              field.order == RESTRIDE_BIG_BIT_ORDER, wraps};
}

static void finish(const struct rsd_steps *steps, const restride_conversion *asked, bool wraps)
{
    struct rsd_chain *const chain = steps->chain;
    const restride_type dst_type = asked->dst_type, src_type = asked->src_type;

    chain->conversion = (struct rsd_conversion){
        .dst_size = (size_t)rsd_size_of(dst_type),
        .src_size = (size_t)rsd_size_of(src_type),
        .dim = -1,
        .apply = chain->step_count == 1  ? rsd_apply_one_step
                 : chain->step_count > 1 ? rsd_apply_steps
                                         : rsd_apply_no_step,
        .is_packed =
            {[RSD_SRC] = rsd_types[src_type].bits == 4, [RSD_DST] = rsd_types[dst_type].bits == 4},
        .keeps_bits = chain->step_count == 0};
    if (asked->src_field.bits) {
        chain->conversion.fields[RSD_SRC] = field_of(asked->src_field, src_type, false);
        chain->conversion.move_fields = steps->converters->unpack_fields[rsd_size_of(src_type)];
    }
    if (asked->dst_field.bits) {
        chain->conversion.fields[RSD_DST] = field_of(asked->dst_field, dst_type, wraps);
        chain->conversion.move_fields = steps->converters->pack_fields[rsd_size_of(dst_type)];
    }
}

static unsigned flags_that_bear(const restride_transform *transform,
                                const restride_conversion *asked)
{
    const unsigned both_swaps = RESTRIDE_SWAP_SRC | RESTRIDE_SWAP_DST;
    const restride_type dst_type = asked->dst_type;
    unsigned flags = transform->flags;

    if (rsd_is_float(dst_type) || dst_type == RESTRIDE_BOOL)
        flags &= ~(unsigned)(RESTRIDE_TRUNCATE | RESTRIDE_WRAP);
    if (asked->src_field.bits || asked->table)
        flags &= ~(unsigned)RESTRIDE_SWAP_SRC;
    if (asked->dst_field.bits)
        flags &= ~(unsigned)RESTRIDE_SWAP_DST;
    if ((flags & both_swaps) == both_swaps && dst_type == asked->src_type &&
        !transform->is_scaled && transform->function == RESTRIDE_IDENTITY)
        flags &= ~both_swaps;
    return flags;
}

/* Whether one side is bool and the other a mask, whose unpacking or packing is all the cast. */
static bool is_mask(const restride_conversion *asked)
{
    if (asked->transform || asked->table)
        return false;
    return asked->dst_type == RESTRIDE_BOOL
               ? asked->src_type == RESTRIDE_U8 && asked->src_field.bits == 1
               : asked->dst_type == RESTRIDE_U8 && asked->dst_field.bits == 1 &&
                     asked->src_type == RESTRIDE_BOOL;
}

restride_status rsd_build_chain(struct rsd_chain *out, const restride_conversion *asked,
                                enum rsd_isa isa)
{
    const restride_transform *const transform =
        asked->transform ? asked->transform : &rsd_identity_transform;
    struct rsd_steps steps = rsd_start_steps(out, asked, isa);
    const restride_type dst_type = asked->dst_type, src_type = steps.type;
    const restride_type working = rsd_working_type(dst_type, src_type);
    const unsigned flags = flags_that_bear(transform, asked);
    const bool scales_last =
        transform->function == RESTRIDE_IDENTITY && !(flags & RESTRIDE_TRUNCATE);

    out->scaling.factors.saturates = flags & RESTRIDE_SATURATE_F8;
    if (flags & RESTRIDE_SWAP_SRC)
        rsd_add_swap(&steps);
    if (src_type == RESTRIDE_BOOL && (dst_type == RESTRIDE_BOOL || flags & RESTRIDE_WRAP))
        rsd_add_cast(&steps, RESTRIDE_U8);
    if (transform->is_scaled)
        add_scaling(&steps, transform, scales_last ? dst_type : working, working);
    if (transform->function == RESTRIDE_RELU)
        add_relu(&steps, working, flags & RESTRIDE_WRAP);
    else if (transform->function != RESTRIDE_IDENTITY)
        RSD_TRY(add_function(&steps, transform->function, working, sleef_converters_of[isa]));
    if (!is_mask(asked))
        add_last_cast(&steps, dst_type, flags);
    if (flags & RESTRIDE_SWAP_DST)
        rsd_add_swap(&steps);

    /* Only integers that have stayed integers wrap. */
    finish(&steps, asked,
           flags & RESTRIDE_WRAP && !rsd_is_float(src_type) && !transform->is_scaled &&
               transform->function <= RESTRIDE_RELU);
    out->conversion.dim = transform->dim;
    out->conversion.extent = transform->extent;
    return RESTRIDE_OK;
}

/* A kernel from f16 or bf16 rounds the quotient to that type, so the scales must have it too.
 * One from i32 divides in f64. */
static restride_type add_quantising(struct rsd_steps *steps, restride_type dst_type,
                                    restride_type scale_type)
{
    rsd_converter *const(*const kernels)[RSD_TYPE_COUNT] = steps->converters->of[RSD_QUANTISED];
    const restride_type stand_in = rsd_types[dst_type].stand_in;
    const bool keeps_type = steps->type == RESTRIDE_I32 ||
                            (steps->type == scale_type && rsd_types[scale_type].bits == 16);
    const restride_type from = keeps_type ? steps->type : RESTRIDE_F32;
    const restride_type to = kernels[dst_type][from]   ? dst_type
                             : kernels[stand_in][from] ? stand_in
                                                       : RESTRIDE_I32;

    rsd_add_cast(steps, from);
    rsd_add_step(steps, kernels[to][from], to);
    return from;
}

/* Zero points of i32 take the arithmetic to f64, and without them an i32 is one more f32. */
static restride_type add_dequantising(struct rsd_steps *steps, restride_type dst_type,
                                      bool has_zero_points)
{
    if (steps->type == RESTRIDE_I32 && has_zero_points)
        return rsd_add_formula(steps, RSD_DEQUANTISED, RESTRIDE_F64, RESTRIDE_F64);
    if (steps->type == RESTRIDE_I32)
        rsd_add_cast(steps, RESTRIDE_F32);
    return rsd_add_formula(steps, RSD_DEQUANTISED, dst_type, RESTRIDE_F32);
}

void rsd_build_quantising_chain(struct rsd_chain *out, const restride_conversion *asked,
                                enum rsd_isa isa)
{
    const restride_type dst_type = asked->dst_type;
    struct rsd_steps steps = rsd_start_steps(out, asked, isa);
    const restride_type from = asked->kind == RESTRIDE_QUANTIZE
                                   ? add_quantising(&steps, dst_type, asked->scale_type)
                                   : add_dequantising(&steps, dst_type, asked->zero_points);

    describe_scaling(&steps, from, RESTRIDE_F32);
    out->placed_step = out->step_count - 1;
    out->scaling.factors.saturates = asked->kind == RESTRIDE_QUANTIZE;
    if (dst_type == RESTRIDE_BF16 && steps.type == RESTRIDE_F64) /* ONNX rounds twice */
        rsd_add_cast(&steps, RESTRIDE_F32);
    rsd_add_cast(&steps, dst_type);
    finish(&steps, asked, false);
}

void rsd_try_codes(struct rsd_chain *chain, const restride_conversion *asked, enum rsd_isa isa)
{
    static const char codes[RSD_CODES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    struct rsd_steps steps = {chain, rsd_converters_of[isa], asked->src_type};
    struct rsd_factors *const factors = &chain->scaling.factors;

    if (asked->dst_type != RESTRIDE_BF16 || !steps.converters->codes_to_bf16 ||
        (factors->table ? factors->table_length > RSD_CODES || asked->table_type != RESTRIDE_F32
                        : rsd_types[steps.type].bits != 4))
        return;
    if (!factors->table) {
        rsd_widener(steps.converters, steps.type)((char *)chain->table, codes, RSD_CODES, factors);
        factors->table = chain->table;
    }
    chain->step_count = chain->placed_step = 0;
    rsd_add_step(&steps, steps.converters->codes_to_bf16, RESTRIDE_BF16);
    describe_scaling(&steps, RESTRIDE_U8, RESTRIDE_F32);
    chain->conversion.apply = rsd_apply_one_step;
}

restride_status rsd_create_chain(struct rsd_chain **out, const restride_conversion *asked,
                                 enum rsd_isa isa)
{
    const restride_transform *const transform = asked->transform;
    const size_t entries =
        transform && transform->cycle ? 2 * (size_t)rsd_table_length(transform->cycle) : 0;
    struct rsd_chain *const chain = malloc(sizeof *chain + entries * sizeof(double));
    if (!chain)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a conversion plan");

    const restride_status status = rsd_build_chain(chain, asked, isa);
    if (status != RESTRIDE_OK) {
        free(chain);
        return status;
    }
    if (entries)
        point_at_factors(&chain->scaling, memcpy(chain + 1, chain->scaling.factors.scales,
                                                 entries * (size_t)chain->scaling.factor_size));
    *out = chain;
    return RESTRIDE_OK;
}
