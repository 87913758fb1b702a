/* Memref and tensor types: their sizes and layouts. */
#include "src/types/parse.h"

restride_status rsd_count_one_more(int *count, struct rsd_scanner *scanner, const char *what)
{
    if (*count == RESTRIDE_MAX_RANK)
        return RSD_SCAN_FAIL(scanner, rsd_scan_next(scanner), "there are more than %d %s",
                             RESTRIDE_MAX_RANK, what);
    ++*count;
    return RESTRIDE_OK;
}

static restride_status parse_sizes(restride_memref_type *type, struct rsd_scanner *scanner)
{
    if (rsd_scan_accept(scanner, "*")) {
        type->rank = RESTRIDE_UNRANKED;
        return rsd_scan_expect(scanner, "x");
    }
    while (rsd_is_digit(*rsd_scan_next(scanner)) || *scanner->at == '?') {
        RSD_TRY(rsd_count_one_more(&type->rank, scanner, "dimensions"));
        type->sizes[type->rank - 1] = RESTRIDE_DYNAMIC;
        if (!rsd_scan_accept(scanner, "?"))
            RSD_TRY(rsd_scan_decimal(&type->sizes[type->rank - 1], scanner));
        RSD_TRY(rsd_scan_expect(scanner, "x"));
    }
    if (*scanner->at == '-')
        return RSD_SCAN_FAIL(scanner, scanner->at, "a size is not negative; an unknown one is ?");
    return RESTRIDE_OK;
}

static restride_status parse_number(int64_t *out, struct rsd_scanner *scanner)
{
    *out = RESTRIDE_DYNAMIC;
    return rsd_scan_accept(scanner, "?") ? RESTRIDE_OK : rsd_scan_integer(out, scanner);
}

struct stride_list {
    int count;
    int64_t *strides;
};

static restride_status parse_stride(void *context, struct rsd_scanner *scanner)
{
    struct stride_list *const list = context;

    RSD_TRY(rsd_count_one_more(&list->count, scanner, "strides"));
    return parse_number(&list->strides[list->count - 1], scanner);
}

static restride_status parse_strides(restride_memref_type *type, struct rsd_scanner *scanner)
{
    const char *const place = rsd_scan_next(scanner);
    struct stride_list list = {0, type->strides};

    RSD_TRY(rsd_scan_list(scanner, "[", "]", parse_stride, &list));
    if (list.count != type->rank)
        return RSD_SCAN_FAIL(scanner, place, "the type has rank %d, but the strides number %d",
                             type->rank, list.count);
    type->strided = true;
    return RESTRIDE_OK;
}

static restride_status parse_offset(restride_memref_type *type, struct rsd_scanner *scanner)
{
    RSD_TRY(rsd_scan_expect(scanner, "offset"));
    RSD_TRY(rsd_scan_expect(scanner, ":"));
    return parse_number(&type->offset, scanner);
}

/* strided<[8, 1], offset: 3> */
static restride_status parse_strided(restride_memref_type *type, struct rsd_scanner *scanner)
{
    RSD_TRY(rsd_scan_expect(scanner, "<"));
    RSD_TRY(parse_strides(type, scanner));
    if (rsd_scan_accept(scanner, ","))
        RSD_TRY(parse_offset(type, scanner));
    return rsd_scan_expect(scanner, ">");
}

/* offset: 3, strides: [8, 1] */
static restride_status parse_older_layout(restride_memref_type *type, struct rsd_scanner *scanner)
{
    RSD_TRY(parse_offset(type, scanner));
    RSD_TRY(rsd_scan_expect(scanner, ","));
    RSD_TRY(rsd_scan_expect(scanner, "strides"));
    RSD_TRY(rsd_scan_expect(scanner, ":"));
    return parse_strides(type, scanner);
}

/* After the element type and a comma: a layout, a memory space, or both. */
static restride_status parse_attributes(restride_memref_type *type, struct rsd_scanner *scanner)
{
    const struct rsd_word word = rsd_scan_word(scanner);
    const bool strided = rsd_word_is(word, "strided"), affine = rsd_word_is(word, "affine_map");

    if (!strided && !affine) {
        scanner->at = word.chars;
        if (!rsd_word_is(word, "offset"))
            return rsd_parse_memory_space(type, scanner);
    }
    if (type->rank == RESTRIDE_UNRANKED)
        return RSD_SCAN_FAIL(scanner, word.chars, "an unranked memref has no layout");
    RSD_TRY(strided  ? parse_strided(type, scanner)
            : affine ? rsd_parse_affine_map(type, scanner)
                     : parse_older_layout(type, scanner));
    return rsd_scan_accept(scanner, ",") ? rsd_parse_memory_space(type, scanner) : RESTRIDE_OK;
}

void rsd_assume_any_layout(restride_memref_type *type)
{
    type->strided = true;
    type->offset = RESTRIDE_DYNAMIC;
    for (int k = 0; k < type->rank; k++)
        type->strides[k] = RESTRIDE_DYNAMIC;
}

restride_status rsd_parse_type(restride_memref_type *type, struct rsd_scanner *scanner)
{
    *type = (restride_memref_type){.is_tensor = rsd_scan_accept_word(scanner, "tensor")};
    if (!type->is_tensor && !rsd_scan_accept_word(scanner, "memref"))
        return RSD_SCAN_EXPECTED(scanner, "memref<...> or tensor<...>");

    RSD_TRY(rsd_scan_open(scanner, "<"));
    RSD_TRY(parse_sizes(type, scanner));
    RSD_TRY(rsd_parse_element(type, scanner));
    if (rsd_scan_accept(scanner, ",")) {
        if (type->is_tensor)
            return RSD_SCAN_FAIL(scanner, rsd_scan_next(scanner),
                                 "a tensor has no layout, and an encoding is not supported; "
                                 "give the memref type of its buffer");
        RSD_TRY(parse_attributes(type, scanner));
    }
    if (type->is_tensor && type->rank != RESTRIDE_UNRANKED)
        rsd_assume_any_layout(type);
    return rsd_scan_close(scanner, ">");
}

static restride_status parse_whole(restride_memref_type *type, const char *text,
                                   restride_status (*parse)(restride_memref_type *,
                                                            struct rsd_scanner *))
{
    struct rsd_scanner scanner;

    RSD_TRY(rsd_scan_start(&scanner, text));
    RSD_TRY(parse(type, &scanner));
    return rsd_scan_end(&scanner);
}

restride_status restride_memref_type_parse(restride_memref_type **out, const char *text)
{
    restride_memref_type type;

    RSD_REQUIRE(out);
    RSD_TRY(parse_whole(&type, text, rsd_parse_type));
    return rsd_type_publish(out, &type);
}

restride_status restride_memref_type_create(restride_memref_type **out, int rank,
                                            const int64_t *sizes, const int64_t *strides,
                                            int64_t offset, const char *element,
                                            const char *memory_space)
{
    restride_memref_type type = {.rank = rank, .strided = strides != NULL, .offset = offset};

    RSD_REQUIRE(out);
    RSD_REQUIRE(element);
    RSD_TRY(rsd_check_dynamic_sizes(rank, sizes));
    if (strides && rank == RESTRIDE_UNRANKED)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "an unranked memref has no layout");
    if (!strides && offset != 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the offset is %s, but strides is NULL",
                        rsd_number_text(offset).text);
    for (int k = 0; k < rank; k++) {
        type.sizes[k] = sizes[k];
        type.strides[k] = strides ? strides[k] : 0;
    }
    RSD_TRY(parse_whole(&type, element, rsd_parse_element));
    if (memory_space && *memory_space)
        RSD_TRY(parse_whole(&type, memory_space, rsd_parse_memory_space));
    return rsd_type_publish(out, &type);
}
