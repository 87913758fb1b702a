/* Whether two tensors share a byte, given their addresses. */
#ifndef RSD_PROBLEM_OVERLAP_H
#define RSD_PROBLEM_OVERLAP_H

#include "src/layout/tensor.h"

/* The bytes of a valid tensor. There are none if `low` is `high`. */
struct rsd_memory {
    const restride_tensor *layout; /* or NULL, for every byte between the two */
    uintptr_t low, high;
};

static inline struct rsd_memory rsd_memory_of(const restride_tensor *layout, const void *data,
                                              struct rsd_span span)
{
    return (struct rsd_memory){layout, (uintptr_t)data + (uintptr_t)span.low,
                               (uintptr_t)data + (uintptr_t)span.high};
}

/* For two whose address ranges cross. */
bool rsd_may_meet(struct rsd_memory a, struct rsd_memory b);

/* True also for what cannot be decided cheaply. */
static inline bool rsd_may_overlap(struct rsd_memory a, struct rsd_memory b)
{
    return a.low < b.high && b.low < a.high && a.low != a.high && b.low != b.high &&
           (a.low == b.low || rsd_may_meet(a, b));
}

/* The same for two elements of one valid tensor. */
bool rsd_may_overlap_itself(const restride_tensor *tensor);

#endif
