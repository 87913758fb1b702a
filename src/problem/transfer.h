/* A copy or a conversion, checked and normalised. It says what to do, and a schedule says how. */
#ifndef RSD_PROBLEM_TRANSFER_H
#define RSD_PROBLEM_TRANSFER_H

#include "src/layout/tensor.h"
#include "src/problem/conversion.h"
#include "src/problem/nest.h"

struct rsd_transfer {
    struct rsd_span dst, src;
    struct rsd_offset offsets; /* in bytes. A schedule serves any. */
    restride_class copy_class;
    /* The destination may overlap itself, so `nest` is in index order. Otherwise it is sorted, and
     * ascends in the destination. */
    bool ordered;
    bool starts_a_line; /* the destination does. It is a hint: a schedule is right at any address */
    /* For each side. A packed one counts halves of bytes in `offsets` and `nest`, so such a
     * transfer is for src/packed, and not for the planner. Empty tensors are never packed. */
    bool is_packed[2];
    const struct rsd_conversion *conversion; /* NULL for a copy */
    struct rsd_position start;               /* of the nest's first element, for the conversion */
    struct rsd_nest nest;                    /* unset if the tensors are empty */
};

static inline bool rsd_has_packed_side(const struct rsd_transfer *transfer)
{
    return transfer->is_packed[RSD_SRC] || transfer->is_packed[RSD_DST];
}

/* Of the element whose indices are all 0. False without `data`. */
static inline bool rsd_starts_a_line(const restride_tensor *tensor)
{
    return tensor->data &&
           ((uintptr_t)tensor->data + (uint64_t)tensor->offset * tensor->elem_size) % RSD_LINE == 0;
}

/* Checks everything but the `data` pointers. */
restride_status rsd_describe(struct rsd_transfer *transfer, const restride_tensor *dst,
                             const restride_tensor *src, const struct rsd_conversion *conversion);

/* The copy of bytes that some loops in index order spell. Their sides are known to be valid. */
void rsd_describe_nest(struct rsd_transfer *transfer, const struct rsd_nest *loops);

/* Splits a transfer in two, through a dense temporary. Returns the temporary's size. */
int64_t rsd_split_transfer(struct rsd_transfer *read, struct rsd_transfer *write,
                           const struct rsd_transfer *whole);

#endif
