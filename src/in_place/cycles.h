/* Moves large cells along the cycles of a permutation, with a bit for each to say that it is done.
 */
#ifndef RSD_IN_PLACE_CYCLES_H
#define RSD_IN_PLACE_CYCLES_H

#include "src/problem/nest.h"

int64_t rsd_cycles_scratch(int64_t cell, int64_t cells);

/* Both sides of the nest are dense from `low` on, and it ascends in the destination. */
void rsd_follow_cycles(char *low, const struct rsd_nest *nest, char *scratch);

#endif
