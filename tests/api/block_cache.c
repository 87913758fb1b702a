/* The library's own blocks, and their reuse. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "src/memory/pages.h"
#include "tests/api/helpers.h"

#define held() restride_cache_trim(SIZE_MAX)

static void start_with_limit(size_t limit)
{
    need_block_cache();
    restride_cache_trim(0);
    restride_cache_set_limit(limit);
}

/* Returns where the block was. */
static void *allocate_and_release(size_t bytes)
{
    restride_tensor tensor = allocate_bytes(bytes);
    void *const data = tensor.data;

    restride_release(&tensor);
    return data;
}

/* What becomes of a mapping that gets the library's advice. Emulators ignore it. */
static struct mapping probe_advice(void)
{
    struct mapping mapping = {0};
#if defined(MADV_HUGEPAGE) && defined(MADV_FREE)
    struct guarded probe = guarded_map(4 * MIB, false);

    madvise(probe.bytes, 4 * MIB, MADV_HUGEPAGE);
    memset(probe.bytes, 1, 4 * MIB);
    madvise(probe.bytes, 4 * MIB, MADV_FREE);
    mapping = mapping_at(probe.bytes);
    guarded_unmap(&probe);
#endif
    return mapping;
}

TEST(a_released_block_is_reused)
{
    start_with_limit(256 * MIB);
    const void *const first = allocate_and_release(40 * MIB + 1);
    assert_int_equal((uintptr_t)first % (2 * MIB), 0);
    assert_int_equal(held(), 42 * MIB);

    restride_tensor again = allocate_bytes(41 * MIB), other = allocate_bytes(41 * MIB);
    assert_ptr_equal(again.data, first);
    assert_ptr_not_equal(other.data, first);
    assert_int_equal(held(), 0);
    restride_release(&again);
    restride_release(&other);
    assert_int_equal(held(), 84 * MIB);
}

TEST(the_best_fit_is_taken_unless_it_is_far_too_large)
{
    start_with_limit(512 * MIB);
    const void *const small = allocate_and_release(40 * MIB);
    const void *const medium = allocate_and_release(48 * MIB);
    const void *const large = allocate_and_release(128 * MIB);

    assert_ptr_equal(allocate_and_release(36 * MIB), small);
    assert_ptr_equal(allocate_and_release(42 * MIB), medium);
    assert_ptr_not_equal(allocate_and_release(64 * MIB), large);
    assert_int_equal(held(), (40 + 48 + 128 + 64) * MIB);
}

TEST(the_oldest_blocks_go_first)
{
    start_with_limit(120 * MIB);
    allocate_and_release(32 * MIB);
    allocate_and_release(34 * MIB);
    allocate_and_release(36 * MIB);
    allocate_and_release(38 * MIB);
    assert_int_equal(held(), (34 + 36 + 38) * MIB);
    allocate_and_release(122 * MIB);
    assert_int_equal(held(), (34 + 36 + 38) * MIB);

    assert_int_equal(restride_cache_trim(100 * MIB), (36 + 38) * MIB);
    assert_int_equal(restride_cache_set_limit(40 * MIB), 120 * MIB);
    assert_int_equal(held(), 38 * MIB);
    assert_int_equal(restride_cache_trim(0), 0);
}

TEST(a_limit_of_0_switches_it_off)
{
    start_with_limit(0);
    const void *const data = allocate_and_release(32 * MIB);
    assert_int_equal(held(), 0);
    assert_false(mapping_at(data).exists);
}

TEST(small_results_are_left_to_malloc)
{
    start_with_limit(256 * MIB);
    allocate_and_release(60000);
    assert_int_equal(held(), 0);
    allocate_and_release(8 * MIB);
    assert_in_range(held(), 8 * MIB, 8 * MIB + (rsd_pages_are_huge(8 * MIB) ? 0 : 200));
}

static long faults_of_three_temporaries(size_t bytes)
{
    restride_tensor tensors[3];
    struct rusage before, after;

    getrusage(RUSAGE_SELF, &before);
    for (size_t k = 0; k < COUNT_OF(tensors); k++) {
        tensors[k] = allocate_bytes(bytes);
        memset(tensors[k].data, 1, bytes);
    }
    for (size_t k = 0; k < COUNT_OF(tensors); k++)
        restride_release(&tensors[k]);
    getrusage(RUSAGE_SELF, &after);
    return after.ru_minflt - before.ru_minflt;
}

TEST(temporaries_of_any_size_fault_only_once)
{
    if (runs_under_a_checker())
        skip_because("a checker has page faults of its own");
    start_with_limit(256 * MIB);
    for (size_t bytes = 3 << 15; bytes <= 24 * MIB; bytes *= 2) {
        faults_of_three_temporaries(bytes);
        assert_in_range(faults_of_three_temporaries(bytes), 0, 20);
    }
}

TEST(small_blocks_drive_no_large_one_out)
{
    static restride_tensor tensors[70];

    start_with_limit(512 * MIB);
    const void *const mapping = allocate_and_release(32 * MIB);
    for (size_t bytes = MIB / 2; bytes <= 4 * MIB; bytes *= 8) {
        for (size_t k = 0; k < COUNT_OF(tensors); k++)
            tensors[k] = allocate_bytes(bytes);
        for (size_t k = 0; k < COUNT_OF(tensors); k++)
            restride_release(&tensors[k]);
    }
    assert_int_equal((held() - 32 * MIB) / (4 * MIB), 63);
    assert_ptr_equal(allocate_and_release(32 * MIB), mapping);
}

TEST(the_number_of_blocks_is_bounded_too)
{
    static restride_tensor tensors[70];

    start_with_limit(SIZE_MAX);
    if (sizeof(void *) < 8)
        skip_because("the blocks need 64-bit addresses");
    for (size_t k = 0; k < COUNT_OF(tensors); k++)
        tensors[k] = allocate_bytes(32 * MIB);
    for (size_t k = 0; k < COUNT_OF(tensors); k++)
        restride_release(&tensors[k]);
    assert_int_equal(held(), 32 * MIB * 64);
}

TEST(a_new_block_is_untouched_and_advised)
{
    start_with_limit(0);
    if (!probe_advice().advised_huge)
        skip_because("huge-page advice has no effect here");

    restride_tensor tensor = allocate_bytes(32 * MIB);
    assert_true(mapping_at(tensor.data).advised_huge);
    assert_int_equal(mapping_at(tensor.data).resident, 0);
    restride_release(&tensor);
}

TEST(the_kernel_can_reclaim_a_kept_block_until_it_is_written)
{
    start_with_limit(256 * MIB);
    if (!probe_advice().reclaimable)
        skip_because("MADV_FREE has no effect here");

    restride_tensor tensor = allocate_bytes(32 * MIB);
    const void *const data = memset(tensor.data, 1, 32 * MIB);
    restride_release(&tensor);
    assert_in_range(mapping_at(data).reclaimable, 30 * MIB, 32 * MIB);

    tensor = allocate_bytes(32 * MIB);
    assert_ptr_equal(memset(tensor.data, 2, 32 * MIB), data);
    assert_int_equal(mapping_at(data).reclaimable, 0);
    restride_release(&tensor);
}

/* Of the whole process, in bytes. */
static int64_t unreclaimable(void)
{
    FILE *const rollup = fopen("/proc/self/smaps_rollup", "re");
    char line[256];
    int64_t kibibytes = 0;

    if (!rollup)
        skip_because("there is no /proc/self/smaps_rollup");
    while (fgets(line, sizeof line, rollup)) {
        const int sign = (strstr(line, "Anonymous:") == line) - (strstr(line, "LazyFree:") == line);
        kibibytes += sign * strtoll(line + strcspn(line, " "), NULL, 10);
    }
    fclose(rollup);
    return kibibytes * 1024;
}

TEST(the_kernel_can_reclaim_most_of_many_results)
{
    const struct {
        size_t count, bytes, resident;
    } cases[] = {{30, 7000000, rsd_pages_are_huge(8 * MIB) ? 24 * MIB : 32 * MIB},
                 {60, 1500000, 32 * MIB}};
    static restride_tensor results[60];

    if (runs_under_a_checker() || !probe_advice().reclaimable)
        skip_because("MADV_FREE has no effect here, or a checker has memory of its own");
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        start_with_limit(512 * MIB);
        const int64_t before = unreclaimable();
        for (int round = 1; round <= 2; round++) {
            for (size_t k = 0; k < cases[c].count; k++) {
                results[k] = allocate_bytes(cases[c].bytes);
                memset(results[k].data, round, cases[c].bytes);
            }
            for (size_t k = 0; k < cases[c].count; k++)
                restride_release(&results[k]);
            assert_true(held() >= cases[c].count * cases[c].bytes);
            assert_true(unreclaimable() - before <= (int64_t)(cases[c].resident + 4 * MIB));
        }
    }
}

TEST(a_repeated_result_takes_a_block_that_was_never_offered)
{
    restride_tensor results[8];

    start_with_limit(256 * MIB);
    for (size_t k = 0; k < COUNT_OF(results); k++)
        results[k] = allocate_bytes(6 * MIB);
    const void *const newest = results[COUNT_OF(results) - 1].data;
    for (size_t k = 0; k < COUNT_OF(results); k++)
        restride_release(&results[k]);
    for (int round = 0; round < 3; round++)
        assert_ptr_equal(allocate_and_release(6 * MIB), newest);
}

TEST(a_mapping_adds_at_most_a_quarter_to_its_result)
{
    for (size_t bytes = MIB; bytes <= 12 * MIB; bytes += 300000) {
        start_with_limit(256 * MIB);
        allocate_and_release(bytes);
        assert_in_range(held(), bytes, bytes + bytes / 4);
    }
}

TEST(huge_page_advice_stays_off_the_heap)
{
    const size_t limits[] = {0, 256 * MIB};
    const restride_tensor src = over_counting(0, 2, DIMS(1024, 1024), DIMS(0, 1));

    for (size_t k = 0; k < COUNT_OF(limits); k++) {
        void *blocks[16];
        restride_tensor out;

        restride_cache_set_limit(limits[k]);
        /* After the first round, glibc serves this size from the heap. */
        for (int round = 0; round < 3; round++) {
            assert_ok(restride_reshape(&out, &src, 1, DIMS(-1), RESTRIDE_COPY_IF_NEEDED, NULL));
            restride_release(&out);
        }
        for (size_t b = 0; b < COUNT_OF(blocks); b++)
            assert_non_null(blocks[b] = calloc(1, (size_t)16 << b));
        for (size_t b = 0; b < COUNT_OF(blocks); b++) {
            assert_false(mapping_at(blocks[b]).advised_huge);
            free(blocks[b]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_block_is_reused),
        cmocka_unit_test(the_best_fit_is_taken_unless_it_is_far_too_large),
        cmocka_unit_test(the_oldest_blocks_go_first),
        cmocka_unit_test(a_limit_of_0_switches_it_off),
        cmocka_unit_test(small_results_are_left_to_malloc),
        cmocka_unit_test(temporaries_of_any_size_fault_only_once),
        cmocka_unit_test(small_blocks_drive_no_large_one_out),
        cmocka_unit_test(the_number_of_blocks_is_bounded_too),
        cmocka_unit_test(a_new_block_is_untouched_and_advised),
        cmocka_unit_test(the_kernel_can_reclaim_a_kept_block_until_it_is_written),
        cmocka_unit_test(the_kernel_can_reclaim_most_of_many_results),
        cmocka_unit_test(a_repeated_result_takes_a_block_that_was_never_offered),
        cmocka_unit_test(a_mapping_adds_at_most_a_quarter_to_its_result),
        cmocka_unit_test(huge_page_advice_stays_off_the_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
