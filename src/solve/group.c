#include "src/solve/group.h"

#include <string.h>

#include "src/base/arithmetic.h"
#include "src/solve/bands.h"
#include "src/solve/channels.h"
#include "src/solve/turns.h"

enum {
    MOST_PIECES = 96,
    MOST_RANGES = 384,
    NARROW_SHARE = 16, /* bytes: pieces that take turns more often than this are channels */
    LEAST_PIXELS = 32, /* in a band, for channels to be worth a kernel */
    LONG_RUN = 4 * RSD_LINE
};

/* A *row* is the whole's fastest dimensions, as many as fit the buffer. */
struct group {
    struct rsd_piece_visitor visitor;
    struct rsd_solver *solver;
    struct rsd_children solved;
    int row_dims;
    int64_t row_elements;
    int count, capacity;
    struct rsd_piece pieces[MOST_PIECES];
    struct rsd_range ranges[MOST_RANGES];
};

/* Of one of its pieces, on the dimension at a position of the order. */
static const struct rsd_range *range_at(const struct group *group, int piece, int position)
{
    return &group->pieces[piece].ranges[group->solver->order.dims[position]];
}

static bool are_alike(const struct rsd_range *a, const struct rsd_range *b)
{
    return a->start == b->start && a->count == b->count && a->repeats == 1 && b->repeats == 1;
}

/* Of a piece, on the first so many dimensions of the order. */
static int64_t elements_within(const struct group *group, int piece, int dims)
{
    int64_t elements = 1;

    for (int i = 0; i < dims; i++)
        elements *= range_at(group, piece, i)->count * range_at(group, piece, i)->repeats;
    return elements;
}

/* How the pieces share their rows. A *pixel* is the dimensions up to the last where they differ. */
struct sharing {
    int pixel_dims;
    int64_t pixel_elements;
    const struct rsd_piece *widest; /* of those that are no fill */
    int64_t widest_bytes;           /* of any in one pixel, in its own type */
    bool covers_rows;
};

static struct sharing sharing_of(const struct group *group)
{
    const struct rsd_solver *const solver = group->solver;
    struct sharing sharing = {.pixel_elements = 1, .widest = group->pieces};
    int64_t covered = 0;

    for (int p = 1; p < group->count; p++)
        for (int i = sharing.pixel_dims; i < group->row_dims; i++)
            if (!are_alike(range_at(group, 0, i), range_at(group, p, i)))
                sharing.pixel_dims = i + 1;
    for (int i = 0; i < sharing.pixel_dims; i++)
        sharing.pixel_elements *= solver->shape->sizes[solver->order.dims[i]];
    for (int p = 0; p < group->count; p++) {
        const int64_t bytes = elements_within(group, p, sharing.pixel_dims) *
                              solver->sizes[rsd_opposite(solver->whole_side)];
        covered += elements_within(group, p, group->row_dims);
        if (bytes > sharing.widest_bytes && group->pieces[p].operand != RSD_VALUE)
            sharing.widest = &group->pieces[p];
        sharing.widest_bytes = rsd_max(sharing.widest_bytes, bytes);
    }
    sharing.covers_rows = covered == group->row_elements;
    return sharing;
}

/* Whole rows, in bands of about `bytes`, which lie along one dimension. Returns a band's elements.
 */
static int64_t cut_rows(struct rsd_bands *bands, const struct group *group, int64_t bytes)
{
    const struct rsd_solver *const solver = group->solver;
    uint64_t kept = 0;

    for (int i = 0; i < solver->order.count; i++) {
        const int k = solver->order.dims[i];
        const struct rsd_range range = group->pieces->ranges[k];
        const int64_t size = solver->shape->sizes[k];
        bands->of[k] = i < group->row_dims ? (struct rsd_extents){0, size, size}
                                           : (struct rsd_extents){range.start, range.count, 1};
        kept |= i == group->row_dims ? 0 : rsd_bit(k);
    }
    rsd_cut_bands(bands, solver, bytes / rsd_widest_size(solver) / group->row_elements, kept);
    return group->row_elements * (group->row_dims < solver->order.count
                                      ? bands->of[solver->order.dims[group->row_dims]].step
                                      : 1);
}

static bool has_channel_kernel(const struct rsd_bands *bands, struct rsd_solver *solver)
{
    struct rsd_grid grid;

    rsd_preview_band(solver, bands);

    const bool has =
        rsd_find_channel_kernel(&grid, solver, bands->pieces, bands->count, &solver->whole);
    solver->band.cut = 0;
    return has;
}

/* Whether the bands, staged as they are, can be streamed too. Then it makes them so. */
static bool try_streaming(struct rsd_bands *bands, const struct group *group,
                          struct sharing sharing)
{
    struct rsd_solver *const solver = group->solver;
    const int64_t elements = cut_rows(bands, group, rsd_streamed_band_bytes(solver));
    const bool has_long_runs =
        solver->whole_side == RSD_DST
            ? rsd_bands_can_stream(bands, solver)
            : solver->is_far && rsd_streamer_of(solver->builder->target.isa) &&
                  bands->planar_dims > 0 && group->count <= RSD_MOST_CHANNELS &&
                  elements / sharing.pixel_elements * solver->sizes[RSD_DST] >=
                      solver->tuning->far_run;

    bands->streams = true;
    return bands->streams = has_long_runs && sharing.covers_rows &&
                            group->row_dims < solver->order.count && rsd_bands_fit(bands, solver) &&
                            rsd_bands_keep_runs(bands, solver, sharing.widest);
}

static bool try_stage(struct rsd_bands *bands, const struct group *group, struct sharing sharing,
                      bool is_planar)
{
    const struct rsd_solver *const solver = group->solver;
    const int64_t elements = cut_rows(bands, group, solver->tuning->near_panel);

    bands->has_stage = true;
    bands->planar_dims = is_planar ? sharing.pixel_dims : 0;
    bands->has_stage = sharing.covers_rows && rsd_bands_fit(bands, solver) &&
                       (!is_planar || elements / sharing.pixel_elements >= LEAST_PIXELS);
    bands->planar_dims = bands->has_stage ? bands->planar_dims : 0;
    return bands->has_stage;
}

/* Returns false if the pieces are better done one by one. */
static bool choose_bands(struct rsd_bands *bands, const struct group *group)
{
    struct rsd_solver *const solver = group->solver;
    const struct rsd_tuning *const tuning = solver->tuning;
    const struct sharing sharing = sharing_of(group);
    const bool converts = solver->problem->conversion, joins = solver->whole_side == RSD_DST;
    const bool is_narrow = sharing.covers_rows && sharing.widest_bytes < NARROW_SHARE;

    cut_rows(bands, group, tuning->thread_share / 4);

    /* Channels without a kernel of their own become planes, which any transposer takes. A
     * conversion wants long runs, so short pieces are first put together. */
    const bool has_kernel = is_narrow && !converts && has_channel_kernel(bands, solver);
    const bool has_stage =
        (is_narrow && !has_kernel && try_stage(bands, group, sharing, true)) ||
        (converts && sharing.widest_bytes < LONG_RUN && try_stage(bands, group, sharing, false));

    /* Planes are streamed from a stage, one by one. */
    if (has_kernel && !joins && solver->is_far)
        try_stage(bands, group, sharing, true);
    if (try_streaming(bands, group, sharing))
        return true;
    bands->has_stage = has_stage;
    cut_rows(bands, group, has_stage ? tuning->near_panel : tuning->thread_share / 4);
    if (has_stage || has_kernel)
        return true;

    /* Little is gained where L2 holds everything, or where only a few lines are read twice. */
    return rsd_element_count(solver->shape) > tuning->thread_share / rsd_widest_size(solver) &&
           group->row_dims < solver->order.count && (joins || sharing.widest_bytes < LONG_RUN) &&
           rsd_bands_keep_runs(bands, solver, sharing.widest);
}

/* Apart, so that listing the pieces does not pay for its frame. */
__attribute__((noinline)) static void end_group(struct group *group)
{
    struct rsd_solver *const solver = group->solver;
    struct rsd_bands bands;

    bands.pieces = group->pieces;
    bands.count = group->count;
    bands.has_stage = bands.streams = bands.skips_buffer = false;
    bands.planar_dims = 0;
    bands.is_cached = true;
    if (group->count > 1 && choose_bands(&bands, group)) {
        rsd_add_child(&group->solved, rsd_solve_bands(solver, &bands));
    } else {
        for (int p = 0; p < group->count; p++)
            rsd_add_child(
                &group->solved,
                rsd_solve_piece(solver, (struct rsd_placed_piece){&group->pieces[p], &solver->whole,
                                                                  solver->problem->conversion}));
    }
    group->count = 0;
}

/* A piece that is not beside the last one ends the group. */
static void add_piece(struct rsd_piece_visitor *visitor, const struct rsd_piece *piece)
{
    struct group *const group = (struct group *)visitor;
    struct rsd_solver *const solver = group->solver;
    const size_t rank = (size_t)solver->shape->rank;
    bool is_beside = group->count < group->capacity && piece->turns == RSD_NO_TURNS;

    for (int i = group->row_dims; i < solver->order.count && group->count > 0; i++)
        is_beside &= are_alike(range_at(group, 0, i), &piece->ranges[solver->order.dims[i]]);
    if (!is_beside)
        end_group(group);
    if (piece->turns != RSD_NO_TURNS) {
        rsd_add_child(&group->solved, rsd_solve_turns(solver, piece));
        return;
    }

    struct rsd_range *const ranges = group->ranges + (size_t)group->count * rank;
    group->pieces[group->count] = *piece;
    group->pieces[group->count++].ranges = memcpy(ranges, piece->ranges, rank * sizeof *ranges);
}

struct rsd_node *rsd_solve_groups(struct rsd_solver *solver, const struct rsd_order *order,
                                  uint64_t looped_dims)
{
    const int64_t most =
        rsd_min(2 * solver->tuning->near_panel, RSD_BUFFER_BYTES) / rsd_widest_size(solver);
    struct group group;

    group.visitor = (struct rsd_piece_visitor){solver->problem, order, looped_dims, add_piece};
    group.solver = solver;
    group.solved = (struct rsd_children){0};
    group.count = 0;
    group.capacity = solver->is_serial
                         ? 1
                         : (int)rsd_min(MOST_RANGES / rsd_max(solver->shape->rank, 1), MOST_PIECES);
    group.row_elements = 1;
    for (group.row_dims = 0; group.row_dims < solver->order.count; group.row_dims++) {
        const int64_t size = solver->shape->sizes[solver->order.dims[group.row_dims]];
        if (group.row_elements * size > most)
            break;
        group.row_elements *= size;
    }
    rsd_list_pieces(&group.visitor);
    end_group(&group);
    return rsd_build_sequence(solver->builder, group.solved);
}
