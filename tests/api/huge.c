/* Tests that take gigabytes: too much for an emulator or ThreadSanitizer. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/api/helpers.h"
#include "tests/support/isas.h"

/* Their product is a little over 2^32. */
enum { ROWS = 65600, COLUMNS = 65537 };

static void need_gigabytes(void)
{
    if (sizeof(void *) < 8 || sysconf(_SC_PHYS_PAGES) < (INT64_C(12) << 30) / sysconf(_SC_PAGESIZE))
        skip_because("it needs 64-bit addresses and 12 GiB of memory");
    if (scaled_cases(100) < 100)
        skip_because("TEST_PERCENT asks for a short run");
}

/* Element (i, j) is byte i + step * j of a small buffer. So row i is a run of that buffer's every
 * `step`th byte, and memcmp() can check it. */
static void check_sliding_windows(const restride_tensor *dst, int64_t step)
{
    const int64_t length = COLUMNS + ROWS / step + 1;
    restride_tensor buffer = allocate_bytes((size_t)(step * length));
    restride_tensor runs = allocate_bytes((size_t)(step * length));
    const restride_tensor src =
        make_tensor(buffer.data, 1, 0, 2, DIMS(ROWS, COLUMNS), DIMS(1, step));
    uint64_t seed = test_seed((uint64_t)step);

    random_fill(&seed, buffer.data, (size_t)(step * length));
    for (int64_t i = 0; i < step * length; i++)
        ((char *)runs.data)[i % step * length + i / step] = ((char *)buffer.data)[i];

    assert_ok(restride_copy(dst, &src, NULL));
    for (int64_t i = 0; i < ROWS; i++)
        if (memcmp(element_at(dst, i * COLUMNS), element_at(&runs, i % step * length + i / step),
                   COLUMNS) != 0)
            fail_msg("row %d is wrong with step %d", (int)i, (int)step);
    restride_release(&buffer);
    restride_release(&runs);
}

/* One reversed dimension of more than 2^32 elements, and one contiguous. The source is never
 * written but for a few marks, so it takes no memory. */
static void check_one_long_dimension(const restride_tensor *dst)
{
    const int64_t count = element_count(dst), spacing = 100000007;
    unsigned char *const sparse = mmap(NULL, (size_t)count, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    unsigned char *const out = dst->data;

    assert_true(sparse != MAP_FAILED);
#ifdef MADV_HUGEPAGE
    madvise(sparse, (size_t)count, MADV_HUGEPAGE);
#endif
    for (int64_t i = count - 1; i >= 0; i -= spacing)
        sparse[i] = (unsigned char)(1 + i / spacing);

    restride_tensor src = make_tensor(sparse, 1, 0, 1, &count, DIMS(1)), flat;
    assert_ok(restride_collapse(&flat, dst, 1, INTS(2), RESTRIDE_COPY_NEVER, NULL));
    assert_ok(restride_copy(&flat, &src, NULL));
    assert_int_equal(memcmp(out, sparse, (size_t)count), 0);

    assert_ok(restride_flip(&src, &src, 0));
    assert_ok(restride_copy(&flat, &src, NULL));
    for (int64_t i = 0; i < count; i += spacing) {
        assert_int_equal(out[i], sparse[count - 1 - i]);
        assert_int_equal(out[count - 1 - i], sparse[i]);
    }
    munmap(sparse, (size_t)count);
}

TEST(more_than_2_to_the_32_elements)
{
    restride_tensor dst;

    need_gigabytes();
    assert_ok(restride_allocate(&dst, 1, 2, DIMS(ROWS, COLUMNS), NULL));
    check_sliding_windows(&dst, 1);
    check_sliding_windows(&dst, 256);
    check_one_long_dimension(&dst);
    restride_release(&dst);
}

TEST(resident_memory_stays_bounded_over_mixed_sizes)
{
    enum { LIMIT_MIB = 128, LIVE = 3, LARGEST_MIB = 64, HEAP_MIB = 64 };
    static restride_tensor results[LIVE];
    uint64_t seed = test_seed(3);

    need_block_cache();
    restride_cache_trim(0);
    restride_cache_set_limit(LIMIT_MIB * MIB);
    /* A block may be half again as large as its result. */
    const int64_t bound_mib =
        process_status("VmRSS:") / 1024 + LIMIT_MIB + LIVE * LARGEST_MIB * 3 / 2 + HEAP_MIB;

    for (int round = 0; round < 300; round++) {
        const int64_t rows = random_between(&seed, 1, LARGEST_MIB * 128 >> round % 8);
        const restride_tensor src = over_counting(0, 2, DIMS(rows, 1024), DIMS(0, 1));
        restride_tensor *const out = &results[random_between(&seed, 0, LIVE - 1)];

        restride_release(out);
        assert_ok(restride_reshape(out, &src, 1, DIMS(-1), RESTRIDE_COPY_ALWAYS, NULL));
        assert_int_equal(((int64_t *)out->data)[rows * 1024 - 1], 1023);
        assert_in_range(restride_cache_trim(SIZE_MAX), 0, LIMIT_MIB * MIB);
        assert_in_range(process_status("VmRSS:") / 1024, 0, bound_mib);
    }
    for (int k = 0; k < LIVE; k++)
        restride_release(&results[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_than_2_to_the_32_elements),
        cmocka_unit_test(resident_memory_stays_bounded_over_mixed_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
