#include "src/solve/bands.h"

#include "src/base/arithmetic.h"
#include "src/schedule/box.h"
#include "src/solve/channels.h"

enum { LONG_RUN = 4 * RSD_LINE };

/* ---- Choosing ---- */

void rsd_cut_bands(struct rsd_bands *bands, const struct rsd_solver *solver, int64_t elements,
                   uint64_t kept)
{
    enum { MANY_BANDS = 16 };

    for (int i = 0; i < solver->order.count; i++) {
        struct rsd_extents *const extents = &bands->of[solver->order.dims[i]];
        const int64_t most = rsd_min(rsd_max(elements, 1), extents->count);
        if (kept & rsd_bit(solver->order.dims[i]))
            continue;
        /* A few bands are made even, so that the last is no sliver. */
        extents->step = extents->count / MANY_BANDS >= most
                            ? most
                            : extents->count / rsd_divide_up(extents->count, most);
        elements /= extents->count;
    }
}

void rsd_preview_band(struct rsd_solver *solver, const struct rsd_bands *bands)
{
    solver->band.cut = 0;
    for (int i = 0; i < solver->order.count; i++) {
        const int k = solver->order.dims[i];
        solver->band.cut |= bands->of[k].step < bands->of[k].count ? rsd_bit(k) : 0;
        solver->band.first[k] = 0;
        solver->band.count[k] = bands->of[k].step;
    }
}

static int64_t band_elements(const struct rsd_bands *bands, const struct rsd_solver *solver)
{
    int64_t elements = 1;

    for (int i = 0; i < solver->order.count; i++)
        elements *= bands->of[solver->order.dims[i]].step;
    return elements;
}

/* The stage has the type of the pieces. */
static int64_t stage_bytes(const struct rsd_bands *bands, const struct rsd_solver *solver)
{
    const int64_t size = solver->sizes[rsd_opposite(solver->whole_side)];

    return bands->has_stage ? rsd_round_up(band_elements(bands, solver) * size, RSD_LINE) : 0;
}

bool rsd_bands_fit(const struct rsd_bands *bands, const struct rsd_solver *solver)
{
    const bool assembles = bands->streams && solver->whole_side == RSD_DST;
    const bool is_packed = solver->is_packed[RSD_SRC] || solver->is_packed[RSD_DST];

    /* Neither a transposer nor a streamer takes halves of bytes. */
    if ((bands->planar_dims > 0 && is_packed) || (bands->streams && solver->is_packed[RSD_DST]))
        return false;
    return band_elements(bands, solver) <= RSD_BUFFER_BYTES &&
           stage_bytes(bands, solver) +
                   (assembles ? band_elements(bands, solver) * solver->sizes[RSD_DST] : 0) <=
               RSD_BUFFER_BYTES - (is_packed ? RSD_UNPACKING_BYTES : 0);
}

bool rsd_bands_can_stream(const struct rsd_bands *bands, const struct rsd_solver *solver)
{
    int64_t run = solver->sizes[RSD_DST];
    int i = 0;

    if (!solver->is_far || !rsd_streamer_of(solver->builder->target.isa))
        return false;
    for (; i < solver->order.count && solver->whole.strides[solver->order.dims[i]] == run; i++)
        run *= bands->of[solver->order.dims[i]].step;
    return run >= 2 * solver->tuning->far_run;
}

bool rsd_bands_keep_runs(const struct rsd_bands *bands, struct rsd_solver *solver,
                         const struct rsd_piece *piece)
{
    const struct rsd_placed_piece placed = {piece, &solver->whole, solver->problem->conversion};
    int64_t box[RSD_MAX_AXES], spans[2];
    struct rsd_nest loops;

    rsd_preview_band(solver, bands);
    for (int i = 0; i < 2; i++, solver->band.cut = 0) {
        rsd_loops_of(&loops, solver, placed);
        rsd_whole_box(box, &loops);
        spans[i] = rsd_footprint_of(box, &loops, rsd_opposite(solver->whole_side)).span;
    }
    return spans[0] >= rsd_min(spans[1], LONG_RUN);
}

/* ---- One band ---- */

/* The band, densely from `offset` in the buffer, with the first `moved` dimensions last. */
static void lay_out_buffer(struct rsd_view *view, const struct rsd_solver *solver,
                           const struct rsd_bands *bands, enum rsd_side type, int64_t offset,
                           int moved)
{
    int64_t size = solver->sizes[type];

    *view = (struct rsd_view){RSD_BUFFER, type, offset, solver->loop_count, {0}};
    for (int i = 0; i < solver->order.count; i++) {
        const int k = solver->order.dims[(i + moved) % solver->order.count];
        view->strides[k] = size;
        view->offset -= (bands->of[k].start + solver->band.first[k]) * size;
        size *= solver->band.count[k];
    }
    solver->builder->plan->wants_buffer = true;
}

/* Between all of the band in `buffer`, which starts at `offset`, and the whole in `view`. */
static bool describe_whole_band(struct rsd_move *move, const struct rsd_solver *solver,
                                const struct rsd_bands *bands, const struct rsd_view *buffer,
                                int64_t offset, const struct rsd_view *view)
{
    struct rsd_range ranges[RESTRIDE_MAX_RANK];

    for (int k = 0; k < solver->shape->rank; k++)
        ranges[k] = (struct rsd_range){0, 1, 0, 1, 0};
    for (int i = 0; i < solver->order.count; i++) {
        const int k = solver->order.dims[i];
        ranges[k] =
            (struct rsd_range){bands->of[k].start, bands->of[k].count, buffer->strides[k], 1, 0};
    }
    return rsd_describe_move(
        move, solver,
        (struct rsd_placed_piece){&(struct rsd_piece){RSD_BUFFER, offset, RSD_NO_TURNS, ranges},
                                  view, solver->problem->conversion && buffer->type != view->type});
}

static struct rsd_node *stream_or_move(struct rsd_builder *builder, struct rsd_move *move)
{
    struct rsd_node *const stream = rsd_build_stream(builder, move);

    return stream ? stream : rsd_solve_move(builder, move);
}

static struct rsd_node *solve_pieces(struct rsd_solver *solver, const struct rsd_bands *bands,
                                     const struct rsd_view *view)
{
    const bool converts = solver->problem->conversion && !bands->has_stage;
    const bool each_streams = bands->streams && solver->whole_side == RSD_SRC;
    struct rsd_node *const channels =
        converts || bands->has_stage
            ? NULL
            : rsd_solve_channels(solver, bands->pieces, bands->count, view);
    struct rsd_children children = {0};
    struct rsd_move move;

    for (int i = 0; !channels && i < bands->count; i++) {
        const struct rsd_placed_piece placed = {&bands->pieces[i], view, converts};
        if (!each_streams)
            rsd_add_child(&children, rsd_solve_piece(solver, placed));
        else if (rsd_describe_move(&move, solver, placed))
            rsd_add_child(&children, stream_or_move(solver->builder, &move));
    }
    return channels ? channels : rsd_build_sequence(solver->builder, children);
}

/* pieces --> stage --> the band in the destination's type --> the destination */
static struct rsd_node *solve_joining_band(struct rsd_solver *solver, const struct rsd_bands *bands)
{
    const int64_t streamed_at = stage_bytes(bands, solver);
    struct rsd_view stage, streamed;
    const struct rsd_view *const result = bands->streams ? &streamed : &solver->whole;
    struct rsd_children pipeline = {0};
    struct rsd_move move;

    if (bands->skips_buffer)
        return solve_pieces(solver, bands, &solver->whole);
    if (bands->streams)
        lay_out_buffer(&streamed, solver, bands, RSD_DST, streamed_at, 0);
    if (bands->has_stage)
        lay_out_buffer(&stage, solver, bands, RSD_SRC, 0, bands->planar_dims);
    rsd_add_child(&pipeline, solve_pieces(solver, bands, bands->has_stage ? &stage : result));
    if (bands->has_stage && describe_whole_band(&move, solver, bands, &stage, 0, result))
        rsd_add_child(&pipeline, rsd_solve_move(solver->builder, &move));
    if (bands->streams &&
        describe_whole_band(&move, solver, bands, &streamed, streamed_at, &solver->whole))
        rsd_add_child(&pipeline, stream_or_move(solver->builder, &move));
    return rsd_build_pipeline(solver->builder, pipeline);
}

/* the source --> stage --> pieces */
static struct rsd_node *solve_splitting_band(struct rsd_solver *solver,
                                             const struct rsd_bands *bands)
{
    struct rsd_children pipeline = {0};
    struct rsd_view stage;
    struct rsd_move move;

    if (!bands->has_stage)
        return solve_pieces(solver, bands, &solver->whole);
    lay_out_buffer(&stage, solver, bands, RSD_DST, 0, bands->planar_dims);
    if (describe_whole_band(&move, solver, bands, &stage, 0, &solver->whole))
        rsd_add_child(&pipeline, rsd_solve_move(solver->builder, &move));
    rsd_add_child(&pipeline, solve_pieces(solver, bands, &stage));
    return rsd_build_pipeline(solver->builder, pipeline);
}

/* ---- All bands ---- */

/* The loops over bands of one size. It takes the indices that are left over on the dimensions in
 * the bit set `rests`, and the others on the rest. */
static struct rsd_node *solve_alike_bands(struct rsd_solver *solver, const struct rsd_bands *bands,
                                          uint64_t rests)
{
    struct rsd_loop loops[RESTRIDE_MAX_RANK];
    /* A stream from the buffer prefetches after the band's loads, so it must look further ahead. */
    struct rsd_looping looping = {solver->loop_count, .loops = loops,
                                  .lead = !bands->streams       ? 0
                                          : bands->skips_buffer ? 1
                                                                : 2};

    rsd_preview_band(solver, bands);
    solver->first_band_loop = solver->loop_count;
    for (int i = 0; i < solver->order.count; i++) {
        const int k = solver->order.dims[i];
        const struct rsd_extents extents = bands->of[k];
        if (rests & rsd_bit(k)) {
            solver->band.count[k] = extents.count % extents.step;
            solver->band.first[k] = extents.count - solver->band.count[k];
        } else if (extents.count / extents.step > 1) {
            loops[looping.count++] = (struct rsd_loop){.extent = extents.count / extents.step};
            rsd_enter_loop(solver, k, extents.step);
        }
    }
    looping.body = solver->whole_side == RSD_DST ? solve_joining_band(solver, bands)
                                                 : solve_splitting_band(solver, bands);
    solver->loop_count = looping.first_counter;
    return rsd_build_loop(solver->builder, looping);
}

struct rsd_node *rsd_solve_bands(struct rsd_solver *solver, const struct rsd_bands *bands)
{
    struct rsd_children children = {0};
    uint64_t ragged = 0, rests = 0;

    RSD_CHECK(!(bands->has_stage || bands->streams) || rsd_bands_fit(bands, solver));
    for (int i = 0; i < solver->order.count; i++) {
        const int k = solver->order.dims[i];
        ragged |= bands->of[k].count % bands->of[k].step != 0 ? rsd_bit(k) : 0;
    }
    solver->is_cached = bands->is_cached;
    solver->streams = bands->streams;
    do { /* for each subset of the ragged dimensions, of which there are at most two */
        rsd_add_child(&children, solve_alike_bands(solver, bands, rests));
        rests = (rests - ragged) & ragged;
    } while (rests);
    solver->band.cut = 0;
    solver->is_cached = solver->streams = false;
    return rsd_build_sequence(solver->builder, children);
}
