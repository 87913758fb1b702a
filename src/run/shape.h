/* What the driver works out for one shape of panel: its kernel, and the tables. */
#ifndef RSD_RUN_SHAPE_H
#define RSD_RUN_SHAPE_H

#include "src/plan/schedule.h"

struct rsd_shape {
    uint64_t cut; /* bit set: the axes where it is shorter than a whole panel */

    /* From the source to the stage or the destination. */
    bool is_gathered;   /* it is one run of the source, which a filter reads where it lies */
    rsd_kernel *kernel; /* NULL if no tables fit */
    struct rsd_grid gather;

    /* From the stage to the destination. Rows are runs, and columns their contiguous pieces. */
    struct rsd_grid drain;
    uintptr_t drain_alignment; /* the bits of a run's length and of its strides there */

    /* Both are done in slices of so many rows. Prefetching credits each row with some units. */
    struct rsd_slices {
        int rows;
        int64_t row_credit;
    } gather_slices, drain_slices;

    struct rsd_offset entries[RSD_TABLE_ENTRIES];
};

void rsd_shape_init(struct rsd_shape *shape, const struct rsd_schedule *schedule,
                    const int64_t *box, uint64_t cut);

#endif
