#include "src/plan/method.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum {
    KIB = 1024,
    /* A move pays for each cell's table entry, and for each load and store that covers it. */
    MOVE_CELL_COST = 4,
    MOVE_PIECE_COST = 3,
    /* Axes go to the inner table until its loop is this long. */
    ENOUGH_COLUMNS = 32
};

static uint64_t bit(int axis)
{
    return UINT64_C(1) << axis;
}

static int64_t cell_of(const struct rsd_gather *gather, const int64_t *box)
{
    return box[0] * gather->nest.axes[0].src;
}

static struct rsd_method move_method(const struct rsd_kernels *kernels, int64_t cell)
{
    const int64_t width = kernels->move_width;
    const int64_t pieces = cell > width ? rsd_divide_up(cell, width) : (cell & (cell - 1)) ? 2 : 1;

    return (struct rsd_method){
        .family = RSD_MOVE,
        .run = kernels->move,
        .cost = (MOVE_CELL_COST + pieces * MOVE_PIECE_COST) * KIB / cell,
        .block_rows = 1,
        .block_columns = 1,
    };
}

/* Axes whose cells are adjacent on one side. */
struct group {
    uint64_t axes;
    int cells;
    int64_t far_stride; /* from cell to cell on the other side, or 0 if that is not one step */
};

static void join_group(struct group *group, int axis, int64_t extent, int64_t far_stride)
{
    group->far_stride = group->axes ? 0 : far_stride;
    group->axes |= bit(axis);
    group->cells *= (int)extent;
}

/* The longest run of the source that leaves the rows' axes alone. It may descend. */
static struct group source_run(const struct rsd_gather *gather, const int64_t *box, uint64_t taken)
{
    const int64_t cell = cell_of(gather, box);
    struct group run = {.cells = gather->spacing};

    for (int i = 1; i < gather->nest.count; i++) {
        const int k = gather->src_order[i];
        const struct rsd_axis *const axis = &gather->nest.axes[k];
        if (box[k] > 1 && !(taken & bit(k)) && rsd_abs(axis->src) == run.cells * cell)
            join_group(&run, k, box[k], axis->src < 0 || gather->spacing > 1 ? 0 : axis->dst);
    }
    run.cells -= gather->spacing - 1; /* no gap follows the last column */
    return run;
}

static bool suits(const struct rsd_transposer *transposer, struct group rows, struct group columns)
{
    if (transposer->rows > rows.cells || transposer->columns > columns.cells)
        return false;
    if (transposer->packed == RSD_PACKED_SRC)
        return rows.far_stride == (int64_t)transposer->columns * transposer->cell;
    if (transposer->packed == RSD_PACKED_DST)
        return columns.far_stride == (int64_t)transposer->rows * transposer->cell;
    return true;
}

static int blocks(int cells, int block)
{
    /* Every block is a power of two, but for three channels. A division would be most of planning.
     */
    return block == 3 ? (cells + 2) / 3 : (cells + block - 1) >> __builtin_ctz((unsigned)block);
}

/* A last block that is shifted back does some cells twice, so a smaller one may be cheaper. */
static void try_transposers(struct rsd_method *best, const struct rsd_transposers *transposers,
                            struct group rows, struct group columns, int spacing)
{
    const struct rsd_transposer *cheapest = NULL;
    int64_t least = INT64_MAX;

    for (int t = 0; t < transposers->count; t++) {
        const struct rsd_transposer *const transposer = transposers->list[t];
        if (!suits(transposer, rows, columns))
            continue;
        const int64_t cost = (int64_t)transposer->cost * blocks(rows.cells, transposer->rows) *
                             blocks(columns.cells, transposer->columns);
        if (cost < least) {
            least = cost;
            cheapest = transposer;
        }
    }
    if (!cheapest)
        return;

    const int64_t cost = least * spacing * KIB /
                         ((int64_t)rows.cells * (columns.cells + spacing - 1) * cheapest->cell);
    if (cost <= best->cost)
        *best = (struct rsd_method){
            .family = RSD_TRANSPOSE,
            .run = cheapest->run,
            .cost = cost,
            .block_rows = cheapest->rows,
            .block_columns = cheapest->columns,
            .packed = cheapest->packed,
            .row_axes = rows.axes,
            .column_axes = columns.axes,
        };
}

struct rsd_method rsd_choose_method(const struct rsd_gather *gather, const int64_t *box)
{
    const int64_t cell = cell_of(gather, box);
    struct rsd_method best = move_method(gather->kernels, cell);
    struct group rows = {.cells = 1};

    if (cell > RSD_MAX_TRANSPOSED_CELL)
        return best;
    /* An axis that is fast on both sides can be a row or a column. Try each place for the cut. */
    for (int k = 1; k < gather->nest.count; k++) {
        const struct rsd_axis *const axis = &gather->nest.axes[k];
        if (box[k] == 1 || axis->dst != rows.cells * cell)
            continue;
        join_group(&rows, k, box[k], axis->src);
        const struct group columns = source_run(gather, box, rows.axes);
        if (!columns.axes)
            break;
        try_transposers(&best, &gather->kernels->transposers[cell], rows, columns, gather->spacing);
    }
    return best;
}

/* A table that is being counted, and filled in too unless `entries` is NULL. */
struct table {
    struct rsd_offset *entries;
    int64_t count;
};

static void add_axis(struct table *table, struct rsd_axis axis)
{
    if (table->entries)
        rsd_tabulate(table->entries, (int)table->count, axis);
    table->count *= axis.extent;
}

/* Adds an axis in the direction that ascends in the source. */
static void add_ascending_axis(struct table *table, struct rsd_axis axis)
{
    if (axis.src < 0 && table->entries) {
        for (int i = 0; i < table->count; i++) {
            table->entries[i].src += (axis.extent - 1) * axis.src;
            table->entries[i].dst += (axis.extent - 1) * axis.dst;
        }
        axis = (struct rsd_axis){axis.extent, -axis.src, -axis.dst};
    }
    add_axis(table, axis);
}

/* Makes the count a multiple of `block`, by shifting the last block back to end with the table. */
static void complete_last_block(struct table *table, int block)
{
    const int64_t completed = (int64_t)blocks((int)table->count, block) * block;

    if (table->entries && completed > table->count)
        memmove(table->entries + completed - block, table->entries + table->count - block,
                (size_t)block * sizeof *table->entries);
    table->count = completed;
}

/* One entry for each period along an axis, in an empty table. The last is shifted back too. */
static void add_periods(struct table *table, struct rsd_axis axis, int64_t period)
{
    table->count = rsd_divide_up(axis.extent, period);
    for (int i = 0; table->entries && i < table->count; i++) {
        const int64_t index = rsd_min(i * period, axis.extent - period);
        table->entries[i] = (struct rsd_offset){index * axis.src, index * axis.dst};
    }
}

static struct rsd_axis axis_in_box(const struct rsd_gather *gather, const int64_t *box, int k)
{
    return (struct rsd_axis){box[k], gather->nest.axes[k].src, gather->nest.axes[k].dst};
}

/* The cells of a run along `axes` in address order, with those of its gaps, in an empty table. */
static void add_source_run(struct table *table, uint64_t axes, const struct rsd_gather *gather,
                           const int64_t *box)
{
    table->count = gather->spacing;
    for (int gap = 1; table->entries && gap < gather->spacing; gap++)
        table->entries[gap] = (struct rsd_offset){gap * cell_of(gather, box), gather->sink};
    for (int i = 1; i < gather->nest.count; i++)
        if (axes & bit(gather->src_order[i]))
            add_ascending_axis(table, axis_in_box(gather, box, gather->src_order[i]));
    table->count -= gather->spacing - 1;
}

/* Returns the first axis that it leaves for the rows. */
static int list_columns(struct table *columns, const struct rsd_method *method,
                        const struct rsd_gather *gather, const int64_t *box)
{
    const int count = gather->nest.count;
    int k = 1;

    if (method->family == RSD_SHUFFLE) {
        k = method->period.axis;
        add_periods(columns, axis_in_box(gather, box, k++), method->period.extent);
    } else if (method->packed == RSD_PACKED_DST) {
        add_periods(columns, axis_in_box(gather, box, __builtin_ctzll(method->column_axes)),
                    method->block_columns);
    } else if (method->family == RSD_TRANSPOSE) {
        add_source_run(columns, method->column_axes, gather, box);
        complete_last_block(columns, method->block_columns);
    }
    for (; k < count && columns->count < ENOUGH_COLUMNS; k++)
        if (box[k] > 1 && !((method->row_axes | method->column_axes) & bit(k)))
            add_axis(columns, axis_in_box(gather, box, k));
    return k;
}

static void list_rows(struct table *rows, int first, const struct rsd_method *method,
                      const struct rsd_gather *gather, const int64_t *box)
{
    if (method->packed == RSD_PACKED_SRC) {
        add_periods(rows, axis_in_box(gather, box, __builtin_ctzll(method->row_axes)),
                    method->block_rows);
    } else {
        for (uint64_t axes = method->row_axes; axes; axes &= axes - 1)
            add_axis(rows, axis_in_box(gather, box, __builtin_ctzll(axes)));
        complete_last_block(rows, method->block_rows);
    }
    for (int k = first; k < gather->nest.count; k++)
        if (box[k] > 1 && !((method->row_axes | method->column_axes) & bit(k)))
            add_axis(rows, axis_in_box(gather, box, k));
}

int64_t rsd_grid_entries(const struct rsd_method *method, const struct rsd_gather *gather,
                         const int64_t *box)
{
    struct table columns = {NULL, 1}, rows = {NULL, 1};

    list_rows(&rows, list_columns(&columns, method, gather, box), method, gather, box);
    /* The last gap is tabulated before it is dropped. */
    return columns.count + rows.count + gather->spacing - 1;
}

/* Whether a move's columns, which start with the first axis of the box, are only that axis. */
static bool is_one_axis(const int64_t *box, int64_t columns)
{
    int k = 1;

    if (columns == 1)
        return false;
    while (box[k] == 1)
        k++;
    return box[k] == columns;
}

void rsd_build_grid(struct rsd_grid *grid, struct rsd_offset *entries,
                    const struct rsd_method *method, const struct rsd_gather *gather,
                    const int64_t *box)
{
    struct table columns = {entries, 1};
    columns.entries[0] = (struct rsd_offset){0, 0};
    const int first_row_axis = list_columns(&columns, method, gather, box);

    struct table rows = {entries + columns.count, 1};
    rows.entries[0] = (struct rsd_offset){0, 0};
    list_rows(&rows, first_row_axis, method, gather, box);

    grid->rows = rows.entries;
    grid->columns = columns.entries;
    grid->row_count = (int)rows.count;
    grid->column_count = (int)columns.count;
    grid->cell = (size_t)cell_of(gather, box);
    grid->evenly_spaced = method->family == RSD_MOVE && is_one_axis(box, columns.count);
}
