#include "src/solve/turns.h"

#include "kernels/portable/gather.h"
#include "src/base/arithmetic.h"
#include "src/solve/bands.h"

enum {
    NARROW_SLICE = 16,
    LONG_SLICE = 4 * RSD_LINE,
    STREAMED_SLICE = 2 * RSD_LINE,
    CONVERTED_SLICE = 1024, /* a shorter one is not worth a call to the conversion */
    SCALED_SLICE = 4096,    /* or to one that must find its scales first */
    ROWS_AT_ONCE = 8,       /* as many as a set of L1 holds */
    MANY_TURNS = 64,
    MOST_SCATTERED = 256 /* elements of a slice whose lines the next indices will need too */
};

struct turns {
    struct rsd_solver *solver;
    const struct rsd_piece *piece;
    struct rsd_range range; /* along their dimension */
    uint64_t dim_bit;       /* of that, or 0 if its size is 1 */
    int inner_dims;         /* how many come before it in the order */
    int64_t inner;          /* the elements of one turn on those and on its own */
    int64_t inner_bytes;    /* in the type that they have on the other side */
    struct rsd_bands bands;
};

/* Sets how many turns a band has, and returns its elements in one row. */
static int64_t take_turns(struct turns *t, int64_t count)
{
    count = rsd_min(rsd_max(count, 1), t->range.repeats);
    if (t->dim_bit)
        t->bands.of[t->solver->problem->dim].step = count * t->range.period;
    return count * t->inner;
}

/* Bands of about `bytes` that follow each other in the whole, and have whole turns. */
static void cut_in_order(struct turns *t, int64_t bytes)
{
    const int64_t elements = rsd_max(bytes / rsd_widest_size(t->solver), t->inner);
    const int64_t turns = take_turns(t, elements / t->inner) / t->inner;

    rsd_cut_bands(&t->bands, t->solver,
                  (turns < t->range.repeats ? t->inner : elements / turns) / t->range.count,
                  t->dim_bit);
}

static bool try_streaming(struct turns *t)
{
    struct rsd_solver *const solver = t->solver;

    cut_in_order(t, rsd_streamed_band_bytes(solver));
    t->bands.streams = true;
    return t->bands.streams = solver->whole_side == RSD_DST && rsd_bands_fit(&t->bands, solver) &&
                              rsd_bands_can_stream(&t->bands, solver) &&
                              rsd_bands_keep_runs(&t->bands, solver, t->piece);
}

/* Whether a slice of the bands is one run on both sides, as it is. */
static bool is_one_run(struct turns *t)
{
    struct rsd_solver *const solver = t->solver;
    struct rsd_nest loops;

    if (solver->problem->conversion || solver->is_packed[RSD_SRC] ||
        rsd_element_count(rsd_other(solver->problem, t->piece->operand)) == 0)
        return false;
    rsd_preview_band(solver, &t->bands);
    rsd_loops_of(&loops, solver, (struct rsd_placed_piece){t->piece, &solver->whole, false});
    solver->band.cut = 0;
    rsd_nest_merge(&loops);
    return loops.count == 1;
}

/* Operands that become short columns are copied to planes first, which a transposer takes. */
static bool try_planes(struct turns *t)
{
    const struct rsd_solver *const solver = t->solver;
    const int64_t elements = solver->tuning->near_panel / rsd_widest_size(solver);
    const int64_t row = take_turns(t, elements / t->inner / (LONG_SLICE / t->inner_bytes));

    rsd_cut_bands(&t->bands, solver, elements / row * t->inner / t->range.count, t->dim_bit);
    t->bands.has_stage = true;
    t->bands.planar_dims = t->inner_dims + 1;
    t->bands.has_stage =
        t->inner_dims + 1 < solver->order.count && rsd_bands_fit(&t->bands, solver);
    t->bands.planar_dims = t->bands.has_stage ? t->bands.planar_dims : 0;
    return t->bands.has_stage;
}

/* Short slices are put together first, and converted in long runs. */
static bool try_stage(struct turns *t)
{
    t->bands.has_stage = true;
    if (try_streaming(t))
        return true;
    cut_in_order(t, t->solver->tuning->near_panel / (t->inner_bytes / t->inner) *
                        rsd_widest_size(t->solver));
    return t->bands.has_stage = rsd_bands_fit(&t->bands, t->solver);
}

/* Of a slice that goes straight from side to side. */
static int64_t direct_slice_elements(const struct turns *t)
{
    const struct rsd_solver *const solver = t->solver;
    const int64_t size = t->inner_bytes / t->inner;
    const int64_t in_l1 = solver->tuning->near_panel / 2 / size;
    const bool by_index = t->piece->turns == RSD_BY_INDEX;

    if (solver->is_serial)
        return by_index ? t->inner : INT64_MAX;
    if (!by_index && t->inner_bytes >= LONG_SLICE) /* a band of them all stays in L2 */
        return rsd_max(t->inner, solver->tuning->thread_share / 4 / size / t->range.repeats);
    if (t->inner_bytes >= LONG_SLICE) {
        if (t->range.stride != 0 && rsd_abs(t->range.stride) < RSD_LINE && size < RSD_LINE)
            return rsd_min(t->inner, MOST_SCATTERED);
        return solver->problem->conversion ? rsd_max(t->inner, in_l1) : t->inner;
    }
    if (by_index && !solver->problem->conversion && !solver->is_packed[RSD_SRC] &&
        t->range.repeats >= MANY_TURNS && rsd_gatherer_of(t->inner_bytes))
        return t->inner;
    /* A short slice takes several rows, which share the work of looking a turn up. */
    return t->inner * rsd_max(ROWS_AT_ONCE, in_l1 / t->inner / t->range.repeats);
}

/* Returns false if the slices are better written directly. */
static bool try_buffer(struct turns *t)
{
    const struct rsd_solver *const solver = t->solver;
    const struct rsd_conversion *const conversion = solver->problem->conversion;
    const int64_t bytes = t->inner * rsd_widest_size(solver);

    if (t->piece->turns == RSD_BY_OPERAND && t->inner_bytes < NARROW_SLICE && try_planes(t))
        return true;
    if (bytes >= (conversion ? SCALED_SLICE : STREAMED_SLICE) && try_streaming(t)) {
        t->bands.skips_buffer = is_one_run(t);
        return true;
    }
    if (!conversion)
        return false;

    /* One thread does all bands of a put's turns, so only very short slices are worth that. */
    const int64_t least_direct = solver->whole_side == RSD_SRC ? LONG_SLICE
                                 : conversion->dim < 0         ? CONVERTED_SLICE
                                                               : SCALED_SLICE;
    return t->inner_bytes < least_direct ? try_stage(t) : try_streaming(t);
}

static void choose_bands(struct turns *t)
{
    const struct rsd_solver *const solver = t->solver;

    t->bands.is_cached = true;
    if (!solver->is_serial && try_buffer(t))
        return;
    t->bands.is_cached = false;
    take_turns(t, t->range.repeats);
    rsd_cut_bands(&t->bands, solver, direct_slice_elements(t) / t->range.count, t->dim_bit);
    if (t->piece->turns == RSD_BY_OPERAND && !rsd_bands_keep_runs(&t->bands, t->solver, t->piece))
        rsd_cut_bands(&t->bands, solver, INT64_MAX, t->dim_bit);
}

struct rsd_node *rsd_solve_turns(struct rsd_solver *solver, const struct rsd_piece *piece)
{
    const int dim = solver->problem->dim;
    struct turns t = {.solver = solver,
                      .piece = piece,
                      .range = piece->ranges[dim],
                      .inner = piece->ranges[dim].count,
                      .bands = {.pieces = piece, .count = 1}};

    for (int i = 0; i < solver->order.count; i++) {
        const int k = solver->order.dims[i];
        const struct rsd_range range = piece->ranges[k];
        t.bands.of[k] = (struct rsd_extents){range.start, range.count * range.repeats, 1};
        t.dim_bit |= k == dim ? rsd_bit(k) : 0;
        t.inner_dims += !t.dim_bit;
        t.inner *= t.dim_bit ? 1 : range.count;
    }
    t.inner_bytes = t.inner * solver->sizes[rsd_opposite(solver->whole_side)];
    choose_bands(&t);

    struct rsd_node *const node = rsd_solve_bands(solver, &t.bands);
    /* The last of equal indices must win, so the bands of a put's turns cannot be shared. */
    if (node && solver->problem->kind == RESTRIDE_OPERATION_PUT && t.dim_bit &&
        t.bands.of[dim].step < t.bands.of[dim].count)
        rsd_keep_in_order(node);
    return node;
}
