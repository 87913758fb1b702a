#include "bench/reference.h"

#include <stdlib.h>

#include "bench/elements.h"
#include "bench/nest.h"

enum { HALF_BYTE = -1, ANY_SIZE = 0 };

ALWAYS_INLINE void copy_element(const struct operands *operands, struct offsets at, int variant)
{
    const int64_t size = variant == ANY_SIZE ? (int64_t)operands->elem_size : variant;

    if (size == HALF_BYTE)
        store_code(operands->dst, at.dst, 4, load_code(operands->src, at.src, 4));
    else
        memcpy(operands->dst + at.dst * size, operands->src + at.src * size, (size_t)size);
}

/* A constant size turns memcpy() into a move or a few, as it would be in a user's own loop. */
static void copy_inner_loops(struct operands operands, const struct loop *loops, struct offsets at)
{
#define SIZE(size)                                                                                 \
    case (size_t)(size):                                                                           \
        run_inner_loops(operands, loops, at, copy_element, size);                                  \
        break;
#define SIZES_4(base) SIZE((base) + 1) SIZE((base) + 2) SIZE((base) + 3) SIZE((base) + 4)
#define SIZES_16(base) SIZES_4(base) SIZES_4((base) + 4) SIZES_4((base) + 8) SIZES_4((base) + 12)
#define SIZES SIZE(HALF_BYTE) SIZES_16(0) SIZES_16(16) SIZES_16(32) SIZES_16(48)

    switch (operands.elem_size) {
        SIZES
    default:
        run_inner_loops(operands, loops, at, copy_element, ANY_SIZE);
    }
}

static struct operands operands_of(const restride_tensor *dst, const restride_tensor *src)
{
    return (struct operands){dst->data, src->data, .elem_size = src->elem_size};
}

void reference_copy(const restride_tensor *dst, const restride_tensor *src)
{
    nest_run(dst, src, NULL, operands_of(dst, src), copy_inner_loops);
}

static int64_t offset_of(const restride_tensor *tensor, const int64_t *index)
{
    int64_t offset = tensor->offset;

    for (int k = 0; k < tensor->rank; k++)
        offset += index[k] * tensor->strides[k];
    return offset;
}

/* Returns false after the last. */
static bool next_index(int64_t *index, const restride_tensor *tensor)
{
    for (int k = tensor->rank - 1; k >= 0; index[k--] = 0)
        if (++index[k] < tensor->sizes[k])
            return true;
    return false;
}

/* Turns an index of the side that is whole into one of the other side, and returns the tensor that
 * it is in. NULL stands for the operation's value. */
static const restride_tensor *counterpart(const restride_operation *op,
                                          const restride_tensor *other, int64_t *index)
{
    for (int k = 0; op->kind == RESTRIDE_OPERATION_PAD && k < other->rank; k++) {
        index[k] -= op->before[k];
        if (op->mode == RESTRIDE_PAD_REFLECT)
            index[k] = other->sizes[k] - 1 - llabs(other->sizes[k] - 1 - llabs(index[k]));
    }
    for (int i = 0; op->kind == RESTRIDE_OPERATION_PACK && i < op->count; i++)
        index[op->dims[i]] =
            index[op->dims[i]] * op->dst->sizes[other->rank + i] + index[other->rank + i];
    if (op->kind == RESTRIDE_OPERATION_CONCAT || op->kind == RESTRIDE_OPERATION_SPLIT)
        while (index[op->dim] >= other->sizes[op->dim])
            index[op->dim] -= other++->sizes[op->dim];
    if (op->indices)
        index[op->dim] = op->indices[index[op->dim]];
    for (int k = 0; k < other->rank; k++)
        if (index[k] < 0 || index[k] >= other->sizes[k])
            return NULL;
    return op->kind == RESTRIDE_OPERATION_FILL ? NULL : other;
}

void reference_assemble(const restride_operation *op)
{
    const bool scatters =
        op->kind == RESTRIDE_OPERATION_SPLIT || op->kind == RESTRIDE_OPERATION_PUT;
    const restride_tensor *const whole = scatters ? op->src : op->dst;
    const restride_tensor value = {(void *)op->value, .elem_size = whole->elem_size};
    int64_t at[RESTRIDE_MAX_RANK] = {0}, index[RESTRIDE_MAX_RANK];

    do {
        memcpy(index, at, (size_t)whole->rank * sizeof *at);

        const restride_tensor *const found = counterpart(op, scatters ? op->dst : op->src, index);
        const restride_tensor *const other = found ? found : &value;
        const restride_tensor *const dst = scatters ? other : whole, *const src =
                                                                         scatters ? whole : other;
        const struct operands operands = operands_of(dst, src);
        copy_element(&operands,
                     (struct offsets){offset_of(dst, scatters ? index : at),
                                      offset_of(src, scatters ? at : index), 0},
                     ANY_SIZE);
    } while (next_index(at, whole));
}
