/* Where a problem's operands lie. Its layouts are valid, but for their offsets. */
#ifndef RSD_PROBLEM_OPERANDS_H
#define RSD_PROBLEM_OPERANDS_H

#include "src/problem/overlap.h"
#include "src/problem/problem.h"

/* Checks the addresses, and sets `overlap`, but for its `is_shuffle`. `*writes_arguments` says
 * whether a destination may share bytes with the indices or the value. */
restride_status rsd_place_operands(struct rsd_problem *problem, bool *writes_arguments);

/* Checks the destinations' addresses, and sets `*may` if any may share a byte with `memory`. */
restride_status rsd_may_write(bool *may, const struct rsd_problem *problem,
                              struct rsd_memory memory);

#endif
