/* The indices of a take or a put. The problem's layouts are valid. */
#ifndef RSD_PROBLEM_INDICES_H
#define RSD_PROBLEM_INDICES_H

#include "src/problem/problem.h"

/* Entry `k`, counted from the start of a dimension of `size`. It is negative only for a fill. */
static inline int64_t rsd_index_at(struct rsd_indices indices, int64_t k, int64_t size)
{
    const int64_t index = indices.wide                                 ? indices.wide[k]
                          : indices.narrow[k] == RESTRIDE_FILL_INDEX32 ? RESTRIDE_FILL_INDEX
                                                                       : indices.narrow[k];

    return index + (index < 0 ? size : 0);
}

static inline int64_t rsd_index_count(const struct rsd_problem *problem)
{
    return rsd_whole(problem)->sizes[problem->dim];
}

static inline const void *rsd_index_data(const struct rsd_problem *problem)
{
    return problem->indices.wide ? (const void *)problem->indices.wide : problem->indices.narrow;
}

/* 0 for a problem that has none. */
static inline int64_t rsd_index_bytes(const struct rsd_problem *problem)
{
    return rsd_has_indices(problem) ? rsd_index_count(problem) * (problem->indices.wide ? 8 : 4)
                                    : 0;
}

/* How many bytes a copy of the indices and the value takes. */
int64_t rsd_argument_bytes(const struct rsd_problem *problem);

/* Makes that copy in memory that is aligned for the indices, and points the problem at it. */
void rsd_copy_arguments(struct rsd_problem *problem, void *memory);

restride_status rsd_check_indices(struct rsd_problem *problem);

/* Evenly spaced indices are a slice, or for a take a broadcast. Then this gives the copy from or to
 * that view, which it keeps in `view`. The indices are valid. */
bool rsd_index_by_view(struct rsd_problem *copy, restride_tensor *view,
                       const struct rsd_problem *problem);

/* Whether the indices, which are valid, have each index once. `seen` has a bit for each. */
bool rsd_indices_permute(const struct rsd_problem *problem, unsigned char *seen);

#endif
