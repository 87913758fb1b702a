/*
 * How a transfer is carried out. A schedule is finished: running it decides nothing and builds no
 * table. docs/architecture.md has a picture of these types, and a glossary.
 */
#ifndef RSD_SCHEDULE_SCHEDULE_H
#define RSD_SCHEDULE_SCHEDULE_H

#include "src/base/tuning.h"
#include "src/problem/transfer.h"
#include "src/schedule/arena.h"

/* What the driver provides. A schedule stays within these. */
enum {
    RSD_STAGE_BYTES = 32 << 10, /* on the stack */
    RSD_TILE_BYTES = 288 << 10, /* twice, in a workspace with the carries */
    RSD_CARRIES = 4096
};

/* An extent that may differ from one box to the next: box[follows] * per_index. */
struct rsd_length {
    int64_t per_index;
    int follows;
};

/* A box has one more entry than there are axes. It is always 1, and fixed lengths follow it. */
enum { RSD_FIXED = RSD_MAX_AXES, RSD_BOX_ENTRIES };

/* ---- A pass is one kernel, or the conversion, over one panel ---- */

struct rsd_pass_loop {
    struct rsd_length length;
    int64_t src, dst;
    int64_t place; /* for a conversion: see rsd_places */
};

struct rsd_pass {
    struct rsd_kernel kernel; /* none for the conversion, whose cell counts elements */
    struct rsd_grid grid;     /* for the smallest panel */
    struct rsd_length cell, columns, rows, planes;
    bool reverses; /* the grid's columns go backwards, so its origin is the panel's last column */
    int64_t dwell; /* how many elements of a conversion's run share a place */
    int loop_count;
    const struct rsd_pass_loop *loops; /* the axes that the grid has no room for */
};

static inline struct rsd_offset rsd_grid_origin(const struct rsd_pass *pass, int64_t columns)
{
    const int64_t first = pass->reverses ? 1 - columns : 0;
    return (struct rsd_offset){first * pass->grid.columns.src, first * pass->grid.columns.dst};
}

/*
 * The passes from a panel's source to its destination. Any may be NULL, but not all. The first
 * reads the source and the last writes the destination. The stage lies between them.
 */
struct rsd_route {
    const struct rsd_pass *load, *convert, *store;
    int64_t converted_at; /* where in the stage `convert` writes */
    bool ends_in_streamer;
};

static inline bool rsd_fills_stage(const struct rsd_route *route)
{
    return route->store && (route->load || route->convert);
}

/* ---- A tiling cuts a box into smaller ones ---- */

/* Steps along one axis. A remainder of less than `least` joins the last step. */
struct rsd_tiling_loop {
    int axis;
    struct rsd_length extent; /* of the outer box */
    int64_t step, least;
    struct rsd_offset stride; /* of a step */
};

struct rsd_tiling {
    const struct rsd_tiling_loop *loops; /* innermost first */
    int count;
    int resuming; /* a step of this loop or an outer one goes on with earlier destination runs */
};

/* ---- A sweep cuts a box into panels, and takes each along a route ---- */

/* Source lines, as offsets from a panel's origin. */
struct rsd_lines {
    const int64_t *offsets;
    int count;
};

/* Neighbours along the innermost loop that are prefetched as one, for longer runs. Each stands for
 * a slice of the rows, in their full length. */
struct rsd_batch {
    int64_t panels;
    int64_t slice_stride;
    struct rsd_lines lines; /* of the first slice */
};

struct rsd_sweep {
    struct rsd_tiling panels;
    struct rsd_route route;
    bool joins; /* a thread takes its neighbouring panels along the innermost loop as one */

    /* With each panel, the source lines of the one `lead` panels on are prefetched. */
    struct rsd_lines lines;
    struct rsd_batch batch; /* of one panel, if there are none */
    int lead;
    int head_start; /* how many of them go before the panel's passes, rather than in its streamer */
    bool into_l1;
};

/* ---- A region is a box of the nest, with one way of copying it ---- */

struct rsd_region {
    struct rsd_offset origin;
    struct rsd_tiling sections; /* each has no more destination runs open than there are carries */

    /* With a depot, a section is cut into tiles, and each is swept in and out of the depot. Then
     * `sweep` is only for a thread that has no workspace. */
    struct rsd_tiling tiles;
    const struct rsd_sweep *fill, *drain;
    const struct rsd_sweep *sweep;
};

/*
 * How to find the position of a conversion's run from its offset in the destination. A *place* is
 * an index on the axis of the nest that holds the scaled dimension. No other axis moves it.
 */
struct rsd_places {
    struct rsd_position start; /* its `repeat` counts places */
    int64_t cycle;             /* after this many places, the scales recur */
    int64_t units;             /* from one place to the next, in the destination's order */
    int64_t origin;
    const struct rsd_axis *axes;
    int count;
};

/* A side's bytes, from the element whose indices are all 0. */
struct rsd_reach {
    int64_t low, size;
};

struct rsd_schedule {
    struct rsd_reach dst, src;
    enum rsd_isa isa;
    int parts;        /* how many threads are worth waking */
    bool is_estimate; /* a plan that is used again could be faster */
    int region_count; /* 0 if the copy is the one pass below */

    const struct rsd_pass *only_pass; /* or NULL */
    struct rsd_offset origin;         /* of that pass */

    const struct rsd_region *regions; /* the bulk, and perhaps a remainder that does not divide */
    const struct rsd_streamer *streamer; /* or NULL, if no store bypasses the cache */
    const struct rsd_places *places;     /* or NULL, if no position is needed */
    bool wants_workspace;
    unsigned candidates; /* bit set: those besides RSD_CHEAPEST that apply to the transfer */
};

/* An estimate skips any choice that would take longer to weigh than it can save in one run. To the
 * planner, a race is thorough too: the driver asks it for each candidate, and times them. */
enum rsd_effort { RSD_ESTIMATE, RSD_THOROUGH, RSD_RACE };

/* Takes at most RSD_SCHEDULE_BYTES of the arena, and the same amount for the same arguments. */
void rsd_plan_schedule(struct rsd_schedule *schedule, struct rsd_arena *arena,
                       const struct rsd_transfer *transfer, struct rsd_target target,
                       enum rsd_effort effort);

/* Or NULL, if it has none. */
const struct rsd_streamer *rsd_streamer_of(enum rsd_isa isa);

/* The kernels that the bulk of the data passes through, as "first+second". */
struct rsd_kernel_names {
    char text[160];
};
struct rsd_kernel_names rsd_name_kernels(const struct rsd_schedule *schedule);
const char *rsd_candidate_name(enum rsd_candidate candidate);
void rsd_add_kernel_name(struct rsd_kernel_names *names, const char *name);

#endif
