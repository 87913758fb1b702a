/* The workloads, into a destination that exists already. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/common.h"
#include "bench/job.h"
#include "bench/peers/peers.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"

#define MAX_FILE_SIZE ((size_t)(16 * MIB))

static void read_file(struct workloads *out, const char *path)
{
    FILE *file = fopen(path, "rb");
    char *text = resize(NULL, MAX_FILE_SIZE + 1, 1);
    size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;

    if (!file || ferror(file))
        die("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (size > MAX_FILE_SIZE)
        die("%s is larger than %zu MiB", path, MAX_FILE_SIZE >> 20);
    if (!workloads_parse(out, text, size))
        die("%s: %s", path, out->error);
    free(text);
}

static void list_rows(struct workloads *out)
{
    if (settings.workloads)
        read_file(out, settings.workloads);
    else if (!workloads_parse(out, (const char *)builtin_workloads, builtin_workloads_size))
        die("the built-in workloads: %s", out->error);
}

static void enter(struct contest *contest)
{
    struct job job;

    job_prepare(&job, contest, contest->row);
    job_enter(contest, &job, job_restride(contest, &job));
    job_enter_limit(contest, &job, NULL);
    peers_enter_copy(contest, &job);
}

const struct suite copy_suite = {
    .name = "copy",
    .title = "Copies, against the limit",
    .baseline = "limit",
    .ratio = "fraction",
    .list_rows = list_rows,
    .enter = enter,
};
