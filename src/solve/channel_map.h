/* A take or a pad along a short inner dimension turns each pixel into another. That is one move,
 * whose units are pixels. */
#ifndef RSD_SOLVE_CHANNEL_MAP_H
#define RSD_SOLVE_CHANNEL_MAP_H

#include "src/solve/solver.h"

/* Returns false unless the pixels are dense, and fit a lane in every type that they have. */
bool rsd_describe_channel_map(struct rsd_move *move, const struct rsd_solver *solver);

#endif
