/* Every row of mlir-types.tsv, which mlir-opt 22 answered, through the library and the command. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <restride/memref_type.h>

#include "tests/support/support.h"

enum { ROWS = 1500, MAX_LINE = 512 };

struct row {
    char line[MAX_LINE];
    char *op, *source, *groups, *sizes, *expected, *bufferize, *error_kind;
    int group_count, group_lengths[16], group_indices[16];
};

static struct row rows[ROWS];

/* Each kind of error has words that no other has. */
static const struct error {
    const char *kind, *words;
    restride_status status;
} errors[] = {
    {"rank", "er rank ", RESTRIDE_ERR_ARGUMENT},
    {"group_count", "the number of groups", RESTRIDE_ERR_ARGUMENT},
    {"index_order", "must count up from 0", RESTRIDE_ERR_ARGUMENT},
    {"index_range", "is out of range", RESTRIDE_ERR_ARGUMENT},
    {"index_coverage", "cover only", RESTRIDE_ERR_ARGUMENT},
    {"dynamic_mismatch", "both must be dynamic", RESTRIDE_ERR_SHAPE},
    {"size_mismatch", "the product of its group", RESTRIDE_ERR_SHAPE},
    {"rank0_nonunit", "every size must be 1", RESTRIDE_ERR_SHAPE},
    {"noncontiguous", "do not merge", RESTRIDE_ERR_NEEDS_COPY},
};

static bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static const struct error *error_of(const struct row *row)
{
    for (size_t k = 0; k < COUNT_OF(errors); k++)
        if (same(errors[k].kind, row->error_kind))
            return &errors[k];
    assert_string_equal(row->error_kind, "-");
    return NULL;
}

/* Reads the numbers that `text` starts with, each followed by one of `separators`. */
static int read_numbers(int64_t *numbers, const char **text, const char *separators)
{
    int count = 0;

    for (; **text == '?' || (**text >= '0' && **text <= '9'); *text += strspn(*text, separators)) {
        numbers[count++] = **text == '?' ? RESTRIDE_DYNAMIC : strtoll(*text, NULL, 10);
        *text += strspn(*text, "?0123456789");
    }
    return count;
}

static void read_groups(struct row *row)
{
    int64_t indices[16];
    int index_count = 0;

    for (const char *at = row->groups + 1; (at = strchr(at, '[')) != NULL;) {
        at++;
        const int length = read_numbers(indices, &at, ", ");
        row->group_lengths[row->group_count++] = length;
        for (int k = 0; k < length; k++)
            row->group_indices[index_count++] = (int)indices[k];
    }
}

static int read_table(void **state)
{
    char path[4096], header[MAX_LINE];
    int count = 0;

    (void)state;
    snprintf(path, sizeof path, "%s/tests/data/mlir-types.tsv",
             getenv("srcdir") ? getenv("srcdir") : ".");
    FILE *const file = fopen(path, "r");
    if (!file)
        return -1;
    const bool has_header = fgets(header, sizeof header, file) != NULL;
    for (; has_header && count < ROWS && fgets(rows[count].line, MAX_LINE, file); count++) {
        struct row *const row = &rows[count];
        char **const fields[] = {&row->op,       &row->source,    &row->groups,    &row->sizes,
                                 &row->expected, &row->bufferize, &row->error_kind};
        char *rest = row->line;
        for (size_t k = 0; k < COUNT_OF(fields); k++)
            *fields[k] = strsep(&rest, "\t\n");
        read_groups(row);
    }
    fclose(file);
    return count == ROWS ? 0 : -1;
}

/* The result of a collapse, without a layout. */
static void write_identity_result(FILE *out, const struct row *row)
{
    const char *at = row->source + strlen("memref<");
    int64_t sizes[16] = {0};

    read_numbers(sizes, &at, "x");
    fprintf(out, "memref<");
    for (int group = 0, dim = 0; group < row->group_count; group++) {
        int64_t product = 1;
        for (int k = 0; k < row->group_lengths[group]; k++, dim++)
            product = sizes[dim] < 0 || product < 0 ? -1 : product * sizes[dim];
        if (product < 0)
            fprintf(out, "?x");
        else
            fprintf(out, "%lldx", (long long)product);
    }
    fprintf(out, "%.*s>", (int)strcspn(at, ",>"), at);
}

/* MLIR fails to bufferize a group with both 0 and `?`. With its verifier off, it makes views of the
 * rows without a layout, and of these. */
static bool is_view_unverified(const char *source)
{
    return !strstr(source, "strided") ||
           same(source, "memref<1x1x16x?x0xf32, strided<[0, 7, 0, 0, 2], offset: ?>>") ||
           same(source, "memref<?x0x8x?x2xf16, strided<[0, 48, 6, 2, 1]>>") ||
           same(source, "memref<?x0x?x?xf32, strided<[0, -1088, -68, -1], offset: ?>>");
}

/* "view TYPE" or "copy TYPE", or false if the tensor op is invalid. */
static bool expected_buffer(char *text, const struct row *row)
{
    if (error_of(row) && !same(row->error_kind, "noncontiguous"))
        return false;

    FILE *const out = fmemopen(text, MAX_LINE, "w");
    assert_non_null(out);
    if (same(row->bufferize, "copy") ||
        (same(row->bufferize, "error") && !is_view_unverified(row->source))) {
        fprintf(out, "copy ");
        write_identity_result(out, row);
    } else {
        fprintf(out, "view %s", row->expected);
    }
    fclose(out);
    return true;
}

static void check_answer(const struct row *row, bool right, const char *answer)
{
    if (!right)
        fail_msg("%s %s %s %s: %s", row->op, row->source, row->groups, row->sizes, answer);
}

static void check_error(const struct row *row, restride_status status)
{
    for (size_t k = 0; k < COUNT_OF(errors); k++)
        check_answer(
            row, !strstr(restride_last_error(), errors[k].words) == (&errors[k] != error_of(row)),
            restride_last_error());
    check_answer(row, status == error_of(row)->status, "the wrong status");
}

static void check_memref_op(const struct row *row, const restride_op *op,
                            const restride_memref_type *src)
{
    restride_memref_type *result = NULL;
    const restride_status status = restride_op_infer(&result, op, src);

    if (error_of(row)) {
        check_error(row, status);
        assert_null(result);
        return;
    }
    check_answer(row, status == RESTRIDE_OK, restride_last_error());
    check_answer(row, same(restride_memref_type_text(result), row->expected),
                 restride_memref_type_text(result));
    assert_ok(restride_op_verify(op, src, result));
    restride_memref_type_destroy(result);
}

static void check_tensor_op(const struct row *row, const restride_op *op,
                            const restride_memref_type *src)
{
    char expected[MAX_LINE], answer[MAX_LINE];
    restride_memref_type *result;
    restride_buffer buffer;
    int guaranteed;
    const restride_status status = restride_op_bufferize(&result, &buffer, op, src);

    if (!expected_buffer(expected, row)) {
        check_error(row, status);
        return;
    }
    check_answer(row, status == RESTRIDE_OK, restride_last_error());
    snprintf(answer, sizeof answer, "%s %s", buffer == RESTRIDE_BUFFER_VIEW ? "view" : "copy",
             restride_memref_type_text(result));
    check_answer(row, same(answer, expected), answer);
    restride_memref_type_destroy(result);
    if (op->kind == RESTRIDE_OP_COLLAPSE) {
        assert_ok(restride_op_is_guaranteed(&guaranteed, op, src));
        assert_int_equal(guaranteed, expected[0] == 'v');
    }
}

static void test_library(void **state)
{
    (void)state;
    for (const struct row *row = rows; row < rows + ROWS; row++) {
        restride_memref_type *src;
        int64_t sizes[16];
        const char *at = row->sizes + 1;
        const restride_op op = {same(row->op, "expand") ? RESTRIDE_OP_EXPAND : RESTRIDE_OP_COLLAPSE,
                                row->group_count,
                                row->group_lengths,
                                row->group_indices,
                                read_numbers(sizes, &at, ", "),
                                sizes,
                                NULL};

        assert_ok(restride_memref_type_parse(&src, row->source));
        assert_string_equal(restride_memref_type_text(src), row->source);
        check_memref_op(row, &op, src);
        check_tensor_op(row, &op, src);
        restride_memref_type_destroy(src);
    }
}

/* Keeps the first line of one stream. Returns the exit status, or -1 if it did not run. */
static int run_command(char *line, int stream, char **argv)
{
    posix_spawn_file_actions_t actions;
    int ends[2], status = -1;
    pid_t child;

    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    const int error = posix_spawn(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (!error)
        assert_int_equal(waitpid(child, &status, 0), child);

    const ssize_t length = read(ends[0], line, MAX_LINE - 1);
    close(ends[0]);
    line[length > 0 ? length : 0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return !error && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void test_command(void **state)
{
    char path[4096], expected[MAX_LINE], answer[MAX_LINE];
    const char *const flags = getenv("CFLAGS"), *const cross = getenv("cross_compiling");
    const int step = flags && strstr(flags, "-fsanitize") ? 10 : 1;

    (void)state;
    if (cross && same(cross, "yes")) {
        print_message("The command was built for another machine.\n");
        skip();
    }
    if (step > 1)
        print_message("Sanitized programs start slowly: one row in %d is run.\n", step);
    snprintf(path, sizeof path, "%s/src/cli/restride",
             getenv("builddir") ? getenv("builddir") : ".");

    for (int k = 0; k < ROWS; k += step) {
        const struct row *const row = &rows[k];
        char *argv[] = {
            path, row->op, row->source, row->groups, same(row->op, "expand") ? row->sizes : NULL,
            NULL};
        const bool valid = expected_buffer(expected, row);
        const int status = run_command(answer, valid ? STDOUT_FILENO : STDERR_FILENO, argv);

        check_answer(row, status == !valid, "the wrong exit status");
        check_answer(row,
                     valid ? same(answer, expected) : strstr(answer, error_of(row)->words) != NULL,
                     answer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_library),
        cmocka_unit_test(test_command),
    };
    return cmocka_run_group_tests(tests, read_table, NULL);
}
