/* Pieces that are planes of one layout, and take turns in dense pixels, are one channel kernel.
 * Both functions see them within the solver's band, and return NULL if there is no such kernel. */
#ifndef RSD_SOLVE_CHANNELS_H
#define RSD_SOLVE_CHANNELS_H

#include "src/solve/piece.h"

const struct rsd_kernel *rsd_find_channel_kernel(struct rsd_grid *grid,
                                                 const struct rsd_solver *solver,
                                                 const struct rsd_piece *pieces, int count,
                                                 const struct rsd_view *view);

struct rsd_node *rsd_solve_channels(const struct rsd_solver *solver, const struct rsd_piece *pieces,
                                    int count, const struct rsd_view *view);

#endif
