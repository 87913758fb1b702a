/* From one piece to its node. All of these see the piece within the solver's band. */
#ifndef RSD_SOLVE_PIECE_H
#define RSD_SOLVE_PIECE_H

#include "src/solve/solver.h"

/* A piece, where the whole is for it, and whether the problem's conversion lies between the two. */
struct rsd_placed_piece {
    const struct rsd_piece *piece;
    const struct rsd_view *view;
    bool converts;
};

struct rsd_range rsd_range_in_band(const struct rsd_solver *solver, const struct rsd_piece *piece,
                                   int dim);

/* Those of one turn, from the fastest dimension of the solver's order. */
void rsd_loops_of(struct rsd_nest *loops, const struct rsd_solver *solver,
                  struct rsd_placed_piece placed);

/* Returns false if memory ran out. */
bool rsd_describe_move(struct rsd_move *move, const struct rsd_solver *solver,
                       struct rsd_placed_piece placed);

/* A leaf, or what a packed side needs instead. */
struct rsd_node *rsd_solve_move(struct rsd_builder *builder, struct rsd_move *move);

/* For any piece: also one with turns, or one of the value. */
struct rsd_node *rsd_solve_piece(struct rsd_solver *solver, struct rsd_placed_piece placed);

#endif
