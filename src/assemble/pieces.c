/* Each operation as a list of pieces. */
#include <stdlib.h>

#include "src/assemble/group.h"
#include "src/assemble/padding.h"
#include "src/assemble/slices.h"
#include "src/base/arithmetic.h"
#include "src/base/error.h"

/* With the strides of `other`, unless that is NULL. */
static void take_whole(struct rsd_piece *piece, const restride_tensor *whole,
                       const restride_tensor *other)
{
    const bool has_elements = other && rsd_tensor_bytes(other) > 0;

    for (int k = 0; k < whole->rank; k++)
        piece->ranges[k] = (struct rsd_range){
            0, whole->sizes[k], has_elements && k < other->rank ? rsd_byte_stride(other, k) : 0, 1,
            0};
}

/* The value, in the box of `piece`. Apart, so that no recursion pays for its frame. */
__attribute__((noinline)) static restride_status add_fill(struct rsd_group *group,
                                                          const struct rsd_piece *piece)
{
    struct rsd_range ranges[RESTRIDE_MAX_RANK];

    for (int k = 0; k < group->builder->whole->rank; k++)
        ranges[k] = (struct rsd_range){piece->ranges[k].start, piece->ranges[k].count, 0, 1, 0};
    return rsd_add_piece(group, &(struct rsd_piece){RSD_VALUE, 0, ranges});
}

static restride_status add_list(struct rsd_group *group, struct rsd_piece *piece, int count)
{
    const struct rsd_request *const request = group->builder->request;
    int64_t start = 0;

    for (int i = 0; i < count; i++) {
        const restride_tensor *const part = &rsd_parts(request)[i];
        RSD_CHECK(part);
        piece->operand = i;
        take_whole(piece, part, part);
        piece->ranges[request->dim].start = start;
        start += part->sizes[request->dim];
        if (part->sizes[request->dim] > 0 && !(request->at_home && request->at_home[i]))
            RSD_TRY(rsd_add_piece(group, piece));
    }
    return RESTRIDE_OK;
}

/* Segment `i` of a dimension, or false after the last. Apart for the same reason. */
__attribute__((noinline)) static bool
find_segment(struct rsd_segment *segment, const struct rsd_request *request, int dim, int i)
{
    struct rsd_segment segments[RSD_MOST_SEGMENTS];

    if (i >= rsd_list_segments(segments, request->dsts->sizes[dim], request->srcs->sizes[dim],
                               request->before[dim], request->mode))
        return false;
    *segment = segments[i];
    return true;
}

/* Cuts the first `dims` dimensions of the order. `is_home` if the others are the source's place. */
static restride_status add_padded(struct rsd_group *group, struct rsd_piece piece, int dims,
                                  bool is_home)
{
    const struct rsd_request *const request = group->builder->request;
    struct rsd_segment segment;

    if (dims == 0)
        return is_home ? RESTRIDE_OK : rsd_add_piece(group, &piece);

    const int dim = group->builder->order[dims - 1];
    const struct rsd_range whole = piece.ranges[dim];
    for (int i = 0; find_segment(&segment, request, dim, i); i++) {
        piece.ranges[dim] =
            (struct rsd_range){segment.start, segment.count, segment.step * whole.stride,
                               segment.repeats, segment.period};
        if (segment.from < 0)
            RSD_TRY(add_fill(group, &piece));
        else
            RSD_TRY(add_padded(
                group,
                (struct rsd_piece){0, piece.offset + segment.from * whole.stride, piece.ranges},
                dims - 1, is_home && segment.start == request->before[dim]));
    }
    piece.ranges[dim] = whole;
    return RESTRIDE_OK;
}

static restride_status add_pad(struct rsd_group *group, struct rsd_piece *piece)
{
    const struct rsd_request *const request = group->builder->request;
    struct rsd_segment segment;

    if (rsd_tensor_bytes(request->srcs) == 0)
        return add_fill(group, piece);
    for (int k = 0; k < request->dsts->rank; k++) { /* the order leaves these out */
        if (request->dsts->sizes[k] > 1 || !find_segment(&segment, request, k, 0))
            continue;
        if (segment.from < 0)
            return add_fill(group, piece);
        piece->offset += segment.from * piece->ranges[k].stride;
    }
    return add_padded(group, *piece, group->builder->order_count,
                      request->at_home && *request->at_home);
}

/* Cuts the dimensions in the bit set `left`, of those that the request tiles. The slowest is first.
 */
static restride_status add_tiled(struct rsd_group *group, struct rsd_piece piece, uint64_t left)
{
    const struct rsd_request *const request = group->builder->request;
    const restride_tensor *const plain = rsd_parts(request);
    const int64_t *const strides = group->builder->strides;
    int i = -1;

    for (int j = 0; j < request->tiled_count; j++)
        if (left & rsd_bit(j) &&
            (i < 0 || rsd_abs(strides[request->tiled[j]]) > rsd_abs(strides[request->tiled[i]])))
            i = j;
    if (i < 0)
        return rsd_add_piece(group, &piece);

    struct rsd_range *const tiles = &piece.ranges[request->tiled[i]],
                            *const inner = &piece.ranges[plain->rank + i];
    const struct rsd_range all_tiles = *tiles, tile = *inner;
    RSD_CHECK(tile.count > 0);
    const int64_t full = plain->sizes[request->tiled[i]] / tile.count;
    const int64_t ragged = plain->sizes[request->tiled[i]] % tile.count;

    *tiles = (struct rsd_range){0, full, full > 1 ? tile.count * all_tiles.stride : 0, 1, 0};
    inner->stride = all_tiles.stride;
    if (full > 0)
        RSD_TRY(add_tiled(group, piece, left & ~rsd_bit(i)));
    if (ragged > 0) {
        *tiles = (struct rsd_range){full, 1, 0, 1, 0};
        inner->count = ragged;
        piece.offset += full * tile.count * all_tiles.stride;
        RSD_TRY(add_tiled(group, piece, left & ~rsd_bit(i)));
        *inner = (struct rsd_range){ragged, tile.count - ragged, 0, 1, 0};
        if (request->operation == RSD_PACK)
            RSD_TRY(add_fill(group, &piece));
    }
    *tiles = all_tiles;
    *inner = tile;
    return RESTRIDE_OK;
}

static restride_status add_pieces(struct rsd_group *group, struct rsd_piece *piece)
{
    const struct rsd_request *const request = group->builder->request;

    switch (request->operation) {
    case RSD_PAD:
        return add_pad(group, piece);
    case RSD_CONCAT:
        return add_list(group, piece, request->src_count);
    case RSD_SPLIT:
        return add_list(group, piece, request->dst_count);
    case RSD_PACK:
    case RSD_UNPACK:
        return add_tiled(group, *piece, rsd_bit(request->tiled_count) - 1);
    default:
        return add_fill(group, piece);
    }
}

static restride_status add_slabs(struct rsd_builder *builder)
{
    const struct rsd_request *const request = builder->request;
    struct rsd_range ranges[RESTRIDE_MAX_RANK] = {{0}};
    struct rsd_piece piece = {0, 0, ranges};
    struct rsd_group group;

    take_whole(&piece, builder->whole, rsd_parts(request));
    if (rsd_is_indexed(request))
        return rsd_add_slices(builder, &piece);

    RSD_TRY(rsd_start_groups(&group, builder));
    restride_status status = add_pieces(&group, &piece);
    if (status == RESTRIDE_OK)
        status = rsd_end_group(&group);
    free(group.pieces);
    return status;
}

restride_status rsd_create_program(struct rsd_program **out, const struct rsd_request *request,
                                   enum rsd_use use)
{
    struct rsd_builder builder;

    RSD_TRY(rsd_start_program(&builder, request, use));

    const restride_status status = add_slabs(&builder);
    if (status == RESTRIDE_OK)
        *out = builder.program;
    else
        rsd_destroy_program(builder.program);
    return status;
}
