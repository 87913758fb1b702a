/* A cursor over MLIR text. Every function first skips spaces and comments. */
#ifndef RSD_TYPES_SCANNER_H
#define RSD_TYPES_SCANNER_H

#include <stdbool.h>

#include "src/base/error.h"
#include "src/types/text.h"

enum { RSD_MAX_TEXT = 8192, RSD_MAX_NESTING = 16 };

struct rsd_scanner {
    const char *text;
    const char *at; /* after a failure, the place of the fault */
    int depth;
};

/* A name or keyword in the text. */
struct rsd_word {
    const char *chars;
    int length;
};

restride_status rsd_scan_start(struct rsd_scanner *scanner, const char *text);
restride_status rsd_scan_end(struct rsd_scanner *scanner);

/* Characters, not bytes, before the cursor on its line. */
int rsd_scan_column(const struct rsd_scanner *scanner);

/* Move the cursor to `place` and set a message that starts with its column. */
__attribute__((cold, format(printf, 3, 4))) void
rsd_scan_set_error(struct rsd_scanner *scanner, const char *place, const char *format, ...);
#define RSD_SCAN_FAIL(...) (rsd_scan_set_error(__VA_ARGS__), RESTRIDE_ERR_ARGUMENT)

/* "expected WHAT, found ..." */
__attribute__((cold)) void rsd_scan_set_expected(struct rsd_scanner *scanner, const char *what);
#define RSD_SCAN_EXPECTED(scanner, what)                                                           \
    (rsd_scan_set_expected(scanner, what), RESTRIDE_ERR_ARGUMENT)

/* Where the next token starts. */
const char *rsd_scan_next(struct rsd_scanner *scanner);

static inline bool rsd_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Takes these characters if they come next. */
bool rsd_scan_accept(struct rsd_scanner *scanner, const char *token);
restride_status rsd_scan_expect(struct rsd_scanner *scanner, const char *token);

/* Takes the word that comes next. Its length is 0 if there is none. */
struct rsd_word rsd_scan_word(struct rsd_scanner *scanner);
bool rsd_word_is(struct rsd_word word, const char *spelling);
bool rsd_scan_accept_word(struct rsd_scanner *scanner, const char *spelling);

/* Decimal digits alone, since 0x4 in a shape is two sizes. */
restride_status rsd_scan_decimal(int64_t *out, struct rsd_scanner *scanner);
/* Decimal or hexadecimal, with an optional minus. */
restride_status rsd_scan_integer(int64_t *out, struct rsd_scanner *scanner);

/* Reads `OPEN item, item CLOSE`, which may be empty. */
restride_status rsd_scan_list(struct rsd_scanner *scanner, const char *open, const char *close,
                              restride_status (*scan_item)(void *, struct rsd_scanner *),
                              void *context);

/* Around each recursion: takes the bracket, and keeps to RSD_MAX_NESTING. */
restride_status rsd_scan_open(struct rsd_scanner *scanner, const char *bracket);
restride_status rsd_scan_close(struct rsd_scanner *scanner, const char *bracket);

/* Copies a string, or text in balanced brackets, that only its dialect understands. Spacing is
 * normalised, so that two spellings of it compare equal. */
restride_status rsd_scan_opaque(struct rsd_text *out, struct rsd_scanner *scanner);

#endif
