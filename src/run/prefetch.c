#include "src/run/prefetch.h"

#include "src/plan/box.h"

static uintptr_t row_start(const struct rsd_prefetcher *p)
{
    return p->data + (uintptr_t)(p->side == RSD_SRC ? p->rows.at.src : p->rows.at.dst);
}

/* Finds the runs of the present tile, which has so many units. */
static void aim(struct rsd_prefetcher *p, int64_t units)
{
    const struct rsd_nest *const nest = &p->schedule->nest;
    const uint8_t *const order = rsd_order(p->schedule, p->side);
    const struct rsd_walk *const tile = &p->tile;
    struct rsd_offset low = tile->at;
    int64_t run_bytes = rsd_stride(&nest->axes[0], p->side), run_stride = 0, rows = 1;
    uintptr_t misalignment = 0;

    p->row_runs = 1;
    for (int i = 0; i < nest->count; i++) {
        const int k = order[i];
        const int64_t stride = rsd_stride(&nest->axes[k], p->side), extent = tile->box[k];
        p->row_box[k] = extent;
        if (extent == 1)
            continue;
        if (rsd_abs(stride) < run_bytes + RSD_LINE) { /* no gap can hold a whole line */
            run_bytes += (extent - 1) * rsd_abs(stride);
            *(p->side == RSD_SRC ? &low.src : &low.dst) += (extent - 1) * rsd_min(stride, 0);
            continue;
        }
        misalignment |= (uintptr_t)stride;
        if (p->row_runs == 1) {
            p->row_runs = extent;
            run_stride = stride;
        } else {
            p->row_box[k] = 1;
            rows *= extent;
        }
    }
    rsd_walk_start(&p->rows, nest, order, low, tile->box, p->row_box);
    p->next = row_start(p);

    const int64_t lead = misalignment % RSD_LINE ? RSD_LINE - 1 : (int64_t)(p->next % RSD_LINE);
    p->lines_left = p->run_lines = (lead + run_bytes + RSD_LINE - 1) / RSD_LINE;
    p->runs_left = p->row_runs;
    p->run_gap = run_stride - p->run_lines * RSD_LINE;
    p->owed = (1 << RSD_RATE_SHIFT) - 1;
    p->rate = rsd_divide_up((rows * p->row_runs * p->run_lines) << RSD_RATE_SHIFT, units);
    /* The loads of scattered cells overlap each other well enough. */
    if (run_bytes < RSD_LINE)
        p->rate = 0;
}

void rsd_prefetch_start(struct rsd_prefetcher *p, const struct rsd_schedule *schedule,
                        enum rsd_side side, const char *data, const struct rsd_walk *tile,
                        int64_t count)
{
    p->rate = p->tiles_left = 0;
    if (!schedule->prefetches[side])
        return;
    p->schedule = schedule;
    p->data = (uintptr_t)data;
    p->side = side;
    p->tile = *tile;
    p->tiles_left = count - 1;
    p->lead = rsd_volume(tile->box, 0, schedule->nest.count);
    p->most_lead = rsd_volume(schedule->tile, 0, schedule->nest.count);
}

void rsd_prefetch_advance(struct rsd_prefetcher *p)
{
    rsd_walk_next(&p->tile);
    const int64_t units = rsd_volume(p->tile.box, 0, p->schedule->nest.count);
    p->tiles_left--;
    p->lead += units;
    aim(p, units);
}

void rsd_prefetch_begin_tile(struct rsd_prefetcher *p, int64_t units)
{
    if (p->lead == 0)
        rsd_prefetch_advance(p);
    p->lead -= units;
    if (p->lead == 0) /* it is too late for what is left of this one */
        p->rate = 0;
}

/* Into L2: prefetches into L1 hold its few miss buffers for a whole trip to memory. */
static inline uintptr_t fetch(uintptr_t address, int64_t lines)
{
    enum { READ = 0, INTO_L2 = 2, AT_ONCE = 4 };

    for (; lines >= AT_ONCE; lines -= AT_ONCE)
#pragma GCC unroll 4
        for (int i = 0; i < AT_ONCE; i++, address += RSD_LINE)
            __builtin_prefetch((const void *)address, READ, INTO_L2);
    for (; lines > 0; lines--, address += RSD_LINE)
        __builtin_prefetch((const void *)address, READ, INTO_L2);
    return address;
}

void rsd_prefetch_lines(struct rsd_prefetcher *p, int64_t lines)
{
    uintptr_t next = p->next;
    int64_t left = p->lines_left;

    for (; lines >= left; left = p->run_lines) {
        next = fetch(next, left) + (uintptr_t)p->run_gap;
        lines -= left;
        if (--p->runs_left > 0)
            continue;
        if (rsd_walk_next(&p->rows) < 0) {
            p->rate = 0;
            return;
        }
        next = row_start(p);
        p->runs_left = p->row_runs;
    }
    p->next = fetch(next, lines);
    p->lines_left = left - lines;
}
