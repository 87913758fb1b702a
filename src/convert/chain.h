/* Chooses the steps of a conversion. Most conversions have one. */
#ifndef RSD_CONVERT_CHAIN_H
#define RSD_CONVERT_CHAIN_H

#include <restride/operation.h>

#include "kernels/isa.h"
#include "src/convert/scaling.h"

/* A swap or a lookup and two casts on each side, a scale, a function and a truncation. */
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
    uint64_t table[RSD_TABLE_LENGTH]; /* a copy of the caller's, which may lie in a destination */
};

/* For a valid RESTRIDE_CONVERT. The result borrows the transform's tables. */
restride_status rsd_build_chain(struct rsd_chain *out, const restride_conversion *asked,
                                enum rsd_isa isa);

/* The same in one block from malloc(), with its own tables. */
restride_status rsd_create_chain(struct rsd_chain **out, const restride_conversion *asked,
                                 enum rsd_isa isa);

/* For the other two kinds. The caller says where the factors are. */
void rsd_build_quantising_chain(struct rsd_chain *out, const restride_conversion *asked,
                                enum rsd_isa isa);

/* Makes a dequantising chain one step that looks its results up, if its types allow that. No
 * stretch of its blocks may need a factor for each element. */
void rsd_try_codes(struct rsd_chain *chain, const restride_conversion *asked, enum rsd_isa isa);

#endif
