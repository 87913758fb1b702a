/* The share of the machine that a Linux container may use. Inside it, the CPUs and the memory of
 * the whole machine are in sight. `root` goes before /proc and /sys. */
#ifndef RSD_BASE_QUOTA_H
#define RSD_BASE_QUOTA_H

#include <stdint.h>

/* How many CPUs this process's control groups pay for, rounded up, or INT_MAX for no limit. */
int rsd_cpu_quota(const char *root);

/* How many bytes of memory they allow, or INT64_MAX for no limit. */
int64_t rsd_memory_quota(const char *root);

#endif
