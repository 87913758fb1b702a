/* Descriptors to and from tensors, and reshape by a shape operand. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/mlir/abi.h"

enum { ALIGNMENT = 64 };

/* The same view again, once librestride has checked it, and both pointers. */
static restride_status borrow(restride_tensor *out, const restride_tensor *src)
{
    int order[RESTRIDE_MAX_RANK];

    if (src && src->elem_size == RESTRIDE_HALF_BYTE)
        return RSD_FAIL(RESTRIDE_ERR_UNSUPPORTED, "a memref cannot hold packed 4-bit elements");
    for (int k = 0; k < RESTRIDE_MAX_RANK; k++)
        order[k] = k;
    return restride_permute(out, src, order);
}

static restride_status refuse_allocation(size_t bytes)
{
    return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "cannot allocate %zu bytes", bytes);
}

static int clamp_rank(int64_t rank)
{
    return (int)rsd_max(INT_MIN, rsd_min(rank, INT_MAX));
}

restride_status restride_from_memref(restride_tensor *out, const void *src, int rank,
                                     size_t elem_size)
{
    const struct rsd_memref *const memref = src;

    if (!memref)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the source is NULL");

    restride_tensor tensor = {
        .data = memref->aligned, .offset = memref->offset, .elem_size = elem_size, .rank = rank};
    for (int k = 0; k < rank && rank <= RESTRIDE_MAX_RANK; k++) {
        tensor.sizes[k] = memref->dims[k];
        tensor.strides[k] = memref->dims[rank + k];
    }
    return borrow(out, &tensor);
}

restride_status restride_from_unranked_memref(restride_tensor *out,
                                              const restride_unranked_memref *src, size_t elem_size)
{
    if (!src)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the source is NULL");
    return restride_from_memref(out, src->descriptor, clamp_rank(src->rank), elem_size);
}

static void write_descriptor(struct rsd_memref *memref, const restride_tensor *tensor,
                             void *allocated)
{
    memref->allocated = allocated;
    memref->aligned = tensor->data;
    memref->offset = tensor->offset;
    for (int k = 0; k < tensor->rank; k++) {
        memref->dims[k] = tensor->sizes[k];
        memref->dims[tensor->rank + k] = tensor->strides[k];
    }
}

static restride_status copy_into_block(restride_tensor *result, void *block,
                                       const restride_tensor *src, int rank, const int64_t *sizes)
{
    restride_tensor dense;

    RSD_TRY(restride_wrap(&dense, block, src->elem_size, src->rank, src->sizes));
    RSD_TRY(restride_reshape(result, &dense, rank, sizes, RESTRIDE_COPY_UNLESS_DENSE, NULL));
    return restride_copy(&dense, src, NULL);
}

/* Describes a copy of a valid tensor, with new sizes, on the C heap. */
static restride_status write_copy(struct rsd_memref *memref, const restride_tensor *src, int rank,
                                  const int64_t *sizes)
{
    restride_tensor result;
    size_t bytes = src->elem_size;
    void *block = NULL;

    for (int k = 0; k < src->rank; k++)
        bytes *= (size_t)src->sizes[k];
    if (bytes > 0 && posix_memalign(&block, ALIGNMENT, bytes) != 0)
        return refuse_allocation(bytes);

    const restride_status status = copy_into_block(&result, block, src, rank, sizes);
    if (status == RESTRIDE_OK)
        write_descriptor(memref, &result, block);
    else
        free(block);
    return status;
}

static restride_status write_memref(struct rsd_memref *memref, const restride_tensor *src, int copy)
{
    if (copy)
        return write_copy(memref, src, src->rank, src->sizes);
    write_descriptor(memref, src, NULL);
    return RESTRIDE_OK;
}

restride_status restride_to_memref(void *out, const restride_tensor *src, int copy)
{
    restride_tensor view;

    RSD_REQUIRE(out);
    RSD_TRY(borrow(&view, src));
    return write_memref(out, &view, copy);
}

static size_t descriptor_bytes(int rank)
{
    return sizeof(struct rsd_memref) + 2 * (size_t)rank * sizeof(int64_t);
}

/* Keeps the descriptor if it was written. */
static restride_status publish(restride_unranked_memref *out, int rank, void *descriptor,
                               restride_status status)
{
    if (status == RESTRIDE_OK)
        *out = (restride_unranked_memref){rank, descriptor};
    else
        free(descriptor);
    return status;
}

restride_status restride_to_unranked_memref(restride_unranked_memref *out,
                                            const restride_tensor *src, int copy)
{
    restride_tensor view;

    RSD_REQUIRE(out);
    RSD_TRY(borrow(&view, src));

    struct rsd_memref *const memref = malloc(descriptor_bytes(view.rank));
    if (!memref)
        return refuse_allocation(descriptor_bytes(view.rank));
    return publish(out, view.rank, memref, write_memref(memref, &view, copy));
}

static restride_status read_shape(int64_t *sizes, int rank, const struct rsd_memref *shape,
                                  int wide)
{
    restride_tensor dense, strided;
    int32_t narrow[RESTRIDE_MAX_RANK] = {0};

    RSD_REQUIRE(shape);
    if (rank < 0 || rank > RESTRIDE_MAX_RANK)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the shape gives rank %d; it must be 0 to %d", rank,
                        RESTRIDE_MAX_RANK);
    RSD_TRY(restride_from_memref(&strided, shape, 1, wide ? sizeof *sizes : sizeof *narrow));
    RSD_TRY(
        restride_wrap(&dense, wide ? (void *)sizes : narrow, strided.elem_size, 1, shape->dims));
    RSD_TRY(restride_copy(&dense, &strided, NULL));
    for (int k = 0; k < rank && !wide; k++)
        sizes[k] = narrow[k];
    return RESTRIDE_OK;
}

/* With a NULL `owned` it always copies. */
static restride_status reshape(restride_unranked_memref *out, int *owned,
                               const restride_unranked_memref *src, size_t elem_size,
                               const struct rsd_memref *shape, int rank, int wide_shape)
{
    restride_tensor tensor, view;
    int64_t sizes[RESTRIDE_MAX_RANK];

    RSD_TRY(restride_from_unranked_memref(&tensor, src, elem_size));
    RSD_TRY(read_shape(sizes, rank, shape, wide_shape));
    if (owned &&
        restride_reshape(&view, &tensor, rank, sizes, RESTRIDE_COPY_NEVER, NULL) == RESTRIDE_OK)
        return restride_to_unranked_memref(out, &view, 0);

    struct rsd_memref *const memref = malloc(descriptor_bytes(rank));
    if (!memref)
        return refuse_allocation(descriptor_bytes(rank));
    RSD_TRY(publish(out, rank, memref, write_copy(memref, &tensor, rank, sizes)));
    if (owned)
        *owned = 1;
    return RESTRIDE_OK;
}

/* Compiled code can neither take a status nor ask for the message. */
static restride_status reshape_or_tell(restride_unranked_memref *out, int *owned,
                                       const restride_unranked_memref *src, size_t elem_size,
                                       const struct rsd_memref *shape, int wide_shape)
{
    const int rank = shape ? clamp_rank(shape->dims[0]) : 1;

    RSD_REQUIRE(out);

    const restride_status status = reshape(out, owned, src, elem_size, shape, rank, wide_shape);
    if (status != RESTRIDE_OK) {
        const int empty_rank = rank > 0 ? rank : 1;
        fprintf(stderr, "restride: reshape returns an empty memref: %s\n", restride_last_error());
        *out = (restride_unranked_memref){empty_rank, calloc(1, descriptor_bytes(empty_rank))};
    }
    return status;
}

restride_status restride_memref_reshape(restride_unranked_memref *out,
                                        const restride_unranked_memref *src, size_t elem_size,
                                        const void *shape, int wide_shape)
{
    return reshape_or_tell(out, NULL, src, elem_size, shape, wide_shape);
}

restride_status restride_memref_view(restride_unranked_memref *out, int *owned,
                                     const restride_unranked_memref *src, size_t elem_size,
                                     const void *shape, int wide_shape)
{
    RSD_REQUIRE(owned);
    *owned = 0;
    return reshape_or_tell(out, owned, src, elem_size, shape, wide_shape);
}
