/* Moves with a side of packed 4-bit elements. No schedule takes halves of bytes, so each of these
 * ways hands the planner bytes. They are listed from the fastest, and the last takes any move. */
#ifndef RSD_PACKED_PACKED_H
#define RSD_PACKED_PACKED_H

#include "src/plan/move.h"

/* Where the two elements of each byte stay together, a pair is one unit. Then this makes the move
 * one of bytes. */
void rsd_pair_up(struct rsd_move *move);

/* A copy whose sides pair up along different axes is a transpose of bytes, after which each square
 * of two by two is mended. Returns NULL for any other move. */
struct rsd_node *rsd_build_crossing(struct rsd_builder *builder, const struct rsd_move *move);

/* Tile by tile, through buffers that hold a byte for each half. */
struct rsd_node *rsd_build_unpacked_tiles(struct rsd_builder *builder, const struct rsd_move *move);

/* Whether a side starts at the low half of a byte, wherever the loops around the move are. */
bool rsd_starts_a_byte(const struct rsd_move *move, enum rsd_side side);

#endif
