/* Reading, making and printing types. The printed spellings are those of mlir-opt 22. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <restride/memref_type.h>

#include "tests/support/support.h"

static void assert_reads_as(const char *text, const char *printed)
{
    restride_memref_type *type;

    if (restride_memref_type_parse(&type, text) != RESTRIDE_OK)
        fail_msg("%s: %s", text, restride_last_error());
    assert_string_equal(restride_memref_type_text(type), printed);
    restride_memref_type_destroy(type);
}

static void assert_refused(const char *text, const char *words)
{
    restride_memref_type *type = NULL;

    if (restride_memref_type_parse(&type, text) == RESTRIDE_OK ||
        !strstr(restride_last_error(), words))
        fail_msg("%.200s: %s", text, type ? "accepted" : restride_last_error());
    assert_null(type);
}

static void test_printed_spellings_read_back(void **state)
{
    static const char *const types[] = {
        "memref<f32>",
        "memref<0x4xindex>",
        "memref<0xf32>",
        "memref<*xbf16, 2>",
        "memref<?xsi7, strided<[1]>>",
        "memref<f64, strided<[], offset: -3>, -1>",
        "memref<9223372036854775807xi0, 3 : i32>",
        "memref<2xvector<[4]x2xf8E4M3B11FNUZ>, \"a \\\" b\">",
        "memref<4x8xf32, affine_map<(d0, d1) -> (d1, d0)>, 1>",
        "memref<8xf32, affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>>",
        "memref<8x8xf32, affine_map<(d0, d1) -> (d0, d1 mod 4)>>",
        "memref<vector<f32>, {a = 1 : i64}>",
        "memref<2xcomplex<ui8>, #gpu.address_space<workgroup>>",
        "memref<2xmemref<*xf32>, #spirv.storage_class<StorageBuffer>>",
        "memref<2xvector<2x!llvm.ptr>>",
        "memref<2x!my.type<(i32) -> [1, 2], \">\">>",
    };

    (void)state;
    for (size_t k = 0; k < COUNT_OF(types); k++)
        assert_reads_as(types[k], types[k]);
}

static void test_other_spellings(void **state)
{
    static const char *const pairs[][2] = {
        {"memref<4x8xf32,strided<[8,1],offset:0>>", "memref<4x8xf32, strided<[8, 1]>>"},
        {"memref<4xi08, strided<[0x1F], offset: -0x3>, 0x2>",
         "memref<4xi8, strided<[31], offset: -3>, 2>"},
        {"memref<?x8xf32, offset: 0, strides: [?, 1]>", "memref<?x8xf32, strided<[?, 1]>>"},
        {"memref<f32, offset: ?, strides: [], 1>", "memref<f32, strided<[], offset: ?>, 1>"},
        {"memref<4xf32, 0>", "memref<4xf32>"},
        {"memref<4xf32, 0 : i32>", "memref<4xf32>"},
        {"memref<4xf32, 3:i64>", "memref<4xf32, 3>"},
        {"memref<4xf32, #a.b< x ,y  z >>", "memref<4xf32, #a.b<x, y z>>"},
        {"memref<4xf32, 3 : i064>", "memref<4xf32, 3>"},
        {"memref<4xf32, #a.b< -  >>", "memref<4xf32, #a.b<- >>"},
        {"tensor<4x?xf32>", "memref<4x?xf32, strided<[?, ?], offset: ?>>"},
        {"tensor<f32>", "memref<f32, strided<[], offset: ?>>"},
        {"tensor<*xf32>", "memref<*xf32>"},
        {"\xef\xbb\xbfmemref<4xf32> // a comment", "memref<4xf32>"},
        {"memref<4x2xf32, affine_map<(d0, d1) -> (d0, d1)>>", "memref<4x2xf32>"},
        {"memref<f32, affine_map<() -> ()>>", "memref<f32>"},
        {"memref<f32, affine_map<() -> (0)>>", "memref<f32, strided<[]>>"},
        {"memref<2xf32, affine_map<(i)[s] -> (i * 1 + 0)>>", "memref<2xf32>"},
        {"memref<4x2xf32, affine_map<(i, j) -> (i)>>", "memref<4x2xf32, strided<[1, 0]>>"},
        {"memref<4x2xf32, affine_map<(i, j) -> (3)>>",
         "memref<4x2xf32, strided<[0, 0], offset: 3>>"},
        {"memref<4x2xf32, affine_map<(d0, d1)[s0, s1] -> (d0 * s1 + s0 + d1)>, 1>",
         "memref<4x2xf32, strided<[?, 1], offset: ?>, 1>"},
        {"memref<4x2xf32, affine_map<(i, j) -> (7 - 3 * (i * 2 - j + 1) + i * -1)>>",
         "memref<4x2xf32, strided<[-7, 3], offset: 4>>"},
    };

    (void)state;
    for (size_t k = 0; k < COUNT_OF(pairs); k++)
        assert_reads_as(pairs[k][0], pairs[k][1]);
}

/* Each ~ is a place between two tokens. */
static void test_any_spacing(void **state)
{
    static const char *const spaces[] = {"", " ", "\t", "\n    ", "\r\n", "\xc2\xa0", " // x\r\n"};
    static const char *const patterns[] = {
        "~memref~<~4~x~?~x~vector~<~[~2~]~x~f32~>~,~strided~<~[~-~8~,~?~]~,~offset~:~?~>~,~1~>~",
        "memref<4x?xvector<[2]xf32>~,~offset~:~?~,~strides~:~[~-8~,~?~]~,~1~:~i64~>",
        "memref<4x?xvector<[2]xf32>,~affine_map~<~(~i~,~j~)~[~s~]~->~(~j~*~s~-~i~*~8~+~s~)~>,1>",
    };
    char text[1024];

    (void)state;
    for (size_t k = 0; k < COUNT_OF(patterns) * COUNT_OF(spaces); k++) {
        char *end = text;
        for (const char *c = patterns[k / COUNT_OF(spaces)]; *c; c++)
            end += *c == '~' ? sprintf(end, "%s", spaces[k % COUNT_OF(spaces)])
                             : sprintf(end, "%c", *c);
        assert_reads_as(text, "memref<4x?xvector<[2]xf32>, strided<[-8, ?], offset: ?>, 1>");
    }
}

static void test_faults_name_their_column(void **state)
{
    static const char *const faults[][2] = {
        {"", "column 1: expected memref<...> or tensor<...>, but the text ends"},
        {"vector<4xf32>", "column 1: expected memref<...> or tensor<...>, found 'vector'"},
        {"memref<4xf32", "column 13: expected '>'"},
        {"memref<4xf32>>", "column 14: expected the end"},
        {"memref<4xf33>", "column 10: expected an element type, found 'f33'"},
        {"memref<4xnone>", "column 10: expected an element type"},
        {"memref<4\xc3\x97"
         "4xf32>",
         "column 9: expected 'x', found byte 0xc3"},
        {"\xc2\xa0memref<4>", "column 10: expected 'x'"},
        {"memref<4x-1xf32>", "column 10: a size is not negative"},
        {"memref<9223372036854775808xf32>", "column 8: the number overflows"},
        {"memref<4xi16777216>", "column 10: an integer has at most"},
        {"memref<vector<0xf32>>", "column 15: the sizes of a vector are positive"},
        {"memref<vector<?xf32>>", "column 15: expected a static size"},
        {"memref<complex<index>>", "column 16: expected an integer or float"},
        {"memref<4xf32,\r\n  strided<[1, 2]>>", "line 2, column 11: the type has rank 1"},
        {"memref<4xf32, strided<[1,]>>", "column 26: expected a number"},
        {"memref<*xf32, strided<[]>>", "column 15: an unranked memref has no layout"},
        {"memref<4xf32, 1, strided<[1]>>", "column 16: expected '>'"},
        {"memref<4xf32, stride<[1]>>", "column 15: expected a layout or a memory space"},
        {"memref<4xf32, 1 : f32>", "column 19: expected an integer type"},
        {"memref<4xf32, #map>", "column 15: #map is an alias"},
        {"memref<4xf32, #>", "column 16: expected a name"},
        {"memref<4xf32, \"a\\\">", "column 15: this string does not end"},
        {"memref<4xf32, #a.b<(]>>", "column 21: expected ')'"},
        {"tensor<4xf32, #a.b>", "column 15: a tensor has no layout"},
        {"memref<4xf32, affine_map<(i, j) -> (i)>>", "column 26: the type has rank 1"},
        {"memref<4xf32, affine_map<(i)[i] -> (i)>>", "column 30: this name is declared twice"},
        {"memref<4xf32, affine_map<(i) -> (j)>>", "column 34: expected a number, or a dimension"},
        {"memref<4xf32, affine_map<(i) -> (i * i)>>", "column 36: a product of dimensions"},
        {"memref<4xf32, affine_map<(i) -> (i mod 2)>>", "column 36: a layout with mod"},
        {"memref<4x4xf32, affine_map<(i, j) -> (j, i mod)>>", "column 47: expected a number"},
        {"memref<4xf32, affine_map<(i) -> (i * 0x4000000000000000 * -2)>>",
         "column 57: this arithmetic"},
        {"memref<4xf32, affine_map<(i) -> (0x7fffffffffffffff + 1)>>",
         "column 53: this arithmetic"},
    };

    (void)state;
    for (size_t k = 0; k < COUNT_OF(faults); k++)
        assert_refused(faults[k][0], faults[k][1]);
}

/* head, `count` times open, middle, `count` times close, tail. */
static const char *nest(const char *head, const char *open, int count, const char *middle,
                        const char *close, const char *tail)
{
    static char text[16384];
    char *end = stpcpy(text, head);

    for (int k = 0; k < count; k++)
        end = stpcpy(end, open);
    end = stpcpy(end, middle);
    for (int k = 0; k < count; k++)
        end = stpcpy(end, close);
    stpcpy(end, tail);
    return text;
}

static void test_limits(void **state)
{
    const char *const map = "memref<4xf32, affine_map<(i) -> (";
    const char *text;

    (void)state;
    assert_reads_as(nest("memref<f32>", " ", 8192 - 11, "", "", ""), "memref<f32>");
    assert_refused(nest("memref<f32>", " ", 8192 - 10, "", "", ""), "longer than 8192 bytes");
    text = nest("memref<", "1x", 64, "f32>", "", "");
    assert_reads_as(text, text);
    assert_refused(nest("memref<", "1x", 65, "f32>", "", ""), "column 136: there are more than 64");
    assert_refused(nest("memref<f32, strided<[", "1,", 64, "1]>>", "", ""), "more than 64 strides");
    text = nest("", "memref<", 16, "f32", ">", "");
    assert_reads_as(text, text);
    assert_refused(nest("", "memref<", 17, "f32", ">", ""), "nests more than 16 deep");
    assert_refused(nest(map, "(", 4000, "i", ")", ")>>"), "nests more than 16 deep");
    assert_refused(nest("memref<f32, #a.b", "<", 4000, "", ">", ">"), "nests more than 16 deep");
    assert_reads_as(nest(map, "--", 4000, "i", "", ")>>"), "memref<4xf32>");
    text = nest("memref<f32, \"", "a", 1021, "\">", "", "");
    assert_reads_as(text, text);
    assert_refused(nest("memref<f32, \"", "a", 1022, "\">", "", ""), "longer than 1023 bytes");
    assert_refused(nest("memref<vector<", "1x", 600, "f32>>", "", ""), "longer than 1023 bytes");
}

static void *parse_deepest(void *type)
{
    restride_memref_type_parse(
        type, nest("", "memref<1x", 15, "memref<1xf32, affine_map<(i) -> (i + 1)>>", ">", ""));
    return NULL;
}

static void test_deepest_text_fits_a_small_stack(void **state)
{
    restride_memref_type *type = NULL;
    pthread_attr_t attributes;
    pthread_t thread;

    (void)state;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, (size_t)128 * 1024), 0);
    assert_int_equal(pthread_create(&thread, &attributes, parse_deepest, &type), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_non_null(type);
    restride_memref_type_destroy(type);
}

static void test_parts(void **state)
{
    const int64_t *const sizes = DIMS(4, RESTRIDE_DYNAMIC), *const strides = DIMS(-9, 1);
    restride_memref_type *type;

    (void)state;
    assert_ok(restride_memref_type_create(&type, 2, sizes, strides, 27, "complex< f32 >", "1"));
    assert_string_equal(restride_memref_type_text(type),
                        "memref<4x?xcomplex<f32>, strided<[-9, 1], offset: 27>, 1>");
    assert_int_equal(restride_memref_type_rank(type), 2);
    assert_memory_equal(restride_memref_type_sizes(type), sizes, 2 * sizeof *sizes);
    assert_memory_equal(restride_memref_type_strides(type), strides, 2 * sizeof *strides);
    assert_int_equal(restride_memref_type_offset(type), 27);
    assert_string_equal(restride_memref_type_element(type), "complex<f32>");
    assert_string_equal(restride_memref_type_memory_space(type), "1");
    restride_memref_type_destroy(type);

    assert_ok(restride_memref_type_create(&type, RESTRIDE_UNRANKED, NULL, NULL, 0, "i1", NULL));
    assert_string_equal(restride_memref_type_text(type), "memref<*xi1>");
    assert_null(restride_memref_type_strides(type));
    restride_memref_type_destroy(type);

    type = NULL;
    const restride_status refusals[] = {
        restride_memref_type_create(NULL, 2, sizes, NULL, 0, "f32", NULL),
        restride_memref_type_create(&type, 65, sizes, NULL, 0, "f32", NULL),
        restride_memref_type_create(&type, 2, NULL, NULL, 0, "f32", NULL),
        restride_memref_type_create(&type, 1, DIMS(-1), NULL, 0, "f32", NULL),
        restride_memref_type_create(&type, 2, sizes, NULL, 1, "f32", NULL),
        restride_memref_type_create(&type, RESTRIDE_UNRANKED, NULL, strides, 0, "f32", NULL),
        restride_memref_type_create(&type, 2, sizes, NULL, 0, NULL, NULL),
        restride_memref_type_create(&type, 2, sizes, NULL, 0, "f32, 1", NULL),
        restride_memref_type_create(&type, 2, sizes, NULL, 0, "f32", "1>"),
        restride_memref_type_parse(&type, NULL),
        restride_memref_type_parse(NULL, "memref<f32>"),
    };
    for (size_t k = 0; k < COUNT_OF(refusals); k++)
        assert_int_equal(refusals[k], RESTRIDE_ERR_ARGUMENT);
    assert_null(type);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_printed_spellings_read_back),
        cmocka_unit_test(test_other_spellings),
        cmocka_unit_test(test_any_spacing),
        cmocka_unit_test(test_faults_name_their_column),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_deepest_text_fits_a_small_stack),
        cmocka_unit_test(test_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
