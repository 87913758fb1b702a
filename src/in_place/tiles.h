/*
 * Flips, square transposes and permutations within small blocks take each tile to the place of
 * another. So a buffer of one tile is enough, and the tiles go round in short cycles.
 */
#ifndef RSD_IN_PLACE_TILES_H
#define RSD_IN_PLACE_TILES_H

#include "src/base/options.h"
#include "src/problem/nest.h"

struct rsd_tiles {
    const struct rsd_nest *nest;
    int64_t bytes; /* of the largest, in whole lines */
    int64_t count;
    struct rsd_tile_axis {
        int partner;   /* the axis that has this one's source stride in the destination */
        int64_t step;  /* from either end, so that a flip maps tiles to tiles */
        int64_t count; /* with a tile in the middle for what is left, if anything is */
    } axes[RSD_MAX_AXES];
};

/* The nest has passed rsd_nest_start_low(). Returns false unless its sides have the same bytes. */
bool rsd_plan_tiles(struct rsd_tiles *tiles, const struct rsd_nest *nest,
                    const restride_options *options);

/* The size of the largest tile that a thread may hold in its buffer. */
int64_t rsd_most_tile_bytes(const restride_options *options);

/* How many threads are worth a tile each, out of `scratch_bytes`. At least 1. */
int rsd_tile_parts(const struct rsd_tiles *tiles, int64_t scratch_bytes,
                   const restride_options *options);

/* `scratch` has room for `parts` tiles. Returns how many threads took part. */
int rsd_rotate_tiles(char *low, const struct rsd_tiles *tiles, char *scratch, int parts,
                     const restride_options *options);

#endif
