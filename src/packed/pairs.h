/* Where the two elements of each byte stay together, a pair is an element of an ordinary transfer.
 */
#ifndef RSD_PACKED_PAIRS_H
#define RSD_PACKED_PAIRS_H

#include "src/packed/job.h"

/* A conversion of pairs, by way of the transfer's own. */
struct rsd_pair_conversion {
    struct rsd_conversion conversion;
    const struct rsd_transfer *transfer;
    const struct rsd_converters *kernels;
};

bool rsd_pairs_stay_together(const struct rsd_transfer *transfer);

/* One side of such a transfer, as a tensor of bytes. */
void rsd_spell_pairs(restride_tensor *out, const struct rsd_transfer *transfer, enum rsd_side side,
                     const void *data);

/* The result borrows the transfer, which has a conversion. */
struct rsd_pair_conversion rsd_convert_pairs(const struct rsd_transfer *transfer,
                                             const restride_options *options);

#endif
