/* A memref type as a value, and arithmetic on numbers that may be `?`. */
#ifndef RSD_TYPES_TYPE_H
#define RSD_TYPES_TYPE_H

#include <stdbool.h>

#include <restride/memref_type.h>

#include "src/types/text.h"

enum { RSD_MAX_SPELLING = 1023 };

struct restride_memref_type {
    int rank;       /* or RESTRIDE_UNRANKED */
    bool strided;   /* it spells a layout; if not, the offset is 0 and the strides are unused */
    bool is_tensor; /* it was written as one */
    int64_t offset;
    int64_t sizes[RESTRIDE_MAX_RANK];
    int64_t strides[RESTRIDE_MAX_RANK];
    char element[RSD_MAX_SPELLING + 1];
    char memory_space[RSD_MAX_SPELLING + 1];
    char map[RSD_MAX_SPELLING + 1]; /* a layout that no strides describe; they are then all `?` */
    const char *text;               /* only in a published type */
};

static inline bool rsd_is_static(int64_t number)
{
    return number != RESTRIDE_DYNAMIC;
}

bool rsd_all_static(int count, const int64_t *numbers);

/* The last of `length` sizes that is not a static 1, or else the first. */
static inline int rsd_innermost_member(int length, const int64_t *sizes)
{
    int inner = length - 1;
    while (inner > 0 && sizes[inner] == 1)
        inner--;
    return inner;
}

/* 0 * ? is 0, and any other product with ? is ?. False if it does not fit. */
bool rsd_multiply_dynamic(int64_t *product, int64_t a, int64_t b);

/* The number of elements, which is `?` if any size is, even beside a 0. */
restride_status rsd_count_dynamic(int64_t *count, int rank, const int64_t *sizes);

/* Checks sizes that come from a caller, who may also give RESTRIDE_UNRANKED. */
restride_status rsd_check_dynamic_sizes(int rank, const int64_t *sizes);

/* Starts a type with no layout, and with the element type and memory space of `like`. */
void rsd_type_start(restride_memref_type *type, const restride_memref_type *like, int rank,
                    const int64_t *sizes);

/* As MLIR sees it: no layout, or strided<[1]>. */
bool rsd_type_is_identity(const restride_memref_type *type);

bool rsd_types_equal(const restride_memref_type *a, const restride_memref_type *b);

void rsd_append_type(struct rsd_text *text, const restride_memref_type *type);
struct rsd_brief rsd_type_text(const restride_memref_type *type);

/* A copy on the heap, with its text, for restride_memref_type_destroy(). */
restride_status rsd_type_publish(restride_memref_type **out, const restride_memref_type *type);

#endif
