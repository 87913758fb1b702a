#include "src/memory/budget.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "src/base/arithmetic.h"
#include "src/base/quota.h"
#include "src/base/system_file.h"

enum {
    /* A host with 32-bit addresses runs out of those first. */
    LARGEST_LIMIT = sizeof(void *) < 8 ? 64 << 20 : 1 << 30,
    MEMORY_PER_LIMIT = 8,
    MEMORY_PER_RESIDENT = 64,
    /* Offering huge pages and writing them again adds about a tenth to a copy. This spares the
     * few temporaries of a loop, whose copies stay in the caches and would lose more. */
    MOST_RESIDENT_MAPPED = 24 << 20,
    /* Small pages nearly double the time. This has room for any one block of the heap. */
    MOST_RESIDENT_FROM_MALLOC = 32 << 20,
    STRICT_OVERCOMMIT = 2,
};

static int64_t usable_memory(void)
{
    int64_t bytes = rsd_memory_quota("");

#ifdef _SC_PHYS_PAGES
    const int64_t pages = sysconf(_SC_PHYS_PAGES);
    if (pages > 0)
        bytes = rsd_min(bytes, pages * sysconf(_SC_PAGESIZE));
#endif
    return bytes;
}

struct rsd_budget rsd_read_budget(void)
{
    const char *const text = getenv("RESTRIDE_CACHE_MIB");
    const int64_t memory = usable_memory(), resident = memory / MEMORY_PER_RESIDENT;
    struct rsd_budget budget = {
        .is_chosen = text && *text && text[strspn(text, "0123456789")] == '\0',
        .resident = {[RSD_MAPPED] = (size_t)rsd_min(resident, MOST_RESIDENT_MAPPED),
                     [RSD_FROM_MALLOC] = (size_t)rsd_min(resident, MOST_RESIDENT_FROM_MALLOC)}};

    if (budget.is_chosen) {
        const unsigned long long mebibytes = strtoull(text, NULL, 10);
        budget.limit = mebibytes > SIZE_MAX >> 20 ? SIZE_MAX : (size_t)mebibytes << 20;
    } else if (rsd_read_system_file("/proc/sys/vm", "overcommit_memory").number !=
               STRICT_OVERCOMMIT) { /* which counts offered pages, as a resource limit does */
        budget.limit = (size_t)rsd_min(memory / MEMORY_PER_LIMIT, LARGEST_LIMIT);
    }
    return budget;
}

/* A block counts against these even when the kernel has taken its pages. */
static bool has_resource_limit(void)
{
    struct rlimit cap;

    return (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY) ||
           (getrlimit(RLIMIT_DATA, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY);
}

size_t rsd_limit_now(const struct rsd_budget *budget)
{
    return !budget->is_chosen && has_resource_limit() ? 0 : budget->limit;
}
