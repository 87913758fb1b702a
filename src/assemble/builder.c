#include "src/assemble/builder.h"

#include <limits.h>
#include <stdlib.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"

enum {
    LEAST_CHUNK = RSD_SCHEDULE_BYTES + (16 << 10),
    MOST_PROGRAM = 1 << 30,
    LEAST_STREAMED_PIECE = 64 << 10 /* its footprint, in a job that is far */
};

struct rsd_chunk {
    struct rsd_chunk *next;
    int64_t memory[];
};

static bool make_room(struct rsd_builder *builder, size_t size)
{
    struct rsd_program *const program = builder->program;

    if (program->chunks &&
        size + sizeof(int64_t) <= (size_t)(builder->arena.end - builder->arena.next))
        return true;

    const size_t bytes =
        (size > LEAST_CHUNK ? size : LEAST_CHUNK) + sizeof(int64_t) + program->size / 2;
    struct rsd_chunk *const chunk =
        program->size < MOST_PROGRAM ? malloc(sizeof *chunk + bytes) : NULL;
    if (!chunk) {
        restride_set_error("no memory for a plan of more than %zu bytes", program->size);
        return false;
    }
    chunk->next = program->chunks;
    program->chunks = chunk;
    program->size += bytes;
    builder->arena = rsd_arena_in(chunk->memory, bytes);
    return true;
}

void *rsd_build(struct rsd_builder *builder, size_t size)
{
    return make_room(builder, size) ? rsd_take(&builder->arena, size) : NULL;
}

void rsd_destroy_program(struct rsd_program *program)
{
    while (program && program->chunks) {
        struct rsd_chunk *const chunk = program->chunks;
        program->chunks = chunk->next;
        free(chunk);
    }
    free(program);
}

static void order_dimensions(struct rsd_builder *builder)
{
    builder->order_count = 0;
    for (int k = builder->whole->rank - 1; k >= 0; k--) {
        const int64_t stride = builder->strides[k] = rsd_byte_stride(builder->whole, k);
        if (builder->whole->sizes[k] == 1)
            continue;
        int at = builder->order_count++;
        for (; at > 0 && !builder->request->is_serial &&
               rsd_abs(builder->strides[builder->order[at - 1]]) > rsd_abs(stride);
             at--)
            builder->order[at] = builder->order[at - 1];
        builder->order[at] = k;
    }
}

restride_status rsd_start_program(struct rsd_builder *builder, const struct rsd_request *request,
                                  enum rsd_use use)
{
    const int64_t bytes = rsd_tensor_bytes(rsd_whole(request));
    const struct rsd_tuning *const tuning = rsd_options_target(request->options).tuning;

    builder->program = malloc(sizeof *builder->program);
    if (!builder->program)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
    *builder->program = (struct rsd_program){
        .parts = request->is_serial
                     ? 1
                     : (int)rsd_min(rsd_max(bytes / tuning->thread_share, 1), INT_MAX)};
    builder->request = request;
    builder->whole = rsd_whole(request);
    builder->last = NULL;
    builder->use = use;
    builder->tuning = tuning;
    builder->streamer = rsd_streamer_of(rsd_options_isa(request->options));
    builder->is_far = bytes >= tuning->stream_from / (request->operation == RSD_FILL ? 1 : 2);
    builder->dealt = builder->most_bytes = 0;
    builder->schedule = NULL;
    order_dimensions(builder);
    return RESTRIDE_OK;
}

struct rsd_slab *rsd_add_slab(struct rsd_builder *builder, const struct rsd_piece *piece,
                              struct rsd_cut cut, int steps, int64_t bytes)
{
    const int loops = builder->order_count - cut.position;
    const int64_t share = builder->tuning->thread_share;
    struct rsd_program *const program = builder->program;
    struct rsd_slab *const slab = rsd_build(builder, sizeof *slab);
    int64_t *const extents = rsd_build(builder, (size_t)loops * sizeof *extents);
    struct rsd_step *const room = rsd_build(builder, (size_t)steps * sizeof *room);

    if (!slab || !extents || !room)
        return NULL;
    *slab = (struct rsd_slab){
        .turn = bytes / 2 >= share && program->parts > 1 ? -1 : builder->dealt / share,
        .kind = RSD_STEPS,
        .loop_count = loops,
        .extents = extents,
        .band_count = 1,
        .steps = room};
    for (int i = 0; i < loops; i++) {
        extents[i] = i == 0 ? cut.count : piece->ranges[builder->order[cut.position + i]].count;
        slab->band_count *= extents[i];
    }
    builder->dealt += slab->turn >= 0 && program->parts > 1 ? bytes : 0;
    *(builder->last ? &builder->last->next : &program->slabs) = slab;
    if (bytes > builder->most_bytes || !program->largest) {
        program->largest = slab;
        builder->most_bytes = bytes;
    }
    return builder->last = slab;
}

static void add_axis(struct rsd_nest *nest, const struct rsd_builder *builder, int64_t extent,
                     int64_t whole_stride, int64_t other_stride)
{
    if (extent > 1)
        nest->axes[nest->count++] = rsd_whole_side(builder->request) == RSD_DST
                                        ? (struct rsd_axis){extent, other_stride, whole_stride}
                                        : (struct rsd_axis){extent, whole_stride, other_stride};
}

void rsd_nest_of_band(struct rsd_nest *nest, const struct rsd_builder *builder,
                      const struct rsd_piece *piece, struct rsd_cut cut)
{
    const int64_t *const strides = cut.buffer_strides ? cut.buffer_strides : builder->strides;
    const int64_t elem_size = (int64_t)builder->whole->elem_size;
    const bool is_zeros = piece->operand == RSD_VALUE && !builder->request->value;

    nest->count = 1;
    nest->origin = (struct rsd_offset){0, 0};
    nest->axes[0] = (struct rsd_axis){is_zeros ? 1 : elem_size, 1, 1};
    add_axis(nest, builder, is_zeros ? elem_size : 1, 1, 0);
    for (int i = 0; i <= cut.position && i < builder->order_count; i++) {
        const int k = builder->order[i];
        const struct rsd_range *const range = &piece->ranges[k];
        add_axis(nest, builder, i < cut.position ? range->count : cut.step, strides[k],
                 range->stride);
        if (range->repeats > 1)
            add_axis(nest, builder, range->repeats, range->period * strides[k], 0);
    }
}

restride_status rsd_connect(struct rsd_step *step, struct rsd_builder *builder,
                            const struct rsd_piece *piece, struct rsd_cut cut)
{
    const int loops = builder->order_count - cut.position;
    const bool is_buffered = cut.buffer_strides;
    int64_t *const strides = rsd_build(builder, 2 * (size_t)loops * sizeof *strides);

    if (!strides)
        return RESTRIDE_ERR_NO_MEMORY;

    builder->program->wants_buffer |= is_buffered;

    struct rsd_port whole = {is_buffered ? RSD_BUFFER : 0, 0, strides};
    struct rsd_port other = {piece->operand, piece->offset, strides + loops};
    for (int i = 0; i < builder->order_count; i++) {
        const int k = builder->order[i], loop = i - cut.position;
        const struct rsd_range *const range = &piece->ranges[k];
        const int64_t stride = !is_buffered ? builder->strides[k]
                               : loop < 0   ? cut.buffer_strides[k]
                                            : 0;
        const int64_t first = loop == 0 ? cut.first : 0;
        const int64_t indices = loop > 0 ? 1 : cut.count > 1 ? cut.step : 0;
        whole.offset += (range->start + first) * stride;
        const int64_t other_stride = piece->operand == RSD_BUFFER ? 0 : range->stride;
        other.offset += first * other_stride;
        if (loop >= 0) {
            strides[loop] = indices * stride;
            strides[loops + loop] = indices * other_stride;
        }
    }
    *step = rsd_whole_side(builder->request) == RSD_DST
                ? (struct rsd_step){.dst = whole, .src = other}
                : (struct rsd_step){.dst = other, .src = whole};
    return RESTRIDE_OK;
}

/* A band is run many times, and is meant to stay in the cache. */
static restride_status add_step(struct rsd_slab *slab, struct rsd_builder *builder,
                                struct rsd_step step, const struct rsd_nest *nest, bool is_band)
{
    if (!builder->schedule || builder->planned_a_band != is_band ||
        !rsd_nests_are_equal(&builder->planned, nest)) {
        struct rsd_schedule *const schedule = rsd_build(builder, sizeof *schedule);
        struct rsd_tuning tuning = *builder->tuning;
        struct rsd_transfer transfer;

        if (!schedule || !make_room(builder, RSD_SCHEDULE_BYTES))
            return RESTRIDE_ERR_NO_MEMORY;
        if (is_band)
            tuning.stream_from = tuning.scatter_from = INT64_MAX;
        else if (builder->is_far)
            tuning.stream_from = tuning.scatter_from =
                rsd_min(tuning.stream_from, LEAST_STREAMED_PIECE);
        builder->arena.optional_left = RSD_OPTIONAL_BYTES;
        rsd_describe_nest(&transfer, nest);
        rsd_plan_schedule(schedule, &builder->arena, &transfer,
                          (struct rsd_target){rsd_options_isa(builder->request->options), &tuning},
                          slab->band_count == 1 && slab->kind != RSD_INDEXED ? builder->use
                                                                             : RSD_REUSED);
        builder->program->is_hasty |= schedule->is_hasty;
        builder->program->wants_workspace |= schedule->wants_workspace;
        rsd_nest_assign(&builder->planned, nest);
        builder->planned_a_band = is_band;
        builder->schedule = schedule;
    }
    step.schedule = builder->schedule;
    slab->steps[slab->step_count++] = step;
    return RESTRIDE_OK;
}

/* Makes a fill's runs into cells, which the value's run can supply. A long run is cut into such
 * cells, and what they leave goes in `rest`. */
static void lengthen_fill(struct rsd_nest *nest, struct rsd_nest *rest, struct rsd_program *program)
{
    const int64_t unit = nest->axes[0].extent, bits = unit | RSD_LINE;
    const int64_t most = RSD_REPEATED_BYTES / unit, whole_lines = RSD_LINE / (bits & -bits);

    rsd_nest_sort(nest);
    rsd_nest_ascend(nest);
    rsd_nest_merge(nest);
    if (nest->count > 1 && nest->axes[1].dst == unit) {
        if (nest->axes[1].extent > most)
            rsd_nest_split(nest, rest, 1,
                           most < whole_lines ? most : most / whole_lines * whole_lines);
        nest->axes[1].src = rest->axes[1].src = unit;
        rsd_nest_merge(nest);
    }
    program->repeated_bytes = rsd_max(program->repeated_bytes, nest->axes[0].extent);
}

restride_status rsd_add_steps(struct rsd_slab *slab, struct rsd_builder *builder,
                              const struct rsd_piece *piece, struct rsd_cut cut)
{
    const bool is_band = slab->kind != RSD_PIECE && slab->kind != RSD_INDEXED;
    struct rsd_nest nest, rest;
    struct rsd_step step;

    RSD_TRY(rsd_connect(&step, builder, piece, cut));
    rsd_nest_of_band(&nest, builder, piece, cut);
    rest.count = 0;
    if (piece->operand == RSD_VALUE && rsd_repeats_value(builder->request))
        lengthen_fill(&nest, &rest, builder->program);
    RSD_TRY(add_step(slab, builder, step, &nest, is_band));
    return rest.count > 0 ? add_step(slab, builder, step, &rest, is_band) : RESTRIDE_OK;
}
