/* The share of the CPUs that a Linux container may use. OpenMP counts only the CPUs that it sees.
 */
#ifndef RSD_BASE_QUOTA_H
#define RSD_BASE_QUOTA_H

/* How many CPUs this process's control groups pay for, rounded up, or INT_MAX for no limit. `root`
 * goes before /proc and /sys. */
int rsd_cpu_quota(const char *root);

#endif
