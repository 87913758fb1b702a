/*
 * Chooses the blocks of a permutation in place. A *block* is the first few axes of one
 * side, and is small enough to be rearranged through a buffer. The axes that the source's block and
 * the destination's have in common can so be made one large cell.
 */
#ifndef RSD_IN_PLACE_BLOCKS_H
#define RSD_IN_PLACE_BLOCKS_H

#include "src/problem/nest.h"

struct rsd_blocking {
    uint64_t blocks[2]; /* bit sets of axes, for each side */
    int axis;           /* the last of either block, which then has only `extent` of it; or 0 */
    int64_t extent;
};

/* Both sides of the nest are dense. Blocks should be at most `cached_bytes`. Returns false if no
 * blocking does with `most_bytes` of memory. */
bool rsd_choose_blocking(struct rsd_blocking *blocking, const struct rsd_nest *nest,
                         int64_t cached_bytes, int64_t most_bytes);

#endif
