/*
 * Flips, square transposes and permutations within small blocks take each tile to the place of
 * another. So a buffer of one tile is enough, and the tiles go round in short cycles.
 */
#ifndef RSD_IN_PLACE_TILES_H
#define RSD_IN_PLACE_TILES_H

#include "src/plan/builder.h"

/* The size of the largest tile that suits a thread's cache. */
int64_t rsd_most_tile_bytes(const struct rsd_tuning *tuning);

/* The scratch that tiles may have. */
struct rsd_tile_room {
    int64_t start;
    int64_t for_one; /* a larger tile is declined */
    int64_t for_all; /* this limits the threads, but never to none */
};

/* The nest has passed rsd_nest_start_low(), and starts `low` bytes after the destination's base.
 * Returns false unless its sides have the same bytes. */
bool rsd_add_tile_phase(struct rsd_builder *builder, const struct rsd_nest *nest, int64_t low,
                        struct rsd_tile_room room);

#endif
