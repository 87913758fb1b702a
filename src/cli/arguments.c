#include "src/cli/arguments.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "src/types/parse.h"

static restride_status parse_index(void *context, struct rsd_scanner *scanner)
{
    struct rsd_request *const request = context;
    const char *const place = rsd_scan_next(scanner);
    int64_t index;

    RSD_TRY(rsd_count_one_more(&request->index_count, scanner, "indices"));
    RSD_TRY(rsd_scan_decimal(&index, scanner));
    if (index > INT_MAX)
        return RSD_SCAN_FAIL(scanner, place, "this index is out of range");
    request->group_indices[request->index_count - 1] = (int)index;
    request->group_lengths[request->op.group_count - 1]++;
    return RESTRIDE_OK;
}

static restride_status parse_group(void *context, struct rsd_scanner *scanner)
{
    struct rsd_request *const request = context;

    RSD_TRY(rsd_count_one_more(&request->op.group_count, scanner, "groups"));
    return rsd_scan_list(scanner, "[", "]", parse_index, request);
}

/* A value such as %dim or %0#1, as in a pasted output_shape, is dynamic. */
static bool accept_value_name(struct rsd_scanner *scanner)
{
    if (*rsd_scan_next(scanner) != '%')
        return false;
    const size_t length = strspn(scanner->at + 1, "abcdefghijklmnopqrstuvwxyz0123456789"
                                                  "ABCDEFGHIJKLMNOPQRSTUVWXYZ_$.-#");
    scanner->at += length ? length + 1 : 0;
    return length > 0;
}

static restride_status parse_size(void *context, struct rsd_scanner *scanner)
{
    struct rsd_request *const request = context;

    RSD_TRY(rsd_count_one_more(&request->op.rank, scanner, "sizes"));
    int64_t *const size = &request->sizes[request->op.rank - 1];
    *size = RESTRIDE_DYNAMIC;
    if (rsd_scan_accept(scanner, "?") || accept_value_name(scanner))
        return RESTRIDE_OK;
    if (!rsd_is_digit(*scanner->at))
        return RSD_SCAN_EXPECTED(scanner, "a size, or ? for an unknown one");
    return rsd_scan_decimal(size, scanner);
}

static restride_status parse_argument(struct rsd_request *request, enum rsd_argument argument,
                                      struct rsd_scanner *scanner)
{
    restride_op *const op = &request->op;

    switch (argument) {
    case RSD_ARGUMENT_TYPE:
        return rsd_parse_type(&request->src, scanner);
    case RSD_ARGUMENT_GROUPS:
        op->group_lengths = request->group_lengths;
        op->group_indices = request->group_indices;
        return rsd_scan_list(scanner, "[", "]", parse_group, request);
    case RSD_ARGUMENT_SIZES:
        op->sizes = request->sizes;
        if (!rsd_scan_accept(scanner, "*"))
            return rsd_scan_list(scanner, "[", "]", parse_size, request);
        op->rank = RESTRIDE_UNRANKED;
        return RESTRIDE_OK;
    default:
        op->shape = &request->shape;
        return rsd_parse_type(&request->shape, scanner);
    }
}

/* The faulty line, or as much of it as a terminal shows, in ASCII so that the mark lines up. */
static void show_place(const struct rsd_scanner *scanner)
{
    enum { BEFORE = 70, AFTER = 20 };
    const char *start = scanner->at;
    int mark = 0;

    while (start > scanner->text && start[-1] != '\n' && scanner->at - start < BEFORE)
        start--;
    fputs("  ", stderr);
    for (const char *c = start; *c && *c != '\n' && c - scanner->at < AFTER; c++) {
        if ((*c & 0xc0) == 0x80)
            continue;
        fputc((unsigned char)*c < ' ' ? ' ' : (unsigned char)*c > '~' ? '.' : *c, stderr);
        mark += c < scanner->at;
    }
    fprintf(stderr, "\n  %*s^\n", mark, "");
}

bool rsd_read_argument(struct rsd_request *request, enum rsd_argument argument, const char *text)
{
    static const char *const names[] = {"TYPE", "GROUPS", "SIZES", "SHAPE"};
    struct rsd_scanner scanner;

    if (rsd_scan_start(&scanner, text) == RESTRIDE_OK &&
        parse_argument(request, argument, &scanner) == RESTRIDE_OK &&
        rsd_scan_end(&scanner) == RESTRIDE_OK)
        return true;
    fprintf(stderr, "restride: %s, %s\n", names[argument], restride_last_error());
    show_place(&scanner);
    return false;
}
