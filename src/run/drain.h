/* Empties the stage into the destination, through the filter if there is one. */
#ifndef RSD_RUN_DRAIN_H
#define RSD_RUN_DRAIN_H

#include "src/plan/schedule.h"

struct rsd_drain {
    const struct rsd_transfer *transfer;
    const struct rsd_schedule *schedule;
    char *dst_data;

    /* The present shape of panel. Each run is a few pieces, which are contiguous. */
    int64_t run_units, piece_units;
    int run_count, piece_count;
    struct rsd_offset runs[RSD_PANEL_RUNS], pieces[RSD_RUN_PIECES];

    int carry_count; /* those in use so far */
    struct rsd_carry carries[RSD_CARRIES];
};

void rsd_drain_start(struct rsd_drain *drain, const struct rsd_transfer *transfer,
                     const struct rsd_schedule *schedule, char *dst_data);

void rsd_drain_reshape(struct rsd_drain *drain, const int64_t *panel);

/* Stores `count` runs from `first` on, of the panel at `dst_offset`. Its run 0 has carry `slot`. */
void rsd_drain_runs(struct rsd_drain *drain, int64_t dst_offset, const char *stage, int first,
                    int count, int slot);

void rsd_drain_finish(struct rsd_drain *drain);

#endif
