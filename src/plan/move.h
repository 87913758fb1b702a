/* A *move* is one transfer between two ports: what a solver is left with once it has cut a problem
 * into pieces and bands. A *leaf* is the node that runs one by a schedule. */
#ifndef RSD_PLAN_MOVE_H
#define RSD_PLAN_MOVE_H

#include "src/plan/element.h"

/* It points into itself, so it must stay where it was described. */
struct rsd_move {
    struct rsd_ports ports;
    struct rsd_transfer transfer; /* its conversion, if it has one, is the element's */
    struct rsd_element element;
    /* For each side, how many units of its strides a byte has: 2 for 4-bit elements, 8 for bit
     * fields, and else 1. No schedule can take a *packed* side, which has more than 1. */
    int units_in_a_byte[2];
    bool starts_a_line; /* the base of its destination does */
    enum rsd_residence residence;
    int64_t read_step; /* if its lines are to be listed, how far on the next band reads; or 0 */
};

static inline bool rsd_has_packed_side(const struct rsd_move *move)
{
    return move->units_in_a_byte[RSD_SRC] > 1 || move->units_in_a_byte[RSD_DST] > 1;
}

/* Sets the transfer and the element of a plain copy, from loops in index order. */
void rsd_describe_copy(struct rsd_move *move, const struct rsd_nest *loops);

/* The same with the problem's conversion. The ports are set. `positions` are the same loops, as
 * rsd_find_positions() takes them. */
void rsd_describe_conversion(struct rsd_move *move, const struct rsd_nest *loops,
                             struct rsd_nest *positions, const struct rsd_conversion *conversion,
                             struct rsd_builder *builder);

/* Gives a move other loops, whose units are groups of so many of its elements, in the same order.
 * `has_steps` if something happens to each that the caller has put in the element. */
void rsd_regroup(struct rsd_move *move, const struct rsd_nest *loops, int group, bool has_steps);

/* Gives a move's element a map, from the entries that `map` has for one pixel. Its pixels have
 * these sizes before and after that step. Returns false if memory ran out. */
bool rsd_map_channels(struct rsd_move *move, struct rsd_builder *builder, struct rsd_byte_map map,
                      int dst_size, int src_size);

/* Of the wider side. */
int64_t rsd_move_bytes(const struct rsd_move *move);

/* What a node keeps of a move's element: NULL for a plain copy. */
const struct rsd_element *rsd_build_element(struct rsd_builder *builder,
                                            const struct rsd_move *move);

/* The source lines that a move lists. */
struct rsd_lines rsd_build_lines(struct rsd_builder *builder, const struct rsd_move *move);

struct rsd_leaf {
    struct rsd_node node;
    struct rsd_ports ports;
    const struct rsd_schedule *schedule;
    const struct rsd_element *element; /* or NULL */
    struct rsd_lines lines;
    int head_start; /* lines of a later band that it prefetches, to keep memory busy as it works */
};

/* No side of the move is packed. */
struct rsd_node *rsd_build_leaf(struct rsd_builder *builder, struct rsd_move *move);

/* Or NULL, if it is another type of node. */
const struct rsd_leaf *rsd_as_leaf(const struct rsd_node *node);

/* Takes the move's source, which is in the buffer, past the cache. Returns NULL unless it is a copy
 * of a few long runs. Such a node must be in a loop that streams. */
struct rsd_node *rsd_build_stream(struct rsd_builder *builder, const struct rsd_move *move);

#endif
