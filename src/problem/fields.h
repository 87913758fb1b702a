/* A side of bit fields, whose tensor counts bytes. Both sides' layouts are valid. */
#ifndef RSD_PROBLEM_FIELDS_H
#define RSD_PROBLEM_FIELDS_H

#include "src/problem/problem.h"

restride_status rsd_check_fields(const struct rsd_problem *problem, enum rsd_side side);

/* After that: the same tensor with sizes that count elements, and strides that count bits. */
void rsd_count_bits(restride_tensor *out, const struct rsd_problem *problem, enum rsd_side side);

#endif
