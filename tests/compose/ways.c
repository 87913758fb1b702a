/* The ways to ask the library for a trial. */
#include <stdlib.h>
#include <string.h>

#include "tests/compose/trial.h"

/* An operation with its own copy of all that it points to, but for the data. */
static struct call {
    restride_operation operation;
    restride_options options;
    restride_conversion conversion;
    restride_transform *transform;
    struct {
        restride_tensor scales, zero_points;
        int64_t before[RESTRIDE_MAX_RANK], blocks[RESTRIDE_MAX_RANK];
        int tiled[RESTRIDE_MAX_RANK];
    } arrays;
    restride_tensor tensors[2][MOST_OPERANDS];
} call;

static void *addresses[2][MOST_OPERANDS];

/* ---- Spelling it ---- */

static void spell_transform(void)
{
    assert_ok(restride_transform_create(&call.transform));
    assert_ok(restride_transform_set_flags(call.transform, trial.flags));
    assert_ok(restride_transform_set_function(call.transform, trial.function));
    if (trial.scaled_dim >= 0)
        assert_ok(restride_transform_set_scales(call.transform, trial.scaled_dim,
                                                main_tensor()->sizes[trial.scaled_dim],
                                                trial.scales, trial.biases));
    else if (trial.is_scaled)
        assert_ok(restride_transform_set_scale(call.transform, *trial.scales, *trial.biases));
    call.conversion.transform = trial.is_scaled || trial.flags ? call.transform : NULL;
}

static void spell_factors(void)
{
    const struct factors *const factors = &trial.factors;

    call.arrays.scales = factors->scales.tensor;
    call.arrays.zero_points = factors->zero_points.tensor;
    memcpy(call.arrays.blocks, factors->blocks, sizeof factors->blocks);
    call.conversion.kind = factors->quantises ? RESTRIDE_QUANTIZE : RESTRIDE_DEQUANTIZE;
    call.conversion.scales = &call.arrays.scales;
    call.conversion.scale_type = factors->scales.type;
    call.conversion.zero_points = factors->has_zero_points ? &call.arrays.zero_points : NULL;
    call.conversion.blocks = factors->has_blocks ? call.arrays.blocks : NULL;
}

static bool list_has_one_layout(void)
{
    return trial.are_alike && trial.overlap != INTERLEAVED && trial.overlap != AT_HOME;
}

static void spell_call(void)
{
    const enum side list = !main_side();

    for (enum side side = DST; side <= SRC; side++) {
        for (int i = 0; i < trial.counts[side]; i++) {
            call.tensors[side][i] = trial.tensors[side][i];
            addresses[side][i] = trial.tensors[side][i].data;
        }
    }
    call.options = trial.options;
    call.operation = (restride_operation){
        .kind = trial.kind,
        .dst = call.tensors[DST],
        .src = trial.counts[SRC] > 0 ? call.tensors[SRC] : NULL,
        .count = has_list() ? trial.counts[list] : trial.tiled_count,
        .dim = trial.dim,
        .indices = trial.has_narrow_indices ? NULL : trial.given_indices,
        .indices32 = trial.has_narrow_indices ? trial.given_indices : NULL,
        .before = memcpy(call.arrays.before, trial.before, sizeof trial.before),
        .mode = trial.mode,
        .dims = memcpy(call.arrays.tiled, trial.tiled, sizeof trial.tiled),
        .value = trial.given_value,
        .conversion = trial.change == KEEPS_BITS ? NULL : &call.conversion};
    if (list_has_one_layout() && one_in(2)) {
        call.operation.addresses = addresses[list];
        call.tensors[list][0].data = NULL;
        call.tensors[list][1].rank = -1;
    }
    call.conversion =
        (restride_conversion){.dst_type = trial.types[DST], .src_type = trial.types[SRC]};
    if (has_factors())
        spell_factors();
    else if (trial.change != KEEPS_BITS)
        spell_transform();
}

static void forget_call(void)
{
    restride_transform_destroy(call.transform);
    memset(&call, 0x7f, offsetof(struct call, tensors));
    for (enum side side = DST; side <= SRC; side++)
        memset(call.tensors[side], 0x7f, (size_t)trial.counts[side] * sizeof **call.tensors);
    call.transform = NULL;
}

/* ---- As two calls ---- */

void run_as_two_calls(void)
{
    const bool converts_first = main_side() == SRC;
    const restride_options options = {.max_threads = 1, .max_isa = trial.options.max_isa};
    restride_tensor between_calls;

    spell_call();
    assert_ok(restride_allocate(&between_calls, types[trial.types[!main_side()]].size,
                                main_tensor()->rank, main_tensor()->sizes, &options));

    restride_operation moving = call.operation;
    restride_operation converting = {
        .dst = moving.dst, .src = moving.src, .conversion = moving.conversion};
    restride_operation *const first = converts_first ? &converting : &moving;
    restride_operation *const second = converts_first ? &moving : &converting;
    moving.conversion = NULL;
    first->dst = second->src = &between_calls;
    assert_ok(restride_run(first, &options));
    assert_ok(restride_run(second, &options));
    restride_release(&between_calls);
    forget_call();
}

/* ---- As one ---- */

/* What is run: a plan, or else the call. */
struct way {
    restride_plan *plan;
    restride_operands operands;
    bool takes_two_pointers;
};

static restride_status run_whole(const struct way *way)
{
    if (!way->plan)
        return restride_run(&call.operation, &call.options);
    return way->takes_two_pointers ? restride_plan_run(way->plan, *addresses[DST], *addresses[SRC])
                                   : restride_plan_run_on(way->plan, &way->operands);
}

static restride_status run_part(const struct way *way, int part, int parts)
{
    if (!way->plan)
        return restride_run_part(&call.operation, &call.options, part, parts);
    return way->takes_two_pointers
               ? restride_plan_run_part(way->plan, *addresses[DST], *addresses[SRC], part, parts)
               : restride_plan_run_part_on(way->plan, &way->operands, part, parts);
}

/* From the last to the first, or at once. Either all are refused or none is. */
static restride_status run_parts(const struct way *way)
{
    enum { MOST_PARTS = 7 };
    const int parts = (int)between(1, MOST_PARTS);
    restride_status statuses[MOST_PARTS] = {0};

#ifdef _OPENMP
#pragma omp parallel for num_threads(2) schedule(static, 1) if (trial.options.max_threads != 1)
#endif
    for (int part = parts - 1; part >= 0; part--)
        statuses[part] = run_part(way, part, parts);
    for (int part = 1; part < parts; part++)
        assert_int_equal(statuses[part], statuses[0]);
    return statuses[0];
}

/* A copy that converts may describe a side in bytes, with one more dimension. */
static void count_bytes(restride_tensor *tensor)
{
    const size_t size = tensor->elem_size;

    if (size == 1 || size == RESTRIDE_HALF_BYTE || element_count(tensor) == 0)
        return;
    for (int k = 0; k < tensor->rank; k++)
        tensor->strides[k] *= tensor->sizes[k] > 1 ? (int64_t)size : 1;
    tensor->offset *= (int64_t)size;
    tensor->sizes[tensor->rank] = (int64_t)size;
    tensor->strides[tensor->rank++] = 1;
    tensor->elem_size = 1;
}

/* A plan reads no address, and keeps its own copy of the rest. */
static restride_status make_plan(struct way *way)
{
    static int64_t indices[MOST_ELEMENTS];
    static unsigned char value[LARGEST_ELEMENT];
    restride_operation *const operation = &call.operation;
    const size_t count = is_indexed() ? (size_t)main_tensor()->sizes[trial.dim] : 0;
    const bool has_late_indices = is_indexed() && one_in(2), hides_data = one_in(2);

    way->operands = (restride_operands){addresses[DST], (const void *const *)addresses[SRC],
                                        .scales = trial.factors.scales.tensor.data,
                                        .zero_points = trial.factors.zero_points.tensor.data};
    way->takes_two_pointers = trial.counts[DST] == 1 && trial.counts[SRC] <= 1 && !has_factors() &&
                              !has_late_indices && one_in(2);
    if (has_late_indices) {
        way->operands.indices = operation->indices;
        way->operands.indices32 = operation->indices32;
        operation->indices = NULL;
        operation->indices32 = NULL;
    }
    if (operation->indices)
        operation->indices = memcpy(indices, operation->indices, count * sizeof(int64_t));
    if (operation->indices32)
        operation->indices32 = memcpy(indices, operation->indices32, count * sizeof(int32_t));
    if (operation->value)
        operation->value = memcpy(value, trial.value, sizeof value);
    for (enum side side = DST; side <= SRC; side++) /* none, or one that starts a cache line */
        for (int i = 0; i < trial.counts[side]; i++)
            call.tensors[side][i].data = hides_data ? NULL : trial.buffers->guarded.mapping;
    call.arrays.scales.data = call.arrays.zero_points.data = NULL;

    const restride_status status = restride_plan_operation(&way->plan, operation, &call.options);
    memset(indices, 0x7f, count * sizeof *indices);
    memset(value, 0x7f, sizeof value);
    forget_call();
    return status;
}

restride_status run_some_way(void)
{
    struct way way = {0};

    spell_call();
    if (trial.kind == RESTRIDE_OPERATION_COPY && trial.change != KEEPS_BITS && one_in(4))
        count_bytes(call.tensors[one_in(2) ? SRC : DST]);

    restride_status status = one_in(2) ? make_plan(&way) : RESTRIDE_OK;
    if (status == RESTRIDE_OK) {
        const bool has_parts = one_in(2);
        if (has_parts)
            status = run_parts(&way);
        if (!has_parts || (status == RESTRIDE_ERR_OVERLAP && trial.overlap != APART))
            status = run_whole(&way);
    }
    restride_plan_destroy(way.plan);
    forget_call();
    return status;
}
