#include "bench/workloads.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/common.h"

enum column {
    NAME,
    ELEM_BYTES,
    SIZES,
    SRC_STRIDES,
    REQUIRED_COLUMNS,
    SRC_OFFSET = REQUIRED_COLUMNS,
    DST_STRIDES,
    DST_OFFSET,
    GROUP,
    MEAN,
    SRC_TYPE,
    DST_TYPE,
    SRC_SCALING,
    COLUMNS
};

static const char *const column_names[COLUMNS] = {
    "name",       "elem_bytes", "sizes", "src_strides", "src_offset", "dst_strides",
    "dst_offset", "group",      "mean",  "src_type",    "dst_type",   "src_scaling",
};

static const char *const mean_names[] = {"all", "group", "none"};

enum { MAX_FIELDS = 64, MAX_ROWS = 10000 };

struct reader {
    struct workloads *out;
    size_t line;
    char *fields[MAX_FIELDS];
    int field_count;
    int header_count;       /* 0 until the header is read */
    int positions[COLUMNS]; /* among the fields, or -1 */
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct reader *reader, const char *format,
                                                         ...)
{
    char *error = reader->out->error;
    size_t size = sizeof reader->out->error;
    size_t used = (size_t)snprintf(error, size, "line %zu: ", reader->line);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error + used, size - used, format, arguments);
    va_end(arguments);
    return false;
}

/* Drops the spaces and the quotes that a spreadsheet may put around a field. */
static char *trim(char *field)
{
    size_t length;

    field += strspn(field, " \"");
    length = strlen(field);
    while (length > 0 && strchr(" \"", field[length - 1]))
        length--;
    field[length] = '\0';
    return field;
}

/* Empty fields at the end do not count, so a blank line has none. */
static bool split_fields(struct reader *reader, char *line)
{
    reader->field_count = 0;
    for (int count = 0; line; count++) {
        if (count == MAX_FIELDS)
            return refuse(reader, "more than %d fields", MAX_FIELDS);
        reader->fields[count] = trim(strsep(&line, "\t"));
        if (*reader->fields[count])
            reader->field_count = count + 1;
    }
    return true;
}

static const char *field_of(const struct reader *reader, enum column column)
{
    int position = reader->positions[column];

    return position >= 0 && position < reader->field_count ? reader->fields[position] : "";
}

static bool read_header(struct reader *reader)
{
    for (int column = 0; column < COLUMNS; column++)
        reader->positions[column] = -1;

    for (int i = 0; i < reader->field_count; i++) {
        const char *title = reader->fields[i];
        int column = 0;

        while (column < COLUMNS && strcasecmp(title, column_names[column]) != 0)
            column++;
        if (column == COLUMNS) {
            /* Ignoring a misspelt layout column would time another copy than was meant. */
            if (strncasecmp(title, "src", 3) == 0 || strncasecmp(title, "dst", 3) == 0)
                return refuse(reader,
                              "unknown column \"%.40s\": a layout has src_strides, src_offset, "
                              "dst_strides and dst_offset, and a conversion has src_type, "
                              "dst_type and src_scaling",
                              title);
        } else if (reader->positions[column] >= 0) {
            return refuse(reader, "column %s appears twice", column_names[column]);
        } else {
            reader->positions[column] = i;
        }
    }
    for (int column = 0; column < REQUIRED_COLUMNS; column++)
        if (reader->positions[column] < 0 &&
            !(column == ELEM_BYTES && reader->positions[SRC_TYPE] >= 0))
            return refuse(reader,
                          "the header has no column %s (tabs separate columns, and a comment "
                          "starts with #)",
                          column_names[column]);
    reader->header_count = reader->field_count;
    return true;
}

/* Reads integers separated by commas. "-" is the empty list. */
static bool read_list(struct reader *reader, enum column column, int64_t *values, int *count)
{
    const char *field = field_of(reader, column), *next = field;
    char *end;

    *count = 0;
    if (strcmp(field, "-") == 0)
        return true;
    do {
        if (*count == RESTRIDE_MAX_RANK)
            return refuse(reader, "%s has more than %d numbers", column_names[column],
                          RESTRIDE_MAX_RANK);
        errno = 0;
        values[(*count)++] = strtoll(next, &end, 10);
        if (errno == ERANGE)
            return refuse(reader, "%s \"%.60s\" overflows 64 bits", column_names[column], field);
        if (end != next)
            end += strspn(end, " ");
        if (end == next || (*end != ',' && *end != '\0'))
            return refuse(reader, "%s \"%.60s\" must be plain integers, separated by commas",
                          column_names[column], field);
        next = end + 1;
    } while (*end);
    return true;
}

static bool read_exactly(struct reader *reader, enum column column, int64_t *values, int wanted)
{
    int64_t list[RESTRIDE_MAX_RANK];
    int count;

    if (!read_list(reader, column, list, &count))
        return false;
    if (count != wanted)
        return refuse(reader, "%s \"%.60s\" has %d numbers, and needs %d", column_names[column],
                      field_of(reader, column), count, wanted);
    memcpy(values, list, (size_t)count * sizeof *values);
    return true;
}

/* Decodes at most WORKLOAD_NAME_SIZE bytes. */
static bool is_utf8(const char *text)
{
    wchar_t characters[WORKLOAD_NAME_SIZE] = {0};
    char *in = (char *)text, *out = (char *)characters;
    size_t in_bytes = strlen(text), out_bytes = sizeof characters;
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    bool valid;

    if ((intptr_t)decoder == -1)
        die("cannot decode UTF-8: %s", strerror(errno));
    valid = iconv(decoder, &in, &in_bytes, &out, &out_bytes) == 0;
    iconv_close(decoder);
    for (size_t i = 0; i < COUNT_OF(characters); i++)
        valid &= characters[i] <= 0x10ffff; /* glibc goes past the end of Unicode */
    return valid;
}

static bool read_name(struct reader *reader, enum column column, char *name)
{
    const char *field = field_of(reader, column);

    if (strlen(field) >= WORKLOAD_NAME_SIZE)
        return refuse(reader, "%s is longer than %d bytes", column_names[column],
                      WORKLOAD_NAME_SIZE - 1);
    if (*field == '#')
        return refuse(reader, "%s starts with #, as only a comment may", column_names[column]);
    if (!is_utf8(field))
        return refuse(reader, "%s is not UTF-8: save the file as UTF-8 text", column_names[column]);
    for (const char *c = field; *c; c++)
        if (iscntrl((unsigned char)*c))
            return refuse(reader, "%s has a control character", column_names[column]);
    snprintf(name, WORKLOAD_NAME_SIZE, "%s", *field ? field : "other");
    return true;
}

static bool read_mean(struct reader *reader, enum mean *mean)
{
    const char *field = field_of(reader, MEAN);

    for (*mean = MEAN_ALL; *mean <= MEAN_NONE; ++*mean)
        if (!*field || strcasecmp(field, mean_names[*mean]) == 0)
            return true;
    return refuse(reader, "mean is \"%.40s\", and must be all, group or none", field);
}

static bool read_type(struct reader *reader, enum column column, restride_type *type)
{
    const char *field = field_of(reader, column);

    return type_by_name(field, type) ||
           refuse(reader, "%s is \"%.40s\", and a conversion needs " TYPE_NAMES,
                  column_names[column], field);
}

static bool read_cast(struct reader *reader, struct cast *cast)
{
    cast->converts = *field_of(reader, SRC_TYPE) || *field_of(reader, DST_TYPE) ||
                     *field_of(reader, SRC_SCALING);
    return !cast->converts || (read_type(reader, SRC_TYPE, &cast->src_type) &&
                               read_type(reader, DST_TYPE, &cast->dst_type));
}

static bool read_scaling(struct reader *reader, struct cast *cast, int rank)
{
    const char *field = field_of(reader, SRC_SCALING);
    char *end;
    long dim = strtol(field, &end, 10);

    if (!*field || strcasecmp(field, "all") == 0) {
        cast->scaling = *field ? SCALE_ALL : SCALE_NONE;
        return true;
    }
    if (*end || dim < 0 || dim >= rank)
        return refuse(reader, "src_scaling is \"%.40s\", and must be all, or a dimension below %d",
                      field, rank);
    cast->scaling = SCALE_BY_INDEX;
    cast->scaled_dim = (int)dim;
    return true;
}

static bool read_elem_sizes(struct reader *reader, struct workload *row)
{
    const struct element_type *type = &element_types[row->cast.src_type];
    int64_t elem_bytes = (int64_t)type->size;

    if (*field_of(reader, ELEM_BYTES) && !read_exactly(reader, ELEM_BYTES, &elem_bytes, 1))
        return false;
    if (elem_bytes < 1 || elem_bytes > WORKLOAD_MAX_BYTES)
        return refuse(reader, "elem_bytes is %" PRId64 ", and must be from 1 to %" PRId64,
                      elem_bytes, WORKLOAD_MAX_BYTES);
    if (row->cast.converts && elem_bytes != (int64_t)type->size)
        return refuse(reader, "elem_bytes is %" PRId64 ", but src_type %s has %zu", elem_bytes,
                      type->name, type->size);
    row->src.elem_size = (size_t)elem_bytes;
    row->dst.elem_size =
        row->cast.converts ? element_types[row->cast.dst_type].size : row->src.elem_size;
    return true;
}

/* Makes `tensor` dense, with the row's sizes. */
static bool read_shape(struct reader *reader, restride_tensor *tensor)
{
    int64_t count = 1;

    if (!read_list(reader, SIZES, tensor->sizes, &tensor->rank))
        return false;
    for (int k = tensor->rank - 1; k >= 0; k--) {
        if (tensor->sizes[k] < 1)
            return refuse(reader, "dimension %d has size %" PRId64 ", and needs at least 1", k,
                          tensor->sizes[k]);
        tensor->strides[k] = count;
        if (__builtin_mul_overflow(count, tensor->sizes[k], &count) ||
            count > WORKLOAD_MAX_BYTES / (int64_t)tensor->elem_size)
            return refuse(reader, "sizes %.60s make more than %" PRId64 " GiB",
                          field_of(reader, SIZES), WORKLOAD_MAX_BYTES >> 30);
    }
    return true;
}

/* How many elements the strides reach below and above the offset. False on overflow. */
static bool find_reach(const restride_tensor *tensor, int64_t *below, int64_t *above)
{
    *below = *above = 0;
    for (int k = 0; k < tensor->rank; k++) {
        int64_t step;

        if (__builtin_mul_overflow(tensor->sizes[k] - 1, tensor->strides[k], &step) ||
            (step < 0 ? __builtin_sub_overflow(*below, step, below)
                      : __builtin_add_overflow(*above, step, above)))
            return false;
    }
    return true;
}

static bool read_layout(struct reader *reader, enum column strides, enum column offset,
                        restride_tensor *tensor)
{
    int64_t most = WORKLOAD_MAX_BYTES / (int64_t)tensor->elem_size, below, above;

    if (*field_of(reader, strides) && !read_exactly(reader, strides, tensor->strides, tensor->rank))
        return false;
    if (!find_reach(tensor, &below, &above))
        return refuse(reader, "%s times sizes overflow 64 bits", column_names[strides]);

    tensor->offset = below;
    if (*field_of(reader, offset) && !read_exactly(reader, offset, &tensor->offset, 1))
        return false;
    if (tensor->offset < below)
        return refuse(reader, "%s is %" PRId64 ", and these strides need at least %" PRId64,
                      column_names[offset], tensor->offset, below);
    if (above >= most - tensor->offset)
        return refuse(reader, "%s and %s span more than %" PRId64 " GiB", column_names[strides],
                      column_names[offset], WORKLOAD_MAX_BYTES >> 30);
    return true;
}

static bool read_row(struct reader *reader)
{
    struct workloads *out = reader->out;
    struct workload row = {.line = reader->line};

    if (reader->field_count > reader->header_count)
        return refuse(reader, "%d fields, but the header has %d", reader->field_count,
                      reader->header_count);
    for (enum column column = NAME; column < REQUIRED_COLUMNS; column++)
        if (!*field_of(reader, column) && !(column == ELEM_BYTES && *field_of(reader, SRC_TYPE)))
            return refuse(reader, "%s is missing (tabs separate fields)", column_names[column]);
    if (!read_name(reader, NAME, row.name) || !read_name(reader, GROUP, row.group) ||
        !read_mean(reader, &row.mean) || !read_cast(reader, &row.cast) ||
        !read_elem_sizes(reader, &row))
        return false;
    if (!read_shape(reader, &row.src) || !read_shape(reader, &row.dst) ||
        !read_scaling(reader, &row.cast, row.src.rank) ||
        !read_layout(reader, SRC_STRIDES, SRC_OFFSET, &row.src) ||
        !read_layout(reader, DST_STRIDES, DST_OFFSET, &row.dst))
        return false;
    for (int k = 0; k < row.dst.rank; k++)
        if (row.dst.strides[k] == 0 && row.dst.sizes[k] > 1)
            return refuse(reader, "dst_strides has 0 for dimension %d, of size %" PRId64, k,
                          row.dst.sizes[k]);

    for (size_t i = 0; i < out->count; i++)
        if (strcmp(out->rows[i].name, row.name) == 0 && strcmp(out->rows[i].group, row.group) == 0)
            return refuse(reader, "line %zu has the name %s too", out->rows[i].line, row.name);
    if (out->count == MAX_ROWS)
        return refuse(reader, "more than %d rows", MAX_ROWS);
    out->rows = resize(out->rows, out->count + 1, sizeof row);
    out->rows[out->count++] = row;
    return true;
}

static bool read_lines(struct reader *reader, char *next, const char *end)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";

    if (strncmp(next, byte_order_mark, strlen(byte_order_mark)) == 0)
        next += strlen(byte_order_mark);
    do {
        char *line = next, *line_end = line + strcspn(line, "\r\n");

        reader->line++;
        if (line_end < end && *line_end == '\0')
            return refuse(reader, "a NUL byte: save the file as UTF-8 text");
        next = line_end + (strncmp(line_end, "\r\n", 2) == 0 ? 2 : 1);
        *line_end = '\0';
        if (line[strspn(line, " \"")] == '#')
            continue;
        if (!split_fields(reader, line))
            return false;
        if (reader->field_count > 0 && !(reader->header_count ? read_row : read_header)(reader))
            return false;
    } while (next < end);
    return reader->out->count > 0 || refuse(reader, "the file ends without a workload");
}

bool workloads_parse(struct workloads *out, const char *text, size_t size)
{
    struct reader reader = {.out = out};
    char *copy = resize(NULL, size + 1, 1);
    bool ok;

    *out = (struct workloads){0};
    memcpy(copy, text, size);
    copy[size] = '\0';
    ok = read_lines(&reader, copy, copy + size);
    free(copy);
    if (!ok) {
        free(out->rows);
        out->rows = NULL;
        out->count = 0;
    }
    return ok;
}

void workloads_add(struct workloads *out, const char *format, ...)
{
    char header[] = "name\tgroup\telem_bytes\tsizes\tsrc_strides", line[256];
    struct reader reader = {.out = out};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!split_fields(&reader, header) || !read_header(&reader) || !split_fields(&reader, line) ||
        !read_row(&reader))
        die("a built-in row: %s", out->error);
}

static void print_list(FILE *out, const int64_t *values, int count)
{
    fputs(count ? "\t" : "\t-", out);
    for (int k = 0; k < count; k++)
        fprintf(out, "%s%" PRId64, k ? "," : "", values[k]);
}

void workloads_print_header(FILE *out, const char *end)
{
    for (int column = 0; column < COLUMNS; column++)
        fprintf(out, "%s%s", column_names[column], column + 1 < COLUMNS ? "\t" : end);
}

void workload_print(FILE *out, const struct workload *row, const char *end)
{
    const struct cast *cast = &row->cast;

    fprintf(out, "%s\t%zu", row->name, row->src.elem_size);
    print_list(out, row->src.sizes, row->src.rank);
    print_list(out, row->src.strides, row->src.rank);
    print_list(out, &row->src.offset, 1);
    print_list(out, row->dst.strides, row->dst.rank);
    print_list(out, &row->dst.offset, 1);
    fprintf(out, "\t%s\t%s\t%s\t%s\t", row->group, mean_names[row->mean],
            cast->converts ? element_types[cast->src_type].name : "",
            cast->converts ? element_types[cast->dst_type].name : "");
    if (cast->scaling == SCALE_BY_INDEX)
        fprintf(out, "%d", cast->scaled_dim);
    fprintf(out, "%s%s", cast->scaling == SCALE_ALL ? "all" : "", end);
}

void workloads_print(FILE *out, const struct workloads *workloads, bool header)
{
    if (header)
        workloads_print_header(out, "\n");
    for (size_t i = 0; i < workloads->count; i++)
        workload_print(out, &workloads->rows[i], "\n");
}

size_t tensor_bytes(const restride_tensor *tensor)
{
    size_t bytes = tensor->elem_size;

    for (int k = 0; k < tensor->rank; k++)
        bytes *= (size_t)tensor->sizes[k];
    return bytes;
}

size_t tensor_extent(const restride_tensor *tensor)
{
    int64_t below, above;

    find_reach(tensor, &below, &above);
    return (size_t)(tensor->offset + above + 1) * tensor->elem_size;
}

bool tensor_has_gaps(const restride_tensor *tensor)
{
    int64_t below, above;

    find_reach(tensor, &below, &above);
    return (size_t)(below + above + 1) * tensor->elem_size > tensor_bytes(tensor);
}
