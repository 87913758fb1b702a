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

/* For a function that takes only whole bytes. */
restride_status rsd_refuse_packed(const restride_tensor *tensor, const char *name);

/* For a destination that has elements. */
restride_status rsd_refuse_broadcast(const restride_tensor *dst, const char *name);

/* Checks that a span that is not empty has `data`, and does not wrap around the address space. */
restride_status rsd_check_address(const struct rsd_span *span, const void *data, const char *name);

#endif
