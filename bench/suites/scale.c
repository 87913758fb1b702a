/* Whether time for each byte, and memory, stay the same as a tensor grows tenfold. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/job.h"
#include "bench/suites/suite.h"

enum { LARGE = 1024, SMALL = 100 }; /* MiB */

static void list_layouts(struct workloads *out, int mib)
{
    int side = mib == LARGE ? 16384 : 5120, pixels = mib * (int)(MIB / 3);

    workloads_add(out, "contiguous\tscale\t4\t%d,262144\t262144,1", mib);
    workloads_add(out, "slice\tscale\t8\t%d,128,64,16\t147456,1152,18,1", mib);
    workloads_add(out, "channels\tscale\t1\t3,%d\t1,3", pixels);
    workloads_add(out, "transpose\tscale\t4\t%d,%d\t1,%d", side, side, side);
    workloads_add(out, "permute\tscale\t4\t64,64,%d,64\t1,64,4096,%d", mib, mib * 4096);
}

static void list_rows(struct workloads *out)
{
    list_layouts(out, LARGE);
}

/* A figure of /proc/self/status in bytes, or -1. */
static double read_status(const char *key)
{
    FILE *file = fopen("/proc/self/status", "r");
    char line[256];
    double bytes = -1;

    if (!file)
        return bytes;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            bytes = strtod(line + strlen(key), NULL) * 1024;
    fclose(file);
    return bytes;
}

static bool reset_peak(void)
{
    FILE *file = fopen("/proc/self/clear_refs", "w");
    bool written = file && fputs("5", file) >= 0;

    return file && fclose(file) == 0 && written;
}

/* The rise in resident memory over one copy. A new thread runs this, so that stacks count too. */
static void *measure_peak(void *context)
{
    struct contest *contest = context;
    const struct contender *ours = &contest->entries[0].contender;
    double before = read_status("VmRSS:"), peak;

    if (before < 0 || !reset_peak())
        return NULL;
    ours->run(ours->context);
    peak = read_status("VmHWM:");
    contest->peak_bytes = peak > before ? peak - before : 0;
    return NULL;
}

static void enter_size(struct contest *contest, const struct workload *row, const char *name,
                       enum role role)
{
    struct job job;
    struct contender contender;

    job_prepare(&job, contest, row);
    contender = job_restride(contest, &job);
    contender.name = name;
    contender.role = role;
    job_enter(contest, &job, contender);
}

static void enter(struct contest *contest)
{
    struct workloads small = {0};
    pthread_t thread;

    /* The larger goes first, so that the buffers do not move afterwards. */
    enter_size(contest, contest->row, "at_1GiB", ROLE_OURS);
    list_layouts(&small, SMALL);
    for (size_t i = 0; i < small.count; i++)
        if (strcmp(small.rows[i].name, contest->row->name) == 0)
            enter_size(contest, &small.rows[i], "at_100MiB", ROLE_BASELINE);
    free(small.rows);

    forget_released_memory();
    if (pthread_create(&thread, NULL, measure_peak, contest) == 0)
        pthread_join(thread, NULL);
}

const struct suite scale_suite = {
    .name = "scale",
    .title = "Speed at 1 GiB, against that at 100 MiB",
    .ratio = "ratio",
    .list_rows = list_rows,
    .enter = enter,
};
