#include "src/assemble/group.h"

#include <stdlib.h>
#include <string.h>

#include "src/assemble/bands.h"
#include "src/assemble/channels.h"
#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/schedule/box.h"

enum {
    FEW_PIECES = 32,
    MOST_PIECES = 256,
    NARROW_SHARE = 16, /* bytes: pieces that take turns more often than this are channels */
    LEAST_PIXELS = 32, /* in a band, for channels to be worth a kernel */
    LONG_RUN = 4 * RSD_LINE
};

restride_status rsd_start_groups(struct rsd_group *group, struct rsd_builder *builder)
{
    const int64_t limit = rsd_min(2 * builder->tuning->near_panel, RSD_BAND_BYTES);
    const struct rsd_request *const request = builder->request;
    const int64_t most = rsd_max(rsd_max(request->src_count, request->dst_count), FEW_PIECES);
    const size_t rank = (size_t)builder->whole->rank;

    *group =
        (struct rsd_group){.builder = builder,
                           .row_bytes = (int64_t)builder->whole->elem_size,
                           .capacity = request->is_serial ? 1 : (int)rsd_min(most, MOST_PIECES)};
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

static bool are_alike(const struct rsd_range *a, const struct rsd_range *b)
{
    return a->start == b->start && a->count == b->count && a->repeats == 1 && b->repeats == 1;
}

/* Of a piece, on the first so many dimensions of the order. */
static int64_t bytes_within(const struct rsd_group *group, int piece, int dims)
{
    int64_t bytes = (int64_t)group->builder->whole->elem_size;

    for (int i = 0; i < dims; i++)
        bytes *= rsd_range_at(group, piece, i)->count * rsd_range_at(group, piece, i)->repeats;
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
            if (!are_alike(rsd_range_at(group, 0, i), rsd_range_at(group, p, i)))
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

    const int64_t rows = rsd_range_at(group, 0, group->row_dims)->count;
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
    cut->step = rsd_range_at(group, 0, group->row_dims)->count - cut->first;
    cut->count = 1;
    return cut->step > 0;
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
    const bool covers = sharing.row_bytes == group->row_bytes;
    const bool is_narrow = covers && sharing.widest_bytes < NARROW_SHARE;
    const struct rsd_cut in_l2 = cut_rows(group, tuning->thread_share / 4);
    struct rsd_grid grid;
    const bool has_kernel = is_narrow && rsd_find_channel_kernel(&grid, group, in_l2);

    *cut = cut_rows(group, rsd_min(tuning->near_panel, RSD_BAND_BYTES));
    if (is_narrow && !has_kernel &&
        cut->step * group->row_bytes / sharing.pixel_bytes >= LEAST_PIXELS)
        return PLANAR;
    *cut = cut_rows(group, tuning->far_panel);
    if (covers && builder->is_far && rsd_can_stream(group, *cut) &&
        keeps_runs(group, *cut, sharing.widest))
        return STREAMED;
    *cut = in_l2;
    if (has_kernel)
        return DIRECT;

    /* Little is gained where L2 holds everything, or where only a few lines are read twice. */
    if (rsd_tensor_bytes(builder->whole) <= tuning->thread_share ||
        group->row_dims == builder->order_count ||
        (rsd_whole_side(builder->request) == RSD_SRC && sharing.widest_bytes >= LONG_RUN))
        return ONE_BY_ONE;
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
            RSD_TRY(rsd_add_planar(group, cut, sharing.pixel_dims));
        else if (way == STREAMED && rsd_can_stream(group, cut))
            RSD_TRY(rsd_add_streamed(group, cut));
        else
            RSD_TRY(rsd_add_direct(group, cut));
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
        is_beside &= are_alike(rsd_range_at(group, 0, i), &piece->ranges[builder->order[i]]);
    if (!is_beside)
        RSD_TRY(rsd_end_group(group));

    struct rsd_piece *const kept = &group->pieces[group->count++];
    kept->operand = piece->operand;
    kept->offset = piece->offset;
    memcpy(kept->ranges, piece->ranges, (size_t)builder->whole->rank * sizeof *piece->ranges);
    return RESTRIDE_OK;
}
