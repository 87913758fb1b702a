/* The workloads, into a destination that exists already. */
#include "bench/job.h"
#include "bench/lists.h"
#include "bench/peers/peers.h"
#include "bench/planning.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"

static void list_rows(struct workloads *out)
{
    list_load(out, settings.workloads);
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
