#include "src/convert/chain.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/error.h"
#include "src/convert/apply.h"
#include "src/convert/transform.h"

#ifdef HAVE_SLEEF
#define SLEEF_ENTRY(isa, suffix) [isa] = &rsd_sleef_##suffix,
#else
#define SLEEF_ENTRY(isa, suffix) [isa] = NULL,
#endif
static const struct rsd_sleef_converters *const sleef_converters_of[RSD_ISA_COUNT] = {
    RSD_BUILT_SETS(SLEEF_ENTRY)};

struct builder {
    struct rsd_chain *chain;
    const struct rsd_converters *converters;
    restride_type type; /* that the last step writes */
    restride_type working;
};

static void add_step(struct builder *builder, rsd_converter *kernel, restride_type type)
{
    builder->chain->steps[builder->chain->step_count++] = kernel;
    builder->type = type;
}

static void add_cast(struct builder *builder, restride_type to)
{
    if (builder->type != to)
        add_step(builder, builder->converters->cast[to][builder->type], to);
}

/* The biases follow the scales. */
static void point_at_factors(struct rsd_scaling *scaling, const char *scales)
{
    const int64_t cycle = scaling->factors.cycle;

    scaling->factors.scales = scales;
    scaling->factors.biases = scales + (cycle ? rsd_table_length(cycle) : 1) * scaling->factor_size;
}

static void add_scaling(struct builder *builder, const restride_transform *transform,
                        restride_type dst_type)
{
    struct rsd_chain *const chain = builder->chain;
    const restride_type from = builder->type;
    const bool is_wide = builder->working == RESTRIDE_F64;
    const bool is_only_step =
        transform->function == RESTRIDE_IDENTITY && builder->converters->scale[dst_type][from];
    const restride_type to = is_only_step ? dst_type : builder->working;

    chain->scaling = (struct rsd_scaling){.kernel = builder->converters->scale[to][from],
                                          .factors.cycle = transform->cycle,
                                          .extent = transform->extent,
                                          .out_size = rsd_types[to].size,
                                          .in_size = rsd_types[from].size,
                                          .factor_size = rsd_types[builder->working].size};
    chain->uniform = is_wide ? transform->uniform_f64 : transform->uniform_f32;
    point_at_factors(&chain->scaling, !transform->cycle ? (const char *)&chain->uniform
                                      : is_wide         ? (const char *)transform->tables_f64
                                                        : (const char *)transform->tables_f32);
    add_step(builder, chain->scaling.kernel, to);
}

static void add_relu(struct builder *builder)
{
    if (builder->type != RESTRIDE_I64) /* which an f64 would round */
        add_cast(builder, builder->working);
    add_step(builder, builder->converters->relu[builder->type], builder->type);
}

static restride_status add_function(struct builder *builder, restride_function function,
                                    const struct rsd_sleef_converters *sleef)
{
    if (!sleef)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                        "every function but relu needs SLEEF, and this library was configured "
                        "--without-sleef");
    add_cast(builder, builder->working);
    add_step(builder, (builder->type == RESTRIDE_F64 ? sleef->f64 : sleef->f32)[function],
             builder->type);
    return RESTRIDE_OK;
}

static rsd_applier *choose_applier(int step_count)
{
    if (step_count == 1)
        return rsd_apply_one_step;
    return step_count ? rsd_apply_steps : rsd_apply_no_step;
}

static restride_status check_type(restride_type type, const char *name)
{
    if ((unsigned)type >= RSD_TYPE_COUNT)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s is %d, which is not a restride_type", name,
                        (int)type);
    return RESTRIDE_OK;
}

restride_status rsd_build_chain(struct rsd_chain *out, restride_type dst_type,
                                restride_type src_type, const restride_transform *transform,
                                enum rsd_isa isa)
{
    RSD_TRY(check_type(dst_type, "dst_type"));
    RSD_TRY(check_type(src_type, "src_type"));
    if (!transform)
        transform = &rsd_identity_transform;

    struct builder builder = {out, rsd_sets[isa]->converters, src_type,
                              rsd_working_type(dst_type, src_type)};

    out->step_count = 0;
    out->working_size = rsd_types[builder.working].size;
    out->scaling.factors.cycle = 0;
    if (transform->is_scaled)
        add_scaling(&builder, transform, dst_type);
    if (transform->function == RESTRIDE_RELU)
        add_relu(&builder);
    else if (transform->function != RESTRIDE_IDENTITY)
        RSD_TRY(add_function(&builder, transform->function, sleef_converters_of[isa]));
    add_cast(&builder, dst_type);

    out->conversion = (struct rsd_conversion){.dst_size = rsd_types[dst_type].size,
                                              .src_size = rsd_types[src_type].size,
                                              .dim = transform->dim,
                                              .extent = transform->extent,
                                              .apply = choose_applier(out->step_count)};
    return RESTRIDE_OK;
}

restride_status rsd_create_chain(struct rsd_chain **out, restride_type dst_type,
                                 restride_type src_type, const restride_transform *transform,
                                 enum rsd_isa isa)
{
    const size_t entries =
        transform && transform->cycle ? 2 * (size_t)rsd_table_length(transform->cycle) : 0;
    struct rsd_chain *const chain = malloc(sizeof *chain + entries * sizeof(double));
    if (!chain)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a conversion plan");

    const restride_status status = rsd_build_chain(chain, dst_type, src_type, transform, isa);
    if (status != RESTRIDE_OK) {
        free(chain);
        return status;
    }
    if (entries)
        point_at_factors(&chain->scaling, memcpy(chain + 1, chain->scaling.factors.scales,
                                                 entries * (size_t)chain->working_size));
    *out = chain;
    return RESTRIDE_OK;
}
