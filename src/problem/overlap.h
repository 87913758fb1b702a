/* Whether the two sides of a transfer share memory, given their addresses. */
#ifndef RSD_PROBLEM_OVERLAP_H
#define RSD_PROBLEM_OVERLAP_H

#include "src/problem/transfer.h"

enum rsd_overlap {
    RSD_APART,
    RSD_IN_PLACE, /* each element is its own source, and nobody else's */
    RSD_SHIFTED,  /* one run of bytes, which memmove() can do */
    RSD_TANGLED   /* anything else, and whatever cannot be decided cheaply */
};

enum rsd_overlap rsd_find_overlap(const struct rsd_transfer *transfer, const void *dst_data,
                                  const void *src_data);

/* The same for two valid tensors of any shapes, whose spans are given. */
bool rsd_may_overlap(const restride_tensor *a, struct rsd_span a_span, const restride_tensor *b,
                     struct rsd_span b_span);

#endif
