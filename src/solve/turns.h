/* Chooses the bands of a piece with turns: a take, a put, or many operands that are alike. A
 * *slice* is what one turn stands for in one band. */
#ifndef RSD_SOLVE_TURNS_H
#define RSD_SOLVE_TURNS_H

#include "src/solve/solver.h"

struct rsd_node *rsd_solve_turns(struct rsd_solver *solver, const struct rsd_piece *piece);

#endif
