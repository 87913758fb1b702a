/* The workloads, into a destination that exists already. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/builtin.h"
#include "bench/common.h"
#include "bench/job.h"
#include "bench/peers/peers.h"
#include "bench/planning.h"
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

/* The list that `name` stands for, or NULL. A file of that name goes first. */
static const struct builtin_list *find_builtin(const char *name)
{
    struct stat status;

    if (stat(name, &status) == 0 && !S_ISDIR(status.st_mode))
        return NULL;
    for (const struct builtin_list *list = builtin_lists; list->name; list++)
        if (strcmp(list->name, name) == 0)
            return list;
    return NULL;
}

static void list_rows(struct workloads *out)
{
    const struct builtin_list *list =
        settings.workloads ? find_builtin(settings.workloads) : &builtin_lists[0];

    if (!list)
        read_file(out, settings.workloads);
    else if (!workloads_parse(out, (const char *)list->text, list->size))
        die("the built-in list %s: %s", list->name, out->error);
}

static void enter(struct contest *contest)
{
    struct job job;

    job_prepare(&job, contest, contest->row);
    job_enter(contest, &job, job_restride(contest, &job));
    job_enter_limit(contest, &job, NULL);
    planning_enter(contest, &job);
    if (!job.cast.converts)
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
