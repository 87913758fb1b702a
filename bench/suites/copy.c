/* The workloads, into a destination that exists already. */
#include "bench/common.h"
#include "bench/lists.h"
#include "bench/peers/peers.h"
#include "bench/planning.h"
#include "bench/rivals.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"

static void list_rows(struct workloads *out)
{
    if (settings.layout.shape) {
        const struct workload row = layout_workload(&settings.layout);
        *out = (struct workloads){.rows = duplicate(&row, sizeof row), .count = 1};
    } else {
        list_load(out, settings.workloads);
    }
}

static void enter(struct contest *contest)
{
    struct job job;

    job_prepare(&job, contest, contest->row);
    job_enter(contest, &job, job_restride(contest, &job));
    job_enter_limit(contest, &job, NULL);
    planning_enter(contest, &job);
    if (settings.layout.shape)
        rivals_enter_loop(contest, &job);
    peers_enter(contest, &job);
}

const struct suite copy_suite = {
    .name = "copy",
    .title = "Copies, against the limit",
    .baseline = "limit",
    .ratio = "fraction",
    .list_rows = list_rows,
    .enter = enter,
};
