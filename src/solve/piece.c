#include "src/solve/piece.h"

#include "src/base/arithmetic.h"
#include "src/packed/packed.h"

static bool turns_along(const struct rsd_solver *solver, const struct rsd_piece *piece, int dim)
{
    return piece->turns != RSD_NO_TURNS && dim == solver->problem->dim;
}

static int64_t first_in_band(const struct rsd_solver *solver, int dim)
{
    return solver->band.cut & rsd_bit(dim) ? solver->band.first[dim] : 0;
}

struct rsd_range rsd_range_in_band(const struct rsd_solver *solver, const struct rsd_piece *piece,
                                   int dim)
{
    struct rsd_range range = piece->ranges[dim];

    if (!(solver->band.cut & rsd_bit(dim)))
        return range;
    range.start += solver->band.first[dim];
    if (turns_along(solver, piece, dim))
        range.repeats = solver->band.count[dim] / range.period;
    else
        range.count = solver->band.count[dim];
    return range;
}

/* ---- Moves ---- */

static void add_axis(struct rsd_nest *loops, const struct rsd_solver *solver, int64_t extent,
                     int64_t whole_stride, int64_t other_stride)
{
    loops->axes[loops->count++] = solver->whole_side == RSD_DST
                                      ? (struct rsd_axis){extent, other_stride, whole_stride}
                                      : (struct rsd_axis){extent, whole_stride, other_stride};
}

void rsd_loops_of(struct rsd_nest *loops, const struct rsd_solver *solver,
                  struct rsd_placed_piece placed)
{
    loops->count = 1;
    loops->origin = (struct rsd_offset){0, 0};
    loops->axes[0] = placed.converts
                         ? (struct rsd_axis){1, solver->sizes[RSD_SRC], solver->sizes[RSD_DST]}
                         : (struct rsd_axis){solver->sizes[placed.view->type], 1, 1};
    for (int i = 0; i < solver->order.count; i++) {
        const int k = solver->order.dims[i];
        const struct rsd_range range = rsd_range_in_band(solver, placed.piece, k);
        const int64_t stride = placed.view->strides[k];
        if (range.count > 1)
            add_axis(loops, solver, range.count, stride, range.stride);
        if (range.repeats > 1 && !turns_along(solver, placed.piece, k))
            add_axis(loops, solver, range.repeats, range.period * stride, 0);
    }
}

static int64_t origin_in(const struct rsd_view *view, const struct rsd_solver *solver,
                         const struct rsd_piece *piece)
{
    int64_t origin = view->offset;

    for (int k = 0; k < solver->shape->rank; k++)
        origin += (piece->ranges[k].start + first_in_band(solver, k)) * view->strides[k];
    return origin;
}

static int64_t loop_stride_in(const struct rsd_view *view, const struct rsd_solver *solver, int i)
{
    return i < view->still_loops ? 0 : solver->loops[i].step * view->strides[solver->loops[i].dim];
}

/* The buffer holds only one band, and turns find their place by themselves. */
static bool band_moves_other_side(const struct rsd_solver *solver, const struct rsd_piece *piece,
                                  int dim)
{
    return piece->operand != RSD_BUFFER && !turns_along(solver, piece, dim);
}

static int64_t other_origin(const struct rsd_solver *solver, const struct rsd_piece *piece)
{
    int64_t origin = piece->offset;

    for (int k = 0; k < solver->shape->rank; k++)
        if (band_moves_other_side(solver, piece, k))
            origin += first_in_band(solver, k) * piece->ranges[k].stride;
    return origin;
}

/* A piece with turns is inside the loop over those, which is the last. */
static int64_t other_loop_stride(const struct rsd_solver *solver, const struct rsd_piece *piece,
                                 int i)
{
    const struct rsd_solver_loop loop = solver->loops[i];
    const bool takes_index = piece->turns == RSD_BY_INDEX && i == solver->loop_count - 1;

    return takes_index || band_moves_other_side(solver, piece, loop.dim)
               ? loop.step * piece->ranges[loop.dim].stride
               : 0;
}

static struct rsd_point point_of(const struct rsd_solver *solver, int64_t whole, int64_t other,
                                 int64_t position)
{
    return solver->whole_side == RSD_DST ? (struct rsd_point){other, whole, position}
                                         : (struct rsd_point){whole, other, position};
}

static bool connect(struct rsd_ports *ports, const struct rsd_solver *solver,
                    struct rsd_placed_piece placed)
{
    const struct rsd_piece *const piece = placed.piece;
    const struct rsd_view *const positions = placed.converts ? &solver->positions : NULL;

    ports->operands[solver->whole_side] = placed.view->operand;
    ports->operands[rsd_opposite(solver->whole_side)] =
        piece->turns == RSD_BY_OPERAND ? RSD_IN_TURN : piece->operand;
    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++)
        if (solver->is_scratch[side] && ports->operands[side] == 0)
            ports->operands[side] = RSD_SCRATCH;

    ports->origin =
        point_of(solver, origin_in(placed.view, solver, piece), other_origin(solver, piece), 0);
    ports->loop_count = solver->loop_count;
    ports->strides = rsd_build(solver->builder, (size_t)ports->loop_count * sizeof *ports->strides);
    for (int i = 0; ports->strides && i < ports->loop_count; i++)
        ports->strides[i] = point_of(solver, loop_stride_in(placed.view, solver, i),
                                     other_loop_stride(solver, piece, i),
                                     positions ? loop_stride_in(positions, solver, i) : 0);
    return ports->strides;
}

/* Apart, so that a copy does not pay for its frame. */
__attribute__((noinline)) static void describe_conversion(struct rsd_move *move,
                                                          const struct rsd_nest *loops,
                                                          const struct rsd_solver *solver,
                                                          const struct rsd_piece *piece)
{
    struct rsd_nest positions;

    if (solver->problem->conversion->dim >= 0) {
        rsd_loops_of(&positions, solver,
                     (struct rsd_placed_piece){piece, &solver->positions, true});
        positions.origin.src = origin_in(&solver->positions, solver, piece);
        for (int k = 0; k < positions.count; k++)
            positions.axes[k] = (struct rsd_axis){
                loops->axes[k].extent, rsd_stride(&positions.axes[k], solver->whole_side),
                loops->axes[k].dst};
    }
    rsd_describe_conversion(move, loops, &positions, solver->problem->conversion, solver->builder);
}

/* How far on the next band or turn reads, for a move whose source is worth prefetching. Or 0. */
static int64_t read_step_of(const struct rsd_move *move, const struct rsd_solver *solver,
                            const struct rsd_piece *piece)
{
    const int source = move->ports.operands[RSD_SRC];

    if (!solver->streams || source == RSD_VALUE || source == RSD_BUFFER)
        return 0;
    if (piece->turns != RSD_NO_TURNS)
        return INT64_MAX;
    return solver->first_band_loop < solver->loop_count
               ? move->ports.strides[solver->first_band_loop].src
               : 0;
}

bool rsd_describe_move(struct rsd_move *move, const struct rsd_solver *solver,
                       struct rsd_placed_piece placed)
{
    const struct rsd_problem *const problem = solver->problem;
    struct rsd_nest loops;

    if (!connect(&move->ports, solver, placed))
        return false;
    rsd_loops_of(&loops, solver, placed);
    if (placed.converts)
        describe_conversion(move, &loops, solver, placed.piece);
    else
        rsd_describe_copy(move, &loops);
    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++)
        move->units_in_a_byte[side] =
            rsd_has_fields(problem->conversion, side)                       ? 8
            : solver->is_packed[placed.converts ? side : placed.view->type] ? 2
                                                                            : 1;
    move->starts_a_line =
        move->ports.operands[RSD_DST] == RSD_SCRATCH ||
        (move->ports.operands[RSD_DST] == 0 && rsd_destination_starts_a_line(problem));
    move->residence = solver->is_cached                                            ? RSD_IN_CACHE
                      : solver->is_far && problem->kind != RESTRIDE_OPERATION_COPY ? RSD_IN_MEMORY
                                                                                   : RSD_BY_SIZE;
    move->read_step = read_step_of(move, solver, placed.piece);
    return !solver->builder->has_failed;
}

struct rsd_node *rsd_solve_move(struct rsd_builder *builder, struct rsd_move *move)
{
    rsd_group_up(move);
    if (!rsd_has_packed_side(move))
        return rsd_build_leaf(builder, move);

    struct rsd_node *const crossing = rsd_build_crossing(builder, move);
    return crossing ? crossing : rsd_build_unpacked_tiles(builder, move);
}

/* ---- Fills ---- */

/* Makes a fill's runs into cells, which the value's run can supply. A long run is cut into such
 * cells, and what they leave goes in `rest`. */
static void lengthen_fill(struct rsd_nest *nest, struct rsd_nest *rest)
{
    const int64_t unit = nest->axes[0].extent, bits = unit | RSD_LINE;
    const int64_t most = RSD_VALUE_BYTES / unit, whole_lines = RSD_LINE / (bits & -bits);

    if (nest->count == 1 || nest->axes[1].dst != unit)
        return;
    if (nest->axes[1].extent > most)
        rsd_nest_split(nest, rest, 1, most < whole_lines ? most : most / whole_lines * whole_lines);
    nest->axes[1].src = rest->axes[1].src = unit;
}

/* Zeros are a fill of bytes, whatever the element. */
static void fill_bytes(struct rsd_nest *nest)
{
    for (int k = nest->count++; k > 0; k--)
        nest->axes[k] = nest->axes[k - 1];
    nest->axes[0].extent = 1;
    nest->axes[1].src = 0;
}

static struct rsd_node *solve_fill(const struct rsd_solver *solver, struct rsd_placed_piece placed)
{
    struct rsd_plan *const plan = solver->builder->plan;
    struct rsd_children children = {0};
    struct rsd_nest nests[2];
    struct rsd_move move;

    if (!rsd_describe_move(&move, solver, placed))
        return NULL;
    /* A 4-bit value is needed in both halves of a byte. Any other may be read where it is. */
    plan->value_bytes = rsd_max(plan->value_bytes, solver->is_packed[RSD_SRC]);
    if (placed.converts ||
        (solver->problem->value && move.transfer.nest.axes[0].extent > RSD_VALUE_BYTES / 4))
        return rsd_solve_move(solver->builder, &move);

    rsd_nest_assign(nests, &move.transfer.nest);
    if (!solver->problem->value) {
        fill_bytes(nests);
        rsd_describe_copy(&move, nests);
        rsd_nest_assign(nests, &move.transfer.nest);
    }
    nests[1].count = 0;
    lengthen_fill(&nests[0], &nests[1]);
    for (int i = 0; i < 2 && nests[i].count > 0; i++) {
        if (i > 0 && !rsd_describe_move(&move, solver, placed))
            return NULL;
        rsd_describe_copy(&move, &nests[i]);
        plan->value_bytes = rsd_max(plan->value_bytes, move.transfer.src.high);
        rsd_add_child(&children, rsd_solve_move(solver->builder, &move));
    }
    return rsd_build_sequence(solver->builder, children);
}

/* ---- Any piece ---- */

static struct rsd_node *solve_turn(const struct rsd_solver *solver, struct rsd_placed_piece placed)
{
    struct rsd_move move;

    if (placed.piece->operand == RSD_VALUE)
        return solve_fill(solver, placed);
    return rsd_describe_move(&move, solver, placed) ? rsd_solve_move(solver->builder, &move) : NULL;
}

static struct rsd_node *solve_turns(struct rsd_solver *solver, struct rsd_placed_piece placed)
{
    const struct rsd_problem *const problem = solver->problem;
    const struct rsd_piece *const piece = placed.piece;
    const struct rsd_range range = rsd_range_in_band(solver, piece, problem->dim);
    struct rsd_gathering gathering = {.turns = piece->turns,
                                      .first_operand = piece->operand,
                                      .first = first_in_band(solver, problem->dim) / range.period,
                                      .count = range.repeats,
                                      .band_counter = -1,
                                      .streams = solver->streams && placed.view == &solver->whole};
    struct rsd_range ranges[RESTRIDE_MAX_RANK];

    for (int i = 0; i < solver->loop_count; i++)
        if (solver->loops[i].dim == problem->dim)
            gathering.band_counter = i;
    gathering.counter = rsd_enter_loop(solver, problem->dim, range.period);
    if (rsd_element_count(rsd_other(problem, piece->operand)) > 0)
        gathering.slice = solve_turn(solver, placed);
    if (problem->kind == RESTRIDE_OPERATION_TAKE) {
        const struct rsd_piece fill = rsd_fill_of(ranges, piece, solver->shape->rank);
        placed.piece = &fill;
        gathering.fill = solve_turn(solver, placed);
    }
    solver->loop_count--;
    return rsd_build_gather(solver->builder, problem, gathering);
}

struct rsd_node *rsd_solve_piece(struct rsd_solver *solver, struct rsd_placed_piece placed)
{
    return placed.piece->turns == RSD_NO_TURNS ? solve_turn(solver, placed)
                                               : solve_turns(solver, placed);
}
