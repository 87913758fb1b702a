/*
 * Any permutation of dense bytes in place, after Gustavson, Karlsson and Kågström. Blocks of the
 * source are rearranged into large cells, those move along their cycles, and blocks of the
 * destination are rearranged again. What a block does not divide waits in a buffer meanwhile.
 */
#ifndef RSD_IN_PLACE_PERMUTE_H
#define RSD_IN_PLACE_PERMUTE_H

#include "src/plan/builder.h"

/* The nest has passed rsd_nest_start_low(), and starts `low` bytes after the destination's base,
 * which is `distance` after the source's. Returns false unless both sides are dense, and a small
 * share of their size is enough scratch. */
bool rsd_add_permutation_phases(struct rsd_builder *builder, const struct rsd_nest *nest,
                                int64_t low, int64_t distance);

#endif
