#include "src/run/prefetch.h"

enum { RATE_SHIFT = 16 };

static void start_run(struct rsd_prefetcher *p)
{
    p->next = p->side == RSD_SRC ? p->runs.at.src : p->runs.at.dst;
    p->end = p->next + p->run_bytes;
    p->next -= (int64_t)((uintptr_t)(p->data + p->next) % RSD_LINE);
}

void rsd_prefetch_aim(struct rsd_prefetcher *p, const struct rsd_nest *nest, const uint8_t *order,
                      const struct rsd_walk *tile, int64_t units)
{
    struct rsd_offset low = tile->at;
    int64_t runs = 1;

    /* A run goes on over gaps that cannot hold a whole line. */
    p->run_bytes = rsd_stride(&nest->axes[0], p->side);
    for (int i = 0; i < nest->count; i++) {
        const int k = order[i];
        const int64_t stride = rsd_stride(&nest->axes[k], p->side), extent = tile->box[k];
        if (rsd_abs(stride) < p->run_bytes + RSD_LINE) {
            p->run_box[k] = extent;
            p->run_bytes += (extent - 1) * rsd_abs(stride);
            *(p->side == RSD_SRC ? &low.src : &low.dst) += (extent - 1) * rsd_min(stride, 0);
        } else {
            p->run_box[k] = 1;
            runs *= extent;
        }
    }
    rsd_walk_start(&p->runs, nest, order, low, tile->box, p->run_box);
    start_run(p);

    const int64_t lines = runs * rsd_divide_up(p->end - p->next, RSD_LINE);
    p->rate = rsd_divide_up(lines << RATE_SHIFT, units);
    p->owed = 0;
    if (p->run_bytes < RSD_LINE)
        p->rate = 0;
}

void rsd_prefetch_some(struct rsd_prefetcher *p, int64_t units)
{
    p->owed += units * p->rate;
    int64_t lines = rsd_divide_up(rsd_max(p->owed, 0), 1 << RATE_SHIFT);
    p->owed -= lines << RATE_SHIFT;

    while (lines > 0) {
        const int64_t stop = rsd_min(p->end, p->next + lines * RSD_LINE);
        int64_t at = p->next;
        for (; at < stop; at += RSD_LINE, lines--)
            __builtin_prefetch(p->data + at, 0, 2);
        p->next = at;
        if (at < p->end)
            return;
        if (rsd_walk_next(&p->runs) < 0) {
            p->rate = 0;
            return;
        }
        start_run(p);
    }
}
