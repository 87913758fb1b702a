/* From a problem to its plan. */
#ifndef RSD_SOLVE_SOLVE_H
#define RSD_SOLVE_SOLVE_H

#include "src/plan/builder.h"

/* The problem is valid, and so are its indices if it has any. The builder's plan is empty. If
 * memory runs out, the builder is left with no chunks. */
restride_status rsd_solve(struct rsd_builder *builder, const struct rsd_problem *problem);

#endif
