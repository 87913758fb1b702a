#include "src/packed/packed.h"

#include <limits.h>
#include <stdlib.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/memory/allocation.h"
#include "src/packed/crossing.h"
#include "src/packed/pairs.h"
#include "src/packed/tiles.h"
#include "src/run/copy.h"
#include "src/run/execute.h"
#include "src/run/report.h"
#include "src/run/threads.h"

/* For a transfer whose pairs part. */
struct method {
    const char *name;
    rsd_part_fn *run;
};

static struct method method_for(const struct rsd_transfer *transfer)
{
    return rsd_pairs_cross(transfer) ? (struct method){"transpose+cross_halves", rsd_run_crossing}
                                     : (struct method){"unpacked_tiles", rsd_run_packed_tiles};
}

static int count_parts(const struct rsd_transfer *transfer, const restride_options *options)
{
    const struct rsd_axis unit = transfer->nest.axes[0];
    const int64_t shares = rsd_nest_units(&transfer->nest) * rsd_max(unit.src, unit.dst) /
                           rsd_options_target(options).tuning->thread_share;

    return transfer->ordered ? 1 : (int)rsd_max(rsd_min(shares, INT_MAX), 1);
}

static int run_apart(const struct rsd_packed_job *job)
{
    return rsd_run_on_threads(count_parts(job->transfer, job->options), job->options->max_threads,
                              method_for(job->transfer).run, job);
}

static void report(const struct rsd_packed_job *job, const char *method, int threads, double start)
{
    const struct rsd_transfer *const transfer = job->transfer;
    const int64_t units = rsd_nest_units(&transfer->nest) * transfer->nest.axes[0].dst;

    rsd_print_report(&(struct rsd_report){transfer->copy_class, method, threads,
                                          transfer->is_packed[RSD_DST] ? (units + 1) / 2 : units,
                                          start},
                     job->options);
}

__attribute__((noinline)) static restride_status
run_through_temporary(int *threads, const struct rsd_packed_job *job)
{
    struct rsd_transfer read, write;
    struct rsd_block temporary;
    const int64_t size = rsd_split_transfer(&read, &write, job->transfer);
    const bool is_packed = job->transfer->is_packed[RSD_SRC];

    RSD_TRY(rsd_allocate(&temporary, is_packed ? size / 2 + 1 : size, &job->options->allocator));
    run_apart(&(struct rsd_packed_job){&read, job->options, temporary.data, job->src_data});
    *threads =
        run_apart(&(struct rsd_packed_job){&write, job->options, job->dst_data, temporary.data});
    rsd_free(temporary.allocation);
    return RESTRIDE_OK;
}

static bool spans_cross(const struct rsd_packed_job *job)
{
    const uintptr_t dst = (uintptr_t)job->dst_data, src = (uintptr_t)job->src_data;
    const struct rsd_span to = job->transfer->dst, from = job->transfer->src;

    return dst + (uintptr_t)to.low < src + (uintptr_t)from.high &&
           src + (uintptr_t)from.low < dst + (uintptr_t)to.high;
}

/* With no parts, it runs all of the job. */
static restride_status run_method(const struct rsd_packed_job *job, int part, int parts)
{
    const bool verbose = rsd_machine()->verbose && part == 0;
    const double start = verbose ? rsd_microseconds() : 0;
    const struct method method = method_for(job->transfer);
    int threads = parts;

    RSD_TRY(rsd_check_address(&job->transfer->dst, job->dst_data, "the destination"));
    RSD_TRY(rsd_check_address(&job->transfer->src, job->src_data, "the source"));
    if (parts > 0 && spans_cross(job))
        return rsd_refuse_overlapping_part();
    if (parts > 0)
        method.run(job, part, parts);
    else if (spans_cross(job))
        RSD_TRY(run_through_temporary(&threads, job));
    else
        threads = run_apart(job);
    if (verbose)
        report(job, spans_cross(job) ? "temporary" : method.name, threads, start);
    return RESTRIDE_OK;
}

__attribute__((noinline)) static restride_status copy_pairs(const struct rsd_packed_job *job)
{
    restride_tensor dst, src;

    rsd_spell_pairs(&dst, job->transfer, RSD_DST, job->dst_data);
    rsd_spell_pairs(&src, job->transfer, RSD_SRC, job->src_data);
    if (!job->transfer->conversion)
        return rsd_copy(&dst, &src, NULL, job->options);

    const struct rsd_pair_conversion pairs = rsd_convert_pairs(job->transfer, job->options);
    return rsd_copy(&dst, &src, &pairs.conversion, job->options);
}

restride_status rsd_copy_packed(const struct rsd_packed_job *job)
{
    return rsd_pairs_stay_together(job->transfer) ? copy_pairs(job) : run_method(job, 0, 0);
}

/* ---- Plans ---- */

struct kept {
    struct rsd_planned_job job;
    struct rsd_transfer transfer;
    struct rsd_conversion *conversion;
    restride_options options;
    restride_plan *of_pairs; /* or NULL, if they part */
};

static restride_status run_kept(const struct rsd_planned_job *job, void *dst_data,
                                const void *src_data, int part, int parts)
{
    const struct kept *const kept = (const struct kept *)job;

    if (!kept->of_pairs)
        return run_method(
            &(struct rsd_packed_job){&kept->transfer, &kept->options, dst_data, src_data}, part,
            parts);
    return parts ? restride_plan_run_part(kept->of_pairs, dst_data, src_data, part, parts)
                 : restride_plan_run(kept->of_pairs, dst_data, src_data);
}

static void destroy_kept(struct rsd_planned_job *job)
{
    struct kept *const kept = (struct kept *)job;

    restride_plan_destroy(kept->of_pairs);
    free(kept->conversion);
    free(kept);
}

static restride_status plan_pairs(struct kept *kept)
{
    struct rsd_pair_conversion *pairs = NULL;
    restride_tensor dst, src;

    if (kept->transfer.conversion) {
        if (!(pairs = malloc(sizeof *pairs)))
            return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
        *pairs = rsd_convert_pairs(&kept->transfer, &kept->options);
    }
    rsd_spell_pairs(&dst, &kept->transfer, RSD_DST, NULL);
    rsd_spell_pairs(&src, &kept->transfer, RSD_SRC, NULL);

    const restride_status status = rsd_create_plan(&kept->of_pairs, &dst, &src,
                                                   (struct rsd_conversion *)pairs, &kept->options);
    if (status != RESTRIDE_OK)
        free(pairs);
    return status;
}

restride_status rsd_plan_packed(restride_plan **out, const struct rsd_transfer *transfer,
                                struct rsd_conversion *conversion, const restride_options *options)
{
    struct kept *const kept = malloc(sizeof *kept);
    if (!kept)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
    *kept = (struct kept){
        .job = {.run = run_kept, .destroy = destroy_kept, .parts = count_parts(transfer, options)},
        .transfer = *transfer,
        .options = *options};

    restride_status status = rsd_pairs_stay_together(transfer) ? plan_pairs(kept) : RESTRIDE_OK;
    rsd_add_kernel_name(&kept->job.kernels, kept->of_pairs ? restride_plan_kernel(kept->of_pairs)
                                                           : method_for(transfer).name);
    if (kept->of_pairs)
        kept->job.parts = restride_plan_parts(kept->of_pairs);
    if (status == RESTRIDE_OK)
        status = rsd_create_job_plan(out, &kept->job, transfer->copy_class, options);
    if (status == RESTRIDE_OK)
        kept->conversion = conversion;
    else
        destroy_kept(&kept->job);
    return status;
}
