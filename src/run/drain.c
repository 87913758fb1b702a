#include "src/run/drain.h"

#include "src/base/arithmetic.h"
#include "src/plan/box.h"

void rsd_drain_start(struct rsd_drain *drain, const struct rsd_transfer *transfer,
                     const struct rsd_schedule *schedule, char *dst_data)
{
    drain->transfer = transfer;
    drain->schedule = schedule;
    drain->dst_data = dst_data;
    drain->carry_count = 0;
}

void rsd_drain_reshape(struct rsd_drain *drain, const int64_t *panel)
{
    const struct rsd_schedule *const s = drain->schedule;
    const struct rsd_axis *const axes = s->nest.axes;

    drain->run_units = rsd_volume(panel, 0, s->run_axes);
    drain->piece_units = rsd_volume(panel, 0, s->dense_axes);
    drain->run_count = drain->piece_count = 1;
    drain->runs[0] = drain->pieces[0] = (struct rsd_offset){0, 0};

    for (int k = s->dense_axes; k < s->run_axes; k++) {
        const int64_t filtered = drain->piece_count * drain->piece_units * axes[0].dst;
        drain->piece_count = rsd_tabulate(drain->pieces, drain->piece_count,
                                          (struct rsd_axis){panel[k], filtered, axes[k].dst});
    }
    for (int k = s->run_axes; k < s->nest.count; k++)
        drain->run_count =
            rsd_tabulate(drain->runs, drain->run_count,
                         (struct rsd_axis){panel[k], s->gather.nest.axes[k].dst, axes[k].dst});
}

static struct rsd_carry *take_carries(struct rsd_drain *drain, int slot, int count)
{
    /* Any carry is right for any run. One that did not hold the run's start is only slower. */
    if (slot + count > RSD_CARRIES)
        slot = 0;
    while (drain->carry_count < slot + count)
        drain->carries[drain->carry_count++].end = NULL;
    return drain->carries + slot;
}

/* `from` holds runs of the destination's type. */
static void store_runs(struct rsd_drain *drain, char *to, const char *from,
                       const struct rsd_offset *runs, int count, int slot)
{
    const struct rsd_schedule *const s = drain->schedule;
    const size_t piece = (size_t)(drain->piece_units * s->nest.axes[0].dst);

    if (s->route == RSD_STREAMED) {
        s->gather.kernels->stream(to, from, runs, count, piece, take_carries(drain, slot, count));
    } else {
        const struct rsd_grid grid = {runs, drain->pieces, count, drain->piece_count, piece, NULL};
        s->gather.kernels->move(to, from, &grid);
    }
}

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

static void filter_run(const struct rsd_drain *drain, char *out, const char *in, int64_t dst_offset)
{
    const struct rsd_transfer *const transfer = drain->transfer;
    const struct rsd_filter *const filter = transfer->filter;
    const struct rsd_position at =
        filter->dim < 0
            ? transfer->start
            : rsd_position_after(transfer, elements_before(&transfer->nest, dst_offset));

    filter->apply(filter, out, in, drain->run_units, &at);
}

/* Filters runs into a buffer, several at a time, for stores that the filter cannot do itself. */
static void filter_and_store(struct rsd_drain *drain, int64_t dst_offset, const char *stage,
                             const struct rsd_offset *runs, int count, int slot)
{
    enum { MOST_RUNS = RSD_FILTERED_BYTES / RSD_LINE };
    _Alignas(RSD_LINE) char padded[RSD_LINE + RSD_FILTERED_BYTES + RSD_LINE];
    char *const filtered = padded + RSD_LINE;
    const int64_t pitch =
        rsd_round_up(drain->run_units * drain->schedule->nest.axes[0].dst, RSD_LINE);
    struct rsd_offset batch[MOST_RUNS];

    for (int done = 0, n; done < count; done += n) {
        for (n = 0; done + n < count && (n + 1) * pitch <= RSD_FILTERED_BYTES; n++) {
            const struct rsd_offset run = runs[done + n];
            batch[n] = (struct rsd_offset){n * pitch, run.dst};
            filter_run(drain, filtered + n * pitch, stage + run.src, dst_offset + run.dst);
        }
        store_runs(drain, drain->dst_data + dst_offset, filtered, batch, n, slot + done);
    }
}

void rsd_drain_runs(struct rsd_drain *drain, int64_t dst_offset, const char *stage, int first,
                    int count, int slot)
{
    const struct rsd_offset *const runs = drain->runs + first;
    char *const to = drain->dst_data + dst_offset;

    if (!drain->transfer->filter)
        store_runs(drain, to, stage, runs, count, slot + first);
    else if (drain->schedule->route == RSD_STREAMED || drain->piece_count > 1)
        filter_and_store(drain, dst_offset, stage, runs, count, slot + first);
    else
        for (int i = 0; i < count; i++)
            filter_run(drain, to + runs[i].dst, stage + runs[i].src, dst_offset + runs[i].dst);
}

void rsd_drain_finish(struct rsd_drain *drain)
{
    if (drain->schedule->route == RSD_STREAMED)
        drain->schedule->gather.kernels->finish_stream(drain->carries, drain->carry_count);
}
