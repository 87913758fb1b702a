#include "src/convert/pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/convert/environment.h"
#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/convert/transform.h"

/* ---- Running ---- */

enum { BUFFER_BYTES = 4096 };

static void run_stage(const struct rsd_pipeline *pipeline, int stage, void *out, const void *in,
                      int64_t count, const struct rsd_position *at, int64_t done)
{
    if (stage == pipeline->axis_stage)
        rsd_scale_along_axis(&pipeline->axis, out, in, count, at, done);
    else
        pipeline->stages[stage](out, in, count, &pipeline->factors);
}

/* Not inlined, so that a single stage pays for no buffers. */
__attribute__((noinline)) static void run_chain(const struct rsd_pipeline *pipeline, char *out,
                                                const char *in, int64_t count,
                                                const struct rsd_position *at)
{
    _Alignas(64) char buffers[2][BUFFER_BYTES];

    for (int64_t done = 0; done < count; done += pipeline->chunk) {
        const int64_t length = rsd_min(count - done, pipeline->chunk);
        const char *from = in + (size_t)done * pipeline->filter.src_size;
        for (int stage = 0; stage < pipeline->stage_count; stage++) {
            char *const to = stage + 1 < pipeline->stage_count
                                 ? buffers[stage % 2]
                                 : out + (size_t)done * pipeline->filter.dst_size;
            run_stage(pipeline, stage, to, from, length, at, done);
            from = to;
        }
    }
}

static void apply_stages(const struct rsd_conversion *filter, void *out, const void *in,
                         int64_t count, const struct rsd_position *at)
{
    const struct rsd_pipeline *const pipeline = (const struct rsd_pipeline *)filter;
    const uint64_t theirs = rsd_use_default_float_modes();

    if (pipeline->stage_count == 1)
        run_stage(pipeline, 0, out, in, count, at, 0);
    else
        run_chain(pipeline, out, in, count, at);
    rsd_restore_float_modes(theirs);
}

static void apply_move(const struct rsd_conversion *filter, void *out, const void *in,
                       int64_t count, const struct rsd_position *at)
{
    (void)at;
    memmove(out, in, (size_t)count * filter->dst_size);
}

/* ---- Building ---- */

static const unsigned char type_sizes[RSD_TYPE_COUNT] = {
    [RESTRIDE_U8] = 1,  [RESTRIDE_I8] = 1,  [RESTRIDE_U16] = 2, [RESTRIDE_I16] = 2,
    [RESTRIDE_I32] = 4, [RESTRIDE_I64] = 8, [RESTRIDE_F16] = 2, [RESTRIDE_BF16] = 2,
    [RESTRIDE_F32] = 4, [RESTRIDE_F64] = 8};

static const struct rsd_convert_kernels *const kernel_tables[RSD_ISA_COUNT] = {
    [RSD_ISA_PORTABLE] = &rsd_convert_portable,
#ifdef HAVE_NEON
    [RSD_ISA_NEON] = &rsd_convert_neon,
#endif
#ifdef HAVE_AVX2
    [RSD_ISA_AVX2] = &rsd_convert_avx2,
#endif
#ifdef HAVE_AVX512
    [RSD_ISA_AVX512] = &rsd_convert_avx512,     [RSD_ISA_VBMI] = &rsd_convert_avx512,
#endif
};

struct builder {
    struct rsd_pipeline *pipeline;
    const struct rsd_convert_kernels *kernels;
    restride_type type; /* that the last stage writes */
};

static bool fits_f32(restride_type type)
{
    return type == RESTRIDE_F32 || type_sizes[type] < sizeof(float);
}

static void add_stage(struct builder *builder, rsd_convert_kernel *kernel, restride_type type)
{
    struct rsd_pipeline *const pipeline = builder->pipeline;

    pipeline->stages[pipeline->stage_count++] = kernel;
    if (type_sizes[type] > sizeof(float))
        pipeline->chunk = BUFFER_BYTES / sizeof(double);
    builder->type = type;
}

/* Walks the ladder of types. Only the last step rounds. */
static void add_casts(struct builder *builder, restride_type to)
{
    const struct rsd_convert_kernels *const kernels = builder->kernels;

    while (builder->type != to) {
        const restride_type from = builder->type;
        if (kernels->cast[to][from])
            add_stage(builder, kernels->cast[to][from], to);
        else if (from == RESTRIDE_I64)
            add_stage(builder, kernels->i64_to_sticky_f64, RESTRIDE_F64);
        else if (from == RESTRIDE_F64 && (to == RESTRIDE_F16 || to == RESTRIDE_BF16))
            add_stage(builder, kernels->f64_to_sticky_f32, RESTRIDE_F32);
        else if (from == RESTRIDE_F64)
            add_stage(builder, kernels->f64_to_whole_f32, RESTRIDE_F32);
        else if (from == RESTRIDE_F32 || from == RESTRIDE_I32)
            add_stage(builder, kernels->cast[RESTRIDE_F64][from], RESTRIDE_F64);
        else
            add_stage(builder, kernels->cast[RESTRIDE_F32][from], RESTRIDE_F32);
    }
}

static void point_at_tables(struct rsd_axis_scaling *axis, const char *tables)
{
    axis->scales = tables;
    axis->biases = tables + rsd_table_length(axis->period) * axis->out_size;
}

static void add_scaling(struct builder *builder, const restride_transform *transform,
                        restride_type working)
{
    struct rsd_pipeline *const pipeline = builder->pipeline;

    /* The f32 kernels widen as they scale. */
    if (working == RESTRIDE_F64)
        add_casts(builder, working);
    rsd_convert_kernel *const kernel = builder->kernels->scale[builder->type];

    if (transform->period) {
        pipeline->axis_stage = pipeline->stage_count;
        pipeline->axis = (struct rsd_axis_scaling){.kernel = kernel,
                                                   .out_size = type_sizes[working],
                                                   .in_size = type_sizes[builder->type],
                                                   .extent = transform->extent,
                                                   .period = transform->period};
        point_at_tables(&pipeline->axis, working == RESTRIDE_F64
                                             ? (const char *)transform->tables_f64
                                             : (const char *)transform->tables_f32);
    } else if (working == RESTRIDE_F64) {
        double *const pair = pipeline->scale_and_bias.f64;
        memcpy(pair, transform->uniform_f64, sizeof transform->uniform_f64);
        pipeline->factors = (struct rsd_factors){.scales = pair, .biases = pair + 1};
    } else {
        float *const pair = pipeline->scale_and_bias.f32;
        memcpy(pair, transform->uniform_f32, sizeof transform->uniform_f32);
        pipeline->factors = (struct rsd_factors){.scales = pair, .biases = pair + 1};
    }
    add_stage(builder, kernel, working);
}

static restride_status add_function(struct builder *builder, restride_function function,
                                    restride_type working)
{
    const struct rsd_convert_kernels *const kernels = builder->kernels;
    rsd_convert_kernel *const kernel =
        (working == RESTRIDE_F64 ? kernels->function_f64 : kernels->function_f32)[function];

    if (!kernel)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED,
                        "every function but relu needs SLEEF, and this library was configured "
                        "--without-sleef");
    if (function == RESTRIDE_RELU && builder->type == RESTRIDE_I64) {
        add_stage(builder, kernels->relu_i64, RESTRIDE_I64); /* f64 would round */
    } else {
        add_casts(builder, working);
        add_stage(builder, kernel, working);
    }
    return RESTRIDE_OK;
}

static restride_status check_type(restride_type type, const char *name)
{
    if ((unsigned)type >= RSD_TYPE_COUNT)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s is %d, which is not a restride_type", name,
                        (int)type);
    return RESTRIDE_OK;
}

restride_status rsd_build_pipeline(struct rsd_pipeline *out, restride_type dst_type,
                                   restride_type src_type, const restride_transform *transform,
                                   enum rsd_isa isa)
{
    RSD_TRY(check_type(dst_type, "dst_type"));
    RSD_TRY(check_type(src_type, "src_type"));
    if (!transform)
        transform = &rsd_identity_transform;

    struct builder builder = {out, kernel_tables[isa], src_type};
    const restride_type working =
        fits_f32(dst_type) && fits_f32(src_type) ? RESTRIDE_F32 : RESTRIDE_F64;

    out->stage_count = 0;
    out->chunk = BUFFER_BYTES / sizeof(float);
    out->axis_stage = -1;
    if (transform->is_scaled)
        add_scaling(&builder, transform, working);
    if (transform->function != RESTRIDE_IDENTITY)
        RSD_TRY(add_function(&builder, transform->function, working));
    add_casts(&builder, dst_type);

    out->filter = (struct rsd_conversion){.dst_size = type_sizes[dst_type],
                                          .src_size = type_sizes[src_type],
                                          .dim = transform->dim,
                                          .extent = transform->extent,
                                          .apply = out->stage_count ? apply_stages : apply_move};
    return RESTRIDE_OK;
}

restride_status rsd_create_pipeline(struct rsd_pipeline **out, restride_type dst_type,
                                    restride_type src_type, const restride_transform *transform,
                                    enum rsd_isa isa)
{
    const int64_t entries =
        transform && transform->period ? 2 * rsd_table_length(transform->period) : 0;
    struct rsd_pipeline *const pipeline =
        malloc(sizeof *pipeline + (size_t)entries * sizeof(double));
    if (!pipeline)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a conversion plan");

    const restride_status status = rsd_build_pipeline(pipeline, dst_type, src_type, transform, isa);
    if (status != RESTRIDE_OK) {
        free(pipeline);
        return status;
    }
    if (pipeline->axis_stage >= 0) {
        struct rsd_axis_scaling *const axis = &pipeline->axis;
        point_at_tables(axis,
                        memcpy(pipeline + 1, axis->scales, (size_t)(entries * axis->out_size)));
    }
    *out = pipeline;
    return RESTRIDE_OK;
}
