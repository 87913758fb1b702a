/* The sizes of the CPU's data caches. */
#ifndef RSD_BASE_CACHES_H
#define RSD_BASE_CACHES_H

#include <stdint.h>

/* In bytes. Each is one cache that a core can use, never the sum over a CPU. */
struct rsd_caches {
    int64_t l1, l2, last_level;
};

/* From the first source below that knows them. No size is 0. */
struct rsd_caches rsd_read_caches(void);

/* The sources. Each gives 0 for a level that it does not know. */

/* Linux, which has one such directory for each CPU. */
struct rsd_caches rsd_caches_from_sysfs(const char *directory);
/* Any system on x86. */
struct rsd_caches rsd_caches_from_cpuid(void);
/* macOS. `sysctl` gives the number of that name, or 0. */
struct rsd_caches rsd_caches_from_sysctl(int64_t (*sysctl)(const char *name));

#endif
