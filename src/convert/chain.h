/* Chooses the steps of a conversion. Most conversions have one. */
#ifndef RSD_CONVERT_CHAIN_H
#define RSD_CONVERT_CHAIN_H

#include "kernels/isa.h"
#include "src/convert/scaling.h"

/* A swap and two casts on each side, a scale, a function and a truncation. */
enum { RSD_MOST_STEPS = 9 };

/* It points into itself, so it must stay where it was built. */
struct rsd_chain {
    struct rsd_conversion conversion;
    rsd_converter *steps[RSD_MOST_STEPS];
    int step_count;
    int placed_step;  /* the one whose factors depend on the position, or -1 */
    int working_size; /* of the widest elements between steps */
    struct rsd_scaling scaling;
    union rsd_scale_and_bias uniform;
};

/* The types are valid. `transform` may be NULL; the result borrows its tables. */
restride_status rsd_build_chain(struct rsd_chain *out, restride_type dst_type,
                                restride_type src_type, const restride_transform *transform,
                                enum rsd_isa isa);

/* The same in one block from malloc(), with its own tables. */
restride_status rsd_create_chain(struct rsd_chain **out, restride_type dst_type,
                                 restride_type src_type, const restride_transform *transform,
                                 enum rsd_isa isa);

/* For RSD_QUANTISED or RSD_DEQUANTISED. The caller says where the factors are. */
void rsd_build_quantising_chain(struct rsd_chain *out, enum rsd_formula formula,
                                restride_type dst_type, restride_type src_type,
                                restride_type scale_type, bool has_zero_points, enum rsd_isa isa);

#endif
