#include "src/run/drain.h"

#include "src/base/arithmetic.h"

/* Every type's size is a power of two. */
static int64_t elements_in(int64_t bytes, int64_t size)
{
    return bytes >> __builtin_ctzll((uint64_t)size);
}

/* The destination's axes nest without overlap, so an offset there gives back the indices. */
static int64_t elements_before(const struct rsd_job *job, int64_t dst_offset)
{
    const struct rsd_nest *const nest = &job->transfer->nest;
    int64_t rest = dst_offset - nest->origin.dst, before = 0;

    if (job->schedule->dst_is_dense)
        return elements_in(rest, nest->axes[0].dst);
    for (int k = nest->count - 1; k >= 0; k--) {
        before = before * nest->axes[k].extent + rest / nest->axes[k].dst;
        rest %= nest->axes[k].dst;
    }
    return before;
}

static void filter_run(const struct rsd_job *job, char *out, const char *in, int64_t count,
                       int64_t dst_offset)
{
    const struct rsd_transfer *const transfer = job->transfer;
    const struct rsd_filter *const filter = transfer->filter;
    const struct rsd_position at =
        filter->dim < 0 ? transfer->start
                        : rsd_position_after(transfer, elements_before(job, dst_offset));

    filter->apply(filter, out, in, count, &at);
}

/* Filters the `count` runs of `units` each into a buffer, one after another. */
static void filter_batch(const struct rsd_job *job, char *out, const char *in,
                         const struct rsd_offset *runs, int count, int64_t units,
                         int64_t dst_offset)
{
    const struct rsd_axis unit = job->transfer->nest.axes[0];

    /* Runs that adjoin in the stage take one call, unless each needs a position. */
    if (job->transfer->filter->dim < 0 &&
        runs[count - 1].src - runs[0].src == (count - 1) * units * unit.src) {
        filter_run(job, out, in + runs[0].src, count * units, dst_offset);
        return;
    }
    for (int i = 0; i < count; i++)
        filter_run(job, out + i * units * unit.dst, in + runs[i].src, units,
                   dst_offset + runs[i].dst);
}

void rsd_filter_runs(const struct rsd_job *job, int64_t dst_offset, const char *from,
                     const struct rsd_grid *runs, struct rsd_carries *carries, int carry)
{
    const int64_t bytes = runs->column_count * (int64_t)runs->cell;
    const int64_t units = elements_in(bytes, job->transfer->nest.axes[0].dst);
    char *const to = job->dst_data + dst_offset;

    if (job->schedule->route == RSD_STAGED && runs->column_count == 1) {
        for (const struct rsd_offset *run = runs->rows; run < runs->rows + runs->row_count; run++)
            filter_run(job, to + run->dst, from + run->src, units, dst_offset + run->dst);
        return;
    }

    /* A filter can neither stream nor scatter, so its output waits here, several runs at a time. */
    enum { MOST_RUNS = RSD_FILTERED_BYTES / RSD_LINE };
    _Alignas(RSD_LINE) char padded[RSD_LINE + RSD_FILTERED_BYTES + RSD_LINE];
    char *const filtered = padded + RSD_LINE;
    struct rsd_offset rows[MOST_RUNS];
    struct rsd_grid batch = {rows, runs->columns, 0, runs->column_count, runs->cell, NULL, false};

    for (int done = 0, n; done < runs->row_count; done += n) {
        for (n = 0;
             done + n < runs->row_count && n < MOST_RUNS && (n + 1) * bytes <= RSD_FILTERED_BYTES;
             n++)
            rows[n] = (struct rsd_offset){n * bytes, runs->rows[done + n].dst};
        batch.row_count = n;
        filter_batch(job, filtered, from, runs->rows + done, n, units, dst_offset);
        rsd_store_runs(job->schedule, to, filtered, &batch, carries, carry + done);
    }
}
