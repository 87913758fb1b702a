#include "src/plan/builder.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/arithmetic.h"

enum {
    LEAST_CHUNK = 4 << 10,
    SHARED_SCHEDULES = 16,
    LEAST_STREAMED_PIECE = 64 << 10 /* its footprint, in a job that is larger than the caches */
};

struct rsd_chunk {
    struct rsd_chunk *next;
    int64_t memory[];
};

void rsd_free_chunks(struct rsd_chunk *chunks)
{
    while (chunks) {
        struct rsd_chunk *const chunk = chunks;
        chunks = chunk->next;
        free(chunk);
    }
}

static bool make_room(struct rsd_builder *builder, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (builder->has_failed ||
        (builder->arena.next && size <= (size_t)(builder->arena.end - builder->arena.next)))
        return !builder->has_failed;

    const size_t bytes = size + (LEAST_CHUNK + builder->chunk_bytes / 2) / 8 * 8;
    struct rsd_chunk *const chunk = malloc(sizeof *chunk + bytes);
    builder->has_failed = !chunk;
    if (!chunk)
        return false;
    chunk->next = builder->chunks;
    builder->chunks = chunk;
    builder->chunk_bytes += bytes;
    builder->arena = rsd_arena_in(chunk->memory, bytes);
    return true;
}

void *rsd_build(struct rsd_builder *builder, size_t size)
{
    return make_room(builder, size) ? rsd_take(&builder->arena, size) : NULL;
}

void *rsd_build_copy(struct rsd_builder *builder, const void *data, size_t size)
{
    void *const copy = rsd_build(builder, size);

    return copy ? memcpy(copy, data, size) : NULL;
}

void rsd_start_plan(struct rsd_builder *builder, struct rsd_arena arena,
                    const restride_options *options, enum rsd_effort effort)
{
    builder->target = rsd_options_target(options);
    builder->effort = effort;
    builder->is_frugal = builder->has_failed = false;
    builder->arena = arena;
    builder->chunks = NULL;
    builder->chunk_bytes = 0;
    builder->last_phase = NULL;
    builder->planned = NULL;
    builder->plan = rsd_build_copy(builder, &(struct rsd_plan){.parts = 1}, sizeof *builder->plan);
}

void *rsd_build_node(struct rsd_builder *builder, const struct rsd_node_type *type, size_t size,
                     int64_t bytes, bool divides)
{
    struct rsd_node *const node = rsd_build(builder, size);

    if (node)
        *node = (struct rsd_node){type, NULL, bytes,
                                  divides ? rsd_threads_worth(bytes, builder->target.tuning) : 1,
                                  divides};
    return node;
}

/* ---- Schedules ---- */

/* A schedule, and all that it was planned from. */
struct rsd_planned {
    const struct rsd_planned *earlier;
    struct rsd_schedule schedule;
    struct rsd_terms {
        int64_t flags, dim, extent, index, repeat, step;
        struct rsd_offset origin;
    } terms;
    int count;
    struct rsd_axis axes[];
};

static struct rsd_terms terms_of(const struct rsd_transfer *transfer, enum rsd_residence residence,
                                 enum rsd_effort effort)
{
    const struct rsd_conversion *const conversion = transfer->conversion;
    struct rsd_terms terms = {(int)residence | (int)effort << 2 | transfer->ordered << 4 |
                                  transfer->starts_a_line << 5 | !conversion << 6,
                              .origin = transfer->nest.origin};

    if (conversion) {
        terms.dim = conversion->dim;
        terms.extent = conversion->extent;
        terms.index = transfer->start.index;
        terms.repeat = transfer->start.repeat;
        terms.step = transfer->start.step;
    }
    return terms;
}

static const struct rsd_schedule *find_planned(const struct rsd_builder *builder,
                                               const struct rsd_terms *terms,
                                               const struct rsd_nest *nest)
{
    const struct rsd_planned *planned = builder->planned;

    for (int i = 0; planned && i < SHARED_SCHEDULES; i++, planned = planned->earlier)
        if (planned->count == nest->count && memcmp(&planned->terms, terms, sizeof *terms) == 0 &&
            memcmp(planned->axes, nest->axes, (size_t)nest->count * sizeof *nest->axes) == 0)
            return &planned->schedule;
    return NULL;
}

/* A schedule points into its arena and cannot move, so a first run finds how much of one it needs,
 * drafts included. Below the solvers, the stack has no room for that arena. */
static size_t measure_schedule(const struct rsd_transfer *transfer, struct rsd_target target,
                               enum rsd_effort effort)
{
    char *const memory = malloc(RSD_SCHEDULE_BYTES);
    struct rsd_schedule schedule;

    if (!memory)
        return RSD_SCHEDULE_BYTES;

    struct rsd_arena arena = rsd_arena_in(memory, RSD_SCHEDULE_BYTES);
    rsd_plan_schedule(&schedule, &arena, transfer, target, effort);

    const size_t size = (size_t)(arena.furthest - memory);
    free(memory);
    return size;
}

const struct rsd_schedule *rsd_build_schedule(struct rsd_builder *builder,
                                              const struct rsd_transfer *transfer,
                                              enum rsd_residence residence, bool is_repeated)
{
    const enum rsd_effort effort = is_repeated ? RSD_THOROUGH : builder->effort;
    const struct rsd_nest *const nest = &transfer->nest;
    const struct rsd_terms terms = terms_of(transfer, residence, effort);
    const struct rsd_schedule *const shared = find_planned(builder, &terms, nest);
    const size_t axes_size = (size_t)nest->count * sizeof *nest->axes;
    struct rsd_tuning tuning = *builder->target.tuning;
    const struct rsd_target target = {builder->target.isa, &tuning, builder->target.candidate};

    if (shared)
        return shared;
    if (residence != RSD_BY_SIZE)
        tuning.stream_from = tuning.scatter_from =
            residence == RSD_IN_CACHE ? INT64_MAX
                                      : rsd_min(tuning.stream_from, LEAST_STREAMED_PIECE);

    struct rsd_planned *const planned = rsd_build(builder, sizeof *planned + axes_size);
    if (!planned ||
        !make_room(builder, builder->is_frugal ? measure_schedule(transfer, target, effort)
                                               : RSD_SCHEDULE_BYTES))
        return NULL;
    builder->arena.optional_left = RSD_OPTIONAL_BYTES;
    rsd_plan_schedule(&planned->schedule, &builder->arena, transfer, target, effort);
    planned->earlier = builder->planned;
    planned->terms = terms;
    planned->count = nest->count;
    memcpy(planned->axes, nest->axes, axes_size);
    builder->planned = planned;
    builder->plan->is_estimate |= planned->schedule.is_estimate;
    builder->plan->candidate = target.candidate;
    builder->plan->candidates |= planned->schedule.candidates;
    builder->plan->wants_workspace |= planned->schedule.wants_workspace;
    return &planned->schedule;
}

/* ---- Phases ---- */

void rsd_add_phase(struct rsd_builder *builder, const struct rsd_node *node, int64_t scratch_bytes,
                   int64_t scratch_bytes_per_part)
{
    struct rsd_phase *const phase = node ? rsd_build(builder, sizeof *phase) : NULL;
    struct rsd_plan *const plan = builder->plan;

    if (!phase)
        return;
    *phase = (struct rsd_phase){NULL, node, scratch_bytes, scratch_bytes_per_part};
    if (builder->last_phase)
        builder->last_phase->next = phase;
    else
        plan->phases = phase;
    builder->last_phase = phase;
    plan->parts = (int)rsd_max(plan->parts, node->parts);
    plan->wants_scratch |= scratch_bytes > 0 || scratch_bytes_per_part > 0;
}

struct rsd_kernel_names rsd_name_plan(const struct rsd_plan *plan)
{
    struct rsd_kernel_names names = {""};

    if (plan->method || !plan->phases)
        rsd_add_kernel_name(&names, plan->method ? plan->method : "none");
    else
        plan->phases->node->type->name(plan->phases->node, &names);
    return names;
}
