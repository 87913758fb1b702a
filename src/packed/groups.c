#include "src/packed/packed.h"

enum { LONGEST_GROUP = 64 };

static int64_t *side_of(struct rsd_point *point, enum rsd_side side)
{
    return side == RSD_SRC ? &point->src : &point->dst;
}

bool rsd_starts_a_byte(const struct rsd_move *move, enum rsd_side side)
{
    const struct rsd_offset first = move->transfer.nest.origin;
    struct rsd_point origin = move->ports.origin;
    int64_t bits = *side_of(&origin, side) + (side == RSD_SRC ? first.src : first.dst);

    for (int i = 0; i < move->ports.loop_count; i++)
        bits |= *side_of(&move->ports.strides[i], side);
    return bits % move->units_in_a_byte[side] == 0;
}

/* Whether every group starts a byte. */
static bool fills_bytes(const struct rsd_move *move, const struct rsd_nest *groups,
                        enum rsd_side side)
{
    int64_t bits = 0;

    for (int k = 0; k < groups->count; k++)
        bits |= rsd_stride(&groups->axes[k], side);
    return bits % move->units_in_a_byte[side] == 0 && rsd_starts_a_byte(move, side);
}

static void count_bytes(struct rsd_move *move, struct rsd_nest *groups, enum rsd_side side)
{
    const int units = move->units_in_a_byte[side];
    int64_t *const origin = side == RSD_SRC ? &groups->origin.src : &groups->origin.dst;

    *side_of(&move->ports.origin, side) = (*side_of(&move->ports.origin, side) + *origin) / units;
    *origin = 0;
    for (int i = 0; i < move->ports.loop_count; i++)
        *side_of(&move->ports.strides[i], side) /= units;
    for (int k = 0; k < groups->count; k++)
        *rsd_stride_in(&groups->axes[k], side) /= units;
    move->units_in_a_byte[side] = 1;
}

/* Elements that are adjacent on both sides. Returns how many make a group, or 0. */
static int group_neighbours(struct rsd_nest *groups, const struct rsd_move *move)
{
    const struct rsd_axis cell = groups->axes[0];
    const enum rsd_side side = move->units_in_a_byte[RSD_SRC] > 1 ? RSD_SRC : RSD_DST;
    const int group = rsd_group_length(rsd_stride(&cell, side), move->units_in_a_byte[side]);

    if (cell.extent % group != 0)
        return 0;
    groups->axes[0] = (struct rsd_axis){cell.extent / group, group * cell.src, group * cell.dst};
    return group;
}

/* The low halves of a few source bytes, and then their high halves, as block formats have them. */
static int group_halves_apart(struct rsd_nest *groups, const struct rsd_move *move)
{
    if (groups->count < 3 || move->units_in_a_byte[RSD_SRC] != 2 ||
        move->units_in_a_byte[RSD_DST] != 1 || !move->element.converts)
        return 0;

    const struct rsd_axis cell = groups->axes[0], bytes = groups->axes[1], halves = groups->axes[2];
    const int64_t group = 2 * bytes.extent;
    if (cell.extent != 1 || bytes.src != 2 || bytes.dst != cell.dst || halves.extent != 2 ||
        halves.src != 1 || halves.dst != bytes.extent * bytes.dst ||
        (group != 2L * RSD_LANE && group != LONGEST_GROUP))
        return 0;

    groups->axes[0] = (struct rsd_axis){1, group, group * cell.dst};
    groups->count -= 2;
    for (int k = 1; k < groups->count; k++)
        groups->axes[k] = groups->axes[k + 2];
    return (int)group;
}

void rsd_group_up(struct rsd_move *move)
{
    const int src_units = move->units_in_a_byte[RSD_SRC];
    const int dst_units = move->units_in_a_byte[RSD_DST];
    struct rsd_nest groups;

    if (!rsd_has_packed_side(move) || move->transfer.ordered ||
        (src_units > 1 && dst_units > 1 && src_units != dst_units))
        return;
    rsd_nest_assign(&groups, &move->transfer.nest);

    int group = group_neighbours(&groups, move);
    if (group == 0)
        group = group_halves_apart(&groups, move);
    if (group == 0 || !fills_bytes(move, &groups, RSD_SRC) || !fills_bytes(move, &groups, RSD_DST))
        return;

    if (src_units > 1) {
        count_bytes(move, &groups, RSD_SRC);
        move->read_step = move->read_step / src_units + move->read_step % src_units;
    }
    if (dst_units > 1)
        count_bytes(move, &groups, RSD_DST);
    move->element.unpacks = src_units > 1;
    move->element.packs = dst_units > 1;
    rsd_regroup(move, &groups, group, move->element.converts);
}
