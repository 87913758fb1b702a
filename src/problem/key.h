/*
 * All that a plan depends on, as a list of words. Equal keys have the same plan, and are both valid
 * or both not, but for their offsets, addresses and indices. So a key is spelled before any check.
 *
 * It is spelled anew to be compared, hashed or stored, so a call needs no room for
 * it. All of this is inline, and a small copy pays only for the words that it has.
 */
#ifndef RSD_PROBLEM_KEY_H
#define RSD_PROBLEM_KEY_H

#include "src/problem/indices.h"

#define RSD_KEY_FUNCTION __attribute__((always_inline)) static inline

struct rsd_key {
    enum { RSD_HASHING, RSD_COMPARING, RSD_STORING } pass;
    int64_t *words; /* to compare with, or to store in */
    int64_t length;
    uint64_t hash;
    /* Not 0 if the compared words differ. Then no further layout is spelled, so the words must be
     * followed by a few KiB that can be read. */
    int64_t difference;
};

RSD_KEY_FUNCTION void rsd_add_pair(struct rsd_key *key, int64_t first, int64_t second)
{
    if (key->pass == RSD_HASHING) {
        key->hash = (key->hash + (uint64_t)second) * 0x9e3779b1 + (uint64_t)first;
    } else if (key->pass == RSD_COMPARING) {
        key->difference |= key->words[key->length] ^ first;
        key->difference |= key->words[key->length + 1] ^ second;
    } else {
        key->words[key->length] = first;
        key->words[key->length + 1] = second;
    }
    key->length += 2;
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
    if ((unsigned)tensor->rank > RESTRIDE_MAX_RANK || key->difference)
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
        if (!operands.tensors || (unsigned)operands.tensors[i].rank > RESTRIDE_MAX_RANK)
            return false;
        alike = rsd_count_alike(problem, side, i);
        if (!rsd_spell_layout(key, &operands.tensors[i], alike))
            return false;
    }
    return true;
}

RSD_KEY_FUNCTION bool rsd_spell_arguments(struct rsd_key *key, const struct rsd_problem *problem)
{
    const restride_tensor *const dst = problem->sides[RSD_DST].tensors;

    rsd_add_pair(key, problem->dim, (int64_t)problem->mode << 1 | !problem->value);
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
    if (problem->indices.wide && problem->indices.narrow)
        return false;
    if (rsd_indexes_channels(problem)) { /* a byte for each */
        uint64_t bytes[2] = {0, 0};
        for (int k = 0; k < dst->sizes[problem->dim]; k++) {
            const int64_t index = rsd_index_at(problem->indices, k, 0);
            if (index >= RSD_LANE || (index < -RSD_LANE && index != RESTRIDE_FILL_INDEX))
                return false;
            bytes[k / 8] |= (uint64_t)(index < -RSD_LANE ? 0x80 : (uint8_t)index) << k % 8 * 8;
        }
        rsd_add_pair(key, (int64_t)bytes[0], (int64_t)bytes[1]);
    }
    return true;
}

RSD_KEY_FUNCTION void rsd_spell_setting(struct rsd_key *key, int flags,
                                        const struct rsd_conversion *conversion,
                                        const restride_options *options)
{
    rsd_add_pair(key, (int64_t)(uintptr_t)options->tuning,
                 flags << 16 | (int)options->candidate << 8 | (conversion != NULL) << 7 |
                     (int)options->max_isa);
    if (conversion)
        rsd_add_pair(key,
                     (int64_t)(conversion->dst_size | conversion->src_size << 8) |
                         conversion->is_packed[RSD_SRC] << 16 |
                         conversion->is_packed[RSD_DST] << 17 | (conversion->dim + 1) << 18 |
                         (int64_t)conversion->fields[RSD_SRC].bits << 32 |
                         (int64_t)conversion->fields[RSD_DST].bits << 40,
                     conversion->extent);
}

/* Returns false if the problem is malformed, and may if its key differs. `tag` keeps two plans of
 * one problem apart. */
RSD_KEY_FUNCTION bool rsd_spell_key(struct rsd_key *key, const struct rsd_problem *problem,
                                    bool tag)
{
    const struct rsd_operands *const sides = problem->sides;
    const struct rsd_overlap overlap = problem->overlap;

    if (problem->kind != RESTRIDE_OPERATION_COPY) /* a copy's starts with an element's size */
        rsd_add_pair(key, 0, sides[RSD_DST].count * (INT64_C(1) << 32) + sides[RSD_SRC].count);
    if (!rsd_spell_side(key, problem, RSD_DST) || !rsd_spell_side(key, problem, RSD_SRC))
        return false;
    rsd_spell_setting(key,
                      rsd_destination_starts_a_line(problem) | tag << 1 |
                          overlap.reads_what_it_writes << 2 | overlap.destinations_collide << 3 |
                          overlap.is_shuffle << 4 | (overlap.at_home != 0) << 5 |
                          (int)problem->kind << 6,
                      problem->conversion, problem->options);
    if (overlap.reads_what_it_writes || overlap.at_home)
        rsd_add_pair(key, (int64_t)overlap.at_home, overlap.distance);
    return problem->kind == RESTRIDE_OPERATION_COPY || rsd_spell_arguments(key, problem);
}

/* The same words for a copy with no overlap and no tag, from its arguments. */
RSD_KEY_FUNCTION bool rsd_spell_copy_key(struct rsd_key *key, const restride_tensor *dst,
                                         const restride_tensor *src,
                                         const struct rsd_conversion *conversion,
                                         const restride_options *options)
{
    if (!dst || !src || !rsd_spell_layout(key, dst, 1) || !rsd_spell_layout(key, src, 1))
        return false;
    rsd_spell_setting(key, rsd_starts_a_line(dst, dst->data), conversion, options);
    return true;
}

#endif
