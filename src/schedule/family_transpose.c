/* Transpose: some axes are contiguous in the destination, and others in the source. */
#include "src/base/arithmetic.h"
#include "src/schedule/family.h"

enum {
    LARGEST_CELL = 16,
    LONGEST_TABLE = 1024,
    PLANNING_COST = 700,
    LEAST_COST_PER_LINE = 12 /* no transposer is cheaper */
};

/* Axes whose cells are adjacent on one side. */
struct group {
    uint64_t axes;
    int64_t cells, most;
    int64_t far_stride; /* of its first axis, on the other side */
    bool is_fixed, is_even;
};

static const struct group no_group = {.cells = 1, .most = 1, .is_fixed = true};

static void join_group(struct group *group, int k, const struct rsd_frame_axis *axis,
                       int64_t far_stride)
{
    group->is_even = !group->axes;
    if (group->is_even)
        group->far_stride = far_stride;
    group->axes |= rsd_bit(k);
    group->most = group->cells * axis->most;
    group->cells *= axis->extent;
    group->is_fixed = rsd_is_fixed(axis);
}

/* The axis outside `taken` that goes on with a group of columns, or 0. Only the first may descend,
 * and then it is the last. */
static int next_column_axis(const struct rsd_frame *frame, struct group columns, uint64_t taken)
{
    const int64_t run = columns.cells * frame->axes[0].extent;

    for (int k = 1; k < frame->count && columns.is_fixed; k++)
        if (!(taken & rsd_bit(k)) &&
            (frame->axes[k].src == run || (!columns.axes && frame->axes[k].src == -run)))
            return k;
    return 0;
}

static bool is_packed(struct group short_side, struct group long_side, int least, int most,
                      int64_t cell)
{
    return short_side.is_fixed && short_side.is_even && long_side.is_even &&
           short_side.cells >= least && short_side.cells <= most &&
           long_side.far_stride == short_side.cells * cell;
}

static bool suits(const struct rsd_transposer *t, struct group rows, struct group columns)
{
    if (t->rows > rows.cells || t->columns > columns.cells)
        return false;
    if (t->packed == RSD_PACKED_SRC)
        return is_packed(columns, rows, t->columns, t->most_packed, t->cell);
    if (t->packed == RSD_PACKED_DST)
        return is_packed(rows, columns, t->rows, t->most_packed, t->cell);
    return true;
}

/* A block that takes part of a line leaves it open, and L1 may not hold all those. For a plane. */
static int64_t cost_of_misses(const struct rsd_transposer *t, struct group rows,
                              struct group columns, const struct rsd_frame *frame)
{
    const int64_t lines = rows.cells * columns.cells * t->cell / RSD_LINE;
    const int loads = (int)rsd_min(columns.cells * t->cell, RSD_LINE) / (t->columns * t->cell);
    const int stores = (int)rsd_min(rows.cells * t->cell, RSD_LINE) / (t->rows * t->cell);
    int misses = 0;

    if (loads > 1 &&
        rsd_is_crowded(frame, rows.axes, RSD_SRC, t->along_rows ? rows.cells : t->rows))
        misses += loads - 1;
    if (stores > 1 &&
        rsd_is_crowded(frame, columns.axes, RSD_DST, t->along_rows ? t->columns : columns.cells))
        misses += stores - 1;
    return lines * misses * RSD_MISS_COST;
}

/* A block that is no power of two has more cells than it advances by, or is the packed side. */
static int64_t blocks(int64_t cells, int block, bool is_packed_side)
{
    const int shift = 31 - __builtin_clz((unsigned)block);
    return is_packed_side ? 1 : (cells + (1 << shift) - 1 - (block - (1 << shift))) >> shift;
}

static size_t table_bytes(int64_t rows, int64_t columns)
{
    return (size_t)(rows + columns) * sizeof(int64_t);
}

/* A last block that is shifted back does some cells twice, so a smaller one may be cheaper. */
static void try_transposers(struct rsd_method *best, struct group rows, struct group columns,
                            const struct rsd_frame *frame, const struct rsd_planner *planner)
{
    const int64_t cell = frame->axes[0].extent;
    const bool is_even = rows.is_even && columns.is_even;
    const struct rsd_transposer *cheapest = NULL;
    int64_t least = INT64_MAX;

    if (!is_even && (rows.most > LONGEST_TABLE || columns.most > LONGEST_TABLE ||
                     table_bytes(rows.most, columns.most) > planner->arena->optional_left))
        return;
    for (const struct rsd_set *set = planner->set; set; set = set->base) {
        const struct rsd_transposer *const end = set->transposers.entries + set->transposers.count;
        for (const struct rsd_transposer *t = set->transposers.entries; t < end; t++) {
            if (t->cell != cell || !suits(t, rows, columns))
                continue;
            int64_t cost = t->cost * blocks(rows.cells, t->rows, t->packed == RSD_PACKED_DST) *
                           blocks(columns.cells, t->columns, t->packed == RSD_PACKED_SRC);
            if (cost < least && !t->packed)
                cost += cost_of_misses(t, rows, columns, frame);
            if (cost < least) {
                least = cost;
                cheapest = t;
            }
        }
    }
    if (!cheapest)
        return;

    const int64_t cost = rsd_cost_of_planes(frame, rows.axes | columns.axes,
                                            RSD_ROW_COST + least + (is_even ? 0 : least / 8));
    if (cost < best->cost)
        *best = (struct rsd_method){.cost = cost,
                                    .family = &rsd_transpose_family,
                                    .entry = cheapest,
                                    .column_axes = columns.axes,
                                    .row_axes = rows.axes};
}

/* An axis that is fast on both sides can be a row or a column. Each place for the cut is tried. */
static void propose(struct rsd_method *best, const struct rsd_frame *frame,
                    struct rsd_planner *planner)
{
    const int64_t cell = frame->axes[0].extent;
    const int64_t bytes = rsd_count_planes(frame, 0) * cell;
    struct group rows = no_group;

    if (frame->count < 3 || cell > LARGEST_CELL || !rsd_is_fixed(frame->axes) ||
        !rsd_pays(planner, PLANNING_COST, best->cost - bytes * LEAST_COST_PER_LINE / RSD_LINE,
                  frame->units))
        return;
    for (int k = 1; k < frame->count && rows.is_fixed && frame->axes[k].dst == rows.cells * cell;
         k++) {
        struct group columns = no_group;
        join_group(&rows, k, &frame->axes[k], frame->axes[k].src);
        for (int j; (j = next_column_axis(frame, columns, rows.axes | columns.axes));) {
            const struct rsd_frame_axis *const axis = &frame->axes[j];
            join_group(&columns, j, axis, axis->src < 0 ? -axis->dst : axis->dst);
            try_transposers(best, rows, columns, frame, planner);
            if (axis->src < 0)
                break;
        }
    }
}

/* The far side's offset of each cell in a group, in the order of the near side. */
static const int64_t *tabulate(uint64_t axes, const struct rsd_frame *frame, enum rsd_side near,
                               struct rsd_arena *arena)
{
    int64_t most = 1, count = 1;

    for (uint64_t rest = axes; rest; rest &= rest - 1)
        most *= frame->axes[__builtin_ctzll(rest)].most;

    int64_t *const table = rsd_take_optional(arena, table_bytes(most, 0));
    table[0] = 0;
    while (count < most) {
        for (uint64_t rest = axes; rest; rest &= rest - 1) {
            const struct rsd_frame_axis *const axis = &frame->axes[__builtin_ctzll(rest)];
            const int64_t stride = near == RSD_SRC ? axis->src : axis->dst;
            const int64_t far = near == RSD_SRC ? axis->dst : axis->src;
            if (rsd_abs(stride) != count * frame->axes[0].extent)
                continue;
            for (int64_t i = count; i < count * axis->most; i++)
                table[i] = table[i - count] + (stride < 0 ? -far : far);
            count *= axis->most;
        }
    }
    return table;
}

static bool build(struct rsd_pass *pass, const struct rsd_method *method,
                  const struct rsd_frame *frame, struct rsd_planner *planner)
{
    const bool is_even = !(method->row_axes & (method->row_axes - 1)) &&
                         !(method->column_axes & (method->column_axes - 1));
    const struct rsd_transposer *const transposer = method->entry;
    struct rsd_grid *const grid = &pass->grid;

    pass->kernel = is_even ? transposer->kernel : transposer->tabled;
    pass->reverses = grid->columns.src < 0;
    if (pass->reverses)
        grid->columns = (struct rsd_axis){grid->columns.extent, grid->cell, -grid->columns.dst};
    if (!is_even) {
        grid->row_table = tabulate(method->row_axes, frame, RSD_DST, planner->arena);
        grid->column_table = tabulate(method->column_axes, frame, RSD_SRC, planner->arena);
    }
    return true;
}

const struct rsd_family rsd_transpose_family = {propose, build};
