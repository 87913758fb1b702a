/* One nest to be copied or converted. It says what to do, and a schedule says how. */
#ifndef RSD_PROBLEM_TRANSFER_H
#define RSD_PROBLEM_TRANSFER_H

#include "src/layout/tensor.h"
#include "src/problem/conversion.h"
#include "src/problem/nest.h"

struct rsd_transfer {
    struct rsd_span dst, src;
    /* The destination may overlap itself, so `nest` is in index order. Otherwise it is sorted, and
     * ascends in the destination. */
    bool ordered;
    bool starts_a_line; /* the destination does. It is a hint: a schedule is right at any address */
    const struct rsd_conversion *conversion; /* NULL for a copy */
    struct rsd_position start;               /* of the nest's first element, for the conversion */
    struct rsd_nest nest;
};

/* The copy that some loops in index order spell. They may have extent 1, and are valid. */
void rsd_describe_transfer(struct rsd_transfer *transfer, const struct rsd_nest *loops);

#endif
