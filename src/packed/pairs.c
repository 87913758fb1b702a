#include "src/packed/packed.h"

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
    return bits % 2 == 0;
}

static bool pairs_stay_together(const struct rsd_move *move, enum rsd_side side)
{
    const struct rsd_nest *const nest = &move->transfer.nest;
    int64_t bits = nest->axes[0].extent;

    for (int k = 1; k < nest->count; k++)
        bits |= rsd_stride(&nest->axes[k], side);
    return bits % 2 == 0 && rsd_starts_a_byte(move, side);
}

static void count_bytes(struct rsd_move *move, struct rsd_nest *pairs, enum rsd_side side)
{
    int64_t *const origin = side == RSD_SRC ? &pairs->origin.src : &pairs->origin.dst;

    *side_of(&move->ports.origin, side) = (*side_of(&move->ports.origin, side) + *origin) / 2;
    *origin = 0;
    for (int i = 0; i < move->ports.loop_count; i++)
        *side_of(&move->ports.strides[i], side) /= 2;
    for (int k = 0; k < pairs->count; k++)
        *rsd_stride_in(&pairs->axes[k], side) /= 2;
    move->is_packed[side] = false;
}

void rsd_pair_up(struct rsd_move *move)
{
    const bool unpacks = move->is_packed[RSD_SRC], packs = move->is_packed[RSD_DST];
    struct rsd_nest pairs;

    if (!(unpacks || packs) || move->transfer.ordered ||
        (unpacks && !pairs_stay_together(move, RSD_SRC)) ||
        (packs && !pairs_stay_together(move, RSD_DST)))
        return;

    rsd_nest_assign(&pairs, &move->transfer.nest);
    pairs.axes[0] =
        (struct rsd_axis){pairs.axes[0].extent / 2, 2 * pairs.axes[0].src, 2 * pairs.axes[0].dst};
    if (unpacks) {
        count_bytes(move, &pairs, RSD_SRC);
        move->read_step = move->read_step / 2 + move->read_step % 2;
    }
    if (packs)
        count_bytes(move, &pairs, RSD_DST);
    move->element.unpacks = unpacks;
    move->element.packs = packs;
    rsd_regroup(move, &pairs, 2, move->element.converts);
}
