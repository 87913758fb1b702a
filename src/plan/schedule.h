/*
 * How a transfer is carried out. The nest is cut into *tiles*, the unit of prefetching and of
 * sharing between threads, and each tile into *panels*, the unit of a kernel's tables.
 */
#ifndef RSD_PLAN_SCHEDULE_H
#define RSD_PLAN_SCHEDULE_H

#include "src/base/options.h"
#include "src/plan/method.h"
#include "src/plan/transfer.h"

/* What the driver keeps on its stack. A schedule stays within these. */
enum {
    RSD_STAGE_BYTES = 20 << 10,
    RSD_FILTERED_BYTES = 4 << 10, /* a filter's output, on its way to the destination */
    RSD_TABLE_ENTRIES = 640,      /* in all the tables of a panel */
};

enum rsd_route {
    RSD_LOOPS,   /* plain loops: no tiles, and the fields after `parts` are unset */
    RSD_DIRECT,  /* kernels write to the destination */
    RSD_STAGED,  /* kernels write to the stage, whose runs are then stored */
    RSD_STREAMED /* the same, with stores that bypass the cache */
};

struct rsd_schedule {
    enum rsd_route route;
    enum rsd_isa isa;
    bool filtered;
    int parts; /* how many threads are worth waking */

    struct rsd_nest nest;
    struct rsd_gather gather; /* the same axes, leading to the stage if there is one */
    uint8_t dst_order[RSD_MAX_AXES];
    int64_t tile[RSD_MAX_AXES], panel[RSD_MAX_AXES];
    bool prefetches[2]; /* for each side */

    /* The stage holds a panel as runs, each of which spans the first `run_axes` axes. The first
     * `dense_axes` of those are contiguous in the destination; only a filter's runs have others. */
    int run_axes, dense_axes;
    bool dst_is_dense;

    /* A tile's panels first go along the `sweep` axes, which lengthen its source runs. */
    uint8_t panel_order[RSD_MAX_AXES];
    uint64_t sweep;
    int carry_count; /* the destination runs in a tile, if they are streamed */

    /* Starting this axis at a line boundary of the source would align all the loads. Or else 0. */
    int aligning_axis;

    struct rsd_method method; /* for a whole panel */
    struct rsd_pattern pattern;
};

/* The axes from the fastest to the slowest on one side. */
static inline const uint8_t *rsd_order(const struct rsd_schedule *schedule, enum rsd_side side)
{
    return side == RSD_SRC ? schedule->gather.src_order : schedule->dst_order;
}

/* Plain loops beat planning up to this many cells. */
enum { RSD_FEW_CELLS = 256 };

void rsd_plan_schedule(struct rsd_schedule *schedule, const struct rsd_transfer *transfer,
                       const restride_options *options);

const char *rsd_schedule_name(const struct rsd_schedule *schedule);

#endif
