/*
 * Any permutation of dense bytes in place, after Gustavson, Karlsson and Kågström. Blocks of the
 * source are rearranged into large cells, those move along their cycles, and blocks of the
 * destination are rearranged again. What a block does not divide waits in a buffer meanwhile.
 */
#ifndef RSD_IN_PLACE_PERMUTE_H
#define RSD_IN_PLACE_PERMUTE_H

#include "src/base/options.h"
#include "src/in_place/split.h"

struct rsd_permutation {
    const struct rsd_nest *nest;
    struct rsd_split split;
    int64_t remainder_bytes, scratch_bytes; /* the second includes the first */
};

/* The nest has passed rsd_nest_start_low(). Returns false unless both sides are dense, and a small
 * share of their size is enough scratch. */
bool rsd_plan_permutation(struct rsd_permutation *permutation, const struct rsd_nest *nest,
                          const restride_options *options);

/* Returns how many threads took part. */
int rsd_permute(char *low, const struct rsd_permutation *permutation, char *scratch,
                const restride_options *options);

#endif
