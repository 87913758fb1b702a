/* Tensors of any type, packed ones too, in random layouts between guard pages. */
#ifndef RESTRIDE_TESTS_CONVERT_OPERANDS_H
#define RESTRIDE_TESTS_CONVERT_OPERANDS_H

#include "tests/convert/reference.h"
#include "tests/support/layouts.h"

struct operand {
    restride_tensor tensor;
    restride_type type;
    struct guarded buffer;
    size_t size; /* of the buffer */
};

/* A rank and sizes. Most shapes are far below the limit. Half have only even sizes, which packed
 * types treat apart. */
restride_tensor random_sizes(uint64_t *seed, int64_t most_elements);

/* Its bytes are random. Only a source may repeat elements by a stride of 0. */
struct operand make_operand(uint64_t *seed, restride_type type, const restride_tensor *shape,
                            bool is_source);
void free_operand(struct operand *operand);

/* How many elements its buffer holds. */
int64_t capacity_of(const struct operand *operand);

/* Of the element at position `flat` in row-major index order, in elements from `data`. */
int64_t offset_of(const restride_tensor *tensor, int64_t flat);

/* A copy of the buffer, from malloc(). */
unsigned char *snapshot(const struct operand *operand);

/* Fails unless the buffer holds `expected`, which it frees. */
void assert_holds(const struct operand *dst, unsigned char *expected, const struct operand *src);

restride_options random_options(uint64_t *seed);

#endif
