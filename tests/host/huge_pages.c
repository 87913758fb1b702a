/* Results on a mock of AArch64 with pages of 16 KiB, where a huge page is 32 MiB. */
#include <string.h>

#include "src/base/system_file.h"
#include "tests/api/helpers.h"

#define HUGE_PAGE (32 * MIB)

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's name
struct rsd_system_file __wrap_rsd_read_system_file(const char *directory, const char *name);

struct rsd_system_file __wrap_rsd_read_system_file(const char *directory, const char *name)
{
    (void)directory;
    if (strcmp(name, "hpage_pmd_size") == 0)
        return (struct rsd_system_file){"33554432\n", HUGE_PAGE};
    if (strcmp(name, "enabled") == 0)
        return (struct rsd_system_file){"always [madvise] never\n", 0};
    return (struct rsd_system_file){0};
}
// NOLINTEND(bugprone-reserved-identifier)

TEST(a_mapping_starts_on_a_huge_page_and_is_not_rounded_up_to_one)
{
    restride_tensor results[3];

    need_block_cache();
    restride_cache_set_limit(256 * MIB);
    for (size_t k = 0; k < COUNT_OF(results); k++) {
        results[k] = allocate_bytes(33 * MIB);
        assert_int_equal((uintptr_t)results[k].data % HUGE_PAGE, 0);
    }
    for (size_t k = 0; k < COUNT_OF(results); k++)
        restride_release(&results[k]);
    assert_int_equal(restride_cache_trim(SIZE_MAX), COUNT_OF(results) * 34 * MIB);
}

TEST(less_than_a_huge_page_comes_from_the_heap)
{
    need_block_cache();
    restride_cache_trim(0);

    /* A mapping would be rounded up to 18 MiB. */
    restride_tensor result = allocate_bytes(17 * MIB);
    restride_release(&result);
    assert_in_range(restride_cache_trim(SIZE_MAX), 17 * MIB, 17 * MIB + 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapping_starts_on_a_huge_page_and_is_not_rounded_up_to_one),
        cmocka_unit_test(less_than_a_huge_page_comes_from_the_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
