/* Move: one cell after another. It takes any frame. */
#include "src/base/arithmetic.h"
#include "src/schedule/family.h"

/* Below this, a row is too short for its loop, and a longer axis is a better one to go along. */
enum { SHORT_ROW = 8, SMALL_CELL = 32 };

static int64_t cell_cost(const struct rsd_mover *mover, int64_t cell)
{
    const int64_t pieces = (cell + mover->piece - 1) >> __builtin_ctz((unsigned)mover->piece);
    const bool always_two = mover->most_cell == 2 * (int64_t)mover->piece;

    return mover->cell_cost + (always_two ? 2 : pieces) * mover->piece_cost;
}

static const struct rsd_mover *cheapest_mover(int64_t *cost, const struct rsd_frame_axis *cell,
                                              bool has_dense_source,
                                              const struct rsd_planner *planner)
{
    const struct rsd_mover *const by_memcpy = rsd_set_portable.movers.entries;
    const struct rsd_mover *best = by_memcpy;

    /* No copy is this long, and so no cost can overflow. */
    const int64_t bytes = rsd_min(cell->extent, INT64_C(1) << 56);
    *cost = cell_cost(by_memcpy, bytes);
    if (bytes >= planner->tuning->memcpy_from)
        return best;
    for (const struct rsd_set *set = planner->set; set; set = set->base) {
        for (int i = 0; i < set->movers.count; i++) {
            const struct rsd_mover *const mover = &set->movers.entries[i];
            if (cell->extent >= mover->least_cell && cell->most <= mover->most_cell &&
                (has_dense_source || !mover->needs_dense_source) &&
                cell_cost(mover, bytes) < *cost) {
                best = mover;
                *cost = cell_cost(mover, bytes);
            }
        }
    }
    return best;
}

static void propose(struct rsd_method *best, const struct rsd_frame *frame,
                    struct rsd_planner *planner)
{
    const int64_t cell = frame->axes[0].extent;
    const bool goes_across = frame->count > 2 && !frame->keeps_order && cell < SMALL_CELL &&
                             frame->axes[1].extent < rsd_min(SHORT_ROW, frame->axes[2].extent);
    const int along = goes_across ? 2 : 1, across = goes_across ? 1 : 2;
    const int64_t columns = frame->count > along ? frame->axes[along].extent : 1;
    const int64_t rows = frame->count > across ? frame->axes[across].extent : 1;
    int64_t cost;
    struct rsd_method method = {
        .family = &rsd_move_family,
        .entry = cheapest_mover(&cost, frame->axes,
                                columns >= SHORT_ROW && frame->axes[along].src == cell, planner),
        .column_axes = frame->count > along ? rsd_bit(along) : 0,
        .row_axes = frame->count > across ? rsd_bit(across) : 0,
    };

    if (frame->keeps_order) {
        *best = method;
        return;
    }
    method.cost = rsd_cost_of_planes(frame, method.column_axes | method.row_axes,
                                     rows * (RSD_ROW_COST + columns * cost)) +
                  rsd_cost_of_conflicts(frame, method.column_axes);
    if (method.cost < best->cost)
        *best = method;
}

static bool build(struct rsd_pass *pass, const struct rsd_method *method,
                  const struct rsd_frame *frame, struct rsd_planner *planner)
{
    const struct rsd_mover *const mover = method->entry;

    (void)frame, (void)planner;
    pass->kernel = mover->kernel;
    return true;
}

const struct rsd_family rsd_move_family = {propose, build};
