/* Whether a problem makes sense, from its layouts alone. */
#ifndef RSD_PROBLEM_CHECK_H
#define RSD_PROBLEM_CHECK_H

#include "src/problem/problem.h"

/* Checks everything but the addresses and the indices. */
restride_status rsd_check_problem(const struct rsd_problem *problem);

/* What a message calls an operand. Use it in place: rsd_name_operand(...).text. */
struct rsd_operand_name {
    char text[32];
};
struct rsd_operand_name rsd_name_operand(const struct rsd_problem *problem, enum rsd_side side,
                                         int i);

/* A converting copy may spell its elements as a last dimension of bytes. This gives a valid problem
 * whose sizes count elements, and keeps its tensors in `tensors`. Their strides stay in bytes,
 * but those of a side with bit fields count bits. */
struct rsd_problem rsd_in_whole_elements(restride_tensor tensors[2],
                                         const struct rsd_problem *problem);

/* The class of a valid copy. Any other operation is RESTRIDE_GENERAL. */
restride_class rsd_classify(const struct rsd_problem *problem);

#endif
