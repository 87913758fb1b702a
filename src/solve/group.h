/* Pieces that lie side by side in the same rows share cache lines, so they are solved as a *group*.
 */
#ifndef RSD_SOLVE_GROUP_H
#define RSD_SOLVE_GROUP_H

#include "src/solve/solver.h"

/* All pieces of the solver's problem. Those have one index of each of `looped_dims`, a bit set.
 * `order` is the whole's, with those dimensions. */
struct rsd_node *rsd_solve_groups(struct rsd_solver *solver, const struct rsd_order *order,
                                  uint64_t looped_dims);

#endif
