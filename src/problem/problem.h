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

/* A copy. It is set member by member, since compilers clear a struct of this size with an
 * instruction that takes as long as a small copy. */
static inline void rsd_start_problem(struct rsd_problem *problem, const restride_tensor *dst,
                                     const restride_tensor *src, const restride_options *options)
{
    problem->kind = RESTRIDE_OPERATION_COPY;
    problem->sides[RSD_SRC] = (struct rsd_operands){src, 1, false, NULL};
    problem->sides[RSD_DST] = (struct rsd_operands){dst, 1, false, NULL};
    problem->conversion = NULL;
    problem->options = rsd_options(options);
    problem->dim = problem->tiled_count = 0;
    problem->indices = (struct rsd_indices){NULL, NULL};
    problem->has_checked_indices = problem->has_fill_index = false;
    problem->before = NULL;
    problem->mode = RESTRIDE_PAD_CONSTANT;
    problem->tiled = NULL;
    problem->value = NULL;
    problem->overlap = (struct rsd_overlap){0};
}

/* Takes the fields that the operation's kind uses, but for its conversion. It checks nothing. */
void rsd_spell_problem(struct rsd_problem *problem, const restride_operation *operation,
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

/* The byte that holds the element whose indices are all 0. It means nothing if there is none. */
static inline char *rsd_base(const struct rsd_problem *problem, enum rsd_side side, int i)
{
    const restride_tensor *const tensor = rsd_operand(problem, side, i);
    const uintptr_t offset = rsd_is_packed(tensor) ? (uintptr_t)(tensor->offset >> 1)
                                                   : (uintptr_t)tensor->offset * tensor->elem_size;

    return (char *)((uintptr_t)rsd_data(problem, side, i) + offset);
}

/* From the base of the first source to that of the first destination. */
static inline int64_t rsd_distance(const struct rsd_problem *problem)
{
    return (int64_t)((uint64_t)(uintptr_t)rsd_base(problem, RSD_DST, 0) -
                     (uint64_t)(uintptr_t)rsd_base(problem, RSD_SRC, 0));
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

/* At the element whose indices are all 0. It is a hint, which is false without `data`, and means
 * nothing for 4-bit elements at an offset. */
static inline bool rsd_starts_a_line(const restride_tensor *tensor, const void *data)
{
    return data && ((uintptr_t)data + (uint64_t)tensor->offset * tensor->elem_size) % RSD_LINE == 0;
}

static inline bool rsd_destination_starts_a_line(const struct rsd_problem *problem)
{
    return problem->sides[RSD_DST].count == 1 &&
           rsd_starts_a_line(problem->sides[RSD_DST].tensors, rsd_data(problem, RSD_DST, 0));
}

#endif
