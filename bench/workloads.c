#include "bench/workloads.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum column {
    NAME,
    ELEM_BYTES,
    SIZES,
    SRC_STRIDES,
    SRC_OFFSET,
    DST_STRIDES,
    DST_OFFSET,
    GROUP,
    MEAN,
    SRC_TYPE,
    DST_TYPE,
    SRC_SCALING
};

static const char *const columns[] = {
    "name",       "elem_bytes", "sizes", "src_strides", "src_offset", "dst_strides",
    "dst_offset", "group",      "mean",  "src_type",    "dst_type",   "src_scaling",
};

static const char *const mean_names[] = {"all", "group", "none"};

enum { COLUMNS = COUNT_OF(columns), REQUIRED_COLUMNS = 4, MAX_FIELDS = 64, MAX_ROWS = 10000 };

struct reader {
    struct workloads *out;
    jmp_buf refusal;
    size_t line;
    int header_count;            /* 0 until the header is read */
    int column_of[MAX_FIELDS];   /* COLUMNS for a field that is ignored */
    const char *fields[COLUMNS]; /* of this row, and empty if absent */
};

__attribute__((noreturn, format(printf, 2, 3))) static void refuse(struct reader *reader,
                                                                   const char *format, ...)
{
    char *const error = reader->out->error;
    const size_t size = sizeof reader->out->error;
    const size_t used = (size_t)snprintf(error, size, "line %zu: ", reader->line);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error + used, size - used, format, arguments);
    va_end(arguments);
    longjmp(reader->refusal, 1);
}

__attribute__((noreturn)) static void refuse_field(struct reader *reader, enum column column,
                                                   const char *cause)
{
    refuse(reader, "%s \"%.60s\" %s", columns[column], reader->fields[column], cause);
}

/* Drops the spaces and the quotes that a spreadsheet may put around a field. */
static char *trim(char *field)
{
    field += strspn(field, " \"");
    for (size_t length = strlen(field); length > 0 && strchr(" \"", field[length - 1]);)
        field[--length] = '\0';
    return field;
}

static void read_header(struct reader *reader, char *const *titles, int count)
{
    bool seen[COLUMNS + 1] = {false};

    for (int i = 0; i < count; i++) {
        int column = 0;

        while (column < COLUMNS && strcasecmp(titles[i], columns[column]) != 0)
            column++;
        /* Ignoring a misspelt layout column would time another copy than was meant. */
        if (column == COLUMNS &&
            (strncasecmp(titles[i], "src", 3) == 0 || strncasecmp(titles[i], "dst", 3) == 0))
            refuse(reader,
                   "unknown column \"%.40s\": a layout has src_strides, src_offset, dst_strides "
                   "and dst_offset, and a conversion has src_type, dst_type and src_scaling",
                   titles[i]);
        if (column < COLUMNS && seen[column])
            refuse(reader, "column %s appears twice", columns[column]);
        seen[reader->column_of[i] = column] = true;
    }
    for (int column = 0; column < REQUIRED_COLUMNS; column++)
        if (!seen[column] && !(column == ELEM_BYTES && seen[SRC_TYPE]))
            refuse(
                reader,
                "the header has no column %s (tabs separate columns, and a comment starts with #)",
                columns[column]);
    reader->header_count = count;
}

/* Reads integers separated by commas, and returns how many. "-" is the empty list. */
static int read_list(struct reader *reader, enum column column, int64_t *values)
{
    const char *next = reader->fields[column];
    int count = 0;

    if (strcmp(next, "-") == 0)
        return 0;
    for (char *end; next; next = list_rest(next)) {
        if (count == RESTRIDE_MAX_RANK)
            refuse(reader, "%s has more than %d numbers", columns[column], RESTRIDE_MAX_RANK);
        errno = 0;
        values[count++] = strtoll(next, &end, 10);
        if (errno == ERANGE)
            refuse_field(reader, column, "overflows 64 bits");
        if (end == next || !strchr(",", end[strspn(end, " ")]))
            refuse_field(reader, column, "must be plain integers, separated by commas");
    }
    return count;
}

/* An empty field leaves the values as they are. */
static void read_exactly(struct reader *reader, enum column column, int64_t *values, int wanted)
{
    int64_t list[RESTRIDE_MAX_RANK];

    if (!*reader->fields[column])
        return;

    const int count = read_list(reader, column, list);
    if (count != wanted)
        refuse(reader, "%s \"%.60s\" has %d numbers, and needs %d", columns[column],
               reader->fields[column], count, wanted);
    memcpy(values, list, (size_t)count * sizeof *values);
}

/* Decodes at most WORKLOAD_NAME_SIZE bytes. */
static bool is_utf8(const char *text)
{
    wchar_t characters[WORKLOAD_NAME_SIZE] = {0};
    char *in = (char *)text, *out = (char *)characters;
    size_t in_bytes = strlen(text), out_bytes = sizeof characters;
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");

    if ((intptr_t)decoder == -1)
        die("cannot decode UTF-8: %s", strerror(errno));

    bool valid = iconv(decoder, &in, &in_bytes, &out, &out_bytes) == 0;
    iconv_close(decoder);
    for (size_t i = 0; i < COUNT_OF(characters); i++)
        valid &= characters[i] <= 0x10ffff; /* glibc goes past the end of Unicode */
    return valid;
}

static void read_name(struct reader *reader, enum column column, char *name)
{
    const char *const field = reader->fields[column];

    if (strlen(field) >= WORKLOAD_NAME_SIZE)
        refuse(reader, "%s is longer than %d bytes", columns[column], WORKLOAD_NAME_SIZE - 1);
    if (*field == '#')
        refuse(reader, "%s starts with #, as only a comment may", columns[column]);
    if (!is_utf8(field))
        refuse(reader, "%s is not UTF-8: save the file as UTF-8 text", columns[column]);
    for (const char *c = field; *c; c++)
        if (iscntrl((unsigned char)*c))
            refuse(reader, "%s has a control character", columns[column]);
    snprintf(name, WORKLOAD_NAME_SIZE, "%s", *field ? field : "other");
}

static enum mean read_mean(struct reader *reader)
{
    for (enum mean mean = MEAN_ALL; mean <= MEAN_NONE; mean++)
        if (!*reader->fields[MEAN] || strcasecmp(reader->fields[MEAN], mean_names[mean]) == 0)
            return mean;
    refuse_field(reader, MEAN, "must be all, group or none");
}

static restride_type read_type(struct reader *reader, enum column column)
{
    const restride_type type = type_by_name(reader->fields[column]);

    if ((int)type >= TYPE_COUNT)
        refuse_field(reader, column, "must be " TYPE_NAMES ", for a conversion");
    return type;
}

static void read_elements(struct reader *reader, struct workload *row)
{
    row->converts =
        *reader->fields[SRC_TYPE] || *reader->fields[DST_TYPE] || *reader->fields[SRC_SCALING];
    if (row->converts) {
        row->src_type = read_type(reader, SRC_TYPE);
        row->dst_type = read_type(reader, DST_TYPE);
    }

    int64_t bytes = (int64_t)type_size(row->src_type);
    read_exactly(reader, ELEM_BYTES, &bytes, 1);
    if (bytes < 1 || bytes > WORKLOAD_MAX_BYTES)
        refuse_field(reader, ELEM_BYTES, "must be from 1 to 64 GiB");
    if (row->converts && (size_t)bytes != type_size(row->src_type))
        refuse_field(reader, ELEM_BYTES, "is not the size of src_type");
    row->src.elem_size = (size_t)bytes;
    row->dst.elem_size = row->converts ? type_size(row->dst_type) : (size_t)bytes;
}

static void read_scaling(struct reader *reader, struct workload *row)
{
    const char *const field = reader->fields[SRC_SCALING];
    char *end;
    const long dim = strtol(field, &end, 10);

    row->scaling = !*field                         ? SCALE_NONE
                   : strcasecmp(field, "all") == 0 ? SCALE_ALL
                                                   : SCALE_BY_INDEX;
    if (row->scaling == SCALE_BY_INDEX && (*end || dim < 0 || dim >= row->src.rank))
        refuse_field(reader, SRC_SCALING, "must be all, or one of the row's dimensions");
    row->scaled_dim = (int)dim;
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

static void read_side(struct reader *reader, enum column strides, enum column offset,
                      restride_tensor *tensor)
{
    const int64_t most = WORKLOAD_MAX_BYTES / (int64_t)tensor->elem_size;
    int64_t count = 1, below, above;

    tensor->rank = read_list(reader, SIZES, tensor->sizes);
    for (int k = tensor->rank - 1; k >= 0; k--) {
        if (tensor->sizes[k] < 1)
            refuse_field(reader, SIZES, "must each be at least 1");
        tensor->strides[k] = count;
        if (__builtin_mul_overflow(count, tensor->sizes[k], &count) || count > most)
            refuse_field(reader, SIZES, "make more than 64 GiB");
    }
    read_exactly(reader, strides, tensor->strides, tensor->rank);
    if (!find_reach(tensor, &below, &above))
        refuse_field(reader, strides, "times the sizes overflow 64 bits");

    tensor->offset = below;
    read_exactly(reader, offset, &tensor->offset, 1);
    if (tensor->offset < below)
        refuse(reader, "%s is %" PRId64 ", and these strides need at least %" PRId64,
               columns[offset], tensor->offset, below);
    if (above >= most - tensor->offset)
        refuse(reader, "%s and %s span more than 64 GiB", columns[strides], columns[offset]);
}

static void read_row(struct reader *reader, char *const *fields, int count)
{
    struct workloads *const out = reader->out;
    struct workload row = {.line = reader->line};

    if (count > reader->header_count)
        refuse(reader, "%d fields, but the header has %d", count, reader->header_count);
    for (int column = 0; column < COLUMNS; column++)
        reader->fields[column] = "";
    for (int i = 0; i < count; i++)
        if (reader->column_of[i] < COLUMNS)
            reader->fields[reader->column_of[i]] = fields[i];
    for (int column = 0; column < REQUIRED_COLUMNS; column++)
        if (!*reader->fields[column] && !(column == ELEM_BYTES && *reader->fields[SRC_TYPE]))
            refuse(reader, "%s is missing (tabs separate fields)", columns[column]);

    read_name(reader, NAME, row.name);
    read_name(reader, GROUP, row.group);
    row.mean = read_mean(reader);
    read_elements(reader, &row);
    read_side(reader, SRC_STRIDES, SRC_OFFSET, &row.src);
    read_side(reader, DST_STRIDES, DST_OFFSET, &row.dst);
    read_scaling(reader, &row);
    for (int k = 0; k < row.dst.rank; k++)
        if (row.dst.strides[k] == 0 && row.dst.sizes[k] > 1)
            refuse(reader, "dst_strides has 0 for dimension %d, of size %" PRId64, k,
                   row.dst.sizes[k]);
    for (size_t i = 0; i < out->count; i++)
        if (strcmp(out->rows[i].name, row.name) == 0 && strcmp(out->rows[i].group, row.group) == 0)
            refuse(reader, "line %zu has the name %s too", out->rows[i].line, row.name);
    if (out->count == MAX_ROWS)
        refuse(reader, "more than %d rows", MAX_ROWS);
    workloads_add(out, row);
}

/* Empty fields at the end do not count, so a blank line has none. */
static void read_line(struct reader *reader, char *line)
{
    char *fields[MAX_FIELDS];
    int count = 0;

    for (int i = 0; line; i++) {
        if (i == MAX_FIELDS)
            refuse(reader, "more than %d fields", MAX_FIELDS);
        if (*(fields[i] = trim(strsep(&line, "\t"))))
            count = i + 1;
    }
    if (count > 0)
        (reader->header_count ? read_row : read_header)(reader, fields, count);
}

static void read_lines(struct reader *reader, char *next, const char *end)
{
    next += strncmp(next, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; /* a byte order mark */
    do {
        char *const line = next, *const line_end = line + strcspn(line, "\r\n");

        reader->line++;
        if (line_end < end && *line_end == '\0')
            refuse(reader, "a NUL byte: save the file as UTF-8 text");
        next = line_end + (strncmp(line_end, "\r\n", 2) == 0 ? 2 : 1);
        *line_end = '\0';
        if (line[strspn(line, " \"")] != '#')
            read_line(reader, line);
    } while (next < end);
    if (reader->out->count == 0)
        refuse(reader, "the file ends without a workload");
}

bool workloads_parse(struct workloads *out, const char *text, size_t size)
{
    struct reader reader = {.out = out};
    char *const copy = memcpy(resize(NULL, size + 1, 1), text, size);

    *out = (struct workloads){0};
    copy[size] = '\0';
    if (setjmp(reader.refusal) == 0) {
        read_lines(&reader, copy, copy + size);
    } else {
        free(out->rows);
        out->rows = NULL;
        out->count = 0;
    }
    free(copy);
    return out->count > 0;
}

void workloads_add(struct workloads *out, struct workload row)
{
    out->rows = resize(out->rows, out->count + 1, sizeof row);
    out->rows[out->count++] = row;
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
        fprintf(out, "%s%s", columns[column], column + 1 < COLUMNS ? "\t" : end);
}

void workload_print(FILE *out, const struct workload *row, const char *end)
{
    fprintf(out, "%s\t%zu", row->name, row->src.elem_size);
    print_list(out, row->src.sizes, row->src.rank);
    print_list(out, row->src.strides, row->src.rank);
    print_list(out, &row->src.offset, 1);
    print_list(out, row->dst.strides, row->dst.rank);
    print_list(out, &row->dst.offset, 1);
    fprintf(out, "\t%s\t%s\t%s\t%s\t", row->group, mean_names[row->mean],
            row->converts ? types[row->src_type].name : "",
            row->converts ? types[row->dst_type].name : "");
    if (row->scaling == SCALE_BY_INDEX)
        fprintf(out, "%d", row->scaled_dim);
    fprintf(out, "%s%s", row->scaling == SCALE_ALL ? "all" : "", end);
}

restride_type type_by_name(const char *name)
{
    size_t index = 0;

    while (index < COUNT_OF(types) && strcasecmp(name, types[index].name) != 0)
        index++;
    return (restride_type)index;
}

size_t type_size(restride_type type)
{
    return types[type].bits == 4 ? RESTRIDE_HALF_BYTE : (size_t)types[type].bits / 8;
}

static size_t bytes_of(int64_t count, size_t elem_size)
{
    return elem_size == RESTRIDE_HALF_BYTE ? (size_t)(count + 1) / 2 : (size_t)count * elem_size;
}

size_t tensor_bytes(const restride_tensor *tensor)
{
    int64_t count = 1;

    for (int k = 0; k < tensor->rank; k++)
        count *= tensor->sizes[k];
    return bytes_of(count, tensor->elem_size);
}

size_t tensor_extent(const restride_tensor *tensor)
{
    int64_t below, above;

    find_reach(tensor, &below, &above);
    return bytes_of(tensor->offset + above + 1, tensor->elem_size);
}

restride_tensor tensor_packed_like(const restride_tensor *model, size_t elem_size)
{
    restride_tensor packed = {.elem_size = elem_size, .rank = model->rank};

    for (int k = 0; k < model->rank; k++) {
        packed.sizes[k] = model->sizes[k];
        packed.strides[k] = 1;
        for (int other = 0; other < model->rank; other++)
            if (model->sizes[k] > 1 && model->sizes[other] > 1 &&
                llabs(model->strides[other]) < llabs(model->strides[k]) + (other > k))
                packed.strides[k] *= model->sizes[other];
    }
    return packed;
}
