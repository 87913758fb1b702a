/* The benchmark's own copies: those of the limit, and the one that checks results. */
#include <string.h>

#include "bench/limit.h"
#include "bench/reference.h"
#include "tests/support/support.h"

enum { SIZE = 20000 };

static unsigned char source[SIZE], result[SIZE], expected[SIZE];

static void fill(uint64_t *seed)
{
    random_fill(seed, source, SIZE);
    random_fill(seed, result, SIZE);
    memcpy(expected, result, SIZE);
}

static void check_plain_copy(plain_copy_fn copy)
{
    uint64_t seed = test_seed(1);

    for (int i = 0; i < 200; i++) {
        size_t to = random_next(&seed) % 64, from = random_next(&seed) % 64;
        size_t size = random_next(&seed) % (i % 2 ? 200 : SIZE - 64);
        struct plain_copy job = {copy, result + to, source + from, size, 1 + i % 3};

        fill(&seed);
        memcpy(expected + to, source + from, size);
        plain_copy_run(&job);
        assert_memory_equal(result, expected, SIZE);
    }
}

static void threads_share_a_copy_exactly(void **state)
{
    (void)state;
    check_plain_copy(memcpy);
}

static void streams_at_any_alignment(void **state)
{
    (void)state;
    if (!streaming_copy())
        skip();
    check_plain_copy(streaming_copy());
}

static void reference_agrees_with_the_naive_copy(void **state)
{
    uint64_t seed = test_seed(2);

    (void)state;
    for (int i = 0; i < 300; i++) {
        size_t elem_size = (size_t)random_between(&seed, 1, 9);
        int64_t sizes[4], dst_strides[4], src_strides[4];
        restride_tensor dst, src;

        for (int k = 0; k < 4; k++) {
            sizes[k] = random_between(&seed, 1, 5);
            dst_strides[k] = random_between(&seed, -60, 60);
            src_strides[k] = random_between(&seed, -60, 60);
        }
        fill(&seed);
        src = make_tensor(source, elem_size, 1000, i % 5, sizes, src_strides);
        dst = make_tensor(result, elem_size, 1001, i % 5, sizes, dst_strides);
        reference_copy(&dst, &src);
        dst.data = expected;
        naive_copy(&dst, &src);
        assert_memory_equal(result, expected, SIZE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_copy_exactly),
        cmocka_unit_test(streams_at_any_alignment),
        cmocka_unit_test(reference_agrees_with_the_naive_copy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
