#include "src/assemble/check.h"

#include <inttypes.h>
#include <stdio.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"

/* What a message calls a tensor. */
struct name {
    char text[32];
};

static bool is_list(const struct rsd_request *request, enum rsd_side side)
{
    return request->operation == (side == RSD_SRC ? RSD_CONCAT : RSD_SPLIT);
}

static struct name name_of(const struct rsd_request *request, enum rsd_side side, int i)
{
    struct name name;

    if (is_list(request, side))
        snprintf(name.text, sizeof name.text, "%s %d", side == RSD_SRC ? "source" : "destination",
                 i);
    else
        snprintf(name.text, sizeof name.text, "the %s", side == RSD_SRC ? "source" : "destination");
    return name;
}

typedef restride_status tensor_check(const restride_tensor *tensor, enum rsd_side side,
                                     const char *name);

static restride_status check_layout(const restride_tensor *tensor, enum rsd_side side,
                                    const char *name)
{
    struct rsd_span span;

    RSD_TRY(rsd_check_layout(&span, tensor, name));
    RSD_TRY(rsd_refuse_packed(tensor, name));
    return side == RSD_DST && span.count > 0 ? rsd_refuse_broadcast(tensor, name) : RESTRIDE_OK;
}

static restride_status check_address(const restride_tensor *tensor, enum rsd_side side,
                                     const char *name)
{
    struct rsd_span span;

    (void)side;
    RSD_CHECK(tensor);
    RSD_TRY(rsd_check_layout(&span, tensor, name));
    return rsd_check_address(&span, tensor->data, name);
}

/* A name takes longer than a check, so only a tensor that fails gets one, and is checked again. */
static restride_status check_side(const struct rsd_request *request, enum rsd_side side,
                                  tensor_check *check)
{
    const restride_tensor *const tensors = side == RSD_SRC ? request->srcs : request->dsts;
    const int count = side == RSD_SRC ? request->src_count : request->dst_count;

    if (count < 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the count is %d", count);
    for (int i = 0; i < count; i++) {
        const restride_tensor *const tensor = tensors ? &tensors[i] : NULL;
        if (check(tensor, side, "") != RESTRIDE_OK)
            return check(tensor, side, name_of(request, side, i).text);
    }
    return RESTRIDE_OK;
}

/* The names of the whole tensor and of one from the other side, for a message. */
#define WHOLE_NAME(request) name_of(request, rsd_whole_side(request), 0).text
#define PART_NAME(request, i)                                                                      \
    name_of(request, rsd_whole_side(request) == RSD_SRC ? RSD_DST : RSD_SRC, i).text

/* The whole tensor has `more` dimensions than part `i`. */
static restride_status check_alike(const struct rsd_request *request, int i, int more)
{
    const restride_tensor *const whole = rsd_whole(request), *const part = &rsd_parts(request)[i];

    if (part->elem_size != whole->elem_size)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s has elements of %zu bytes, but %s of %zu",
                        PART_NAME(request, i), part->elem_size, WHOLE_NAME(request),
                        whole->elem_size);
    if (part->rank != whole->rank - more)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s has rank %d, so %s must have rank %d, and not %d",
                        PART_NAME(request, i), part->rank, WHOLE_NAME(request), part->rank + more,
                        whole->rank);
    return RESTRIDE_OK;
}

/* All but those in the bit set `free_dims` must be equal. */
static restride_status check_sizes(const struct rsd_request *request, int i, uint64_t free_dims)
{
    const restride_tensor *const whole = rsd_whole(request), *const part = &rsd_parts(request)[i];

    for (int k = 0; k < part->rank; k++)
        if (!(free_dims & rsd_bit(k)) && part->sizes[k] != whole->sizes[k])
            return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                            "dimension %d has size %" PRId64 " in %s, but %" PRId64 " in %s", k,
                            part->sizes[k], PART_NAME(request, i), whole->sizes[k],
                            WHOLE_NAME(request));
    return RESTRIDE_OK;
}

static restride_status check_dim(const struct rsd_request *request)
{
    if (request->dim < 0 || request->dim >= rsd_whole(request)->rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has rank %d, and no dimension %d",
                        WHOLE_NAME(request), rsd_whole(request)->rank, request->dim);
    return RESTRIDE_OK;
}

static restride_status check_pad(const struct rsd_request *request)
{
    const restride_tensor *const src = request->srcs;
    const int64_t *const before = request->before;

    RSD_TRY(check_alike(request, 0, 0));
    if (src->rank > 0)
        RSD_REQUIRE(before);
    if ((unsigned)request->mode > RESTRIDE_PAD_WRAP)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "there is no pad mode %d", (int)request->mode);
    if (request->mode == RESTRIDE_PAD_CONSTANT || rsd_tensor_bytes(request->dsts) == 0)
        return RESTRIDE_OK;
    for (int k = 0; k < src->rank; k++)
        if (src->sizes[k] == 0)
            return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                            "dimension %d of the source has size 0, so only a constant can pad it "
                            "to size %" PRId64,
                            k, request->dsts->sizes[k]);
    return RESTRIDE_OK;
}

static restride_status check_list(const struct rsd_request *request, int count)
{
    const int dim = request->dim;
    int64_t sum = 0;

    RSD_TRY(check_dim(request));
    for (int i = 0; i < count; i++) {
        RSD_TRY(check_alike(request, i, 0));
        RSD_TRY(check_sizes(request, i, rsd_bit(dim)));
        if (!rsd_add(&sum, sum, rsd_parts(request)[i].sizes[dim]))
            return RSD_FAIL(RESTRIDE_ERR_OVERFLOW,
                            "the sizes of dimension %d overflow 64 bits at %s", dim,
                            PART_NAME(request, i));
    }
    if (sum != rsd_whole(request)->sizes[dim])
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "the sizes of dimension %d add up to %" PRId64 ", but %s has %" PRId64, dim,
                        sum, WHOLE_NAME(request), rsd_whole(request)->sizes[dim]);
    return RESTRIDE_OK;
}

static restride_status check_indices(struct rsd_request *request)
{
    const int64_t *const indices = request->indices;

    RSD_TRY(check_dim(request));
    RSD_TRY(check_alike(request, 0, 0));
    RSD_TRY(check_sizes(request, 0, rsd_bit(request->dim)));

    const int64_t count = rsd_whole(request)->sizes[request->dim];
    const int64_t size = rsd_parts(request)->sizes[request->dim];
    if (count > 0)
        RSD_REQUIRE(indices);
    for (int64_t k = 0; k < count; k++) {
        if (__builtin_expect((uint64_t)indices[k] + (uint64_t)size < 2 * (uint64_t)size, 1))
            continue;
        if (indices[k] != RESTRIDE_FILL_INDEX || request->operation != RSD_TAKE)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                            "indices[%" PRId64 "] is %" PRId64
                            ", but dimension %d of %s has size %" PRId64,
                            k, indices[k], request->dim, PART_NAME(request, 0), size);
        request->has_fill_index = true;
    }
    return RESTRIDE_OK;
}

static restride_status check_tile(const struct rsd_request *request, int i)
{
    const restride_tensor *const packed = rsd_whole(request), *const plain = rsd_parts(request);
    const int dim = request->tiled[i];
    const int64_t tile = packed->sizes[plain->rank + i];

    if (tile == 0)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "the tiles of dimension %d have size 0", dim);
    if (packed->sizes[dim] != rsd_divide_up(plain->sizes[dim], tile))
        return RSD_FAIL(RESTRIDE_ERR_SHAPE,
                        "dimension %d of %s has size %" PRId64 ", which is %" PRId64
                        " tiles of %" PRId64 ", but %s has %" PRId64,
                        dim, PART_NAME(request, 0), plain->sizes[dim],
                        rsd_divide_up(plain->sizes[dim], tile), tile, WHOLE_NAME(request),
                        packed->sizes[dim]);
    return RESTRIDE_OK;
}

static restride_status check_tiles(const struct rsd_request *request)
{
    const int rank = rsd_parts(request)->rank, *const dims = request->tiled;
    uint64_t tiled = 0;

    if (request->tiled_count < 0 || request->tiled_count > rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "cannot tile %d dimensions of %s, which has rank %d",
                        request->tiled_count, PART_NAME(request, 0), rank);
    if (request->tiled_count > 0)
        RSD_REQUIRE(dims);
    for (int i = 0; i < request->tiled_count; i++) {
        if (dims[i] < 0 || dims[i] >= rank)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s has rank %d, and no dimension %d",
                            PART_NAME(request, 0), rank, dims[i]);
        if (tiled & rsd_bit(dims[i]))
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "dimension %d is tiled twice", dims[i]);
        tiled |= rsd_bit(dims[i]);
    }
    RSD_TRY(check_alike(request, 0, request->tiled_count));
    for (int i = 0; i < request->tiled_count; i++)
        RSD_TRY(check_tile(request, i));
    return check_sizes(request, 0, tiled);
}

restride_status rsd_check_request(struct rsd_request *request)
{
    RSD_TRY(check_side(request, RSD_DST, check_layout));
    RSD_TRY(check_side(request, RSD_SRC, check_layout));
    switch (request->operation) {
    case RSD_PAD:
        return check_pad(request);
    case RSD_CONCAT:
        return check_list(request, request->src_count);
    case RSD_SPLIT:
        return check_list(request, request->dst_count);
    case RSD_TAKE:
    case RSD_PUT:
        return check_indices(request);
    case RSD_PACK:
    case RSD_UNPACK:
        return check_tiles(request);
    default:
        return RESTRIDE_OK;
    }
}

restride_status rsd_check_addresses(const struct rsd_request *request)
{
    RSD_TRY(check_side(request, RSD_DST, check_address));
    return check_side(request, RSD_SRC, check_address);
}
