/* What any call asks for: a copy, a pad, a take and so on, with or without a conversion. A plan
 * depends on all of it but the addresses, the offsets, the value and most indices. */
#ifndef RSD_PROBLEM_PROBLEM_H
#define RSD_PROBLEM_PROBLEM_H

#include <restride/operation.h>

#include "src/base/options.h"
#include "src/layout/tensor.h"
#include "src/problem/conversion.h"
#include "src/problem/nest.h"

/* The tensors of one side. */
struct rsd_operands {
    const restride_tensor *tensors;
    int count;
    bool are_alike;          /* the first tensor stands for all, but for its `data` */
    const void *const *data; /* or NULL, if the tensors have their own */
};

/* One of these is set, or neither. */
struct rsd_indices {
    const int64_t *wide;
    const int32_t *narrow;
};

/* How the operands share memory. It follows from their addresses, and is all zeros if they do not.
 */
struct rsd_overlap {
    bool reads_what_it_writes;
    bool destinations_collide;
    bool is_shuffle;  /* it is a take within one tensor, whose indices are a permutation */
    uint64_t at_home; /* bit set: the sources that already lie in their place */
    int64_t
        distance; /* in bytes from an only source to the destination, if it reads what it writes */
};

/* What a kind has no use for is 0. */
struct rsd_problem {
    restride_operation_kind kind;
    struct rsd_operands sides[2];
    const struct rsd_conversion *conversion; /* or NULL */
    const restride_options *options;
    int dim;
    struct rsd_indices indices;
    bool has_checked_indices, has_fill_index; /* which rsd_check_indices() sets */
    const int64_t *before;
    restride_pad_mode mode;
    int tiled_count;
    const int *tiled;
    const void *value;
    struct rsd_overlap overlap;
};

static inline struct rsd_problem rsd_copy_problem(const restride_tensor *dst,
                                                  const restride_tensor *src,
                                                  const struct rsd_conversion *conversion,
                                                  const restride_options *options)
{
    return (struct rsd_problem){
        .kind = RESTRIDE_OPERATION_COPY,
        .sides = {[RSD_SRC] = {src, .count = 1}, [RSD_DST] = {dst, .count = 1}},
        .conversion = conversion,
        .options = rsd_options(options)};
}

/* Takes the fields that the operation's kind uses, but for its conversion. It checks nothing. */
struct rsd_problem rsd_problem_of(const restride_operation *operation,
                                  const restride_options *options);

/* Such as "pad". */
const char *rsd_operation_name(const struct rsd_problem *problem);

static inline bool rsd_is_indexed(const struct rsd_problem *problem)
{
    return problem->kind == RESTRIDE_OPERATION_TAKE || problem->kind == RESTRIDE_OPERATION_PUT;
}

static inline bool rsd_has_indices(const struct rsd_problem *problem)
{
    return problem->indices.wide || problem->indices.narrow;
}

/* A split and a put convert first, and leave alone what lies between the elements that they write.
 */
static inline bool rsd_scatters(const struct rsd_problem *problem)
{
    return problem->kind == RESTRIDE_OPERATION_SPLIT || problem->kind == RESTRIDE_OPERATION_PUT;
}

static inline bool rsd_has_overlap(const struct rsd_problem *problem)
{
    return problem->overlap.reads_what_it_writes || problem->overlap.destinations_collide ||
           problem->overlap.at_home;
}

/* ---- Operands ---- */

static inline const restride_tensor *rsd_operand(const struct rsd_problem *problem,
                                                 enum rsd_side side, int i)
{
    const struct rsd_operands *const operands = &problem->sides[side];

    return operands->are_alike ? operands->tensors : operands->tensors + i;
}

static inline const void *rsd_data(const struct rsd_problem *problem, enum rsd_side side, int i)
{
    const void *const *const data = problem->sides[side].data;

    return data ? data[i] : rsd_operand(problem, side, i)->data;
}

/* The byte that holds the element whose indices are all 0. The operand has elements. */
static inline char *rsd_base(const struct rsd_problem *problem, enum rsd_side side, int i)
{
    const restride_tensor *const tensor = rsd_operand(problem, side, i);

    return (char *)rsd_data(problem, side, i) + (rsd_is_packed(tensor)
                                                     ? tensor->offset >> 1
                                                     : tensor->offset * (int64_t)tensor->elem_size);
}

/* How many operands from `first` on have one layout. Their ranks are valid. */
int rsd_count_alike(const struct rsd_problem *problem, enum rsd_side side, int first);

/* One side is a single tensor, each of whose elements is visited once: the *whole*. */
static inline enum rsd_side rsd_whole_side(const struct rsd_problem *problem)
{
    return rsd_scatters(problem) || problem->kind == RESTRIDE_OPERATION_UNPACK ? RSD_SRC : RSD_DST;
}

static inline const restride_tensor *rsd_whole(const struct rsd_problem *problem)
{
    return problem->sides[rsd_whole_side(problem)].tensors;
}

/* An operand of the other side. */
static inline const restride_tensor *rsd_other(const struct rsd_problem *problem, int i)
{
    return rsd_operand(problem, rsd_opposite(rsd_whole_side(problem)), i);
}

/* The tensor whose dimensions the scales of a conversion follow. */
static inline const restride_tensor *rsd_scaled(const struct rsd_problem *problem)
{
    return problem->sides[rsd_scatters(problem) ? RSD_SRC : RSD_DST].tensors;
}

/* The elem_size that a side's type has. */
static inline size_t rsd_elem_size(const struct rsd_problem *problem, enum rsd_side side)
{
    const struct rsd_conversion *const conversion = problem->conversion;

    if (!conversion)
        return rsd_whole(problem)->elem_size;
    if (conversion->is_packed[side])
        return RESTRIDE_HALF_BYTE;
    return side == RSD_SRC ? conversion->src_size : conversion->dst_size;
}

/* Of so many elements of a side. */
static inline int64_t rsd_bytes_of(const struct rsd_problem *problem, enum rsd_side side,
                                   int64_t count)
{
    const size_t size = rsd_elem_size(problem, side);

    return size == RESTRIDE_HALF_BYTE ? count / 2 + count % 2 : count * (int64_t)size;
}

/* Of the element whose indices are all 0. False without `data`. */
static inline bool rsd_starts_a_line(const void *data, const restride_tensor *tensor)
{
    const uint64_t offset = (uint64_t)tensor->offset;

    return data &&
           ((uintptr_t)data + (rsd_is_packed(tensor) ? offset / 2 : offset * tensor->elem_size)) %
                   RSD_LINE ==
               0;
}

#endif
