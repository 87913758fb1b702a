/* Element types and memory spaces. Reshaping only carries them through, so they stay text. */
#include <inttypes.h>
#include <string.h>

#include "src/types/parse.h"

enum { MAX_INTEGER_WIDTH = (1 << 24) - 1 };

static bool is_float(struct rsd_word word)
{
    static const char names[][16] = {
        "f16",        "bf16",       "tf32",          "f32",      "f64",       "f80",
        "f128",       "f8E5M2",     "f8E4M3",        "f8E3M4",   "f8E8M0FNU", "f8E4M3FN",
        "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f6E2M3FN", "f6E3M2FN",  "f4E2M1FN"};

    for (size_t k = 0; k < sizeof names / sizeof names[0]; k++)
        if (rsd_word_is(word, names[k]))
            return true;
    return false;
}

/* The length of the i, si or ui before a width, or 0 if the word is no integer type. */
static int integer_prefix(struct rsd_word word)
{
    const int sign = *word.chars == 's' || *word.chars == 'u', digits = word.length - sign - 1;

    return digits > 0 && word.chars[sign] == 'i' &&
                   strspn(word.chars + sign + 1, "0123456789") == (size_t)digits
               ? sign + 1
               : 0;
}

static restride_status parse_number_type(struct rsd_text *out, struct rsd_scanner *scanner,
                                         const char *expected)
{
    const struct rsd_word word = rsd_scan_word(scanner);
    const int prefix = integer_prefix(word);
    int64_t width;

    if (is_float(word)) {
        rsd_append(out, "%.*s", word.length, word.chars);
        return RESTRIDE_OK;
    }
    scanner->at = word.chars + prefix;
    if (!prefix)
        return RSD_SCAN_EXPECTED(scanner, expected);
    RSD_TRY(rsd_scan_decimal(&width, scanner));
    if (width > MAX_INTEGER_WIDTH)
        return RSD_SCAN_FAIL(scanner, word.chars, "an integer has at most %d bits",
                             MAX_INTEGER_WIDTH);
    rsd_append(out, "%.*s%" PRId64, prefix, word.chars, width);
    return RESTRIDE_OK;
}

/* !dialect.type<...> or #dialect.attribute<...>. With neither dot nor brackets it is an alias. */
static restride_status parse_dialect_item(struct rsd_text *out, struct rsd_scanner *scanner)
{
    const char *const sigil = scanner->at++;
    const struct rsd_word name = rsd_scan_word(scanner);

    if (!name.length)
        return RSD_SCAN_EXPECTED(scanner, "a name");
    rsd_append(out, "%c%.*s", *sigil, name.length, name.chars);
    if (*rsd_scan_next(scanner) == '<')
        return rsd_scan_opaque(out, scanner);
    if (!memchr(name.chars, '.', (size_t)name.length))
        return RSD_SCAN_FAIL(scanner, sigil,
                             "%c%.*s is an alias; put its definition in its place, as mlir-opt "
                             "--mlir-print-local-scope does",
                             *sigil, name.length < 40 ? name.length : 40, name.chars);
    return RESTRIDE_OK;
}

static restride_status parse_scalar(struct rsd_text *out, struct rsd_scanner *scanner,
                                    const char *expected)
{
    if (*rsd_scan_next(scanner) == '!')
        return parse_dialect_item(out, scanner);
    if (!rsd_scan_accept_word(scanner, "index"))
        return parse_number_type(out, scanner, expected);
    rsd_append(out, "index");
    return RESTRIDE_OK;
}

/* <2x[4]xf32>, where brackets mark a scalable size. */
static restride_status parse_vector(struct rsd_text *out, struct rsd_scanner *scanner)
{
    RSD_TRY(rsd_scan_open(scanner, "<"));
    rsd_append(out, "vector<");
    while (rsd_is_digit(*rsd_scan_next(scanner)) || *scanner->at == '[') {
        const char *const place = scanner->at;
        const bool scalable = rsd_scan_accept(scanner, "[");
        int64_t size;

        RSD_TRY(rsd_scan_decimal(&size, scanner));
        if (size == 0)
            return RSD_SCAN_FAIL(scanner, place, "the sizes of a vector are positive");
        if (scalable)
            RSD_TRY(rsd_scan_expect(scanner, "]"));
        RSD_TRY(rsd_scan_expect(scanner, "x"));
        rsd_append(out, scalable ? "[%" PRId64 "]x" : "%" PRId64 "x", size);
    }
    RSD_TRY(parse_scalar(out, scanner, "a static size or a scalar type"));
    rsd_append(out, ">");
    return rsd_scan_close(scanner, ">");
}

static restride_status parse_complex(struct rsd_text *out, struct rsd_scanner *scanner)
{
    RSD_TRY(rsd_scan_open(scanner, "<"));
    rsd_append(out, "complex<");
    RSD_TRY(parse_number_type(out, scanner, "an integer or float type"));
    rsd_append(out, ">");
    return rsd_scan_close(scanner, ">");
}

static restride_status parse_inner_memref(struct rsd_text *out, struct rsd_scanner *scanner)
{
    restride_memref_type inner;

    RSD_TRY(rsd_parse_type(&inner, scanner));
    rsd_append_type(out, &inner);
    return RESTRIDE_OK;
}

restride_status rsd_check_length(const struct rsd_text *text, struct rsd_scanner *scanner,
                                 const char *start, const char *what)
{
    if (text->length > RSD_MAX_SPELLING)
        return RSD_SCAN_FAIL(scanner, start, "the %s is longer than %d bytes", what,
                             RSD_MAX_SPELLING);
    return RESTRIDE_OK;
}

restride_status rsd_parse_element(restride_memref_type *type, struct rsd_scanner *scanner)
{
    struct rsd_text text = RSD_TEXT_IN(type->element);
    const struct rsd_word word = rsd_scan_word(scanner);

    if (rsd_word_is(word, "vector")) {
        RSD_TRY(parse_vector(&text, scanner));
    } else if (rsd_word_is(word, "complex")) {
        RSD_TRY(parse_complex(&text, scanner));
    } else {
        scanner->at = word.chars;
        RSD_TRY(rsd_word_is(word, "memref") ? parse_inner_memref(&text, scanner)
                                            : parse_scalar(&text, scanner, "an element type"));
    }
    return rsd_check_length(&text, scanner, word.chars, "element type");
}

/* MLIR drops a space of 0, and the type i64. */
static restride_status parse_numbered_space(struct rsd_text *out, struct rsd_scanner *scanner)
{
    int64_t number;

    RSD_TRY(rsd_scan_integer(&number, scanner));
    rsd_append(out, "%" PRId64, number);
    if (rsd_scan_accept(scanner, ":")) {
        char *const suffix = out->chars + out->length;
        const struct rsd_word word = rsd_scan_word(scanner);
        const char *const expected = "an integer type";

        scanner->at = word.chars;
        if (!integer_prefix(word) && !rsd_word_is(word, "index"))
            return RSD_SCAN_EXPECTED(scanner, expected);
        rsd_append(out, " : ");
        RSD_TRY(parse_scalar(out, scanner, expected));
        if (strcmp(suffix, " : i64") == 0)
            *suffix = '\0';
    }
    if (number == 0)
        *out->chars = '\0';
    return RESTRIDE_OK;
}

restride_status rsd_parse_memory_space(restride_memref_type *type, struct rsd_scanner *scanner)
{
    struct rsd_text text = RSD_TEXT_IN(type->memory_space);
    const char *const start = rsd_scan_next(scanner);

    if (rsd_is_digit(*start) || *start == '-')
        RSD_TRY(parse_numbered_space(&text, scanner));
    else if (*start == '#')
        RSD_TRY(parse_dialect_item(&text, scanner));
    else if (*start == '"' || *start == '{')
        RSD_TRY(rsd_scan_opaque(&text, scanner));
    else
        return RSD_SCAN_EXPECTED(scanner,
                                 type->strided ? "a memory space" : "a layout or a memory space");
    return rsd_check_length(&text, scanner, start, "memory space");
}
