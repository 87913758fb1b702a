/* Transpose: some axes are contiguous in the destination, and others in the source. */
#include "src/base/arithmetic.h"
#include "src/schedule/family.h"
#include "src/schedule/pixel.h"

enum {
    LONGEST_TABLE = 1024,
    LONGEST_STRIP = 128,   /* cells: each has a line or two in L1, and one on its way */
    DIAGONAL_SQUARES = 8,  /* in a strip */
    STORES_IN_FLIGHT = 32, /* lines */
    PLANNING_COST = 700,
    LEAST_COST_PER_LINE = 12, /* no transposer is cheaper */
    WAITING_COST = 16,        /* of a miss that waits for others in its set */
    UNFETCHED_COST = 8,       /* of a line beyond L2 that nothing prefetches */
    STRIP_COST = 1,
    CANDIDATE_DISCOUNT = 8 /* enough for the walk that was asked for to win */
};

/* The rows, or the columns: axes whose cells are adjacent on one side, and apart on the other. */
struct group {
    uint64_t axes;
    int64_t cells, most;  /* in the smallest panel, and in the largest */
    int64_t pitch;        /* of its first axis, on the side where they are apart */
    struct rsd_l1_use l1; /* on that side */
    bool is_fixed;        /* it has as many cells in every panel, so another axis can join */
    bool is_even;         /* it is one axis, and needs no table */
};

static const struct group no_group = {.cells = 1, .most = 1, .l1 = RSD_L1_UNUSED, .is_fixed = true};

static void join_group(struct group *group, int k, const struct rsd_frame_axis *axis, int64_t pitch)
{
    group->is_even = !group->axes;
    if (group->is_even)
        group->pitch = pitch;
    group->axes |= rsd_bit(k);
    group->most = group->cells * axis->most;
    group->cells *= axis->extent;
    group->is_fixed = rsd_is_fixed(axis);
}

/* What the choice of a kernel depends on. */
struct shape {
    const struct rsd_frame *frame;
    struct rsd_pixel pixel;
    int64_t step; /* from one column to the next, in the source */
    int64_t line; /* the cells in one */
    int64_t waiting_cost;
    bool is_aligned;
    struct group rows, columns;
};

/* The axis that starts the columns, or 0. Its pixels may be as far apart as padded ones. */
static int first_column_axis(const struct shape *s)
{
    for (int k = s->pixel.end; k < s->frame->count; k++) {
        const int64_t step = rsd_abs(s->frame->axes[k].src);
        if (!(s->rows.axes & rsd_bit(k)) && step >= s->pixel.span &&
            step <= rsd_padded_size(s->pixel.bytes))
            return k;
    }
    return 0;
}

/* The axis that goes on with the columns, or 0. */
static int next_column_axis(const struct shape *s)
{
    for (int k = s->pixel.end; k < s->frame->count && s->columns.is_fixed; k++)
        if (!((s->rows.axes | s->columns.axes) & rsd_bit(k)) &&
            s->frame->axes[k].src == s->columns.cells * s->step)
            return k;
    return 0;
}

static bool is_interleaved(struct group short_side, struct group long_side, int least, int most,
                           int64_t cell)
{
    return short_side.is_fixed && short_side.is_even && long_side.is_even &&
           short_side.cells >= least && short_side.cells <= most &&
           long_side.pitch == short_side.cells * cell;
}

static bool suits(const struct rsd_transposer *t, const struct shape *s)
{
    const bool is_dense = s->step == t->cell && s->pixel.span == t->cell;

    if (t->rows > s->rows.cells || t->columns > s->columns.cells)
        return false;
    if (t->looks_up && t->walk != RSD_ALONG_DIAGONALS)
        return (t->columns - 1) * s->step + s->pixel.span >= RSD_LANE;
    if (!is_dense || (s->pixel.end > 1 && !t->looks_up))
        return false;
    if (t->interleaved == RSD_INTERLEAVED_SRC)
        return is_interleaved(s->columns, s->rows, t->columns, t->most_interleaved, t->cell);
    if (t->interleaved == RSD_INTERLEAVED_DST)
        return is_interleaved(s->rows, s->columns, t->rows, t->most_interleaved, t->cell);
    return true;
}

static enum rsd_candidate candidate_of(const struct rsd_transposer *t)
{
    if (t->walk == RSD_ALONG_COLUMNS)
        return t->rows * t->cell == RSD_LINE ? RSD_WHOLE_LINES : RSD_LONG_READS;
    return t->walk == RSD_ALONG_ROWS ? RSD_LONG_WRITES : RSD_DIAGONALS;
}

/* A walk that comes back to its lines takes a strip for which they fill half of their sets. */
static int64_t choose_strip(const struct rsd_transposer *t, const struct shape *s)
{
    const int64_t room = t->walk == RSD_ALONG_ROWS ? s->rows.l1.capacity
                         : t->walk == RSD_ALONG_COLUMNS
                             ? s->columns.l1.capacity
                             : rsd_min(s->rows.l1.capacity, s->columns.l1.capacity);

    if (t->interleaved || candidate_of(t) == RSD_WHOLE_LINES ||
        (room == RSD_ALL_FIT && !s->frame->prefetches))
        return 0;
    if (t->walk == RSD_ALONG_DIAGONALS)
        return DIAGONAL_SQUARES * s->line;
    return rsd_max(rsd_min(room / 2, LONGEST_STRIP) & -s->line, s->line);
}

/* For each line of a side on which a walk has `open` lines at once, and takes `block` cells of one.
 */
static int64_t cost_of_side(const struct shape *s, struct group across, struct group within,
                            int64_t open, int block)
{
    if (open <= across.l1.capacity)
        return 0;

    /* Each visit to a line is a miss. A block straddles lines unless the kernel can align it. */
    const bool straddles = !s->is_aligned && within.most < RSD_BLOCKS_TO_ALIGN * s->line;
    return s->waiting_cost +
           (rsd_min(within.cells, s->line) / block - 1 + straddles) * RSD_MISS_COST;
}

/* What each line costs beyond the kernel's instructions. */
static int64_t cost_of_walk(const struct rsd_transposer *t, const struct shape *s, int64_t strip)
{
    const bool takes_whole_lines = candidate_of(t) == RSD_WHOLE_LINES;
    const int64_t along = takes_whole_lines ? STORES_IN_FLIGHT : rsd_max(strip, 2 * s->line);
    const int64_t rows = t->walk == RSD_ALONG_ROWS ? along : t->rows;
    const int64_t columns = t->walk == RSD_ALONG_COLUMNS ? along : t->columns;
    int64_t cost = cost_of_side(s, s->rows, s->columns, rows, t->columns) +
                   cost_of_side(s, s->columns, s->rows, columns, t->rows);

    /* Stores wait for each other before their sets are full. */
    if (columns <= s->columns.l1.capacity && 2 * columns > s->columns.l1.capacity)
        cost += s->waiting_cost / 2;
    /* Only squares prefetch both sides. Blocks of whole lines prefetch neither, and strips of one
     * line give the hardware no run to follow. */
    if (t->walk == RSD_ALONG_DIAGONALS)
        return cost - (s->frame->prefetches ? UNFETCHED_COST : 0);
    if (takes_whole_lines || (strip == s->line && t->walk == RSD_ALONG_COLUMNS))
        return cost + (s->frame->prefetches ? 2 * UNFETCHED_COST : 0);
    return cost + (strip > 0 ? STRIP_COST : 0);
}

/* A ragged kernel needs a cell or two more than the power of two that it advances by. */
static int64_t blocks(int64_t cells, int block, bool is_interleaved_side)
{
    const int shift = 31 - __builtin_clz((unsigned)block);
    return is_interleaved_side ? 1 : (cells + (1 << shift) - 1 - (block - (1 << shift))) >> shift;
}

static size_t table_bytes(int64_t rows, int64_t columns)
{
    return (size_t)(rows + columns) * sizeof(int64_t);
}

/* A last block that is shifted back does some cells twice, so a smaller one may be cheaper. */
static int64_t cost_of_plane(const struct rsd_transposer *t, const struct shape *s, int64_t strip)
{
    const int64_t lines = s->rows.cells * s->columns.cells * t->cell / RSD_LINE;

    return t->cost * blocks(s->rows.cells, t->rows, t->interleaved == RSD_INTERLEAVED_DST) *
               blocks(s->columns.cells, t->columns, t->interleaved == RSD_INTERLEAVED_SRC) +
           (t->interleaved ? 0 : lines * cost_of_walk(t, s, strip));
}

static void try_transposers(struct rsd_method *best, const struct shape *s,
                            struct rsd_planner *planner)
{
    const struct group rows = s->rows, columns = s->columns;
    const bool is_even = rows.is_even && columns.is_even;
    struct rsd_method method = {.cost = INT64_MAX,
                                .family = &rsd_transpose_family,
                                .inner_axes = rsd_bit(s->pixel.end) - 1,
                                .column_axes = columns.axes,
                                .row_axes = rows.axes};

    if (!is_even && (rows.most > LONGEST_TABLE || columns.most > LONGEST_TABLE ||
                     table_bytes(rows.most, columns.most) > planner->arena->optional_left))
        return;
    for (const struct rsd_set *set = planner->set; set; set = set->base) {
        const struct rsd_transposer *const end = set->transposers.entries + set->transposers.count;
        for (const struct rsd_transposer *t = set->transposers.entries; t < end; t++) {
            if (t->cell != s->pixel.bytes || !(is_even || t->tabled.run) || !suits(t, s))
                continue;
            const int64_t strip = choose_strip(t, s);
            int64_t cost = cost_of_plane(t, s, strip);
            if (s->frame->is_whole_copy && !t->interleaved && rsd_offer(planner, candidate_of(t)))
                cost /= CANDIDATE_DISCOUNT;
            if (cost < method.cost) {
                method.cost = cost;
                method.entry = t;
                method.strip = strip;
            }
        }
    }
    if (!method.entry)
        return;
    method.cost = rsd_cost_of_planes(s->frame, method.inner_axes | rows.axes | columns.axes,
                                     RSD_ROW_COST + method.cost + (is_even ? 0 : method.cost / 8));
    if (method.cost < best->cost)
        *best = method;
}

/* An axis that is fast on both sides can be a row or a column. Each place for the cut is tried. */
static void try_groups(struct rsd_method *best, const struct rsd_frame *frame,
                       struct rsd_pixel pixel, struct rsd_planner *planner)
{
    struct shape s = {frame, pixel, .line = RSD_LINE / rsd_padded_size(pixel.bytes),
                      /* A streamed copy waits for memory anyway. */
                      .waiting_cost = planner->streamer ? 0 : WAITING_COST,
                      .is_aligned = planner->transfer->starts_a_line, .rows = no_group};

    for (int k = pixel.end;
         k < frame->count && s.rows.is_fixed && frame->axes[k].dst == s.rows.cells * pixel.bytes;
         k++) {
        join_group(&s.rows, k, &frame->axes[k], frame->axes[k].src);
        rsd_use_l1(&s.rows.l1, frame, k, RSD_SRC);
        s.columns = no_group;
        for (int j = first_column_axis(&s); j; j = next_column_axis(&s)) {
            const struct rsd_frame_axis *const axis = &frame->axes[j];
            s.step = s.columns.axes ? s.step : rsd_abs(axis->src);
            join_group(&s.columns, j, axis, axis->src < 0 ? -axis->dst : axis->dst);
            rsd_use_l1(&s.columns.l1, frame, j, RSD_DST);
            try_transposers(best, &s, planner);
            if (axis->src < 0) /* the grid can reverse its columns only as a whole */
                break;
        }
    }
}

static void propose(struct rsd_method *best, const struct rsd_frame *frame,
                    struct rsd_planner *planner)
{
    struct rsd_pixel pixel = rsd_cell_as_pixel(frame);
    const int64_t bytes = rsd_count_planes(frame, 0) * pixel.bytes;

    if (frame->count < 3 || pixel.bytes > RSD_LANE || !rsd_is_fixed(frame->axes) ||
        !rsd_pays(planner, PLANNING_COST, best->cost - bytes * LEAST_COST_PER_LINE / RSD_LINE,
                  frame->units))
        return;
    do
        try_groups(best, frame, pixel, planner);
    while (pixel.end + 2 < frame->count && rsd_widen_pixel(&pixel, frame));
}

/* Lists a group's cells in their order on the `near` side, where they are `step` apart. The table
 * has their offsets on the other side. */
static const int64_t *tabulate(uint64_t axes, const struct rsd_frame *frame, enum rsd_side near,
                               int64_t step, struct rsd_arena *arena)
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
            if (rsd_abs(stride) != count * step)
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
    struct rsd_pixel pixel = rsd_cell_as_pixel(frame);
    int64_t step = INT64_MAX;

    while (method->inner_axes & rsd_bit(pixel.end))
        rsd_widen_pixel(&pixel, frame);
    for (uint64_t rest = method->column_axes; rest; rest &= rest - 1)
        step = rsd_min(step, rsd_abs(frame->axes[__builtin_ctzll(rest)].src));

    pass->kernel = is_even ? transposer->kernel : transposer->tabled;
    pass->reverses = grid->columns.src < 0;
    if (pass->reverses)
        grid->columns = (struct rsd_axis){grid->columns.extent, step, -grid->columns.dst};
    grid->strip = (int32_t)method->strip;
    grid->prefetches = frame->prefetches;
    if (transposer->looks_up)
        grid->lookup = rsd_build_pixel_lookup(frame, pixel, step, planner->arena);
    if (!is_even) {
        grid->row_table = tabulate(method->row_axes, frame, RSD_DST, pixel.bytes, planner->arena);
        grid->column_table = tabulate(method->column_axes, frame, RSD_SRC, step, planner->arena);
    }
    return true;
}

const struct rsd_family rsd_transpose_family = {propose, build};
