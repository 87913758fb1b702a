#include "src/run/drain.h"

#include "src/base/arithmetic.h"

/* The destination's axes nest without overlap, so an offset there gives back the indices. */
static int64_t elements_before(const struct rsd_nest *nest, int64_t dst_offset)
{
    int64_t rest = dst_offset - nest->origin.dst, before = 0;

    for (int k = nest->count - 1; k >= 0; k--) {
        before = before * nest->axes[k].extent + rest / nest->axes[k].dst;
        rest %= nest->axes[k].dst;
    }
    return before;
}

static void filter_run(const struct rsd_transfer *transfer, char *out, const char *in,
                       int64_t count, int64_t dst_offset)
{
    const struct rsd_filter *const filter = transfer->filter;
    const struct rsd_position at =
        filter->dim < 0
            ? transfer->start
            : rsd_position_after(transfer, elements_before(&transfer->nest, dst_offset));

    filter->apply(filter, out, in, count, &at);
}

void rsd_filter_runs(const struct rsd_job *job, int64_t dst_offset, const char *from,
                     const struct rsd_grid *runs, struct rsd_carry *carries)
{
    const int64_t bytes = runs->column_count * (int64_t)runs->cell;
    const int64_t count = bytes / (int64_t)job->transfer->filter->dst_size;
    char *const to = job->dst_data + dst_offset;

    if (job->schedule->route == RSD_STAGED && runs->column_count == 1) {
        for (const struct rsd_offset *run = runs->rows; run < runs->rows + runs->row_count; run++)
            filter_run(job->transfer, to + run->dst, from + run->src, count, dst_offset + run->dst);
        return;
    }

    /* A filter can neither stream nor scatter, so its output waits here, several runs at a time. */
    _Alignas(RSD_LINE) char padded[RSD_LINE + RSD_FILTERED_BYTES + RSD_LINE];
    char *const filtered = padded + RSD_LINE;
    struct rsd_offset rows[RSD_FILTERED_BYTES / RSD_LINE];
    struct rsd_grid batch = {rows, runs->columns, 0, runs->column_count, runs->cell, NULL};
    const int64_t pitch = rsd_round_up(bytes, RSD_LINE);

    for (int done = 0; done < runs->row_count; done += batch.row_count) {
        batch.row_count = (int)rsd_min(runs->row_count - done, RSD_FILTERED_BYTES / pitch);
        for (int i = 0; i < batch.row_count; i++) {
            const struct rsd_offset run = runs->rows[done + i];
            rows[i] = (struct rsd_offset){i * pitch, run.dst};
            filter_run(job->transfer, filtered + i * pitch, from + run.src, count,
                       dst_offset + run.dst);
        }
        rsd_store_runs(job->schedule, to, filtered, &batch, carries + done);
    }
}
