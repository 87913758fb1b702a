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
    return quota > 0 && period > 0 ? rsd_divide_up(quota, period) : INT64_MAX;
}

static int64_t read_cpus_version_1(const char *group)
{
    return cpus_for(rsd_read_system_file(group, "cpu.cfs_quota_us").number,
                    rsd_read_system_file(group, "cpu.cfs_period_us").number);
}

static int64_t read_cpus_version_2(const char *group)
{
    const struct rsd_system_file max = rsd_read_system_file(group, "cpu.max");

    return cpus_for(max.number, strtoll(max.text + strcspn(max.text, " "), NULL, 10));
}

static int64_t read_bytes(const char *group, const char *name)
{
    const int64_t bytes = rsd_read_system_file(group, name).number;

    return bytes > 0 ? bytes : INT64_MAX;
}

static int64_t read_memory_version_1(const char *group)
{
    return read_bytes(group, "memory.limit_in_bytes");
}

/* Above the second limit, the group is slowed down. */
static int64_t read_memory_version_2(const char *group)
{
    return rsd_min(read_bytes(group, "memory.max"), read_bytes(group, "memory.high"));
}

typedef int64_t read_limit_fn(const char *group);

/* Every group above ours binds us too. A container may have its own group mounted as the top, and
 * then the walk finds nothing until it gets there. */
static int64_t least_on_path(const char *root, const char *mount, char *path,
                             read_limit_fn *read_group)
{
    int64_t least = INT64_MAX;

    for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
        char group[LONGEST_PATH];

        *end = '\0';
        if (snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s%s", root, mount, path) <
            LONGEST_PATH)
            least = rsd_min(least, read_group(group));
    }
    return least;
}

static bool has_controller(char *controllers, const char *name)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), name) == 0)
            return true;
    return false;
}

static int64_t least_limit(const char *root, const char *controller, read_limit_fn *read_version_1,
                           read_limit_fn *read_version_2)
{
    char text[LONGEST_PATH];
    int64_t least = INT64_MAX;

    snprintf(text, sizeof text, "%s/proc/self/cgroup", root);
    FILE *const groups = fopen(text, "re");
    if (!groups)
        return least;

    /* A line is ID:CONTROLLERS:PATH, and version 2 names no controller. */
    while (fgets(text, sizeof text, groups)) {
        char *rest = text;

        strsep(&rest, ":");
        char *const controllers = strsep(&rest, ":");
        char *const path = strsep(&rest, "\n");
        if (path && !*controllers)
            least = rsd_min(least, least_on_path(root, "", path, read_version_2));
        else if (path && has_controller(controllers, controller))
            least = rsd_min(least, least_on_path(root, controller, path, read_version_1));
    }
    fclose(groups);
    return least;
}

int rsd_cpu_quota(const char *root)
{
    return (int)rsd_min(least_limit(root, "cpu", read_cpus_version_1, read_cpus_version_2),
                        INT_MAX);
}

int64_t rsd_memory_quota(const char *root)
{
    return least_limit(root, "memory", read_memory_version_1, read_memory_version_2);
}
