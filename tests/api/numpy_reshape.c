/* 2,000 reshapes whose outcome, sizes and strides NumPy gave. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/api/helpers.h"

enum { ROWS = 2000, MOST_ELEMENTS = 65536 };
enum { SIZES, STRIDES, NEW_SHAPE, OUTCOME, RESULT_SIZES, RESULT_STRIDES, COLUMNS };

/* "-" is no numbers, and "*" a stride without meaning. */
static int parse_list(int64_t *numbers, const char *text)
{
    int count = 0;

    if (strcmp(text, "-") == 0)
        return 0;
    for (; text; text = strchr(text, ',')) {
        text += *text == ',';
        assert_true(count < RESTRIDE_MAX_RANK);
        numbers[count++] = strtoll(text, NULL, 10);
    }
    return count;
}

static restride_tensor parse_source(uint32_t *buffer, char *const *columns)
{
    restride_tensor src = {.data = buffer, .elem_size = sizeof *buffer};

    src.rank = parse_list(src.sizes, columns[SIZES]);
    assert_int_equal(parse_list(src.strides, columns[STRIDES]), src.rank);
    for (int k = 0; k < src.rank && element_count(&src) > 0; k++)
        if (src.strides[k] < 0)
            src.offset -= (src.sizes[k] - 1) * src.strides[k];
    return src;
}

static bool is_row_major(const restride_tensor *tensor)
{
    for (int64_t flat = 1; flat < element_count(tensor); flat++)
        if (element_at(tensor, flat) != element_at(tensor, flat - 1) + tensor->elem_size)
            return false;
    return true;
}

/* What is wrong with the reshape of one row in one mode, or NULL. */
static const char *fault_in(uint32_t *buffer, char *const *columns, restride_copy_mode mode)
{
    const restride_tensor src = parse_source(buffer, columns);
    int64_t shape[RESTRIDE_MAX_RANK], sizes[RESTRIDE_MAX_RANK], strides[RESTRIDE_MAX_RANK] = {0};
    const int rank = parse_list(shape, columns[NEW_SHAPE]);
    const bool numpy_copies = strcmp(columns[OUTCOME], "copy") == 0;
    restride_tensor out;
    const restride_status status = restride_reshape(&out, &src, rank, shape, mode, NULL);

    if (strcmp(columns[OUTCOME], "error") == 0)
        return status == RESTRIDE_OK || status == RESTRIDE_ERR_NEEDS_COPY ? "not refused" : NULL;
    if (numpy_copies && mode == RESTRIDE_COPY_NEVER)
        return status == RESTRIDE_ERR_NEEDS_COPY ? NULL : "a needed copy is not reported";
    if (status != RESTRIDE_OK)
        return restride_last_error();

    const int64_t count = element_count(&src);
    const bool dense = mode == RESTRIDE_COPY_UNLESS_DENSE;
    const bool copies = count > 0 && (numpy_copies || mode == RESTRIDE_COPY_ALWAYS ||
                                      (dense && !is_row_major(&src)));
    if (copies != (out.allocation != NULL))
        return copies ? "a view, not a copy" : "a copy, not a view";
    if (out.rank != parse_list(sizes, columns[RESULT_SIZES]) ||
        memcmp(out.sizes, sizes, (size_t)out.rank * sizeof *sizes) != 0)
        return "wrong sizes";
    if ((copies || dense) && (out.offset != 0 || !is_row_major(&out)))
        return "not row-major at offset 0";
    if (copies && (uintptr_t)out.data % 64 != 0)
        return "not aligned";

    parse_list(strides, columns[RESULT_STRIDES]);
    for (int k = 0; k < rank && !copies && count > 0; k++)
        if (sizes[k] > 1 && out.strides[k] != strides[k])
            return "wrong strides";
    if (!same_elements(&out, &src))
        return "wrong values";
    restride_release(&out);
    return NULL;
}

static void check_table(restride_copy_mode mode)
{
    static uint32_t buffer[MOST_ELEMENTS];
    const char *const srcdir = getenv("srcdir");
    char path[4096], line[1024];
    int rows = 0;

    for (uint32_t i = 0; i < MOST_ELEMENTS; i++)
        buffer[i] = i;
    snprintf(path, sizeof path, "%s/tests/data/numpy-reshape.tsv", srcdir ? srcdir : ".");
    FILE *const table = fopen(path, "r");
    assert_non_null(table);
    assert_non_null(fgets(line, sizeof line, table));

    while (fgets(line, sizeof line, table)) {
        char *columns[COLUMNS];
        for (int k = 0; k < COLUMNS; k++)
            assert_non_null(columns[k] = strtok(k ? NULL : line, "\t\n"));
        const char *const fault = fault_in(buffer, columns, mode);
        rows++;
        if (fault)
            fail_msg("line %d: %s", rows + 1, fault);
    }
    fclose(table);
    assert_int_equal(rows, ROWS);
}

TEST(copy_if_needed)
{
    check_table(RESTRIDE_COPY_IF_NEEDED);
}

TEST(copy_never)
{
    check_table(RESTRIDE_COPY_NEVER);
}

TEST(copy_always)
{
    check_table(RESTRIDE_COPY_ALWAYS);
}

TEST(copy_unless_dense)
{
    check_table(RESTRIDE_COPY_UNLESS_DENSE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copy_if_needed),
        cmocka_unit_test(copy_never),
        cmocka_unit_test(copy_always),
        cmocka_unit_test(copy_unless_dense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
