/* One thread's part of a job: regions, and their sections. */
#include "src/loops/depot.h"
#include "src/loops/sweep.h"

/* For a thread that has no depot. Apart, so that those that have one do not pay for its frame. */
__attribute__((noinline)) static void sweep_tiles(struct rsd_worker *worker, char *dst,
                                                  const char *src, const struct rsd_region *region,
                                                  const int64_t *section, struct rsd_part part)
{
    struct rsd_walk tiles;

    for (int64_t left = rsd_start_walk(&tiles, &region->tiles, section, part); left > 0;
         left--, rsd_walk_on(&tiles, 1))
        rsd_run_sweep(worker, dst + tiles.at.dst, src + tiles.at.src, region->sweep, tiles.box,
                      RSD_WHOLE);
}

static void run_region(struct rsd_worker *worker, const struct rsd_region *region,
                       struct rsd_part part, struct rsd_workspace *workspace)
{
    const struct rsd_reach reach = worker->job->schedule->src;
    struct rsd_walk sections;

    worker->readable = (uintptr_t)(worker->job->src + reach.low);
    worker->readable_size = (uintptr_t)reach.size;
    for (int64_t left = rsd_start_walk(&sections, &region->sections, rsd_fixed_box, RSD_WHOLE);
         left > 0; left--, rsd_walk_on(&sections, 1)) {
        char *const dst = worker->job->dst + (region->origin.dst + sections.at.dst);
        const char *const src = worker->job->src + (region->origin.src + sections.at.src);
        worker->stream.next = 0;
        if (region->fill && workspace)
            rsd_run_through_depot(worker, dst, src, region, sections.box, part, workspace);
        else if (region->fill)
            sweep_tiles(worker, dst, src, region, sections.box, part);
        else
            rsd_run_sweep(worker, dst, src, region->sweep, sections.box, part);
    }
}

/* Apart, so that a job of one pass does not pay for the stage in its frame. */
__attribute__((noinline)) static void run_regions(const struct rsd_job *job, struct rsd_part part)
{
    enum { FEW_CARRIES = 16 };
    const struct rsd_schedule *const schedule = job->schedule;
    struct rsd_workspace *const workspace =
        schedule->wants_workspace ? rsd_take_workspace(job->may_map) : NULL;
    /* With a line to spare on either side, a streamer need not take care at its ends. */
    _Alignas(RSD_LINE) char stage[RSD_LINE + RSD_STAGE_BYTES + RSD_LINE];
    char lines[FEW_CARRIES][RSD_LINE], *ends[FEW_CARRIES];
    struct rsd_worker worker = {
        .job = job,
        .stage = workspace ? workspace->stage : stage + RSD_LINE,
        .stream = {.lines = workspace ? workspace->lines : lines,
                   .ends = workspace ? workspace->ends : ends,
                   .capacity = workspace ? RSD_CARRIES : FEW_CARRIES},
    };

    for (int i = 0; i < schedule->region_count; i++)
        run_region(&worker, &schedule->regions[i], part, workspace);
    if (schedule->streamer)
        schedule->streamer->finish(&worker.stream);
    if (workspace)
        rsd_return_workspace(workspace);
}

void rsd_run_part(const void *context, int part, int parts)
{
    const struct rsd_job *const job = context;
    const struct rsd_schedule *const schedule = job->schedule;

    if (schedule->region_count > 0) {
        run_regions(job, (struct rsd_part){part, parts});
    } else if (schedule->only_pass && part == 0 && job->conversion) {
        char *const dst = job->dst + schedule->origin.dst;
        rsd_run_conversion_pass(dst, job->src + schedule->origin.src, schedule->only_pass,
                                rsd_fixed_box, job, dst);
    } else if (schedule->only_pass && part == 0) {
        rsd_run_only_pass(job->dst, job->src, schedule);
    }
}
