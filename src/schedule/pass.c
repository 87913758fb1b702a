#include "src/schedule/pass.h"

#include "src/base/arithmetic.h"

/* The first takes any frame, and each later one must beat it. */
static const struct rsd_family *const families[] = {&rsd_move_family, &rsd_transpose_family,
                                                    &rsd_shuffle_family};

enum {
    FAMILY_COUNT = sizeof families / sizeof(const struct rsd_family *),
    CALL_COST = 100,
    /* Axes go to a table of planes until one call does this much, or the table is this long. */
    ENOUGH_FOR_A_CALL = 2048,
    MOST_PLANES = 128,
    STREAMED_RUN_COST = 40,
    STREAMED_LINE_COST = 12,
    CONVERTED_RUN_COST = 60,
    CONVERTED_LINE_COST = 8,
    PADDED_RUN_COST = 160, /* more, for one that is shorter than a kernel's batch */
    PLACED_RUN_COST = 80,  /* and for one that needs its position */
    SHORT_CYCLE = 256      /* elements: the scales of such a cycle are listed once for a run */
};

static const struct rsd_length one = {1, RSD_FIXED};

/* A group of axes as one of the grid's. At most one of them varies. */
static struct rsd_axis grid_axis(struct rsd_length *length, const struct rsd_frame *frame,
                                 uint64_t axes)
{
    struct rsd_axis joined = {1, 0, 0};

    *length = one;
    for (; axes; axes &= axes - 1) {
        const struct rsd_frame_axis *const axis = &frame->axes[__builtin_ctzll(axes)];
        RSD_CHECK(rsd_is_fixed(axis) || length->follows == RSD_FIXED);
        joined = (struct rsd_axis){joined.extent * axis->extent, axis->src, axis->dst};
        length->per_index *= axis->length.per_index;
        length->follows = (int)rsd_min(length->follows, axis->length.follows);
    }
    return joined;
}

static const struct rsd_offset *tabulate_planes(const struct rsd_frame *frame, uint64_t axes,
                                                int64_t most, struct rsd_arena *arena)
{
    struct rsd_offset *const table = rsd_take_optional(arena, (size_t)most * sizeof *table);
    int count = 1;

    table[0] = (struct rsd_offset){0, 0};
    for (; axes; axes &= axes - 1) {
        const struct rsd_frame_axis *const axis = &frame->axes[__builtin_ctzll(axes)];
        count = rsd_tabulate(table, count, (struct rsd_axis){axis->most, axis->src, axis->dst});
    }
    return table;
}

/* Gives the planes the first of the axes that are `left`, and returns the rest. */
static uint64_t set_planes(struct rsd_pass *pass, const struct rsd_frame *frame, uint64_t left,
                           struct rsd_arena *arena)
{
    int64_t bytes = frame->axes[0].extent, most = 1;
    uint64_t axes = 0;

    for (int k = 1; k < frame->count; k++)
        bytes *= left & rsd_bit(k) ? 1 : frame->axes[k].extent;
    while (left) {
        const struct rsd_frame_axis *const axis = &frame->axes[__builtin_ctzll(left)];
        if (axes &&
            (bytes >= ENOUGH_FOR_A_CALL || most * axis->most > MOST_PLANES ||
             (size_t)(most * axis->most) * sizeof(struct rsd_offset) > arena->optional_left))
            break;
        axes |= left & -left;
        left &= left - 1;
        most *= axis->most;
        bytes *= axis->extent;
        if (!rsd_is_fixed(axis))
            break;
    }
    pass->grid.planes = grid_axis(&pass->planes, frame, axes);
    pass->grid.plane_table = axes & (axes - 1) ? tabulate_planes(frame, axes, most, arena) : NULL;
    return left;
}

/* Returns how often the kernel is called. */
static int64_t set_loops(struct rsd_pass *pass, const struct rsd_frame *frame, uint64_t axes,
                         struct rsd_arena *arena)
{
    struct rsd_pass_loop *const loops = rsd_take(arena, 0);
    int64_t calls = 1;

    pass->loops = loops;
    for (pass->loop_count = 0; axes; axes &= axes - 1) {
        const struct rsd_frame_axis *const axis = &frame->axes[__builtin_ctzll(axes)];
        rsd_take(arena, sizeof *loops);
        loops[pass->loop_count++] =
            (struct rsd_pass_loop){axis->length, axis->src, axis->dst, axis->place};
        calls *= axis->extent;
    }
    return calls;
}

static uint64_t outer_axes(const struct rsd_frame *frame)
{
    return UINT64_MAX >> (64 - frame->count) & ~rsd_bit(0);
}

static struct rsd_pass *start_pass(const struct rsd_frame *frame, uint64_t column_axes,
                                   uint64_t row_axes, struct rsd_arena *arena)
{
    struct rsd_pass *const pass = rsd_take(arena, sizeof *pass);

    pass->grid.cell = frame->axes[0].extent;
    pass->cell = frame->axes[0].length;
    pass->grid.columns = grid_axis(&pass->columns, frame, column_axes);
    pass->grid.rows = grid_axis(&pass->rows, frame, row_axes);
    pass->grid.row_table = pass->grid.column_table = NULL;
    pass->grid.strip = 0;
    pass->grid.prefetches = false;
    pass->grid.lookup = NULL;
    pass->reverses = false;
    return pass;
}

/* Returns how often the kernel is called. */
static int64_t finish_pass(struct rsd_pass *pass, const struct rsd_frame *frame, uint64_t within,
                           struct rsd_arena *arena)
{
    return set_loops(pass, frame, set_planes(pass, frame, outer_axes(frame) & ~within, arena),
                     arena);
}

struct rsd_pass *rsd_plan_copy_pass(int64_t *cost, const struct rsd_frame *frame,
                                    struct rsd_planner *planner)
{
    const struct rsd_arena before = *planner->arena;
    struct rsd_frame finer;

    /* Only the last family's method can turn out not to fit. */
    for (int count = frame->keeps_order ? 1 : FAMILY_COUNT;; count--) {
        struct rsd_method method = {.cost = INT64_MAX};
        for (int f = 0; f < count; f++)
            families[f]->propose(&method, frame, planner);
        if (rsd_cut_windows(&finer, frame)) {
            const int64_t whole_cost = method.cost;
            rsd_transpose_family.propose(&method, &finer, planner);
            frame = method.cost < whole_cost ? &finer : frame;
        }

        RSD_CHECK(method.family);
        struct rsd_pass *const pass =
            start_pass(frame, method.column_axes, method.row_axes, planner->arena);
        if (method.family->build(pass, &method, frame, planner)) {
            const int64_t calls =
                finish_pass(pass, frame, method.inner_axes | method.column_axes | method.row_axes,
                            planner->arena);
            if (!frame->keeps_order)
                *cost += method.cost + calls * CALL_COST;
            return pass;
        }
        rsd_rewind(planner->arena, &before);
    }
}

const struct rsd_pass *rsd_plan_streamer_pass(int64_t *cost, const struct rsd_frame *frame,
                                              bool is_staged, struct rsd_planner *planner)
{
    const uint64_t columns = outer_axes(frame) & rsd_bit(1), rows = outer_axes(frame) & rsd_bit(2);
    struct rsd_pass *const pass = start_pass(frame, columns, rows, planner->arena);

    pass->kernel = is_staged && frame->axes[0].extent >= RSD_LINE ? planner->streamer->from_stage
                                                                  : planner->streamer->kernel;
    *cost += finish_pass(pass, frame, columns | rows, planner->arena) * CALL_COST +
             rsd_count_planes(frame, 0) *
                 (STREAMED_RUN_COST + frame->axes[0].extent * STREAMED_LINE_COST / RSD_LINE);
    return pass;
}

static int64_t cost_of_conversion(const struct rsd_conversion *conversion, int64_t run)
{
    const int64_t dst_size = (int64_t)conversion->dst_size,
                  src_size = (int64_t)conversion->src_size;
    const int64_t batch = rsd_max(RSD_LINE / rsd_min(dst_size, src_size), RSD_LANE);

    return CONVERTED_RUN_COST + (run < batch ? PADDED_RUN_COST : 0) +
           rsd_min(run, INT32_MAX / 8) * rsd_max(dst_size, src_size) / RSD_LINE *
               CONVERTED_LINE_COST;
}

/*
 * A run must find its position. Scales that change with every element are then read from a table.
 * Others are spread over the elements that share them, which costs some work at each change and for
 * each of those elements. A short cycle of scales is spread only once.
 */
static int64_t cost_of_scales(const struct rsd_places *places, const struct rsd_frame *frame)
{
    enum { CHANGE_COST = 8, ELEMENT_COST = 2 };
    const int64_t sharing = places->start.repeat * frame->dwell;
    const bool recurs = places->cycle * frame->dwell <= SHORT_CYCLE;
    const int64_t run = rsd_min(frame->axes[0].extent, recurs ? SHORT_CYCLE : INT32_MAX / 8);
    const int64_t changes = sharing == 1 ? 0 : (run - 1) / sharing;

    /* Many elements with one scale are converted as a run of their own instead. */
    return PLACED_RUN_COST +
           changes * (CHANGE_COST + rsd_min(sharing, CONVERTED_RUN_COST) * ELEMENT_COST);
}

const struct rsd_pass *rsd_plan_conversion_pass(int64_t *cost, const struct rsd_frame *frame,
                                                struct rsd_planner *planner)
{
    struct rsd_pass *const pass = start_pass(frame, 0, 0, planner->arena);

    pass->kernel = (struct rsd_kernel){"convert", NULL};
    set_planes(pass, frame, 0, planner->arena);
    pass->dwell = frame->dwell;
    *cost += (cost_of_conversion(planner->transfer->conversion, frame->axes[0].extent) +
              (planner->places ? cost_of_scales(planner->places, frame) : 0)) *
             rsd_min(set_loops(pass, frame, outer_axes(frame), planner->arena), INT32_MAX / 4);
    return pass;
}
