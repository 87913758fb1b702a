/* Which kernel copies a box, and the tables that it needs. This is the cost model. */
#ifndef RSD_PLAN_METHOD_H
#define RSD_PLAN_METHOD_H

#include "src/plan/nest.h"

enum rsd_family { RSD_MOVE, RSD_TRANSPOSE, RSD_SHUFFLE };

/* A shuffle repeats one period: every axis below `axis`, and `extent` indices of that one. */
struct rsd_period {
    int axis;
    int64_t extent;
};

struct rsd_method {
    enum rsd_family family;
    rsd_kernel *run;
    int64_t cost; /* for each KiB */
    int block_rows, block_columns;
    enum rsd_packing packed;
    uint64_t row_axes, column_axes; /* bit sets: the axes that a transposer's blocks lie along */
    struct rsd_period period;
};

/* What methods are chosen for: a plain copy of bytes, to the destination or to the stage. */
struct rsd_gather {
    struct rsd_nest nest;
    uint8_t src_order[RSD_MAX_AXES];
    const struct rsd_kernels *kernels;

    /* A transpose's columns are `spacing` cells apart. Above 1, the gaps between them are
     * transposed too, into a spare copy of the panel at offset `sink`. */
    int spacing;
    int64_t sink;
};

/* The cheaper of a move and a transpose. */
struct rsd_method rsd_choose_method(const struct rsd_gather *gather, const int64_t *box);

/* How many table entries rsd_build_grid() would need. */
int64_t rsd_grid_entries(const struct rsd_method *method, const struct rsd_gather *gather,
                         const int64_t *box);

/* Sets all of `grid` but its pattern. Its tables go in `entries`. */
void rsd_build_grid(struct rsd_grid *grid, struct rsd_offset *entries,
                    const struct rsd_method *method, const struct rsd_gather *gather,
                    const int64_t *box);

#endif
