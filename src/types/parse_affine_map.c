/* Layouts written as affine maps. Only the identity, and one linear result, have strides. */
#include <string.h>

#include "src/base/arithmetic.h"
#include "src/types/parse.h"

/* The dimensions, and a symbol for each stride and for the offset. */
enum { MAX_NAMES = 2 * RESTRIDE_MAX_RANK + 1 };

/* terms[0] + sum(terms[1 + k] * dimension k). Whatever a symbol went into is `?`. */
enum { TERMS = 1 + RESTRIDE_MAX_RANK };
struct linear {
    int64_t terms[TERMS];
};

struct map {
    struct rsd_word names[MAX_NAMES];
    int name_count, dim_count, result_count;
    bool identity; /* so far, result k is dimension k */
    struct linear result;
    struct rsd_word division; /* the first floordiv, ceildiv or mod, after which `result` is junk */
};

static int find_name(const struct map *map, struct rsd_word word)
{
    for (int k = 0; k < map->name_count; k++)
        if (map->names[k].length == word.length &&
            memcmp(map->names[k].chars, word.chars, (size_t)word.length) == 0)
            return k;
    return -1;
}

static restride_status declare_name(void *context, struct rsd_scanner *scanner)
{
    struct map *const map = context;
    const struct rsd_word word = rsd_scan_word(scanner);

    if (!word.length)
        return RSD_SCAN_EXPECTED(scanner, "a name");
    if (find_name(map, word) >= 0)
        return RSD_SCAN_FAIL(scanner, word.chars, "this name is declared twice");
    if (map->name_count == MAX_NAMES)
        return RSD_SCAN_FAIL(scanner, word.chars, "a map has at most %d dimensions and symbols",
                             MAX_NAMES);
    map->names[map->name_count++] = word;
    return RESTRIDE_OK;
}

static restride_status overflow_at(struct rsd_scanner *scanner, const char *place)
{
    rsd_scan_set_error(scanner, place, "this arithmetic overflows 64 bits");
    return RESTRIDE_ERR_OVERFLOW;
}

static bool is_constant(const struct linear *value)
{
    for (int k = 1; k < TERMS; k++)
        if (value->terms[k] != 0)
            return false;
    return true;
}

static bool scale(struct linear *value, int64_t factor)
{
    bool fits = true;
    for (int k = 0; k < TERMS; k++)
        fits &= rsd_multiply_dynamic(&value->terms[k], value->terms[k], factor);
    return fits;
}

static bool add(struct linear *sum, const struct linear *value)
{
    bool fits = true;
    for (int k = 0; k < TERMS; k++) {
        int64_t *const term = &sum->terms[k];
        if (rsd_is_static(*term) && rsd_is_static(value->terms[k]))
            fits &= rsd_add(term, *term, value->terms[k]) && rsd_is_static(*term);
        else
            *term = RESTRIDE_DYNAMIC;
    }
    return fits;
}

static restride_status parse_sum(struct linear *out, struct map *map, struct rsd_scanner *scanner);

static restride_status parse_name(struct linear *out, struct map *map, struct rsd_scanner *scanner)
{
    const struct rsd_word word = rsd_scan_word(scanner);
    const int index = find_name(map, word);

    if (index < 0) {
        scanner->at = word.chars;
        return RSD_SCAN_EXPECTED(scanner, "a number, or a dimension or symbol of the map");
    }
    if (index < map->dim_count)
        out->terms[1 + index] = 1;
    else
        out->terms[0] = RESTRIDE_DYNAMIC;
    return RESTRIDE_OK;
}

static restride_status parse_factor(struct linear *out, struct map *map,
                                    struct rsd_scanner *scanner)
{
    int64_t sign = 1;

    *out = (struct linear){{0}};
    while (rsd_scan_accept(scanner, "-"))
        sign = -sign;
    if (rsd_is_digit(*scanner->at)) {
        RSD_TRY(rsd_scan_integer(&out->terms[0], scanner));
    } else if (*scanner->at == '(') {
        RSD_TRY(rsd_scan_open(scanner, "("));
        RSD_TRY(parse_sum(out, map, scanner));
        RSD_TRY(rsd_scan_close(scanner, ")"));
    } else {
        RSD_TRY(parse_name(out, map, scanner));
    }
    scale(out, sign);
    return RESTRIDE_OK;
}

static bool accept_division(struct map *map, struct rsd_scanner *scanner)
{
    const struct rsd_word word = rsd_scan_word(scanner);
    const bool divides =
        rsd_word_is(word, "floordiv") || rsd_word_is(word, "ceildiv") || rsd_word_is(word, "mod");

    if (!divides)
        scanner->at = word.chars;
    else if (!map->division.length)
        map->division = word;
    return divides;
}

static restride_status parse_product(struct linear *out, struct map *map,
                                     struct rsd_scanner *scanner)
{
    RSD_TRY(parse_factor(out, map, scanner));
    for (;;) {
        const char *const place = rsd_scan_next(scanner);
        struct linear other;

        if (!rsd_scan_accept(scanner, "*") && !accept_division(map, scanner))
            return RESTRIDE_OK;
        RSD_TRY(parse_factor(&other, map, scanner));
        if (*place != '*')
            continue;

        const int64_t factor = is_constant(&other) ? other.terms[0] : out->terms[0];
        if (!is_constant(&other)) {
            if (!is_constant(out))
                return RSD_SCAN_FAIL(scanner, place, "a product of dimensions is not linear");
            *out = other;
        }
        if (!scale(out, factor))
            return overflow_at(scanner, place);
    }
}

static restride_status parse_sum(struct linear *out, struct map *map, struct rsd_scanner *scanner)
{
    RSD_TRY(parse_product(out, map, scanner));
    while (*rsd_scan_next(scanner) == '+' || *scanner->at == '-') {
        const char *const place = scanner->at;
        struct linear other;

        rsd_scan_accept(scanner, "+"); /* A minus goes with the next factor. */
        RSD_TRY(parse_product(&other, map, scanner));
        if (!add(out, &other))
            return overflow_at(scanner, place);
    }
    return RESTRIDE_OK;
}

static restride_status parse_result(void *context, struct rsd_scanner *scanner)
{
    struct map *const map = context;

    RSD_TRY(rsd_count_one_more(&map->result_count, scanner, "results"));
    RSD_TRY(parse_sum(&map->result, map, scanner));
    for (int k = 0; k < TERMS; k++)
        map->identity &= map->result.terms[k] == (k == map->result_count);
    return RESTRIDE_OK;
}

/* `scanner` stands before the map. */
static restride_status keep_as_text(restride_memref_type *type, struct rsd_scanner *scanner)
{
    struct rsd_text text = RSD_TEXT_IN(type->map);
    const char *const start = rsd_scan_next(scanner);

    rsd_assume_any_layout(type);
    RSD_TRY(rsd_scan_opaque(&text, scanner));
    return rsd_check_length(&text, scanner, start, "map");
}

restride_status rsd_parse_affine_map(restride_memref_type *type, struct rsd_scanner *scanner)
{
    struct map map = {.identity = true};
    const char *const start = scanner->at;

    RSD_TRY(rsd_scan_expect(scanner, "<"));
    const char *const dims = rsd_scan_next(scanner);
    RSD_TRY(rsd_scan_list(scanner, "(", ")", declare_name, &map));
    map.dim_count = map.name_count;
    if (map.dim_count != type->rank)
        return RSD_SCAN_FAIL(scanner, dims,
                             "the type has rank %d, but the map's dimensions number %d", type->rank,
                             map.dim_count);
    if (*rsd_scan_next(scanner) == '[')
        RSD_TRY(rsd_scan_list(scanner, "[", "]", declare_name, &map));

    RSD_TRY(rsd_scan_expect(scanner, "->"));
    RSD_TRY(rsd_scan_list(scanner, "(", ")", parse_result, &map));
    RSD_TRY(rsd_scan_expect(scanner, ">"));
    if (map.identity && map.result_count == type->rank && !map.division.length)
        return RESTRIDE_OK;
    if (map.result_count != 1) {
        scanner->at = start;
        return keep_as_text(type, scanner);
    }
    /* MLIR may simplify it to strides, or not. */
    if (map.division.length)
        return RSD_SCAN_FAIL(scanner, map.division.chars, "a layout with %.*s is not linear",
                             map.division.length, map.division.chars);
    type->strided = true;
    type->offset = map.result.terms[0];
    memcpy(type->strides, map.result.terms + 1, sizeof type->strides);
    return RESTRIDE_OK;
}
