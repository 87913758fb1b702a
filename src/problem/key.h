/* All that a plan depends on, as a list of words. Equal keys have the same plan, and are both valid
 * or both not, but for their offsets, addresses and indices. So a key is spelled before any check.
 *
 * It is inline so that a small copy, whose kind is a constant, pays only for the words that it has.
 */
#ifndef RSD_PROBLEM_KEY_H
#define RSD_PROBLEM_KEY_H

#include "src/problem/indices.h"

#define RSD_KEY_FUNCTION __attribute__((always_inline)) static inline

enum {
    RSD_COPY_KEY_WORDS = 12 + 4 * RESTRIDE_MAX_RANK, /* are enough for any copy */
    RSD_KEY_WORDS = 1024                             /* a problem that needs more has no key */
};

struct rsd_key {
    int64_t *words;
    int length; /* it is even */
    uint64_t hash;
};

RSD_KEY_FUNCTION void rsd_add_pair(struct rsd_key *key, int64_t first, int64_t second)
{
    key->words[key->length++] = first;
    key->words[key->length++] = second;
    key->hash = key->hash * 33 + ((uint64_t)first << 20) + (uint64_t)second;
}

/* Whether the indices pick the channels of a pixel. Those are planned as a table. */
static inline bool rsd_indexes_channels(const struct rsd_problem *problem)
{
    const restride_tensor *const dst = problem->sides[RSD_DST].tensors;
    const restride_tensor *const src = problem->sides[RSD_SRC].tensors;
    const int dim = problem->dim;

    if (problem->kind != RESTRIDE_OPERATION_TAKE || !rsd_has_indices(problem) || dim < 0 ||
        dim >= dst->rank || dim >= src->rank || (uint64_t)dst->sizes[dim] > RSD_LANE)
        return false;

    const uint64_t stride = (uint64_t)src->strides[dim];
    return ((uint64_t)src->sizes[dim] - 1) * (src->strides[dim] < 0 ? -stride : stride) *
               src->elem_size <
           RSD_LANE;
}

RSD_KEY_FUNCTION bool rsd_spell_layout(struct rsd_key *key, const restride_tensor *tensor,
                                       int count)
{
    if ((unsigned)tensor->rank > RESTRIDE_MAX_RANK)
        return false;
    rsd_add_pair(key, (int64_t)tensor->elem_size,
                 (int64_t)count << 8 | rsd_first_half(tensor) << 7 | tensor->rank);
    for (int k = 0; k < tensor->rank; k++)
        rsd_add_pair(key, tensor->sizes[k], tensor->strides[k]);
    return true;
}

RSD_KEY_FUNCTION bool rsd_spell_side(struct rsd_key *key, const struct rsd_problem *problem,
                                     enum rsd_side side)
{
    const struct rsd_operands operands = problem->sides[side];

    if (operands.count <= 1)
        return operands.count == 0 || (operands.count == 1 && operands.tensors &&
                                       rsd_spell_layout(key, operands.tensors, 1));
    for (int i = 0, alike; i < operands.count; i += alike) {
        /* What follows the list must fit too. */
        if (!operands.tensors || (unsigned)operands.tensors[i].rank > RESTRIDE_MAX_RANK ||
            key->length > RSD_KEY_WORDS - RSD_COPY_KEY_WORDS)
            return false;
        alike = rsd_count_alike(problem, side, i);
        rsd_spell_layout(key, &operands.tensors[i], alike);
    }
    return true;
}

RSD_KEY_FUNCTION bool rsd_spell_arguments(struct rsd_key *key, const struct rsd_problem *problem)
{
    const restride_tensor *const dst = problem->sides[RSD_DST].tensors;

    rsd_add_pair(key, problem->dim, (int64_t)problem->mode << 1 | !problem->value);
    rsd_add_pair(key, problem->sides[RSD_DST].count, problem->sides[RSD_SRC].count);
    if ((unsigned)problem->tiled_count > RESTRIDE_MAX_RANK ||
        (problem->tiled_count > 0 && !problem->tiled))
        return false;
    for (int i = 0; i < problem->tiled_count; i++)
        rsd_add_pair(key, i, problem->tiled[i]);
    if (problem->kind == RESTRIDE_OPERATION_PAD) {
        if (!problem->before || dst->rank != problem->sides[RSD_SRC].tensors->rank)
            return false;
        for (int k = 0; k < dst->rank; k++)
            rsd_add_pair(key, k, problem->before[k]);
    }
    for (int k = 0; rsd_indexes_channels(problem) && k < dst->sizes[problem->dim]; k++)
        rsd_add_pair(key, k, rsd_index_at(problem->indices, k, 0));
    return true;
}

/* `words` has room for RSD_COPY_KEY_WORDS if the problem is a copy, and else for RSD_KEY_WORDS.
 * Returns false if the problem is malformed, or has too many layouts. `tag` is 0 or 1, and keeps
 * two plans of one problem apart. */
RSD_KEY_FUNCTION bool rsd_spell_key(struct rsd_key *key, int64_t *words,
                                    const struct rsd_problem *problem, int tag)
{
    const struct rsd_conversion *const conversion = problem->conversion;
    const struct rsd_overlap overlap = problem->overlap;

    *key = (struct rsd_key){words, 2, 0};
    if (!rsd_spell_side(key, problem, RSD_DST) || !rsd_spell_side(key, problem, RSD_SRC))
        return false;

    const bool starts_a_line =
        problem->sides[RSD_DST].count == 1 &&
        rsd_starts_a_line(rsd_data(problem, RSD_DST, 0), problem->sides[RSD_DST].tensors);
    words[0] = (int)problem->kind | (int)problem->options->max_isa << 4 | tag << 12 |
               starts_a_line << 13 | (conversion != NULL) << 14 |
               overlap.reads_what_it_writes << 15 | overlap.destinations_collide << 16 |
               overlap.is_shuffle << 17 | (overlap.at_home != 0) << 18;
    words[1] = (int64_t)(uintptr_t)problem->options->tuning;
    if (conversion)
        rsd_add_pair(key,
                     (int64_t)(conversion->dst_size | conversion->src_size << 8) |
                         conversion->is_packed[RSD_SRC] << 16 |
                         conversion->is_packed[RSD_DST] << 17 | (conversion->dim + 1) << 18,
                     conversion->extent);
    if (overlap.reads_what_it_writes || overlap.at_home)
        rsd_add_pair(key, (int64_t)overlap.at_home, overlap.distance);
    return problem->kind == RESTRIDE_OPERATION_COPY || rsd_spell_arguments(key, problem);
}

#endif
