#include "src/run/execute.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/memory/allocation.h"
#include "src/plan/overlap.h"
#include "src/run/loops.h"
#include "src/run/threads.h"
#include "src/run/tiles.h"

static restride_status check_job(enum rsd_overlap *overlap, const struct rsd_job *job)
{
    RSD_TRY(rsd_check_address(&job->transfer->dst, job->dst_data, "the destination"));
    RSD_TRY(rsd_check_address(&job->transfer->src, job->src_data, "the source"));
    *overlap = job->transfer->src.count == 0
                   ? RSD_APART
                   : rsd_find_overlap(job->transfer, job->dst_data, job->src_data);
    return RESTRIDE_OK;
}

/* The sides are apart, or a filter works in place. */
static void run_part(const void *context, int part, int parts)
{
    const struct rsd_job *const job = context;

    if (job->schedule->route != RSD_LOOPS)
        rsd_run_tiles(job, part, parts);
    else if (job->transfer->src.count > 0)
        rsd_run_loops(job, part, parts);
}

/* Returns how many threads ran. */
static int run_on_threads(const struct rsd_job *job, const restride_options *options)
{
    return rsd_run_on_threads(job->schedule->parts, options->max_threads, run_part, job);
}

/* Whether a copy within one buffer needs no kernel: it changes nothing, or is one memmove(). */
static bool is_trivial(const struct rsd_job *job, enum rsd_overlap overlap)
{
    return overlap == RSD_SHIFTED || (overlap == RSD_IN_PLACE && !job->transfer->filter);
}

static void run_trivial(const struct rsd_job *job, enum rsd_overlap overlap)
{
    const struct rsd_nest *const nest = &job->transfer->nest;

    if (overlap == RSD_SHIFTED)
        memmove(job->dst_data + nest->origin.dst, job->src_data + nest->origin.src,
                (size_t)rsd_cell_bytes(nest, RSD_SRC));
}

/* Apart, so that only overlapping copies pay for its frame. */
__attribute__((noinline)) static restride_status
run_through_temporary(int *threads, const struct rsd_job *job, const restride_options *options,
                      struct rsd_schedule *spare)
{
    struct rsd_transfer read, write;
    struct rsd_block temporary;

    RSD_TRY(rsd_allocate(&temporary, rsd_split_transfer(&read, &write, job->transfer),
                         &options->allocator));
    rsd_plan_schedule(spare, &read, options);
    run_on_threads(&(struct rsd_job){&read, spare, temporary.data, job->src_data}, options);
    rsd_plan_schedule(spare, &write, options);
    *threads =
        run_on_threads(&(struct rsd_job){&write, spare, job->dst_data, temporary.data}, options);
    rsd_free(temporary.allocation);
    return RESTRIDE_OK;
}

static double microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

static void report(const struct rsd_job *job, enum rsd_overlap overlap, int threads, double start)
{
    static const char *const classes[] = {"contiguous", "inner-contiguous", "general"};
    const struct rsd_transfer *const transfer = job->transfer;
    const int64_t bytes =
        transfer->dst.count ? rsd_nest_units(&transfer->nest) * transfer->nest.axes[0].dst : 0;

    fprintf(stderr,
            "restride: class=%s kernel=%s isa=%s threads=%d bytes=%" PRId64 " time=%.3fus\n",
            classes[transfer->copy_class],
            overlap == RSD_TANGLED     ? "temporary"
            : is_trivial(job, overlap) ? "memmove"
                                       : rsd_schedule_name(job->schedule),
            rsd_isa_name(job->schedule->isa), threads, bytes, microseconds() - start);
}

restride_status rsd_execute(const struct rsd_job *job, const restride_options *options,
                            struct rsd_schedule *spare)
{
    const bool verbose = rsd_machine()->verbose;
    const double start = verbose ? microseconds() : 0;
    enum rsd_overlap overlap;
    int threads = 1;

    RSD_TRY(check_job(&overlap, job));
    if (overlap == RSD_TANGLED)
        RSD_TRY(run_through_temporary(&threads, job, options, spare));
    else if (is_trivial(job, overlap))
        run_trivial(job, overlap);
    else
        threads = run_on_threads(job, options);
    if (verbose)
        report(job, overlap, threads, start);
    return RESTRIDE_OK;
}

restride_status rsd_execute_part(const struct rsd_job *job, int part, int parts)
{
    const bool verbose = rsd_machine()->verbose && part == 0;
    const double start = verbose ? microseconds() : 0;
    enum rsd_overlap overlap;

    RSD_TRY(check_job(&overlap, job));
    if (overlap == RSD_TANGLED)
        return RSD_FAIL(RESTRIDE_ERR_OVERLAP,
                        "the source and the destination may share memory, and a part of a plan "
                        "cannot take a temporary: use restride_plan_run()");
    if (!is_trivial(job, overlap))
        run_part(job, part, parts);
    else if (part == 0)
        run_trivial(job, overlap);
    if (verbose)
        report(job, overlap, parts, start);
    return RESTRIDE_OK;
}
