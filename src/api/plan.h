/* A plan that a user keeps, with its own copy of the problem. */
#ifndef RSD_API_PLAN_H
#define RSD_API_PLAN_H

#include "src/plan/builder.h"

struct restride_plan {
    struct rsd_shortcut shortcut; /* the plan's */
    struct rsd_offset offsets;    /* of the two tensors, in bytes, for the shortcut */
    const struct rsd_plan *plan;
    struct rsd_problem problem;            /* with no addresses */
    const restride_conversion *quantising; /* or NULL. Each run builds this conversion anew */
    restride_options options;
    restride_class copy_class;
    struct rsd_kernel_names kernels;
    struct rsd_chunk *chunks;   /* which hold all of this */
    struct rsd_chunk *measured; /* but for a `plan` that restride_plan_measure() chose; or NULL */
    void *owned;                /* from malloc(), and freed with the plan; or NULL */
};

/* The problem is unchecked. The plan borrows its conversion, unless `quantising` describes that. */
restride_status rsd_create_plan(restride_plan **out, const struct rsd_problem *problem,
                                const restride_conversion *quantising);

#endif
