/* Makes a program's memory, slabs and steps. */
#ifndef RSD_ASSEMBLE_BUILDER_H
#define RSD_ASSEMBLE_BUILDER_H

#include "src/assemble/program.h"

/* Indices of one dimension of the whole tensor: `count` from `start`, and the same again every
 * `period`. `stride` is in bytes, on the other side. */
struct rsd_range {
    int64_t start, count, stride;
    int64_t repeats, period;
};

/* A box of the whole tensor, and what lies there on the other side. */
struct rsd_piece {
    int operand;
    int64_t offset;
    struct rsd_range *ranges;
};

struct rsd_builder {
    const struct rsd_request *request;
    const restride_tensor *whole;
    struct rsd_program *program;
    struct rsd_arena arena;
    struct rsd_slab *last;
    enum rsd_use use;
    const struct rsd_tuning *tuning;
    const struct rsd_streamer *streamer; /* or NULL */
    bool is_far;        /* as the whole job is, so that its small pieces stream too */
    int64_t dealt;      /* the bytes of the slabs that threads take in turn */
    int64_t most_bytes; /* of any slab */

    int order_count, order[RESTRIDE_MAX_RANK]; /* the dimensions above size 1, fastest first */
    int64_t strides[RESTRIDE_MAX_RANK];        /* the whole tensor's, in bytes */

    struct rsd_nest planned; /* the last step's, which the next often has too */
    const struct rsd_schedule *schedule;
    bool planned_a_band;
};

/* How a piece is cut into bands. A band has the dimensions before order[position] whole, `step`
 * indices of that one, and one of each later one. The bands cover `count` steps from `first` on. */
struct rsd_cut {
    int position;
    int64_t first, step, count;
    const int64_t *buffer_strides; /* for the whole tensor's side; or NULL, to go to the tensor */
};

static inline struct rsd_cut rsd_no_cut(const struct rsd_builder *builder)
{
    return (struct rsd_cut){.position = builder->order_count};
}

restride_status rsd_start_program(struct rsd_builder *builder, const struct rsd_request *request,
                                  enum rsd_use use);

/* Memory that lasts as long as the program, or NULL with the error set. */
void *rsd_build(struct rsd_builder *builder, size_t size);

/* It has the loops of `piece`, room for `steps`, and `bytes` of work in all. Or NULL. */
struct rsd_slab *rsd_add_slab(struct rsd_builder *builder, const struct rsd_piece *piece,
                              struct rsd_cut cut, int steps, int64_t bytes);

/* The loops of one band of a piece, in index order. */
void rsd_nest_of_band(struct rsd_nest *nest, const struct rsd_builder *builder,
                      const struct rsd_piece *piece, struct rsd_cut cut);

/* Sets the ports of `step`. */
restride_status rsd_connect(struct rsd_step *step, struct rsd_builder *builder,
                            const struct rsd_piece *piece, struct rsd_cut cut);

/* Adds at most RSD_PIECE_STEPS to the slab. */
enum { RSD_PIECE_STEPS = 2 };
restride_status rsd_add_steps(struct rsd_slab *slab, struct rsd_builder *builder,
                              const struct rsd_piece *piece, struct rsd_cut cut);

#endif
