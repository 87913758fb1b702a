#include "tests/convert/operands.h"

#include <stdlib.h>
#include <string.h>

restride_tensor random_sizes(uint64_t *seed, int64_t most_elements)
{
    restride_tensor shape = {.rank = (int)random_between(seed, 0, 4)};
    const bool even = random_next(seed) % 2;
    const int first = (int)random_between(seed, 0, 3);

    most_elements /= PICK(seed, 1, 8, 8, 8, 32, 32, 32, 32);
    for (int i = 0; i < shape.rank; i++) {
        int64_t size = random_next(seed) % 3 ? random_between(seed, 1, PICK(seed, 4, 20, 150, 900))
                                             : PICK(seed, 16, 32, 64, 96, 128, 256);
        size = size < most_elements ? size : most_elements;
        size += even && size > 1 ? size % 2 : 0;
        shape.sizes[(first + i) % shape.rank] = size;
        most_elements = most_elements / size + (most_elements < size);
    }
    return shape;
}

/* Returns how many elements its span holds. */
static int64_t lay_out(uint64_t *seed, restride_tensor *tensor, bool is_source)
{
    const bool is_plain = random_next(seed) % 2;
    int order[RESTRIDE_MAX_RANK];
    int64_t span = 1;

    for (int k = 0; k < tensor->rank; k++)
        order[k] = tensor->rank - 1 - k;
    for (int k = random_next(seed) % 2 ? tensor->rank - 1 : 0; k > 0; k--) {
        const int other = (int)random_between(seed, 0, k), dim = order[other];
        order[other] = order[k];
        order[k] = dim;
    }
    tensor->offset = is_plain ? 0 : random_between(seed, 0, 3);
    for (int i = 0; i < tensor->rank; i++) {
        const int k = order[i], feature = is_plain ? 0 : (int)random_between(seed, 0, 11);
        const int64_t stride = feature == 1 || feature == 2 ? span + feature
                               : feature == 3 && is_source  ? 0
                               : feature == 4               ? (span + 1) / 2
                                                            : span;
        const bool descends = feature == 5 || feature == 6;
        tensor->strides[k] = descends ? -stride : stride;
        tensor->offset += descends ? (tensor->sizes[k] - 1) * stride : 0;
        span += (tensor->sizes[k] - 1) * stride;
    }
    return span + (is_plain ? 0 : 3);
}

struct operand make_operand(uint64_t *seed, restride_type type, const restride_tensor *shape,
                            bool is_source)
{
    struct operand operand = {.tensor = *shape, .type = type};

    operand.size = bytes_of(type, lay_out(seed, &operand.tensor, is_source));
    operand.buffer = guarded_map(operand.size, random_next(seed) % 2);
    operand.tensor.elem_size = types[type].size;
    operand.tensor.data = operand.buffer.bytes;
    random_fill(seed, operand.buffer.bytes, operand.size);
    return operand;
}

void free_operand(struct operand *operand)
{
    guarded_unmap(&operand->buffer);
}

int64_t capacity_of(const struct operand *operand)
{
    return (int64_t)operand->size * 8 / types[operand->type].bits;
}

int64_t offset_of(const restride_tensor *tensor, int64_t flat)
{
    int64_t offset = tensor->offset;

    for (int k = tensor->rank - 1; k >= 0; flat /= tensor->sizes[k--])
        offset += flat % tensor->sizes[k] * tensor->strides[k];
    return offset;
}

unsigned char *snapshot(const struct operand *operand)
{
    unsigned char *const bytes = malloc(operand->size);

    assert_non_null(bytes);
    return memcpy(bytes, operand->buffer.bytes, operand->size);
}

void assert_holds(const struct operand *dst, unsigned char *expected, const struct operand *src)
{
    for (size_t at = 0; at < dst->size; at++) {
        if (dst->buffer.bytes[at] != expected[at]) {
            print_tensor("dst", &dst->tensor);
            print_tensor("src", &src->tensor);
            fail_msg("%s to %s: byte %zu is %#x, not %#x", types[src->type].name,
                     types[dst->type].name, at, dst->buffer.bytes[at], expected[at]);
        }
    }
    free(expected);
}

restride_options random_options(uint64_t *seed)
{
    return (restride_options){.max_threads = (int)random_between(seed, 1, 3),
                              .max_isa = tested_isa,
                              .tuning = random_tuning(seed)};
}
