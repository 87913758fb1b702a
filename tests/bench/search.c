/* The search's random workloads. */
#include <stdlib.h>
#include <string.h>

#include "bench/search/layouts.h"
#include "tests/support/support.h"

enum { COUNT = 4000 };

static struct workload draw(uint32_t index)
{
    return random_workload((uint32_t)test_seed(1), index);
}

static size_t larger_side(const struct workload *row)
{
    const size_t dst = tensor_bytes(&row->dst), src = tensor_bytes(&row->src);

    return dst > src ? dst : src;
}

static void sizes_cover_4_kib_to_32_mib(void **state)
{
    int smallest = 0, largest = 0, odd = 0;

    (void)state;
    for (uint32_t index = 0; index < COUNT; index++) {
        const struct workload row = draw(index);

        assert_in_range(larger_side(&row), 4 << 10, 32 << 20);
        smallest += larger_side(&row) < 8 << 10;
        largest += larger_side(&row) > 16 << 20;
        odd += row.src.elem_size > 16 && row.src.elem_size % 2;
    }
    assert_in_range(smallest, COUNT / 26, COUNT / 6);
    assert_in_range(largest, COUNT / 26, COUNT / 6);
    assert_true(odd > 0);
}

static void every_pair_of_types_is_drawn_dense_and_gapped(void **state)
{
    bool seen[TYPE_COUNT][TYPE_COUNT][2] = {0};
    int kinds = 0;

    (void)state;
    for (uint32_t index = 123; index < 523; index++) {
        const struct workload row = draw(index);
        bool *const kind = &seen[row.dst_type][row.src_type][!restride_is_dense(&row.dst)];

        kinds += row.converts && !*kind;
        *kind |= row.converts;
    }
    assert_int_equal(kinds, 2 * TYPE_COUNT * TYPE_COUNT);
}

static char *print(const struct workload *row)
{
    char *text;
    size_t size;
    FILE *const file = open_memstream(&text, &size);

    workloads_print_header(file, "\n");
    workload_print(file, row, "\n");
    fclose(file);
    return text;
}

static void a_printed_row_reads_back_as_the_same_draw(void **state)
{
    (void)state;
    for (uint32_t index = 0; index < COUNT; index++) {
        const struct workload row = draw(index), again = draw(index);
        char *const text = print(&row), *const second = print(&again);
        struct workloads read;

        assert_string_equal(text, second);
        if (!workloads_parse(&read, text, strlen(text)))
            fail_msg("%s%s", text, read.error);

        char *const third = print(read.rows);
        assert_string_equal(text, third);
        assert_int_equal(read.rows->dst.elem_size, row.dst.elem_size);
        free(read.rows);
        free(text);
        free(second);
        free(third);
    }
}

static void another_seed_draws_other_layouts(void **state)
{
    int same = 0;

    (void)state;
    for (uint32_t index = 0; index < 100; index++) {
        const struct workload one = random_workload(1, index), other = random_workload(2, index);

        same += larger_side(&one) == larger_side(&other);
    }
    assert_in_range(same, 0, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_cover_4_kib_to_32_mib),
        cmocka_unit_test(every_pair_of_types_is_drawn_dense_and_gapped),
        cmocka_unit_test(a_printed_row_reads_back_as_the_same_draw),
        cmocka_unit_test(another_seed_draws_other_layouts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
