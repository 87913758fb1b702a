#include "src/types/type.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/layout/strides.h"

bool rsd_all_static(int count, const int64_t *numbers)
{
    for (int k = 0; k < count; k++)
        if (!rsd_is_static(numbers[k]))
            return false;
    return true;
}

bool rsd_multiply_dynamic(int64_t *product, int64_t a, int64_t b)
{
    if (rsd_is_static(a) && rsd_is_static(b))
        return rsd_multiply(product, a, b) && rsd_is_static(*product);
    *product = a == 0 || b == 0 ? 0 : RESTRIDE_DYNAMIC;
    return true;
}

restride_status rsd_count_dynamic(int64_t *count, int rank, const int64_t *sizes)
{
    *count = RESTRIDE_DYNAMIC;
    if (rsd_all_static(rank, sizes) && !rsd_count_elements(count, rank, sizes))
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW, "the product of %s overflows 64 bits",
                        rsd_sizes_text(rank, sizes).text);
    return RESTRIDE_OK;
}

restride_status rsd_check_dynamic_sizes(int rank, const int64_t *sizes)
{
    if (rank < RESTRIDE_UNRANKED || rank > RESTRIDE_MAX_RANK)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the rank is %d; it must be 0 to %d", rank,
                        RESTRIDE_MAX_RANK);
    if (rank > 0)
        RSD_REQUIRE(sizes);
    for (int k = 0; k < rank; k++)
        if (sizes[k] < 0 && rsd_is_static(sizes[k]))
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                            "dimension %d has negative size %" PRId64
                            "; an unknown one is RESTRIDE_DYNAMIC",
                            k, sizes[k]);
    return RESTRIDE_OK;
}

void rsd_type_start(restride_memref_type *type, const restride_memref_type *like, int rank,
                    const int64_t *sizes)
{
    *type = *like;
    type->rank = rank;
    type->strided = type->is_tensor = false;
    type->offset = 0;
    *type->map = '\0';
    type->text = NULL;
    for (int k = 0; k < rank; k++)
        type->sizes[k] = sizes[k];
}

bool rsd_type_is_identity(const restride_memref_type *type)
{
    return !type->strided || (type->rank == 1 && type->strides[0] == 1 && type->offset == 0);
}

bool rsd_types_equal(const restride_memref_type *a, const restride_memref_type *b)
{
    if (a->rank != b->rank || a->strided != b->strided || a->offset != b->offset ||
        strcmp(a->map, b->map) != 0)
        return false;
    for (int k = 0; k < a->rank; k++)
        if (a->sizes[k] != b->sizes[k] || (a->strided && a->strides[k] != b->strides[k]))
            return false;
    return strcmp(a->element, b->element) == 0 && strcmp(a->memory_space, b->memory_space) == 0;
}

void rsd_append_type(struct rsd_text *text, const restride_memref_type *type)
{
    rsd_append(text, "memref<%s", type->rank == RESTRIDE_UNRANKED ? "*" : "");
    rsd_append_numbers(text, type->rank, type->sizes, "x");
    rsd_append(text, "%s%s", type->rank ? "x" : "", type->element);
    if (*type->map) {
        rsd_append(text, ", affine_map%s", type->map);
    } else if (type->strided) {
        rsd_append(text, ", strided<[");
        rsd_append_numbers(text, type->rank, type->strides, ", ");
        rsd_append(text, "]");
        if (type->offset != 0)
            rsd_append(text, ", offset: %s", rsd_number_text(type->offset).text);
        rsd_append(text, ">");
    }
    rsd_append(text, "%s%s>", *type->memory_space ? ", " : "", type->memory_space);
}

struct rsd_brief rsd_type_text(const restride_memref_type *type)
{
    struct rsd_brief brief;
    struct rsd_text text = RSD_TEXT_IN(brief.text);

    rsd_append_type(&text, type);
    rsd_mark_if_cut(&text);
    return brief;
}

restride_status rsd_type_publish(restride_memref_type **out, const restride_memref_type *type)
{
    struct rsd_text counted = {0};

    rsd_append_type(&counted, type);
    restride_memref_type *const copy = malloc(sizeof *copy + counted.length + 1);
    if (!copy)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a type");

    struct rsd_text text = {(char *)(copy + 1), counted.length + 1, 0};
    rsd_append_type(&text, type);
    *copy = *type;
    copy->text = text.chars;
    *out = copy;
    return RESTRIDE_OK;
}

void restride_memref_type_destroy(restride_memref_type *type)
{
    free(type);
}

const char *restride_memref_type_text(const restride_memref_type *type)
{
    return type->text;
}

int restride_memref_type_rank(const restride_memref_type *type)
{
    return type->rank;
}

const int64_t *restride_memref_type_sizes(const restride_memref_type *type)
{
    return type->sizes;
}

const int64_t *restride_memref_type_strides(const restride_memref_type *type)
{
    return type->strided ? type->strides : NULL;
}

int64_t restride_memref_type_offset(const restride_memref_type *type)
{
    return type->offset;
}

const char *restride_memref_type_element(const restride_memref_type *type)
{
    return type->element;
}

const char *restride_memref_type_memory_space(const restride_memref_type *type)
{
    return type->memory_space;
}
