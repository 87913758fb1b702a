/* What makes a descriptor valid. */
#ifndef RSD_LAYOUT_TENSOR_H
#define RSD_LAYOUT_TENSOR_H

#include <stdbool.h>

#include <restride/restride.h>

/* Where a tensor's elements lie, in bytes from its `data`. All 0 if it is empty. */
struct rsd_span {
    int64_t count; /* of elements */
    int64_t low;   /* the first byte */
    int64_t high;  /* one past the last byte */
};

static inline bool rsd_is_packed(const restride_tensor *tensor)
{
    return tensor->elem_size == RESTRIDE_HALF_BYTE;
}

/* A stride of 1, in bytes or else in their halves. */
static inline int64_t rsd_stride_unit(const restride_tensor *tensor)
{
    return rsd_is_packed(tensor) ? 1 : (int64_t)tensor->elem_size;
}

/* 1 if the element whose indices are all 0 is the high half of a byte. */
static inline int rsd_first_half(const restride_tensor *tensor)
{
    return (int)(rsd_is_packed(tensor) & tensor->offset);
}

/* For a valid tensor. */
static inline int64_t rsd_element_count(const restride_tensor *tensor)
{
    uint64_t count = 1;

    for (int k = 0; k < tensor->rank; k++)
        count *= (uint64_t)tensor->sizes[k];
    return (int64_t)count;
}

/* From one index of a dimension to the next, in bytes or their halves, or 0 if there is no next.
 * For a valid tensor that has elements. */
static inline int64_t rsd_stride_along(const restride_tensor *tensor, int dim)
{
    return tensor->sizes[dim] > 1 ? tensor->strides[dim] * rsd_stride_unit(tensor) : 0;
}

static inline bool rsd_has_sizes(const restride_tensor *tensor, int rank, const int64_t *sizes)
{
    bool equal = tensor->rank == rank;

    for (int k = 0; equal && k < rank; k++)
        equal = tensor->sizes[k] == sizes[k];
    return equal;
}

/* Whether they differ at most in where they start, by whole bytes. The rank of `a` is valid. */
static inline bool rsd_have_one_layout(const restride_tensor *a, const restride_tensor *b)
{
    bool equal = a->rank == b->rank && a->elem_size == b->elem_size &&
                 rsd_first_half(a) == rsd_first_half(b);

    for (int k = 0; equal && k < a->rank; k++)
        equal = a->sizes[k] == b->sizes[k] && a->strides[k] == b->strides[k];
    return equal;
}

/* Borrows, and reads no entry past the rank. */
static inline void rsd_borrow(restride_tensor *out, const restride_tensor *tensor)
{
    out->data = tensor->data;
    out->allocation = NULL;
    out->offset = tensor->offset;
    out->elem_size = tensor->elem_size;
    out->rank = tensor->rank;
    for (int k = 0; k < tensor->rank; k++) {
        out->sizes[k] = tensor->sizes[k];
        out->strides[k] = tensor->strides[k];
    }
}

/* Checks all but `data`. Once it passes, count * elem_size, high - low and the byte offset of every
 * element fit an int64_t. `name` is what a message calls the tensor. */
restride_status rsd_check_layout(struct rsd_span *span, const restride_tensor *tensor,
                                 const char *name);

/* For a destination that has elements. */
restride_status rsd_refuse_broadcast(const restride_tensor *dst, const char *name);

/* Checks that a span that is not empty has `data`, and does not wrap around the address space. */
restride_status rsd_check_address(const struct rsd_span *span, const void *data, const char *name);

#endif
