#include "src/base/quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/arithmetic.h"
#include "src/base/system_file.h"

enum { LONGEST_PATH = 4096 };

/* No limit is written "max" or -1. */
static int64_t cpus_for(int64_t quota, int64_t period)
{
    return quota > 0 && period > 0 ? rsd_divide_up(quota, period) : INT_MAX;
}

static int64_t read_version_1(const char *group)
{
    return cpus_for(rsd_read_system_file(group, "cpu.cfs_quota_us").number,
                    rsd_read_system_file(group, "cpu.cfs_period_us").number);
}

static int64_t read_version_2(const char *group)
{
    const struct rsd_system_file max = rsd_read_system_file(group, "cpu.max");

    return cpus_for(max.number, strtoll(max.text + strcspn(max.text, " "), NULL, 10));
}

/* Every group above ours binds us too. A container may have its own group mounted as the top, and
 * then the walk finds nothing until it gets there. */
static int64_t least_on_path(const char *root, const char *mount, char *path,
                             int64_t (*read_group)(const char *group))
{
    int64_t least = INT_MAX;

    for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
        char group[LONGEST_PATH];

        *end = '\0';
        if (snprintf(group, sizeof group, "%s%s%s", root, mount, path) < LONGEST_PATH)
            least = rsd_min(least, read_group(group));
    }
    return least;
}

static bool has_cpu(char *controllers)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

int rsd_cpu_quota(const char *root)
{
    char text[LONGEST_PATH];
    int64_t least = INT_MAX;

    snprintf(text, sizeof text, "%s/proc/self/cgroup", root);
    FILE *const groups = fopen(text, "re");
    if (!groups)
        return INT_MAX;

    /* A line is ID:CONTROLLERS:PATH, and version 2 names no controller. */
    while (fgets(text, sizeof text, groups)) {
        char *rest = text;

        strsep(&rest, ":");
        char *const controllers = strsep(&rest, ":");
        char *const path = strsep(&rest, "\n");
        if (path && !*controllers)
            least = rsd_min(least, least_on_path(root, "/sys/fs/cgroup", path, read_version_2));
        else if (path && has_cpu(controllers))
            least = rsd_min(least, least_on_path(root, "/sys/fs/cgroup/cpu", path, read_version_1));
    }
    fclose(groups);
    return (int)least;
}
