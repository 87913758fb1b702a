#include "bench/assembly.h"

#include <stdbool.h>
#include <string.h>

restride_operation operation_of(const struct assembly *c)
{
    static const restride_operation_kind kinds[OPERATIONS] = {
        [FILL] = RESTRIDE_OPERATION_FILL,     [PAD] = RESTRIDE_OPERATION_PAD,
        [CONCAT] = RESTRIDE_OPERATION_CONCAT, [SPLIT] = RESTRIDE_OPERATION_SPLIT,
        [TAKE] = RESTRIDE_OPERATION_TAKE,     [PUT] = RESTRIDE_OPERATION_PUT,
        [PACK] = RESTRIDE_OPERATION_PACK,     [UNPACK] = RESTRIDE_OPERATION_UNPACK};
    const int count = c->operation == CONCAT  ? c->src_count
                      : c->operation == SPLIT ? c->dst_count
                                              : c->tiled_count;

    return (restride_operation){kinds[c->operation],
                                c->dsts,
                                c->srcs,
                                count,
                                .dim = c->dim,
                                .indices = c->indices,
                                .before = c->before,
                                .mode = c->mode,
                                .dims = c->tiled,
                                .value = c->value};
}

restride_status call_assembly(const struct assembly *c, const restride_options *options)
{
    switch (c->operation) {
    case FILL:
        return restride_fill(c->dsts, c->value, options);
    case PAD:
        return restride_pad(c->dsts, c->srcs, c->before, c->mode, c->value, options);
    case CONCAT:
        return restride_concat(c->dsts, c->srcs, c->src_count, c->dim, options);
    case SPLIT:
        return restride_split(c->dsts, c->dst_count, c->srcs, c->dim, options);
    case TAKE:
        return restride_take(c->dsts, c->srcs, c->dim, c->indices, c->value, options);
    case PUT:
        return restride_put(c->dsts, c->srcs, c->dim, c->indices, options);
    case PACK:
        return restride_pack(c->dsts, c->srcs, c->tiled_count, c->tiled, c->value, options);
    default:
        return restride_unpack(c->dsts, c->srcs, c->tiled_count, c->tiled, options);
    }
}

restride_status plan_assembly(restride_plan **out, const struct assembly *c,
                              const restride_options *options)
{
    switch (c->operation) {
    case PAD:
        return restride_plan_pad(out, c->dsts, c->srcs, c->before, c->mode, c->value, options);
    case TAKE:
        return restride_plan_take(out, c->dsts, c->srcs, c->dim, c->indices, c->value, options);
    case PACK:
        return restride_plan_pack(out, c->dsts, c->srcs, c->tiled_count, c->tiled, c->value,
                                  options);
    case UNPACK:
        return restride_plan_unpack(out, c->dsts, c->srcs, c->tiled_count, c->tiled, options);
    default:
        return RESTRIDE_ERR_UNSUPPORTED;
    }
}

static unsigned char *element(const restride_tensor *tensor, const int64_t *index)
{
    int64_t offset = tensor->offset;

    for (int k = 0; k < tensor->rank; k++)
        offset += index[k] * tensor->strides[k];
    return (unsigned char *)tensor->data + offset * (int64_t)tensor->elem_size;
}

static bool has_elements(const restride_tensor *tensor)
{
    for (int k = 0; k < tensor->rank; k++)
        if (tensor->sizes[k] == 0)
            return false;
    return true;
}

/* Returns false after the last. */
static bool next_index(int64_t *index, const restride_tensor *tensor)
{
    for (int k = tensor->rank - 1; k >= 0; index[k--] = 0)
        if (++index[k] < tensor->sizes[k])
            return true;
    return false;
}

/* The source's index for the destination's `at`, or -1 for the value. */
static int64_t padded_index(int64_t at, int64_t before, int64_t size, restride_pad_mode mode)
{
    if (mode == RESTRIDE_PAD_CONSTANT || mode == RESTRIDE_PAD_EDGE) {
        const bool is_early = before > at, is_late = before <= at - size;
        if (!is_early && !is_late)
            return at - before;
        return mode == RESTRIDE_PAD_CONSTANT ? -1 : is_early ? 0 : size - 1;
    }

    const int64_t period = mode == RESTRIDE_PAD_WRAP        ? size
                           : mode == RESTRIDE_PAD_SYMMETRIC ? 2 * size
                                                            : 2 * size - 2;
    const int64_t phase = period == 0 ? 0 : (at - before % period + period) % period;
    return phase < size ? phase : period - phase - (mode == RESTRIDE_PAD_SYMMETRIC);
}

/* What an element of the destination, or for a split or a put of the source, stands for on the
 * other side. NULL for the value. */
static unsigned char *counterpart(const struct assembly *c, const restride_tensor *others,
                                  const int64_t *at, int rank)
{
    int64_t index[RESTRIDE_MAX_RANK];

    memcpy(index, at, (size_t)rank * sizeof *index);
    switch (c->operation) {
    case FILL:
        return NULL;
    case PAD:
        for (int k = 0; k < rank; k++)
            if ((index[k] = padded_index(at[k], c->before[k], others->sizes[k], c->mode)) < 0)
                return NULL;
        break;
    case CONCAT:
    case SPLIT:
        while (index[c->dim] >= others->sizes[c->dim])
            index[c->dim] -= others++->sizes[c->dim];
        break;
    case TAKE:
    case PUT:
        if ((index[c->dim] = c->indices[at[c->dim]]) == RESTRIDE_FILL_INDEX)
            return NULL;
        index[c->dim] += index[c->dim] < 0 ? others->sizes[c->dim] : 0;
        break;
    default:
        for (int i = 0; i < c->tiled_count; i++) {
            const int dim = c->tiled[i], inner = others->rank + i;
            index[dim] = at[dim] * c->dsts->sizes[inner] + at[inner];
            if (index[dim] >= others->sizes[dim])
                return NULL;
        }
    }
    return element(others, index);
}

static void gather(const struct assembly *c)
{
    const restride_tensor *const dst = c->dsts;
    int64_t at[RESTRIDE_MAX_RANK] = {0};

    for (bool more = has_elements(dst); more; more = next_index(at, dst)) {
        const void *const from = counterpart(c, c->srcs, at, dst->rank);
        if (from || c->value)
            memcpy(element(dst, at), from ? from : c->value, dst->elem_size);
        else
            memset(element(dst, at), 0, dst->elem_size);
    }
}

/* Stores those of the source's elements whose index on `dim` is from `low` to before `high`. */
static void scatter(const struct assembly *c, int64_t low, int64_t high)
{
    const restride_tensor *const src = c->srcs;
    int64_t at[RESTRIDE_MAX_RANK] = {0};

    for (bool more = has_elements(src); more; more = next_index(at, src))
        if (at[c->dim] >= low && at[c->dim] < high)
            memcpy(counterpart(c, c->dsts, at, src->rank), element(src, at), src->elem_size);
}

/* In the destination's index order, which shows if it overlaps itself. */
static void unpack(const struct assembly *c)
{
    const restride_tensor *const dst = c->dsts;
    int64_t at[RESTRIDE_MAX_RANK] = {0}, index[RESTRIDE_MAX_RANK];

    for (bool more = has_elements(dst); more; more = next_index(at, dst)) {
        memcpy(index, at, sizeof index);
        for (int i = 0; i < c->tiled_count; i++) {
            index[c->tiled[i]] = at[c->tiled[i]] / c->srcs->sizes[dst->rank + i];
            index[dst->rank + i] = at[c->tiled[i]] % c->srcs->sizes[dst->rank + i];
        }
        memcpy(element(dst, at), element(c->srcs, index), dst->elem_size);
    }
}

void naive_assembly(const struct assembly *c)
{
    int64_t start = 0;

    if (c->operation == UNPACK)
        unpack(c);
    else if (c->operation == PUT)
        scatter(c, 0, INT64_MAX);
    else if (c->operation != SPLIT)
        gather(c);
    for (int i = 0; c->operation == SPLIT && i < c->dst_count; start += c->dsts[i++].sizes[c->dim])
        scatter(c, start, start + c->dsts[i].sizes[c->dim]);
}
