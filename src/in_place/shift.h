/* Both sides are in one order, and one keeps ahead of the other. So the copy can start at an end.
 * The nest is sorted and ascends in the destination, and both its origins count from the base of
 * the destination. */
#ifndef RSD_IN_PLACE_SHIFT_H
#define RSD_IN_PLACE_SHIFT_H

#include "src/plan/move.h"

/* Returns false if either way could overwrite what is still to be read. */
bool rsd_find_direction(bool *goes_backwards, const struct rsd_nest *nest);

/* A copy of one run needs none. */
int64_t rsd_shift_scratch(const struct rsd_tuning *tuning);

/* With the element of `move`, unless that is NULL. It uses the scratch from `scratch_at` on. */
struct rsd_node *rsd_build_shift(struct rsd_builder *builder, const struct rsd_nest *nest,
                                 bool goes_backwards, const struct rsd_move *move,
                                 int64_t scratch_at);

/* What a shift would overwrite waits at the start of the scratch. This copies the source side of
 * the nest there, or copies that to its destination side. `offset` is from that side's base. */
void rsd_add_parking_phase(struct rsd_builder *builder, const struct rsd_nest *nest,
                           enum rsd_side side, int64_t offset, int64_t scratch_bytes);

#endif
