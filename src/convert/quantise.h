/* Quantising is a conversion whose factors come from tensors, block by block. */
#ifndef RSD_CONVERT_QUANTISE_H
#define RSD_CONVERT_QUANTISE_H

#include "src/convert/blocks.h"
#include "src/convert/chain.h"
#include "src/problem/problem.h"

/* It points into itself, so it must stay where it was built. */
struct rsd_quantising {
    struct rsd_chain chain;
    struct rsd_blocks blocks;
};

/* Makes it the problem's conversion, and checks the layouts of both. It borrows the factors' data.
 */
restride_status rsd_build_quantising(struct rsd_quantising *out, struct rsd_problem *problem,
                                     const restride_conversion *asked);

/* After that: the factors have addresses, and the problem writes none of their bytes. */
restride_status rsd_check_factor_addresses(const struct rsd_problem *problem,
                                           const restride_conversion *asked);

/* Whether `tensor` has an element for each block of `data`. Both layouts are valid. */
restride_status rsd_check_blocks(const restride_tensor *tensor, const char *name,
                                 const restride_tensor *data, const int64_t *blocks);

#endif
