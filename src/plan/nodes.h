/* The nodes that hold other nodes. Each returns NULL where there is nothing to do. */
#ifndef RSD_PLAN_NODES_H
#define RSD_PLAN_NODES_H

#include "src/plan/move.h"

/* ---- One node after another ---- */

struct rsd_children {
    struct rsd_node *first, *last;
};

/* Does nothing without a node. */
void rsd_add_child(struct rsd_children *children, struct rsd_node *node);

/* They write different bytes, so threads may take them in any order. */
struct rsd_node *rsd_build_sequence(struct rsd_builder *builder, struct rsd_children children);

/* Each takes what the last one left in the buffer, so one thread does them all. */
struct rsd_node *rsd_build_pipeline(struct rsd_builder *builder, struct rsd_children children);

/* ---- One node many times ---- */

struct rsd_loop {
    int64_t extent;
    enum {
        RSD_PLAIN_LOOP,
        RSD_BORDER_LOOP, /* its index on the source's side is that of a pad */
        RSD_TILE_LOOP    /* it goes within a tile, and the next loop over the tiles */
    } kind;
    int64_t size; /* of the other side's dimension, for the last two kinds */
    int64_t before;
    restride_pad_mode mode;
};

struct rsd_looping {
    int first_counter, count;
    const struct rsd_loop *loops; /* from the innermost, which has the first counter */
    struct rsd_node *body;
    struct rsd_node *beyond; /* stands for the body past the end of a tiled dimension; or NULL */
    /* Unless it is 0, the body ends in streams, which prefetch what it reads so many turns later.
     */
    int lead;
};

struct rsd_node *rsd_build_loop(struct rsd_builder *builder, struct rsd_looping looping);

/* ---- One node for each turn of a piece ---- */

struct rsd_gathering {
    enum rsd_turns turns;
    int first_operand;
    int64_t first, count; /* of the turns */
    int counter;
    int band_counter; /* that of a loop which goes on by `count` turns each time; or -1 */
    struct rsd_node *slice, *fill; /* for a turn, and for one with a fill index; may be NULL */
    /* The slice is a leaf of one run, which goes from where it is past the cache. Then the node
     * must be in a loop that streams. */
    bool streams;
};

struct rsd_node *rsd_build_gather(struct rsd_builder *builder, const struct rsd_problem *problem,
                                  struct rsd_gathering gathering);

/* ---- Planes in separate buffers, joined into pixels or split from them by one kernel ---- */

struct rsd_plane {
    struct rsd_ports ports;
    struct rsd_lines lines;
};

/* `planes` lasts as long as the plan. */
struct rsd_node *rsd_build_channels(struct rsd_builder *builder, const struct rsd_kernel *kernel,
                                    const struct rsd_grid *grid, const struct rsd_plane *planes,
                                    bool joins);

#endif
