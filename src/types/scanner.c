#include "src/types/scanner.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "src/base/arithmetic.h"

/* None of these depends on the locale. */
static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool continues_word(char c)
{
    return is_letter(c) || rsd_is_digit(c) || c == '$' || c == '.';
}

static bool is_printable(char c)
{
    return c >= ' ' && c <= '~';
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

restride_status rsd_scan_start(struct rsd_scanner *scanner, const char *text)
{
    *scanner = (struct rsd_scanner){text, text, 0};
    RSD_REQUIRE(text);
    if (strnlen(text, RSD_MAX_TEXT + 1) > RSD_MAX_TEXT)
        return RSD_SCAN_FAIL(scanner, text + RSD_MAX_TEXT, "the text is longer than %d bytes",
                             RSD_MAX_TEXT);
    return RESTRIDE_OK;
}

restride_status rsd_scan_end(struct rsd_scanner *scanner)
{
    return *rsd_scan_next(scanner) ? RSD_SCAN_EXPECTED(scanner, "the end") : RESTRIDE_OK;
}

int rsd_scan_column(const struct rsd_scanner *scanner)
{
    int column = 0;
    for (const char *c = scanner->at; c > scanner->text && c[-1] != '\n'; c--)
        column += (c[-1] & 0xc0) != 0x80;
    return column;
}

void rsd_scan_set_error(struct rsd_scanner *scanner, const char *place, const char *format, ...)
{
    char cause[300];
    va_list arguments;
    int line = 1;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    scanner->at = place;
    for (const char *c = scanner->text; c < place; c++)
        line += *c == '\n';
    if (line > 1)
        restride_set_error("line %d, column %d: %s", line, rsd_scan_column(scanner) + 1, cause);
    else
        restride_set_error("column %d: %s", rsd_scan_column(scanner) + 1, cause);
}

void rsd_scan_set_expected(struct rsd_scanner *scanner, const char *what)
{
    const char *const place = rsd_scan_next(scanner);
    const int length = (int)rsd_min(rsd_max(rsd_scan_word(scanner).length, 1), 40);

    if (!*place)
        rsd_scan_set_error(scanner, place, "expected %s, but the text ends", what);
    else if (is_printable(*place))
        rsd_scan_set_error(scanner, place, "expected %s, found '%.*s'", what, length, place);
    else
        rsd_scan_set_error(scanner, place, "expected %s, found byte 0x%02x", what,
                           (unsigned char)*place);
}

/* Pasted text also brings no-break spaces and byte order marks. */
const char *rsd_scan_next(struct rsd_scanner *scanner)
{
    for (;;) {
        if (is_one_of(*scanner->at, " \t\n\v\f\r"))
            scanner->at++;
        else if (starts_with(scanner->at, "\xc2\xa0"))
            scanner->at += 2;
        else if (starts_with(scanner->at, "\xef\xbb\xbf"))
            scanner->at += 3;
        else if (starts_with(scanner->at, "//"))
            scanner->at += strcspn(scanner->at, "\r\n");
        else
            return scanner->at;
    }
}

bool rsd_scan_accept(struct rsd_scanner *scanner, const char *token)
{
    if (!starts_with(rsd_scan_next(scanner), token))
        return false;
    scanner->at += strlen(token);
    return true;
}

restride_status rsd_scan_expect(struct rsd_scanner *scanner, const char *token)
{
    char quoted[16];

    if (rsd_scan_accept(scanner, token))
        return RESTRIDE_OK;
    snprintf(quoted, sizeof quoted, "'%s'", token);
    return RSD_SCAN_EXPECTED(scanner, quoted);
}

struct rsd_word rsd_scan_word(struct rsd_scanner *scanner)
{
    const char *const start = rsd_scan_next(scanner);

    if (is_letter(*start))
        while (continues_word(*scanner->at))
            scanner->at++;
    return (struct rsd_word){start, (int)(scanner->at - start)};
}

bool rsd_word_is(struct rsd_word word, const char *spelling)
{
    return strlen(spelling) == (size_t)word.length && starts_with(word.chars, spelling);
}

bool rsd_scan_accept_word(struct rsd_scanner *scanner, const char *spelling)
{
    const struct rsd_word word = rsd_scan_word(scanner);

    if (rsd_word_is(word, spelling))
        return true;
    scanner->at = word.chars;
    return false;
}

static int digit_value(char c)
{
    if (rsd_is_digit(c))
        return c - '0';
    return is_one_of(c, "abcdefABCDEF") ? (c | 0x20) - 'a' + 10 : 16;
}

static restride_status scan_digits(int64_t *out, struct rsd_scanner *scanner, int base)
{
    const char *const start = rsd_scan_next(scanner);

    *out = 0;
    if (digit_value(*start) >= base)
        return RSD_SCAN_EXPECTED(scanner, "a number");
    for (; digit_value(*scanner->at) < base; scanner->at++)
        if (!rsd_multiply(out, *out, base) || !rsd_add(out, *out, digit_value(*scanner->at))) {
            rsd_scan_set_error(scanner, start, "the number overflows 64 bits");
            return RESTRIDE_ERR_OVERFLOW;
        }
    return RESTRIDE_OK;
}

restride_status rsd_scan_decimal(int64_t *out, struct rsd_scanner *scanner)
{
    return scan_digits(out, scanner, 10);
}

restride_status rsd_scan_integer(int64_t *out, struct rsd_scanner *scanner)
{
    const bool negative = rsd_scan_accept(scanner, "-");

    RSD_TRY(scan_digits(out, scanner, rsd_scan_accept(scanner, "0x") ? 16 : 10));
    *out = negative ? -*out : *out;
    return RESTRIDE_OK;
}

restride_status rsd_scan_list(struct rsd_scanner *scanner, const char *open, const char *close,
                              restride_status (*scan_item)(void *, struct rsd_scanner *),
                              void *context)
{
    RSD_TRY(rsd_scan_expect(scanner, open));
    if (rsd_scan_accept(scanner, close))
        return RESTRIDE_OK;
    do
        RSD_TRY(scan_item(context, scanner));
    while (rsd_scan_accept(scanner, ","));
    return rsd_scan_expect(scanner, close);
}

restride_status rsd_scan_open(struct rsd_scanner *scanner, const char *bracket)
{
    const char *const place = rsd_scan_next(scanner);

    RSD_TRY(rsd_scan_expect(scanner, bracket));
    if (++scanner->depth > RSD_MAX_NESTING)
        return RSD_SCAN_FAIL(scanner, place, "the text nests more than %d deep", RSD_MAX_NESTING);
    return RESTRIDE_OK;
}

restride_status rsd_scan_close(struct rsd_scanner *scanner, const char *bracket)
{
    scanner->depth--;
    return rsd_scan_expect(scanner, bracket);
}

static restride_status copy_string(struct rsd_text *out, struct rsd_scanner *scanner)
{
    const char *const start = scanner->at;
    const char *end = start + 1;

    for (bool escaped = false; escaped || *end != '"'; end++) {
        if ((unsigned char)*end < ' ')
            return RSD_SCAN_FAIL(scanner, start, "this string does not end on its line");
        escaped = !escaped && *end == '\\';
    }
    scanner->at = end + 1;
    rsd_append(out, "%.*s", (int)(scanner->at - start), start);
    return RESTRIDE_OK;
}

restride_status rsd_scan_opaque(struct rsd_text *out, struct rsd_scanner *scanner)
{
    const char first = *rsd_scan_next(scanner);
    if (first == '"')
        return copy_string(out, scanner);

    const char open[2] = {first};
    const char *const close = first == '<' ? ">" : first == '[' ? "]" : first == '(' ? ")" : "}";
    RSD_TRY(rsd_scan_open(scanner, open));
    rsd_append(out, "%s", open);

    char previous = first;
    for (;; previous = scanner->at[-1]) {
        const char *const before = scanner->at, *const next = rsd_scan_next(scanner);
        if (is_one_of(*next, ">])}") || !is_printable(*next))
            break;
        if (previous == ',' || (next != before && before[-1] != first && *next != ','))
            rsd_append(out, " ");
        if (is_one_of(*next, "<[({\"")) {
            RSD_TRY(rsd_scan_opaque(out, scanner));
        } else {
            scanner->at += starts_with(next, "->") ? 2 : 1;
            rsd_append(out, "%.*s", (int)(scanner->at - next), next);
        }
    }
    /* The space of "- >" stays, or it would become an arrow. */
    rsd_append(out, "%s%s", previous == '-' ? " " : "", close);
    return rsd_scan_close(scanner, close);
}
