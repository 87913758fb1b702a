/* quota_probe ROOT [COUNT]: prints the quotas and the threads of a large copy, with /proc and
 * /sys under ROOT, and after omp_set_num_threads(COUNT). */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "src/base/quota.h"
#include "src/run/threads.h"

static const char *mock_root;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int __real_rsd_cpu_quota(const char *root);
int __wrap_rsd_cpu_quota(const char *root);

int __wrap_rsd_cpu_quota(const char *root)
{
    (void)root;
    return __real_rsd_cpu_quota(mock_root);
}
// NOLINTEND(bugprone-reserved-identifier)

int main(int argc, char **argv)
{
    if (argc < 2)
        return 1;
    mock_root = argv[1];
#ifdef _OPENMP
    if (argc > 2)
        omp_set_num_threads((int)strtol(argv[2], NULL, 10));
#endif
    printf("quota=%d memory=%" PRId64 " threads=%d\n", rsd_cpu_quota(""),
           rsd_memory_quota(mock_root), rsd_available_threads());
    return 0;
}
