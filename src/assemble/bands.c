#include "src/assemble/bands.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/plan/box.h"
#include "src/plan/prefetch.h"

enum {
    NARROW_SHARE = 16, /* bytes: pieces that take turns more often than this are channels */
    LEAST_PIXELS = 32, /* in a band, for channels to be worth a kernel */
    LONG_RUN = 4 * RSD_LINE
};

restride_status rsd_start_groups(struct rsd_group *group, struct rsd_builder *builder, int most)
{
    const int64_t limit = rsd_min(2 * builder->tuning->near_panel, RSD_BAND_BYTES);
    const size_t rank = (size_t)builder->whole->rank;

    *group = (struct rsd_group){
        .builder = builder,
        .row_bytes = (int64_t)builder->whole->elem_size,
        .capacity = builder->request->is_serial ? 1 : (int)rsd_min(most, RSD_MOST_GROUPED)};
    while (group->row_dims < builder->order_count &&
           group->row_bytes * builder->whole->sizes[builder->order[group->row_dims]] <= limit)
        group->row_bytes *= builder->whole->sizes[builder->order[group->row_dims++]];

    group->pieces =
        malloc((size_t)group->capacity * (sizeof *group->pieces + rank * sizeof(struct rsd_range)));
    if (!group->pieces)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
    for (int i = 0; i < group->capacity; i++)
        group->pieces[i].ranges =
            (struct rsd_range *)(group->pieces + group->capacity) + (size_t)i * rank;
    return RESTRIDE_OK;
}

static const struct rsd_range *range_at(const struct rsd_group *group, int piece, int position)
{
    return &group->pieces[piece].ranges[group->builder->order[position]];
}

static bool are_alike(const struct rsd_range *a, const struct rsd_range *b)
{
    return a->start == b->start && a->count == b->count && a->repeats == 1 && b->repeats == 1;
}

/* Of a piece, on the first so many dimensions of the order. */
static int64_t bytes_within(const struct rsd_group *group, int piece, int dims)
{
    int64_t bytes = (int64_t)group->builder->whole->elem_size;

    for (int i = 0; i < dims; i++)
        bytes *= range_at(group, piece, i)->count * range_at(group, piece, i)->repeats;
    return bytes;
}

/* How the pieces share their rows. A *pixel* is the dimensions up to the last where they differ. */
struct sharing {
    int pixel_dims, widest;
    int64_t pixel_bytes, widest_bytes;
    int64_t row_bytes; /* that they cover */
};

static struct sharing sharing_of(const struct rsd_group *group)
{
    const struct rsd_builder *const builder = group->builder;
    struct sharing sharing = {.pixel_bytes = (int64_t)builder->whole->elem_size};

    for (int p = 1; p < group->count; p++)
        for (int i = sharing.pixel_dims; i < group->row_dims; i++)
            if (!are_alike(range_at(group, 0, i), range_at(group, p, i)))
                sharing.pixel_dims = i + 1;
    for (int i = 0; i < sharing.pixel_dims; i++)
        sharing.pixel_bytes *= builder->whole->sizes[builder->order[i]];
    for (int p = 0; p < group->count; p++) {
        const int64_t bytes = bytes_within(group, p, sharing.pixel_dims);
        sharing.row_bytes += bytes_within(group, p, group->row_dims);
        if (bytes > sharing.widest_bytes && group->pieces[p].operand != RSD_VALUE)
            sharing.widest = p;
        sharing.widest_bytes = rsd_max(sharing.widest_bytes, bytes);
    }
    return sharing;
}

/* The rows of the group in bands of about `bytes`, but for those that are left over. */
static struct rsd_cut cut_rows(const struct rsd_group *group, int64_t bytes)
{
    if (group->row_dims == group->builder->order_count)
        return (struct rsd_cut){group->row_dims, 0, 1, 1, NULL};

    const int64_t rows = range_at(group, 0, group->row_dims)->count;
    const int64_t most = rsd_min(rsd_max(bytes / group->row_bytes, 1), rows);
    const int64_t step = rows >= 16 * most ? most : rows / rsd_divide_up(rows, most);
    return (struct rsd_cut){group->row_dims, 0, step, rows / step, NULL};
}

/* Moves on to the rows that a cut left over. Returns false if there are none. */
static bool cut_rest(struct rsd_cut *cut, const struct rsd_group *group)
{
    if (group->row_dims == group->builder->order_count)
        return false;
    cut->first += cut->step * cut->count;
    cut->step = range_at(group, 0, group->row_dims)->count - cut->first;
    cut->count = 1;
    return cut->step > 0;
}

static struct rsd_slab *add_slab(const struct rsd_group *group, struct rsd_cut cut)
{
    int64_t bytes = group->row_bytes * cut.step * cut.count;

    for (int i = cut.position + 1; i < group->builder->order_count; i++)
        bytes *= range_at(group, 0, i)->count;
    return rsd_add_slab(group->builder, group->pieces, cut, RSD_PIECE_STEPS * group->count + 1,
                        bytes);
}

static restride_status add_all_steps(struct rsd_slab *slab, const struct rsd_group *group,
                                     struct rsd_cut cut)
{
    for (int p = 0; p < group->count; p++)
        RSD_TRY(rsd_add_steps(slab, group->builder, &group->pieces[p], cut));
    return RESTRIDE_OK;
}

/* All of the group's rows, with the buffer on the other side. */
static struct rsd_piece whole_rows(struct rsd_range *ranges, const struct rsd_group *group,
                                   const int64_t *buffer_strides)
{
    const struct rsd_builder *const builder = group->builder;

    for (int i = 0; i < builder->order_count; i++) {
        const int k = builder->order[i];
        ranges[k] = i < group->row_dims ? (struct rsd_range){0, builder->whole->sizes[k], 0, 1, 0}
                                        : group->pieces->ranges[k];
        ranges[k].stride = i <= group->row_dims ? buffer_strides[k] : 0;
    }
    return (struct rsd_piece){RSD_BUFFER, 0, ranges};
}

/* The buffer has the tensor's order, but for the first `moved` dimensions, which come last. */
static void lay_out_buffer(int64_t *strides, const struct rsd_group *group, struct rsd_cut cut,
                           int moved)
{
    const struct rsd_builder *const builder = group->builder;
    const int dims = (int)rsd_min(cut.position + 1, builder->order_count);
    int64_t size = (int64_t)builder->whole->elem_size;

    for (int n = 0; n < dims; n++) {
        const int i = (n + moved) % dims, k = builder->order[i];
        strides[k] = size;
        size *= i == cut.position ? cut.step : builder->whole->sizes[k];
    }
}

/* Each piece is a few planes in the buffer, and one more step turns those into pixels, or back. */
static restride_status add_planar(const struct rsd_group *group, struct rsd_cut cut, int pixel_dims)
{
    const bool joins = rsd_whole_side(group->builder->request) == RSD_DST;
    struct rsd_range ranges[RESTRIDE_MAX_RANK];
    int64_t strides[RESTRIDE_MAX_RANK];
    struct rsd_slab *const slab = add_slab(group, cut);
    struct rsd_cut buffered = cut;

    if (!slab)
        return RESTRIDE_ERR_NO_MEMORY;
    lay_out_buffer(strides, group, cut, pixel_dims);
    buffered.buffer_strides = strides;

    const struct rsd_piece rows = whole_rows(ranges, group, strides);
    if (joins)
        RSD_TRY(add_all_steps(slab, group, buffered));
    RSD_TRY(rsd_add_steps(slab, group->builder, &rows, cut));
    return joins ? RESTRIDE_OK : add_all_steps(slab, group, buffered);
}

static restride_status list_source_lines(struct rsd_step *step, struct rsd_builder *builder,
                                         const struct rsd_piece *piece, struct rsd_cut cut)
{
    int64_t whole[RSD_MAX_AXES];
    struct rsd_nest nest;
    void *const memory = rsd_build(builder, RSD_MOST_BAND_LINES * sizeof(int64_t));

    if (!memory)
        return RESTRIDE_ERR_NO_MEMORY;
    builder->arena.next = memory;
    builder->arena.optional_left = RSD_MOST_BAND_LINES * sizeof(int64_t);
    rsd_nest_of_band(&nest, builder, piece, cut);
    rsd_whole_box(whole, &nest);
    step->lines = rsd_list_lines(&nest, whole, cut.count > 1 ? step->src.strides[0] : INT64_MAX,
                                 &builder->arena);
    return RESTRIDE_OK;
}

/* The rows are dense in the destination. */
static restride_status add_streamed(const struct rsd_group *group, struct rsd_cut cut,
                                    const struct rsd_streamer *streamer)
{
    struct rsd_builder *const builder = group->builder;
    const int64_t pitch = builder->strides[builder->order[cut.position]];
    const int64_t runs = pitch == group->row_bytes ? 1 : cut.step;
    struct rsd_range ranges[RESTRIDE_MAX_RANK];
    int64_t strides[RESTRIDE_MAX_RANK];
    struct rsd_slab *const slab = add_slab(group, cut);
    struct rsd_step ports;

    if (!slab)
        return RESTRIDE_ERR_NO_MEMORY;
    lay_out_buffer(strides, group, cut, 0);

    const struct rsd_piece rows = whole_rows(ranges, group, strides);
    RSD_TRY(rsd_connect(&ports, builder, &rows, cut));
    slab->kind = RSD_STREAMED;
    slab->port = ports.dst;
    slab->kernel = streamer->from_stage;
    slab->grid = (struct rsd_grid){.cell = group->row_bytes * cut.step / runs,
                                   .columns = {runs, group->row_bytes, pitch},
                                   .rows = {1, 0, 0},
                                   .planes = {1, 0, 0}};
    builder->program->streamer = streamer;

    cut.buffer_strides = strides;
    for (const struct rsd_piece *piece = group->pieces; piece < group->pieces + group->count;
         piece++) {
        RSD_TRY(rsd_add_steps(slab, builder, piece, cut));
        if (piece->operand != RSD_VALUE)
            RSD_TRY(list_source_lines(&slab->steps[slab->step_count - 1], builder, piece, cut));
    }
    return RESTRIDE_OK;
}

static bool can_stream(const struct rsd_group *group, struct rsd_cut cut)
{
    const struct rsd_builder *const builder = group->builder;
    int64_t run = (int64_t)builder->whole->elem_size;

    for (int i = 0; i < group->row_dims; run *= builder->whole->sizes[builder->order[i++]])
        if (builder->strides[builder->order[i]] != run)
            return false;
    if (builder->strides[builder->order[cut.position]] == run)
        run *= cut.step;
    return run >= 2 * builder->tuning->far_run;
}

/* The loops of a band of one plane, or false unless all pieces are such planes, in turn. */
static bool find_planes(struct rsd_nest *nest, const struct rsd_group *group, struct rsd_cut cut,
                        int pixel_dims)
{
    const struct rsd_builder *const builder = group->builder;
    struct rsd_nest other;

    rsd_nest_of_band(nest, builder, group->pieces, cut);
    rsd_nest_merge(nest);
    for (int p = 0; p < group->count; p++) {
        int64_t at = 0;
        rsd_nest_of_band(&other, builder, &group->pieces[p], cut);
        rsd_nest_merge(&other);
        for (int i = 0; i < pixel_dims; i++)
            at += (range_at(group, p, i)->start - range_at(group, 0, i)->start) *
                  builder->strides[builder->order[i]];
        if (group->pieces[p].operand == RSD_VALUE || at != p * nest->axes[0].extent ||
            !rsd_nests_are_equal(&other, nest))
            return false;
    }
    return nest->count == 2 || nest->count == 3;
}

/* Sets the kind, the kernel and the grid, if a channel kernel can take the pieces where they are.
 */
static bool find_channel_kernel(struct rsd_slab *slab, const struct rsd_group *group,
                                struct rsd_cut cut, int pixel_dims)
{
    const enum rsd_side side = rsd_whole_side(group->builder->request);
    struct rsd_nest nest;

    if (!find_planes(&nest, group, cut, pixel_dims))
        return false;

    const int64_t cell = nest.axes[0].extent;
    const struct rsd_axis pixels = nest.axes[1], channels = {group->count, cell, cell};
    if (rsd_stride(&pixels, side) != group->count * cell ||
        rsd_stride(&pixels, side == RSD_DST ? RSD_SRC : RSD_DST) != cell)
        return false;
    for (const struct rsd_set *set = rsd_sets[rsd_options_isa(group->builder->request->options)];
         set; set = set->base) {
        for (int i = 0; i < set->transposers.count; i++) {
            const struct rsd_transposer *const t = &set->transposers.entries[i];
            if (t->packed != (side == RSD_DST ? RSD_PACKED_DST : RSD_PACKED_SRC) ||
                t->cell != cell || t->most_packed != group->count ||
                (side == RSD_DST ? t->rows : t->columns) != group->count ||
                (side == RSD_DST ? t->columns : t->rows) > pixels.extent)
                continue;
            slab->kind = side == RSD_DST ? RSD_JOINED : RSD_PARTED;
            slab->kernel = t->kernel;
            slab->grid = (struct rsd_grid){.cell = cell,
                                           .columns = side == RSD_DST ? pixels : channels,
                                           .rows = side == RSD_DST ? channels : pixels,
                                           .planes = nest.count == 3 ? nest.axes[2]
                                                                     : (struct rsd_axis){1, 0, 0}};
            return true;
        }
    }
    return false;
}

/* The slab gets a channel kernel if there is one for it, and otherwise plain steps. */
static restride_status add_direct(const struct rsd_group *group, struct rsd_cut cut, int pixel_dims)
{
    struct rsd_slab *const slab = add_slab(group, cut);

    if (!slab)
        return RESTRIDE_ERR_NO_MEMORY;
    if (!find_channel_kernel(slab, group, cut, pixel_dims))
        return add_all_steps(slab, group, cut);
    for (; slab->step_count < group->count; slab->step_count++)
        RSD_TRY(rsd_connect(&slab->steps[slab->step_count], group->builder,
                            &group->pieces[slab->step_count], cut));
    return RESTRIDE_OK;
}

/* A band that has only short runs of a piece whose own are long would use little of each line. */
static bool keeps_runs(const struct rsd_group *group, struct rsd_cut cut, int piece)
{
    const struct rsd_builder *const builder = group->builder;
    const enum rsd_side side = rsd_whole_side(builder->request) == RSD_DST ? RSD_SRC : RSD_DST;
    int64_t box[RSD_MAX_AXES], spans[2];
    struct rsd_nest nest;

    for (int i = 0; i < 2; i++, cut = rsd_no_cut(builder)) {
        rsd_nest_of_band(&nest, builder, &group->pieces[piece], cut);
        rsd_whole_box(box, &nest);
        spans[i] = rsd_footprint_of(box, &nest, side).span;
    }
    return spans[0] >= rsd_min(spans[1], LONG_RUN);
}

enum way { ONE_BY_ONE, DIRECT, PLANAR, STREAMED };

static enum way choose_way(struct rsd_cut *cut, const struct rsd_group *group,
                           struct sharing sharing)
{
    const struct rsd_builder *const builder = group->builder;
    const struct rsd_tuning *const tuning = builder->tuning;
    const bool builds = rsd_whole_side(builder->request) == RSD_DST;
    const bool covers = sharing.row_bytes == group->row_bytes;
    const struct rsd_cut in_l2 = cut_rows(group, tuning->thread_share / 4);
    struct rsd_slab trial;

    *cut = in_l2;
    if (sharing.widest_bytes < NARROW_SHARE && covers) {
        if (find_channel_kernel(&trial, group, in_l2, sharing.pixel_dims))
            return DIRECT;
        *cut = cut_rows(group, rsd_min(tuning->near_panel, RSD_BAND_BYTES));
        if (cut->step * group->row_bytes / sharing.pixel_bytes >= LEAST_PIXELS)
            return PLANAR;
    }
    if (rsd_tensor_bytes(builder->whole) <= tuning->thread_share ||
        group->row_dims == builder->order_count || (!builds && sharing.widest_bytes >= LONG_RUN))
        return ONE_BY_ONE;

    *cut = cut_rows(group, tuning->far_panel);
    if (builds && covers && builder->is_far &&
        rsd_streamer_of(rsd_options_isa(builder->request->options)) && can_stream(group, *cut) &&
        keeps_runs(group, *cut, sharing.widest))
        return STREAMED;
    *cut = in_l2;
    return keeps_runs(group, in_l2, sharing.widest) ? DIRECT : ONE_BY_ONE;
}

static restride_status add_one_by_one(const struct rsd_group *group)
{
    struct rsd_builder *const builder = group->builder;

    for (int p = 0; p < group->count; p++) {
        struct rsd_slab *const slab =
            rsd_add_slab(builder, &group->pieces[p], rsd_no_cut(builder), RSD_PIECE_STEPS,
                         bytes_within(group, p, builder->order_count));
        if (!slab)
            return RESTRIDE_ERR_NO_MEMORY;
        slab->kind = RSD_PIECE;
        RSD_TRY(rsd_add_steps(slab, builder, &group->pieces[p], rsd_no_cut(builder)));
    }
    return RESTRIDE_OK;
}

static restride_status add_slabs(const struct rsd_group *group)
{
    const struct sharing sharing = sharing_of(group);
    struct rsd_cut cut;
    const enum way way = group->count > 1 ? choose_way(&cut, group, sharing) : ONE_BY_ONE;

    if (way == ONE_BY_ONE)
        return add_one_by_one(group);
    do {
        if (way == PLANAR)
            RSD_TRY(add_planar(group, cut, sharing.pixel_dims));
        else if (way == STREAMED && can_stream(group, cut))
            RSD_TRY(add_streamed(
                group, cut, rsd_streamer_of(rsd_options_isa(group->builder->request->options))));
        else
            RSD_TRY(add_direct(group, cut, sharing.pixel_dims));
    } while (cut_rest(&cut, group));
    return RESTRIDE_OK;
}

restride_status rsd_end_group(struct rsd_group *group)
{
    RSD_TRY(add_slabs(group));
    group->count = 0;
    return RESTRIDE_OK;
}

restride_status rsd_add_piece(struct rsd_group *group, const struct rsd_piece *piece)
{
    const struct rsd_builder *const builder = group->builder;
    bool is_beside = group->count < group->capacity;

    for (int i = group->row_dims; i < builder->order_count && group->count > 0; i++)
        is_beside &= are_alike(range_at(group, 0, i), &piece->ranges[builder->order[i]]);
    if (!is_beside)
        RSD_TRY(rsd_end_group(group));

    struct rsd_piece *const kept = &group->pieces[group->count++];
    kept->operand = piece->operand;
    kept->offset = piece->offset;
    memcpy(kept->ranges, piece->ranges, (size_t)builder->whole->rank * sizeof *piece->ranges);
    return RESTRIDE_OK;
}
