/* Every operation is a list of pieces. */
#ifndef RSD_PROBLEM_PIECES_H
#define RSD_PROBLEM_PIECES_H

#include "src/problem/order.h"

/* An operand is an index into its side's tensors, or one of these. */
enum {
    RSD_VALUE = -1,   /* the value, or a run of copies of it */
    RSD_BUFFER = -2,  /* the thread's buffer in L1 */
    RSD_SCRATCH = -3, /* the call's temporary */
    RSD_IN_TURN = -4  /* the operand whose turn it is */
};

/* Indices of one dimension of the whole: `count` from `start`, and the same again every `period`.
 * `stride` is on the other side, in bytes or their halves. */
struct rsd_range {
    int64_t start, count, stride;
    int64_t repeats, period;
};

/* What the repeats along the problem's `dim` stand for. Each is a *turn*. */
enum rsd_turns {
    RSD_NO_TURNS,  /* they repeat the same elements, as on any other dimension */
    RSD_BY_INDEX,  /* each has an entry of the indices */
    RSD_BY_OPERAND /* each has the next operand */
};

/* A box of the whole, and what lies there on the other side. */
struct rsd_piece {
    int operand;
    int64_t offset; /* from its base */
    enum rsd_turns turns;
    struct rsd_range *ranges; /* for each dimension of the whole */
};

/*
 * The pieces of a pad or a pack multiply with each dimension that it cuts. Where they would be too
 * many, the slowest of those dimensions are left to a loop. Returns them as a bit set.
 */
uint64_t rsd_choose_looped_dims(const struct rsd_problem *problem, const struct rsd_order *order);

struct rsd_piece_visitor {
    const struct rsd_problem *problem; /* valid, and its whole has elements */
    const struct rsd_order *order;     /* of the whole, in which the pieces come */
    uint64_t looped_dims;              /* pieces have one index of these, and its stride */
    void (*visit)(struct rsd_piece_visitor *visitor, const struct rsd_piece *piece);
};

void rsd_list_pieces(struct rsd_piece_visitor *visitor);

/* The value, in the box of `piece`. */
struct rsd_piece rsd_fill_of(struct rsd_range *ranges, const struct rsd_piece *piece, int rank);

#endif
