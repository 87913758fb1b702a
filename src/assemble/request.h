/* The arguments of a fill, a pad, a concat, a split, a take, a put, a pack or an unpack. */
#ifndef RSD_ASSEMBLE_REQUEST_H
#define RSD_ASSEMBLE_REQUEST_H

#include "src/base/options.h"
#include "src/layout/tensor.h"
#include "src/problem/nest.h"

enum rsd_operation {
    RSD_FILL,
    RSD_PAD,
    RSD_CONCAT,
    RSD_SPLIT,
    RSD_TAKE,
    RSD_PUT,
    RSD_PACK,
    RSD_UNPACK
};

/* What an operation has no use for is 0. */
struct rsd_request {
    enum rsd_operation operation;
    const restride_tensor *dsts, *srcs;
    int dst_count, src_count;
    int dim;
    const int64_t *indices;
    bool has_fill_index; /* which the check finds out */
    const int64_t *before;
    restride_pad_mode mode;
    int tiled_count;
    const int *tiled;
    const void *value;
    const restride_options *options;

    /* These follow from the addresses. */
    bool is_serial;      /* the destinations may share bytes, so the order of the stores counts */
    const bool *at_home; /* for each source, whether it already lies in its place; or NULL */
};

/* One side is a single tensor, each of whose elements is visited once. This is that side. */
static inline enum rsd_side rsd_whole_side(const struct rsd_request *request)
{
    return request->operation == RSD_SPLIT || request->operation == RSD_PUT ||
                   request->operation == RSD_UNPACK
               ? RSD_SRC
               : RSD_DST;
}

static inline const restride_tensor *rsd_whole(const struct rsd_request *request)
{
    return rsd_whole_side(request) == RSD_SRC ? request->srcs : request->dsts;
}

/* The tensors of the other side. */
static inline const restride_tensor *rsd_parts(const struct rsd_request *request)
{
    return rsd_whole_side(request) == RSD_SRC ? request->dsts : request->srcs;
}

static inline bool rsd_is_indexed(const struct rsd_request *request)
{
    return request->operation == RSD_TAKE || request->operation == RSD_PUT;
}

/* These two are for valid tensors. */
static inline int64_t rsd_tensor_bytes(const restride_tensor *tensor)
{
    uint64_t bytes = tensor->elem_size;

    for (int k = 0; k < tensor->rank; k++)
        bytes *= (uint64_t)tensor->sizes[k];
    return (int64_t)bytes;
}

static inline struct rsd_span rsd_span_of(const restride_tensor *tensor)
{
    struct rsd_span span = {0};

    rsd_check_layout(&span, tensor, "");
    return span;
}

/* For a valid tensor that has elements. Only steps between elements are known to fit. */
static inline int64_t rsd_byte_stride(const restride_tensor *tensor, int dim)
{
    return tensor->sizes[dim] > 1 ? tensor->strides[dim] * (int64_t)tensor->elem_size : 0;
}

/* The address of the element whose indices are all 0. */
static inline uintptr_t rsd_first_element(const restride_tensor *tensor)
{
    return (uintptr_t)tensor->data + (uintptr_t)tensor->offset * tensor->elem_size;
}

#endif
