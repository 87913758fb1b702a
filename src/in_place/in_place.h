/* Operations within one buffer that need far less memory than a temporary. Each solver adds its
 * phases and returns true, or declines. */
#ifndef RSD_IN_PLACE_IN_PLACE_H
#define RSD_IN_PLACE_IN_PLACE_H

#include "src/plan/move.h"

/* The move is all of a problem whose destination's base is `distance` bytes after its source's. No
 * side of it is packed. */
bool rsd_solve_move_in_place(struct rsd_builder *builder, struct rsd_move *move, int64_t distance);

/* These two are for problems that read what they write. */
bool rsd_solve_roll_in_place(struct rsd_builder *builder, const struct rsd_problem *problem);
bool rsd_solve_shuffle_in_place(struct rsd_builder *builder, const struct rsd_problem *problem);

/* Whether it is a take that would be done in place, if its indices were a permutation. */
bool rsd_could_shuffle_in_place(const struct rsd_problem *problem);

#endif
