/* Moves cells along the cycles of a permutation, with a bit for each to say that it is done. */
#ifndef RSD_IN_PLACE_CYCLES_H
#define RSD_IN_PLACE_CYCLES_H

#include "src/plan/builder.h"

int64_t rsd_cycles_scratch(int64_t cell, int64_t cells);

/* Both sides of the nest are dense from `low` bytes after the destination's base, and it ascends in
 * the destination. It uses the scratch from `scratch_at` on. */
void rsd_add_cycle_phase(struct rsd_builder *builder, const struct rsd_nest *nest, int64_t low,
                         int64_t scratch_at);

/* For a take within one tensor. `slice` is what one index stands for, and the first starts at its
 * origin. Each cell of it goes round by itself. */
void rsd_add_shuffle_phase(struct rsd_builder *builder, const struct rsd_nest *slice, int64_t count,
                           int64_t pitch);

#endif
