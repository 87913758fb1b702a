/* Chooses the steps of a conversion. Most conversions have one. */
#ifndef RSD_CONVERT_CHAIN_H
#define RSD_CONVERT_CHAIN_H

#include "kernels/isa.h"
#include "src/convert/scaling.h"

/* Into the working type, with any scale; a function; out of the working type. */
enum { RSD_MOST_STEPS = 3 };

/* It points into itself, so it must stay where it was built. */
struct rsd_chain {
    struct rsd_conversion conversion;
    rsd_converter *steps[RSD_MOST_STEPS];
    int step_count;
    int working_size;           /* of the elements between steps */
    struct rsd_scaling scaling; /* for the first step */
    union rsd_scale_and_bias uniform;
};

/* Checks the types. `transform` may be NULL; the result borrows its tables. */
restride_status rsd_build_chain(struct rsd_chain *out, restride_type dst_type,
                                restride_type src_type, const restride_transform *transform,
                                enum rsd_isa isa);

/* The same in one block from malloc(), with its own tables. */
restride_status rsd_create_chain(struct rsd_chain **out, restride_type dst_type,
                                 restride_type src_type, const restride_transform *transform,
                                 enum rsd_isa isa);

#endif
