/* Inputs that other tensor libraries have got wrong. Those about threads, forks and huge pages are
 * in threads.c, forks.c and block_cache.c. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/api/helpers.h"

#define ANY RESTRIDE_COPY_IF_NEEDED

static restride_tensor dense_copy(const restride_tensor *src)
{
    restride_tensor dst;

    assert_ok(restride_allocate(&dst, src->elem_size, src->rank, src->sizes, NULL));
    assert_ok(restride_copy(&dst, src, NULL));
    return dst;
}

#define assert_copies_to(src, type, ...)                                                           \
    do {                                                                                           \
        const type expected[] = {__VA_ARGS__};                                                     \
        restride_tensor copy = dense_copy(&(src));                                                 \
        assert_int_equal((size_t)element_count(&copy) * copy.elem_size, sizeof expected);          \
        assert_memory_equal(copy.data, expected, sizeof expected);                                 \
        restride_release(&copy);                                                                   \
    } while (0)

/* `count` doubles: 0, 1, 2 and so on. */
static restride_tensor counting_doubles(int64_t count)
{
    restride_tensor buffer;

    assert_ok(restride_allocate(&buffer, sizeof(double), 1, &count, NULL));
    for (int64_t i = 0; i < count; i++)
        ((double *)buffer.data)[i] = (double)i;
    return buffer;
}

TEST(a_column_keeps_its_stride)
{
    const restride_tensor src = over_counting(0, 2, DIMS(3, 1), DIMS(5, 1));
    restride_tensor out;

    assert_ok(restride_collapse(&out, &src, 1, INTS(2), ANY, NULL));
    assert_null(out.allocation);
    assert_numbers(out.strides, 5);
    assert_values(out, 0, 5, 10);
}

TEST(a_unit_dimension_never_forces_a_copy)
{
    const int64_t middle[] = {6, 0, -7, 999};

    for (size_t k = 0; k < COUNT_OF(middle); k++) {
        restride_tensor out = over_counting(0, 3, DIMS(4, 1, 3), DIMS(6, middle[k], 1));
        assert_ok(restride_reshape(&out, &out, 2, DIMS(4, 3), ANY, NULL));
        assert_null(out.allocation);
        assert_numbers(out.strides, 6, 1);
    }
}

TEST(padded_rows_are_not_dense)
{
    const restride_tensor src = over_counting(0, 2, DIMS(2, 3), DIMS(4, 1));
    assert_copies_to(src, int64_t, 0, 1, 2, 4, 5, 6);
}

TEST(column_major_is_not_dense)
{
    restride_tensor out = over_counting(0, 2, DIMS(3, 2), DIMS(1, 3));

    assert_ok(restride_reshape(&out, &out, 1, DIMS(6), ANY, NULL));
    assert_non_null(out.allocation);
    assert_values(out, 0, 3, 1, 4, 2, 5);
    restride_release(&out);
}

TEST(a_contiguous_copy_honours_both_offsets)
{
    int64_t buffer[] = {-1, -1, -1, -1, -1, -1};
    const restride_tensor src = over_counting(1, 1, DIMS(2), DIMS(1));
    const restride_tensor dst = make_tensor(buffer, sizeof *buffer, 2, 1, DIMS(2), DIMS(1));

    assert_ok(restride_copy(&dst, &src, NULL));
    assert_numbers(buffer, -1, -1, 1, 2, -1, -1);
}

TEST(a_broadcast_gets_room_for_every_element)
{
    struct ledger ledger = {0};
    restride_options *const options = ledger_options(&ledger);
    restride_tensor out = over_counting(0, 2, DIMS(3, 2), DIMS(0, 1));

    assert_ok(restride_reshape(&out, &out, 1, DIMS(6), ANY, options));
    assert_int_equal(ledger.bytes, 6 * sizeof(int64_t));
    assert_values(out, 0, 1, 0, 1, 0, 1);
    restride_release(&out);
    restride_options_destroy(options);
}

TEST(a_negative_stride)
{
    const restride_tensor src = over_counting(2, 2, DIMS(2, 3), DIMS(3, -1));
    assert_copies_to(src, int64_t, 2, 1, 0, 5, 4, 3);
}

TEST(a_transpose_onto_itself)
{
    int64_t buffer[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    const restride_tensor src = make_tensor(buffer, sizeof *buffer, 0, 2, DIMS(2, 2), DIMS(1, 3));
    const restride_tensor dst = make_tensor(buffer, sizeof *buffer, 0, 2, DIMS(2, 2), DIMS(3, 1));

    assert_ok(restride_copy(&dst, &src, NULL));
    assert_numbers(buffer, 0, 3, 2, 1, 4, 5, 6, 7, 8);
}

TEST(a_product_that_wraps_to_the_right_count)
{
    restride_tensor out = over_counting(0, 1, DIMS(6), DIMS(2));

    assert_int_equal(restride_reshape(&out, &out, 3, DIMS(6, 274177, 67280421310721), ANY, NULL),
                     RESTRIDE_ERR_OVERFLOW);
}

TEST(a_stride_over_31_bits)
{
    const int64_t stride = (INT64_C(1) << 31) + 8;
    const size_t size = (size_t)stride + 2, page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char *const bytes = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (bytes == MAP_FAILED)
        skip_because("there is no room for a 2 GiB mapping");
    assert_int_equal(mprotect(bytes, page, PROT_READ | PROT_WRITE), 0);
    assert_int_equal(mprotect(bytes + stride - 8, page, PROT_READ | PROT_WRITE), 0);
    bytes[0] = 11, bytes[1] = 12, bytes[stride] = 13, bytes[stride + 1] = 14;

    const restride_tensor src = make_tensor(bytes, 1, 0, 2, DIMS(2, 2), DIMS(stride, 1));
    assert_copies_to(src, uint8_t, 11, 12, 13, 14);
    munmap(bytes, size);
}

TEST(inferring_a_size_of_an_empty_tensor)
{
    restride_tensor out = over_counting(0, 2, DIMS(0, 4), DIMS(4, 1));

    assert_fails(restride_reshape(&out, &out, 2, DIMS(0, -1), ANY, NULL), RESTRIDE_ERR_ARGUMENT,
                 "cannot reshape 0x4 (0 elements) to 0x-1: -1 is ambiguous beside a size of 0");
    assert_ok(restride_reshape(&out, &out, 2, DIMS(2, -1), ANY, NULL));
    assert_null(out.allocation);
    assert_sizes(out, 2, 0);
}

TEST(streaming_to_a_misaligned_destination)
{
    const int64_t n = 50, count = n * n * n;
    restride_tensor from = counting_doubles(count), to = counting_doubles(count + 1);
    const restride_tensor src = make_tensor(from.data, 8, 0, 3, DIMS(n, n, n), DIMS(1, n, n * n));
    const restride_tensor dst = make_tensor(to.data, 8, 1, 3, DIMS(n, n, n), DIMS(n * n, n, 1));
    restride_options *const options = eager_options(0);
    const double *out = (double *)to.data + 1;

    assert_ok(restride_copy(&dst, &src, options));
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            for (int64_t k = 0; k < n; k++)
                assert_true(*out++ == (double)(i + n * j + n * n * k));
    restride_options_destroy(options);
    restride_release(&from);
    restride_release(&to);
}

TEST(nothing_outside_the_source_is_read)
{
    for (int flush_with_end = 0; flush_with_end < 2; flush_with_end++) {
        struct guarded memory = guarded_map(9, flush_with_end);
        for (uint8_t i = 0; i < 9; i++)
            memory.bytes[i] = i;

        const restride_tensor src = make_tensor(memory.bytes, 1, 0, 2, DIMS(3, 3), DIMS(1, 3));
        assert_copies_to(src, uint8_t, 0, 3, 6, 1, 4, 7, 2, 5, 8);
        guarded_unmap(&memory);
    }
}

TEST(a_bit_reversal_of_rank_16)
{
    enum { BITS = 16 };
    restride_tensor src = counting_doubles(1 << BITS);

    src.rank = BITS;
    for (int k = 0; k < BITS; k++) {
        src.sizes[k] = 2;
        src.strides[k] = INT64_C(1) << k;
    }
    restride_tensor out = dense_copy(&src);
    for (int i = 0; i < 1 << BITS; i++) {
        int reversed = 0;
        for (int k = 0; k < BITS; k++)
            reversed = 2 * reversed + (i >> k & 1);
        assert_true(((double *)out.data)[i] == reversed);
    }
    restride_release(&src);
    restride_release(&out);
}

TEST(a_power_of_two_transpose_the_size_of_a_cache)
{
    const int64_t n = 2048;
    restride_tensor buffer = counting_doubles(n * n);
    const restride_tensor src = make_tensor(buffer.data, 8, 0, 2, DIMS(n, n), DIMS(1, n));
    restride_tensor out = dense_copy(&src);
    int64_t wrong = 0;

    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            wrong += ((double *)out.data)[i * n + j] != (double)(i + n * j);
    assert_int_equal(wrong, 0);
    restride_release(&buffer);
    restride_release(&out);
}

TEST(three_channels_to_planes)
{
    static uint8_t image[224][224][3];
    uint8_t pixels[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    restride_tensor src = make_tensor(pixels, 1, 0, 3, DIMS(3, 2, 2), DIMS(1, 6, 3));
    uint64_t seed = test_seed(1);

    assert_copies_to(src, uint8_t, 0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11);

    random_fill(&seed, image, sizeof image);
    src = make_tensor(image, 1, 0, 3, DIMS(3, 224, 224), DIMS(1, sizeof image[0], 3));
    restride_tensor out = dense_copy(&src);
    assert_true(same_elements(&out, &src));
    restride_release(&out);
}

TEST(rows_into_a_wider_pitch)
{
    float from[4][100], to[4][112];
    const restride_tensor src = make_tensor(from, 4, 0, 2, DIMS(4, 100), DIMS(100, 1));
    const restride_tensor dst = make_tensor(to, 4, 0, 2, DIMS(4, 100), DIMS(112, 1));
    restride_class class;

    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 112; j++)
            to[i][j] = -1;
        for (int j = 0; j < 100; j++)
            from[i][j] = (float)(100 * i + j);
    }
    assert_ok(restride_classify(&class, &dst, &src));
    assert_int_equal(class, RESTRIDE_INNER_CONTIGUOUS);
    assert_ok(restride_copy(&dst, &src, NULL));
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 112; j++)
            assert_true(to[i][j] == (j < 100 ? from[i][j] : -1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_keeps_its_stride),
        cmocka_unit_test(a_unit_dimension_never_forces_a_copy),
        cmocka_unit_test(padded_rows_are_not_dense),
        cmocka_unit_test(column_major_is_not_dense),
        cmocka_unit_test(a_contiguous_copy_honours_both_offsets),
        cmocka_unit_test(a_broadcast_gets_room_for_every_element),
        cmocka_unit_test(a_negative_stride),
        cmocka_unit_test(a_transpose_onto_itself),
        cmocka_unit_test(a_product_that_wraps_to_the_right_count),
        cmocka_unit_test(a_stride_over_31_bits),
        cmocka_unit_test(inferring_a_size_of_an_empty_tensor),
        cmocka_unit_test(streaming_to_a_misaligned_destination),
        cmocka_unit_test(nothing_outside_the_source_is_read),
        cmocka_unit_test(a_bit_reversal_of_rank_16),
        cmocka_unit_test(a_power_of_two_transpose_the_size_of_a_cache),
        cmocka_unit_test(three_channels_to_planes),
        cmocka_unit_test(rows_into_a_wider_pitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
