#include "src/run/execute.h"

#include <string.h>

#include "src/base/error.h"
#include "src/in_place/in_place.h"
#include "src/loops/job.h"
#include "src/memory/allocation.h"
#include "src/problem/overlap.h"
#include "src/run/report.h"
#include "src/run/threads.h"

/* How it went, for the report. */
struct outcome {
    enum rsd_overlap overlap;
    const char *method; /* what stands for the kernels, if the sides overlap */
    int threads;
    double start;
    struct rsd_kernel_names *kernels; /* NULL unless there will be a report */
};

static restride_status check_addresses(enum rsd_overlap *overlap, const struct rsd_errand *errand)
{
    const struct rsd_transfer *const transfer = errand->transfer;

    RSD_TRY(rsd_check_address(&transfer->dst, errand->dst_data, "the destination"));
    RSD_TRY(rsd_check_address(&transfer->src, errand->src_data, "the source"));
    *overlap = transfer->src.count == 0
                   ? RSD_APART
                   : rsd_find_overlap(transfer, errand->dst_data, errand->src_data);
    return RESTRIDE_OK;
}

static struct rsd_job job_of(const struct rsd_errand *errand, const struct rsd_schedule *schedule,
                             bool may_map)
{
    const struct rsd_transfer *const transfer = errand->transfer;

    if (transfer->src.count == 0) /* its `data` may be NULL */
        return (struct rsd_job){.schedule = schedule};
    return (struct rsd_job){schedule, transfer->conversion,
                            errand->dst_data + transfer->offsets.dst,
                            errand->src_data + transfer->offsets.src, may_map};
}

static void run_on_threads(struct outcome *outcome, const struct rsd_errand *errand,
                           const struct rsd_schedule *schedule)
{
    const struct rsd_job job = job_of(errand, schedule, true);

    outcome->threads =
        rsd_run_on_threads(schedule->parts, errand->options->max_threads, rsd_run_part, &job);
    if (outcome->kernels)
        *outcome->kernels = rsd_name_kernels(schedule);
}

/* Apart, so that nothing else pays for its frame. */
__attribute__((noinline)) static void plan_and_run(struct outcome *outcome,
                                                   const struct rsd_errand *errand)
{
    int64_t memory[RSD_SCHEDULE_BYTES / sizeof(int64_t)];
    struct rsd_arena arena = rsd_arena_in(memory, sizeof memory);
    struct rsd_schedule schedule;

    rsd_plan_schedule(&schedule, &arena, errand->transfer, rsd_options_target(errand->options),
                      RSD_USED_ONCE);
    run_on_threads(outcome, errand, &schedule);
}

__attribute__((noinline)) static restride_status
run_through_temporary(struct outcome *outcome, const struct rsd_errand *errand)
{
    const restride_options *const options = errand->options;
    struct rsd_transfer read, write;
    struct rsd_block temporary;

    RSD_TRY(rsd_allocate(&temporary, rsd_split_transfer(&read, &write, errand->transfer),
                         &options->allocator));
    plan_and_run(outcome,
                 &(struct rsd_errand){&read, NULL, options, temporary.data, errand->src_data});
    plan_and_run(outcome,
                 &(struct rsd_errand){&write, NULL, options, errand->dst_data, temporary.data});
    rsd_free(temporary.allocation);
    return RESTRIDE_OK;
}

static restride_status run_tangled(struct outcome *outcome, const struct rsd_errand *errand)
{
    struct rsd_in_place done;

    RSD_TRY(rsd_try_in_place(&done, errand));
    outcome->method = done.method ? done.method : "temporary";
    if (!done.method)
        return run_through_temporary(outcome, errand);
    outcome->threads = done.threads;
    return RESTRIDE_OK;
}

/* Whether a copy within one buffer needs no kernel: it changes nothing, or is one memmove(). */
static bool is_trivial(const struct rsd_errand *errand, enum rsd_overlap overlap)
{
    return overlap == RSD_SHIFTED || (overlap == RSD_IN_PLACE && !errand->transfer->conversion);
}

static void run_trivial(struct outcome *outcome, const struct rsd_errand *errand)
{
    const struct rsd_transfer *const transfer = errand->transfer;

    outcome->method = "memmove";
    if (outcome->overlap == RSD_SHIFTED)
        memmove(errand->dst_data + transfer->dst.low, errand->src_data + transfer->src.low,
                (size_t)rsd_cell_bytes(&transfer->nest, RSD_SRC));
}

static void report(const struct outcome *outcome, const struct rsd_errand *errand)
{
    const struct rsd_transfer *const transfer = errand->transfer;
    const int64_t bytes =
        transfer->dst.count ? rsd_nest_units(&transfer->nest) * transfer->nest.axes[0].dst : 0;

    rsd_print_report(
        &(struct rsd_report){transfer->copy_class,
                             outcome->method ? outcome->method : outcome->kernels->text,
                             outcome->threads, bytes, outcome->start},
        errand->options);
}

restride_status rsd_execute(const struct rsd_errand *errand)
{
    const bool verbose = rsd_machine()->verbose;
    struct rsd_kernel_names kernels;
    struct outcome outcome = {.threads = 1,
                              .start = verbose ? rsd_microseconds() : 0,
                              .kernels = verbose ? &kernels : NULL};

    RSD_TRY(check_addresses(&outcome.overlap, errand));
    if (outcome.overlap == RSD_TANGLED)
        RSD_TRY(run_tangled(&outcome, errand));
    else if (is_trivial(errand, outcome.overlap))
        run_trivial(&outcome, errand);
    else if (errand->schedule)
        run_on_threads(&outcome, errand, errand->schedule);
    else
        plan_and_run(&outcome, errand);
    if (verbose)
        report(&outcome, errand);
    return RESTRIDE_OK;
}

void rsd_execute_alone(const struct rsd_errand *errand)
{
    restride_options options = *errand->options;
    struct rsd_errand alone = *errand;

    options.max_threads = 1;
    alone.options = &options;
    plan_and_run(&(struct outcome){.overlap = RSD_APART}, &alone);
}

restride_status rsd_refuse_overlapping_part(void)
{
    return RSD_FAIL(RESTRIDE_ERR_OVERLAP,
                    "the source and the destination may share memory, and a part of a plan cannot "
                    "take a temporary: use restride_plan_run()");
}

restride_status rsd_execute_part(const struct rsd_errand *errand, int part, int parts)
{
    const bool verbose = rsd_machine()->verbose && part == 0;
    struct rsd_kernel_names kernels;
    struct outcome outcome = {
        .threads = parts, .start = verbose ? rsd_microseconds() : 0, .kernels = &kernels};

    RSD_TRY(check_addresses(&outcome.overlap, errand));
    if (outcome.overlap == RSD_TANGLED)
        return rsd_refuse_overlapping_part();
    if (!is_trivial(errand, outcome.overlap)) {
        const struct rsd_job job = job_of(errand, errand->schedule, false);
        rsd_run_part(&job, part, parts);
    } else if (part == 0) {
        run_trivial(&outcome, errand);
    }
    if (verbose) {
        kernels = rsd_name_kernels(errand->schedule);
        report(&outcome, errand);
    }
    return RESTRIDE_OK;
}
