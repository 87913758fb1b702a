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
    int64_t cost, columns = frame->count > 1 ? frame->axes[1].extent : 1,
                  rows = frame->count > 2 ? frame->axes[2].extent : 1;
    struct rsd_method method = {
        .family = &rsd_move_family,
        .entry = cheapest_mover(&cost, frame->axes, planner),
        .column_axes = frame->count > 1 ? rsd_bit(1) : 0,
        .row_axes = frame->count > 2 ? rsd_bit(2) : 0,
    };

    if (frame->keeps_order) {
        *best = method;
        return;
    }
    if (columns < SHORT_ROW && rows > columns && frame->axes[0].extent < SMALL_CELL) {
        method.column_axes = rsd_bit(2);
        method.row_axes = rsd_bit(1);
        rows = columns;
        columns = frame->axes[2].extent;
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
