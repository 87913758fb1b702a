#include "src/problem/pieces.h"

#include "src/base/arithmetic.h"
#include "src/problem/padding.h"

enum { MOST_PIECES = 128 };

struct rsd_piece rsd_fill_of(struct rsd_range *ranges, const struct rsd_piece *piece, int rank)
{
    for (int k = 0; k < rank; k++) {
        ranges[k] = piece->ranges[k];
        ranges[k].stride = 0;
    }
    return (struct rsd_piece){RSD_VALUE, 0, piece->turns, ranges};
}

/* Apart, so that no recursion pays for its frame. */
__attribute__((noinline)) static void visit_fill(struct rsd_piece_visitor *visitor,
                                                 const struct rsd_piece *piece)
{
    struct rsd_range ranges[RESTRIDE_MAX_RANK];
    const struct rsd_piece fill = rsd_fill_of(ranges, piece, rsd_whole(visitor->problem)->rank);

    visitor->visit(visitor, &fill);
}

/* All of `shape`, with the strides of the other side's operand, if that has elements. */
static void take_all(struct rsd_piece *piece, const struct rsd_piece_visitor *visitor,
                     const restride_tensor *shape, const restride_tensor *other)
{
    const bool has_elements = other && rsd_element_count(other) > 0;

    piece->offset = has_elements ? rsd_first_half(other) : 0;
    for (int k = 0; k < shape->rank; k++)
        piece->ranges[k] = (struct rsd_range){
            0, visitor->looped_dims & rsd_bit(k) ? 1 : shape->sizes[k],
            has_elements && k < other->rank ? rsd_stride_along(other, k) : 0, 1, 0};
}

/* ---- Concat and split ---- */

static void list_operands(struct rsd_piece_visitor *visitor, struct rsd_piece *piece)
{
    const struct rsd_problem *const problem = visitor->problem;
    const enum rsd_side side = rsd_opposite(rsd_whole_side(problem));
    struct rsd_range *const range = &piece->ranges[problem->dim];
    int64_t start = 0;

    for (int i = 0, turns; i < problem->sides[side].count; i += turns) {
        const restride_tensor *const operand = rsd_other(problem, i);
        const bool is_at_home = i < 64 && problem->overlap.at_home & rsd_bit(i);

        /* So few may be the planes of a channel kernel, and are better listed one by one. */
        turns = i < 64 && problem->overlap.at_home ? 1 : rsd_count_alike(problem, side, i);
        turns = turns > RSD_MOST_CHANNELS ? turns : 1;
        piece->operand = i;
        piece->turns = turns > 1 ? RSD_BY_OPERAND : RSD_NO_TURNS;
        take_all(piece, visitor, operand, operand);
        *range = (struct rsd_range){start, range->count, range->stride, turns, range->count};
        start += turns * range->count;
        if (range->count > 0 && !is_at_home)
            visitor->visit(visitor, piece);
    }
}

/* ---- Pad ---- */

/* Segment `i` of a dimension, or false after the last. Apart for the same reason. */
__attribute__((noinline)) static bool
find_segment(struct rsd_segment *segment, const struct rsd_problem *problem, int dim, int i)
{
    struct rsd_segment segments[RSD_MOST_SEGMENTS];

    if (i >= rsd_list_segments(segments, rsd_whole(problem)->sizes[dim],
                               rsd_other(problem, 0)->sizes[dim], problem->before[dim],
                               problem->mode))
        return false;
    *segment = segments[i];
    return true;
}

/* Cuts the first `dims` dimensions of the order. `is_home` if the others are the source's place. */
static void list_padded(struct rsd_piece_visitor *visitor, struct rsd_piece piece, int dims,
                        bool is_home)
{
    struct rsd_segment segment;

    while (dims > 0 && visitor->looped_dims & rsd_bit(visitor->order->dims[dims - 1]))
        dims--;
    if (dims == 0) {
        if (!is_home)
            visitor->visit(visitor, &piece);
        return;
    }

    const int dim = visitor->order->dims[dims - 1];
    const struct rsd_range all = piece.ranges[dim];
    const int64_t offset = piece.offset;
    for (int i = 0; find_segment(&segment, visitor->problem, dim, i); i++) {
        piece.ranges[dim] =
            (struct rsd_range){segment.start, segment.count, segment.step * all.stride,
                               segment.repeats, segment.period};
        if (segment.from < 0) {
            visit_fill(visitor, &piece);
            continue;
        }
        piece.offset = offset + segment.from * all.stride;
        list_padded(visitor, piece, dims - 1,
                    is_home && segment.start == visitor->problem->before[dim]);
    }
    piece.ranges[dim] = all;
}

static void list_pad(struct rsd_piece_visitor *visitor, struct rsd_piece *piece)
{
    const struct rsd_problem *const problem = visitor->problem;
    const restride_tensor *const dst = rsd_whole(problem);
    bool is_all_value = rsd_element_count(rsd_other(problem, 0)) == 0;
    struct rsd_segment segment;

    for (int k = 0; k < dst->rank && !is_all_value; k++) { /* the order leaves these out */
        if (dst->sizes[k] > 1 || !find_segment(&segment, problem, k, 0))
            continue;
        is_all_value = segment.from < 0;
        piece->offset += is_all_value ? 0 : segment.from * piece->ranges[k].stride;
    }
    if (is_all_value)
        visit_fill(visitor, piece);
    else
        list_padded(visitor, *piece, visitor->order->count, problem->overlap.at_home);
}

/* ---- Pack and unpack ---- */

static int slowest_tiled(const struct rsd_problem *problem, uint64_t among)
{
    const restride_tensor *const whole = rsd_whole(problem);
    int slowest = -1;

    for (int i = 0; i < problem->tiled_count; i++)
        if (among & rsd_bit(i) &&
            (slowest < 0 || rsd_abs(rsd_stride_along(whole, problem->tiled[i])) >
                                rsd_abs(rsd_stride_along(whole, problem->tiled[slowest]))))
            slowest = i;
    return slowest;
}

/* Cuts the entries of `tiled` that are in the bit set `left`. */
static void list_tiled(struct rsd_piece_visitor *visitor, struct rsd_piece piece, uint64_t left)
{
    const struct rsd_problem *const problem = visitor->problem;
    const restride_tensor *const plain = rsd_other(problem, 0);
    const int i = slowest_tiled(problem, left);

    if (i < 0) {
        visitor->visit(visitor, &piece);
        return;
    }

    const int dim = problem->tiled[i];
    struct rsd_range *const tiles = &piece.ranges[dim], *const inner =
                                                            &piece.ranges[plain->rank + i];
    const struct rsd_range all_tiles = *tiles, all_inner = *inner;
    const int64_t tile = rsd_whole(problem)->sizes[plain->rank + i];
    RSD_CHECK(tile > 0);
    const int64_t full = plain->sizes[dim] / tile, ragged = plain->sizes[dim] % tile;
    const bool is_looped = visitor->looped_dims & rsd_bit(dim);

    tiles->count = is_looped ? 1 : full;
    tiles->stride = plain->sizes[dim] > tile ? tile * all_tiles.stride : 0;
    inner->stride = all_tiles.stride;
    if (full > 0)
        list_tiled(visitor, piece, left & ~rsd_bit(i));
    if (ragged > 0 && !is_looped) {
        *tiles = (struct rsd_range){full, 1, 0, 1, 0};
        inner->count = ragged;
        piece.offset += full * tile * all_tiles.stride;
        list_tiled(visitor, piece, left & ~rsd_bit(i));
        *inner = (struct rsd_range){ragged, tile - ragged, 0, 1, 0};
        if (problem->kind == RESTRIDE_OPERATION_PACK)
            visit_fill(visitor, &piece);
    }
    *tiles = all_tiles;
    *inner = all_inner;
}

/* ---- All of them ---- */

static uint64_t choose_looped_borders(const struct rsd_problem *problem,
                                      const struct rsd_order *order)
{
    struct rsd_segment segments[RSD_MOST_SEGMENTS];
    uint64_t looped = 0;
    int pieces = 1;

    for (int i = 0; i < order->count; i++) {
        const int k = order->dims[i];
        const int count =
            rsd_list_segments(segments, rsd_whole(problem)->sizes[k],
                              rsd_other(problem, 0)->sizes[k], problem->before[k], problem->mode);
        if (count > 1 && (looped || pieces * count > MOST_PIECES))
            looped |= rsd_bit(k);
        else
            pieces *= count;
    }
    return looped;
}

static uint64_t choose_looped_tiles(const struct rsd_problem *problem)
{
    const restride_tensor *const plain = rsd_other(problem, 0);
    uint64_t ragged = 0, looped = 0;

    for (int i = 0; i < problem->tiled_count; i++) {
        const int64_t size = plain->sizes[problem->tiled[i]];
        const int64_t tile = rsd_whole(problem)->sizes[plain->rank + i];
        ragged |= size > tile && size % tile != 0 ? rsd_bit(i) : 0;
    }
    while (__builtin_popcountll(ragged) >= __builtin_ctz(MOST_PIECES)) {
        const int i = slowest_tiled(problem, ragged);
        looped |= rsd_bit(problem->tiled[i]) | rsd_bit(plain->rank + i);
        ragged &= ~rsd_bit(i);
    }
    return looped;
}

uint64_t rsd_choose_looped_dims(const struct rsd_problem *problem, const struct rsd_order *order)
{
    /* A constant border is not cut any further, so those pieces only add up. */
    if (problem->kind == RESTRIDE_OPERATION_PAD && problem->mode != RESTRIDE_PAD_CONSTANT)
        return choose_looped_borders(problem, order);
    return problem->tiled_count > 0 ? choose_looped_tiles(problem) : 0;
}

void rsd_list_pieces(struct rsd_piece_visitor *visitor)
{
    const struct rsd_problem *const problem = visitor->problem;
    const restride_tensor *const whole = rsd_whole(problem);
    const bool fills = problem->kind == RESTRIDE_OPERATION_FILL;
    struct rsd_range ranges[RESTRIDE_MAX_RANK];
    struct rsd_piece piece = {fills ? RSD_VALUE : 0, 0, RSD_NO_TURNS, ranges};

    take_all(&piece, visitor, whole, fills ? NULL : rsd_other(problem, 0));
    switch (problem->kind) {
    case RESTRIDE_OPERATION_PAD:
        list_pad(visitor, &piece);
        break;
    case RESTRIDE_OPERATION_CONCAT:
    case RESTRIDE_OPERATION_SPLIT:
        list_operands(visitor, &piece);
        break;
    case RESTRIDE_OPERATION_PACK:
    case RESTRIDE_OPERATION_UNPACK:
        list_tiled(visitor, piece, rsd_bit(problem->tiled_count) - 1);
        break;
    case RESTRIDE_OPERATION_TAKE:
    case RESTRIDE_OPERATION_PUT:
        piece.turns = RSD_BY_INDEX;
        ranges[problem->dim] =
            (struct rsd_range){0, 1, ranges[problem->dim].stride, whole->sizes[problem->dim], 1};
        visitor->visit(visitor, &piece);
        break;
    default:
        visitor->visit(visitor, &piece);
    }
}
