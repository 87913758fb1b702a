/* A copy and then a read of the result. */
#include "bench/common.h"
#include "bench/reading.h"
#include "bench/suites/suite.h"

static void list_rows(struct workloads *out)
{
    static const int mib[] = {1, 2, 4, 6, 8, 12, 16, 24, 32, 64};

    for (size_t i = 0; i < COUNT_OF(mib); i++)
        workloads_add(out, "%dM\tread_contiguous\t4\t%d,1024\t1024,1", mib[i], mib[i] * 256);
    for (size_t i = 0; i < COUNT_OF(mib); i++)
        workloads_add(out, "%dM\tread_transposed\t4\t%d,1024\t1,%d", mib[i], mib[i] * 256,
                      mib[i] * 256);
}

static void enter(struct contest *contest)
{
    struct job job;

    job_prepare(&job, contest, contest->row);
    job_enter(contest, &job, then_read(job_restride(contest, &job), &job));
    job_enter_limit(contest, &job, then_read);
}

const struct suite read_suite = {
    .name = "read",
    .title = "Copy and then sum the result, against plain copies with that sum",
    .baseline = "limit",
    .ratio = "fraction",
    .list_rows = list_rows,
    .enter = enter,
};
