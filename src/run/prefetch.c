#include "src/run/prefetch.h"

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
    p->rate = rsd_divide_up(lines << RSD_RATE_SHIFT, units);
    p->owed = (1 << RSD_RATE_SHIFT) - 1;
    if (p->run_bytes < RSD_LINE)
        p->rate = 0;
}

void rsd_prefetch_runs(struct rsd_prefetcher *p, int64_t lines)
{
    for (;;) {
        const int64_t left = (p->end - p->next + RSD_LINE - 1) / RSD_LINE;
        rsd_prefetch_within_run(p, rsd_min(lines, left));
        if (lines < left)
            return;
        lines -= left;
        if (rsd_walk_next(&p->runs) < 0) {
            p->rate = 0;
            return;
        }
        start_run(p);
    }
}
