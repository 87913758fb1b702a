/* The reader of workload files. */
#include <stdlib.h>
#include <string.h>

#include "bench/workloads.h"
#include "tests/support/support.h"

#define HEADER "name\telem_bytes\tsizes\tsrc_strides\tsrc_offset\tdst_strides\tdst_offset\n"

#define TYPED "name\telem_bytes\tsizes\tsrc_strides\tsrc_type\tdst_type\tsrc_scaling\n"

static struct workloads parse(const char *text)
{
    struct workloads workloads;

    if (!workloads_parse(&workloads, text, strlen(text)))
        fail_msg("%s", workloads.error);
    return workloads;
}

static void assert_layout(const restride_tensor *tensor, int64_t offset, const int64_t *strides)
{
    assert_int_equal(tensor->offset, offset);
    assert_memory_equal(tensor->strides, strides, (size_t)tensor->rank * sizeof *strides);
}

static void assert_refused(const char *text, size_t size, const char *message)
{
    struct workloads workloads;

    assert_false(workloads_parse(&workloads, text, size));
    assert_null(workloads.rows);
    if (!strstr(workloads.error, message))
        fail_msg("\"%s\" does not say \"%s\"", workloads.error, message);
}

static void reads_every_way_to_save_a_row(void **state)
{
    static const char *const texts[] = {
        HEADER "a\t4\t3,5\t1,-3\t12\t5,1\t0\n",
        HEADER "a\t4\t3,5\t1,-3",
        "\xef\xbb\xbfname\telem_bytes\tsizes\tsrc_strides\r\n\r\na\t4\t3,5\t1,-3\r\n\t\t\r\n",
        "name\telem_bytes\tsizes\tsrc_strides\ra\t4\t3,5\t1,-3\r",
        "# title\n\nSizes\tnote\t NAME \tsrc_strides\telem_bytes\t\n\"3, 5\"\tx\ta\t+1 ,-3\t 4\t\n",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct workloads workloads = parse(texts[i]);
        const struct workload *row = workloads.rows;

        assert_int_equal(workloads.count, 1);
        assert_string_equal(row->name, "a");
        assert_int_equal(row->mean, MEAN_ALL);
        assert_int_equal(row->src.rank, 2);
        assert_memory_equal(row->dst.sizes, DIMS(3, 5), 2 * sizeof(int64_t));
        assert_layout(&row->src, 12, DIMS(1, -3));
        assert_layout(&row->dst, 0, DIMS(5, 1));
        assert_int_equal(tensor_bytes(&row->src), 60);
        assert_int_equal(tensor_extent(&row->src), 60);
        free(workloads.rows);
    }
}

static void reads_destinations_and_rank_0(void **state)
{
    struct workloads workloads = parse(HEADER "a\t2\t3,4\t0,1\t7\t10,-2\t9\nb\t8\t-\t-\t2\n");

    (void)state;
    assert_layout(&workloads.rows[0].dst, 9, DIMS(10, -2));
    assert_int_equal(tensor_extent(&workloads.rows[0].dst), 2 * 30);
    assert_int_equal(tensor_extent(&workloads.rows[0].src), 2 * 11);
    assert_int_equal(workloads.rows[1].src.rank, 0);
    assert_int_equal(tensor_extent(&workloads.rows[1].src), 8 * 3);
    free(workloads.rows);
}

static void reads_types_and_scaling(void **state)
{
    struct workloads workloads = parse(TYPED "copy\t3\t5\t1\n"
                                             "plain\t1\t5\t1\ti8\tF64\n"
                                             "scaled\t\t5,2\t1,5\tf32\tbf16\tall\n"
                                             "by_index\t\t5,2\t1,5\tu8\tu8\t1\n");
    const struct workload *rows = workloads.rows;

    (void)state;
    assert_false(rows[0].converts);
    assert_true(rows[1].converts);
    assert_int_equal(rows[1].src_type, RESTRIDE_I8);
    assert_int_equal(rows[1].dst_type, RESTRIDE_F64);
    assert_int_equal(rows[1].scaling, SCALE_NONE);
    assert_int_equal(tensor_bytes(&rows[2].src), 40);
    assert_int_equal(tensor_bytes(&rows[2].dst), 20);
    assert_int_equal(rows[2].scaling, SCALE_ALL);
    assert_int_equal(rows[3].scaling, SCALE_BY_INDEX);
    assert_int_equal(rows[3].scaled_dim, 1);
    free(workloads.rows);

    workloads = parse("name\tsizes\tsrc_strides\tsrc_type\tdst_type\na\t3\t1\ti16\ti64\n");
    assert_int_equal(workloads.rows[0].src.elem_size, 2);
    free(workloads.rows);
}

/* Release 1.0 ignored any other column, unless its name starts with src or dst. */
static void a_file_of_release_1_0_means_the_same(void **state)
{
    struct workloads workloads = parse(
        "name\telem_bytes\tsizes\tsrc_strides\tsrc_offset\tdst_strides\tdst_offset\tgroup\tmean\t"
        "type\tscaling\n"
        "a\t3\t4,5\t1,-4\t17\t6,1\t2\tmine\tgroup\tf32\tall\n");
    const struct workload *row = workloads.rows;

    (void)state;
    assert_false(row->converts);
    assert_int_equal(row->src.elem_size, 3);
    assert_int_equal(row->dst.elem_size, 3);
    assert_layout(&row->src, 17, DIMS(1, -4));
    assert_layout(&row->dst, 2, DIMS(6, 1));
    assert_string_equal(row->group, "mine");
    assert_int_equal(row->mean, MEAN_GROUP);
    free(workloads.rows);
}

static void keeps_any_utf8_name_and_ignores_a_note(void **state)
{
    struct workloads workloads = parse("name\tgroup\telem_bytes\tsizes\tsrc_strides\tnote\n"
                                       "é転置😀\t=1+1\t4\t3\t1\tcaf\xe9\n");

    (void)state;
    assert_string_equal(workloads.rows[0].name, "é転置😀");
    assert_string_equal(workloads.rows[0].group, "=1+1");
    free(workloads.rows);
}

static void names_the_line_and_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "line 1: the file ends without"},
        {HEADER, "ends without a workload"},
        {"name,elem_bytes,sizes,src_strides\n", "line 1: the header has no column name"},
        {"name\tsizes\tsizes\n", "sizes appears twice"},
        {"name\tdst_stride\n", "unknown column \"dst_stride\""},
        {HEADER "\r\n\na\t4\t3\n", "line 4: src_strides is missing"},
        {HEADER "a\t4\t3\t1\t0\t1\t0\t9\n", "8 fields, but the header has 7"},
        {HEADER "a\t4\t3\t1\na\t4\t5\t1\n", "line 3: line 2 has the name a too"},
        {HEADER "a\x1b\t4\t3\t1\n", "control character"},
        {HEADER "a\t4\t3\t1\ncaf\xe9\t4\t3\t1\n", "line 3: name is not UTF-8"},
        {HEADER "\xc0\xaf\t4\t3\t1\n", "not UTF-8"},         /* overlong */
        {HEADER "\xed\xa0\x80\t4\t3\t1\n", "not UTF-8"},     /* a surrogate */
        {HEADER "\xf4\x90\x80\x80\t4\t3\t1\n", "not UTF-8"}, /* past U+10FFFF */
        {"name\telem_bytes\tsizes\tsrc_strides\tgroup\na\t1\t1\t1\t\x80\n", "group is not UTF-8"},
        {HEADER "a\t0\t3\t1\n", "elem_bytes \"0\" must be from 1"},
        {HEADER "a\t4\t3x4\t1\n", "sizes \"3x4\" must be plain integers"},
        {HEADER "a\t4\t3,\t1\n", "must be plain integers"},
        {HEADER "a\t4\t3.5\t1\n", "must be plain integers"},
        {HEADER "a\t4\t3,0\t1,1\n", "sizes \"3,0\" must each be at least 1"},
        {HEADER "a\t4\t3,4\t1\n", "src_strides \"1\" has 1 numbers, and needs 2"},
        {HEADER "a\t4\t3\t1\t1,024\n", "has 2 numbers, and needs 1"},
        {HEADER "a\t4\t3\t-2\t3\n", "src_offset is 3, and these strides need at least 4"},
        {HEADER "a\t4\t3\t1\t0\t1\t-1\n", "dst_offset is -1"},
        {HEADER "a\t4\t3\t1\t0\t0\n", "dst_strides has 0 for dimension 0"},
        {HEADER "a\t4\t9223372036854775808\t1\n", "overflows 64 bits"},
        {HEADER "a\t4\t4294967296,4294967296\t0,0\n", "more than 64 GiB"},
        {HEADER "a\t4\t17179869185\t0\n", "more than 64 GiB"},
        {HEADER "a\t4\t3\t9223372036854775807\n", "overflow 64 bits"},
        {HEADER "a\t4\t2\t-9223372036854775808\n", "overflow 64 bits"},
        {HEADER "a\t4\t2\t17179869184\n", "span more than 64 GiB"},
        {HEADER "a\t4\t2\t1\t9223372036854775807\n", "span more than 64 GiB"},
        {"name\telem_bytes\tsizes\tsrc_strides\tmean\na\t1\t1\t1\tno\n", "all, group or none"},
        {"sizes\tname\telem_bytes\tsrc_strides\n1\t#a\t1\t1\n", "starts with #"},
        {TYPED "a\t\t3\t1\n", "elem_bytes is missing"},
        {TYPED "a\t4\t3\t1\tfloat\tf32\n", "src_type \"float\" must be u8,"},
        {TYPED "a\t4\t3\t1\tf32\n", "dst_type \"\" must be"},
        {TYPED "a\t4\t3\t1\t\t\tall\n", "src_type \"\" must be"},
        {TYPED "a\t4\t3\t1\tf16\tf32\n", "elem_bytes \"4\" is not the size of src_type"},
        {TYPED "a\t\t3\t1\tu8\tf32\t1\n", "all, or one of the row's dimensions"},
        {TYPED "a\t\t3\t1\tu8\tf32\t0.5\n", "src_scaling \"0.5\" must be"},
        {TYPED "a\t\t3\t1\tu4\tf32\n", "src_type \"u4\" must be"},
        {TYPED "a\t\t17179869184\t0\tu8\tf64\n", "more than 64 GiB"},
    };
    static const char utf16[] = "\xff\xfen\0a\0m\0e\0";

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_refused(utf16, sizeof utf16 - 1, "UTF-8");
}

static void takes_rank_64_and_no_more(void **state)
{
    char ones[2 * (RESTRIDE_MAX_RANK + 1)], text[512];
    struct workloads workloads;

    (void)state;
    for (size_t i = 0; i < sizeof ones; i++)
        ones[i] = i % 2 ? ',' : '1';
    ones[sizeof ones - 1] = '\0';
    snprintf(text, sizeof text, HEADER "a\t1\t%s\t%s", ones, ones);
    assert_refused(text, strlen(text), "more than 64 numbers");

    snprintf(text, sizeof text, HEADER "a\t1\t%s\t%s", ones + 2, ones + 2);
    workloads = parse(text);
    assert_int_equal(workloads.rows[0].src.rank, RESTRIDE_MAX_RANK);
    free(workloads.rows);
}

static void leaves_column_and_small_out_of_the_overall_mean(void **state)
{
    struct workloads workloads;

    (void)state;
    assert_true(
        workloads_parse(&workloads, (const char *)builtin_lists[0].text, builtin_lists[0].size));
    assert_int_equal(workloads.count, 53);
    for (const struct workload *row = workloads.rows; row < workloads.rows + 53; row++)
        assert_int_equal(row->mean, strcmp(row->name, "column") == 0   ? MEAN_NONE
                                    : strcmp(row->group, "small") == 0 ? MEAN_GROUP
                                                                       : MEAN_ALL);
    free(workloads.rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_way_to_save_a_row),
        cmocka_unit_test(reads_destinations_and_rank_0),
        cmocka_unit_test(reads_types_and_scaling),
        cmocka_unit_test(a_file_of_release_1_0_means_the_same),
        cmocka_unit_test(keeps_any_utf8_name_and_ignores_a_note),
        cmocka_unit_test(names_the_line_and_the_cause),
        cmocka_unit_test(takes_rank_64_and_no_more),
        cmocka_unit_test(leaves_column_and_small_out_of_the_overall_mean),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
