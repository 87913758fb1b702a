/* The benchmark's own copies: those of the limit, and the loops that check results. */
#include <string.h>

#include "bench/reference.h"
#include "bench/workloads.h"
#include "tests/support/support.h"

enum { SIZE = 20000 };

static unsigned char source[SIZE], result[SIZE], expected[SIZE];

static void fill(uint64_t *seed)
{
    random_fill(seed, source, SIZE);
    random_fill(seed, result, SIZE);
    memcpy(expected, result, SIZE);
}

static void check_plain_copy(plain_copy_fn *copy)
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
        size_t elem_size = (size_t)random_between(&seed, 1, 70);
        int64_t sizes[4], dst_strides[4], src_strides[4];
        restride_tensor dst, src;

        for (int k = 0; k < 4; k++) {
            sizes[k] = random_between(&seed, 1, 5);
            dst_strides[k] = random_between(&seed, -8, 8);
            src_strides[k] = random_between(&seed, -8, 8);
        }
        fill(&seed);
        src = make_tensor(source, elem_size, 130, i % 5, sizes, src_strides);
        dst = make_tensor(result, elem_size, 131, i % 5, sizes, dst_strides);
        reference_copy(&dst, &src);
        dst.data = expected;
        naive_copy(&dst, &src);
        assert_memory_equal(result, expected, SIZE);
    }
}

/* Every 16-bit pattern, and floats made of them: ties, subnormals, infinities and all that
 * saturates. They pass through the source's type first, and leave out NaN, whose bits may differ.
 */
static void reference_converts_as_the_library_does(void **state)
{
    enum { COUNT = 1 << 16 };
    static const restride_type origins[] = {RESTRIDE_I16, RESTRIDE_F16, RESTRIDE_BF16};
    static const uint16_t infinities[] = {0x7fff, 0x7c00, 0x7f80};
    static uint16_t patterns[COUNT];
    static uint64_t values[COUNT], ours[COUNT], theirs[COUNT];
    const restride_tensor origin = make_tensor(patterns, 2, 0, 1, DIMS(COUNT), DIMS(1));

    (void)state;
    for (size_t k = 0; k < COUNT_OF(origins); k++) {
        for (int i = 0; i < COUNT; i++)
            patterns[i] = (i & 0x7fff) <= infinities[k] ? (uint16_t)i : 0;
        for (int pair = 0; pair < TYPE_COUNT * TYPE_COUNT; pair++) {
            const restride_type to = (restride_type)(pair / TYPE_COUNT),
                                from = (restride_type)(pair % TYPE_COUNT);
            const restride_tensor src =
                make_tensor(values, type_size(from), 0, 1, DIMS(COUNT), DIMS(1));
            struct job job = {.dst = make_tensor(theirs, type_size(to), 0, 1, DIMS(COUNT), DIMS(1)),
                              .conversion = {.dst_type = to, .src_type = from},
                              .scaling.dim = -1};

            assert_ok(restride_convert(&src, from, &origin, origins[k], NULL, NULL));
            assert_ok(restride_convert(&job.dst, to, &src, from, NULL, NULL));
            job.dst.data = ours;
            reference_convert(&job, &src);
            assert_int_equal(memcmp(ours, theirs, COUNT * type_size(to)), 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_copy_exactly),
        cmocka_unit_test(streams_at_any_alignment),
        cmocka_unit_test(reference_agrees_with_the_naive_copy),
        cmocka_unit_test(reference_converts_as_the_library_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
