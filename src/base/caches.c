#include "src/base/caches.h"

#include <stdio.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#define HAS_CPUID
#endif
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

#include "src/base/arithmetic.h"
#include "src/base/system_file.h"

enum { MOST_CACHES = 8 };

/* Every list has a level's data cache before its instruction cache. */
static void add_cache(struct rsd_caches *caches, int64_t level, int64_t bytes)
{
    int64_t *const sizes[] = {&caches->l1, &caches->l2, &caches->last_level};

    if (level >= 1 && level <= 3 && *sizes[level - 1] == 0)
        *sizes[level - 1] = bytes;
}

/* Not sysconf(), which adds up every L3 of a chiplet CPU. */
struct rsd_caches rsd_caches_from_sysfs(const char *directory)
{
    struct rsd_caches caches = {0};

    for (int index = 0; index < MOST_CACHES; index++) {
        char level[32], kibibytes[32];

        snprintf(level, sizeof level, "index%d/level", index);
        snprintf(kibibytes, sizeof kibibytes, "index%d/size", index);
        add_cache(&caches, rsd_read_system_file(directory, level).number,
                  rsd_read_system_file(directory, kibibytes).number * 1024);
    }
    return caches;
}

struct rsd_caches rsd_caches_from_cpuid(void)
{
    struct rsd_caches caches = {0};

#ifdef HAS_CPUID
    /* Intel's leaf and AMD's have one format, and each is empty on the other's CPUs. */
    static const unsigned leaves[] = {4, 0x8000001d};

    for (size_t k = 0; k < sizeof leaves / sizeof *leaves; k++) {
        for (unsigned index = 0; index < MOST_CACHES; index++) {
            unsigned eax, ebx, ecx, edx;

            if (!__get_cpuid_count(leaves[k], index, &eax, &ebx, &ecx, &edx) || (eax & 31) == 0)
                break;
            const int64_t ways = (ebx >> 22) + 1, partitions = (ebx >> 12 & 1023) + 1;
            const int64_t line = (ebx & 4095) + 1, sets = (int64_t)ecx + 1;
            add_cache(&caches, eax >> 5 & 7, ways * partitions * line * sets);
        }
    }
#endif
    return caches;
}

/* Level 0 is Apple's fastest kind of core. A cluster of them shares an L2, and there is no L3. */
struct rsd_caches rsd_caches_from_sysctl(int64_t (*sysctl)(const char *name))
{
    const int64_t shared = sysctl("hw.perflevel0.l2cachesize");

    return (struct rsd_caches){
        .l1 = sysctl("hw.perflevel0.l1dcachesize"),
        .l2 = shared / rsd_max(sysctl("hw.perflevel0.cpusperl2"), 1),
        .last_level = shared,
    };
}

#ifdef __APPLE__
static int64_t read_sysctl(const char *name)
{
    int64_t number = 0; /* little-endian, so a 32-bit answer fits as it is */
    size_t size = sizeof number;

    return sysctlbyname(name, &number, &size, NULL, 0) == 0 ? number : 0;
}
#endif

struct rsd_caches rsd_read_caches(void)
{
    struct rsd_caches caches = rsd_caches_from_sysfs("/sys/devices/system/cpu/cpu0/cache");

    if (caches.l1 <= 0)
        caches = rsd_caches_from_cpuid();
#ifdef __APPLE__
    if (caches.l1 <= 0)
        caches = rsd_caches_from_sysctl(read_sysctl);
#endif

    /* Many Arm systems report nothing. These suit a Neoverse core, and are safe on a small one. */
    if (caches.l1 <= 0)
        caches.l1 = 32 << 10;
    if (caches.l2 <= 0)
        caches.l2 = 512 << 10;
    if (caches.last_level <= 0)
        caches.last_level = rsd_max(caches.l2, 8 << 20);
    return caches;
}
