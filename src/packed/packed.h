/* Moves with a packed side: 4-bit elements, or bit fields. No schedule takes parts of bytes, so
 * each of these ways hands the planner bytes. They are listed from the fastest, and the last takes
 * any move. */
#ifndef RSD_PACKED_PACKED_H
#define RSD_PACKED_PACKED_H

#include "src/plan/move.h"

/* The fewest elements that fill whole bytes, if each has so many of a byte's units. */
static inline int rsd_group_length(int64_t size, int units_in_a_byte)
{
    const int64_t bits = size | units_in_a_byte;

    return units_in_a_byte / (int)(bits & -bits);
}

/* Where the elements that share some bytes stay together, that *group* is one unit. Then this makes
 * the move one of bytes. */
void rsd_group_up(struct rsd_move *move);

/* A copy whose sides pair up along different axes is a transpose of bytes, after which each square
 * of two by two is mended. Returns NULL for any other move. */
struct rsd_node *rsd_build_crossing(struct rsd_builder *builder, const struct rsd_move *move);

/* Tile by tile, through buffers that hold whole bytes for each element. */
struct rsd_node *rsd_build_unpacked_tiles(struct rsd_builder *builder, const struct rsd_move *move);

/* Whether a side starts a byte, wherever the loops around the move are. */
bool rsd_starts_a_byte(const struct rsd_move *move, enum rsd_side side);

#endif
