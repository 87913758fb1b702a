#include "src/solve/solver.h"

#include "src/problem/overlap.h"

/* Positions as if they were a tensor with the dimensions of rsd_scaled(). */
static void lay_out_positions(struct rsd_view *positions, const struct rsd_problem *problem)
{
    const restride_tensor *const scaled = rsd_scaled(problem), *const whole = rsd_whole(problem);
    const int dim = problem->conversion->dim;
    struct rsd_order order;
    int64_t count = 1;

    positions->offset = 0;
    positions->still_loops = 0;
    for (int k = 0; k < whole->rank; k++)
        positions->strides[k] = k == dim && scaled->sizes[k] > 1;
    if (dim == RSD_EVERY_DIM)
        rsd_order_positions(&order, problem);
    for (int i = 0; dim == RSD_EVERY_DIM && i < order.count; i++) {
        const int k = order.dims[i];
        const bool is_reversed = order.reversed & rsd_bit(k);
        positions->strides[k] = is_reversed ? -count : count;
        positions->offset += is_reversed ? (scaled->sizes[k] - 1) * count : 0;
        count *= scaled->sizes[k];
    }
    /* The whole of an unpack has two dimensions for one of its result. */
    for (int i = 0; scaled != whole && i < problem->tiled_count; i++) {
        const int k = problem->tiled[i], inner = scaled->rank + i;
        positions->strides[inner] = positions->strides[k];
        positions->strides[k] *= whole->sizes[k] > 1 ? whole->sizes[inner] : 0;
    }
}

static bool stores_collide(const struct rsd_problem *problem)
{
    for (int i = 0; i < problem->sides[RSD_DST].count; i += rsd_count_alike(problem, RSD_DST, i))
        if (rsd_may_overlap_itself(rsd_operand(problem, RSD_DST, i)))
            return true;
    return problem->overlap.destinations_collide;
}

static void find_sizes(struct rsd_solver *solver)
{
    const struct rsd_problem *const problem = solver->problem;

    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
        const size_t size = rsd_elem_size(problem, side);
        solver->is_packed[side] = size == RESTRIDE_HALF_BYTE;
        solver->sizes[side] = solver->is_packed[side] ? 1 : (int64_t)size;
        if (rsd_has_fields(problem->conversion, side))
            solver->sizes[side] = problem->conversion->fields[side].bits;
    }
}

/* Each side's bytes fit an int64_t, but their sum may not. */
static bool is_far(const struct rsd_solver *solver, int64_t count)
{
    const bool reads = solver->problem->kind != RESTRIDE_OPERATION_FILL;
    const uint64_t footprint_of_one =
        (uint64_t)solver->sizes[RSD_DST] + (reads ? (uint64_t)solver->sizes[RSD_SRC] : 0);

    return (uint64_t)count >= (uint64_t)solver->tuning->stream_from / footprint_of_one;
}

void rsd_start_solver(struct rsd_solver *solver, struct rsd_builder *builder,
                      const struct rsd_problem *problem, const struct rsd_problem *original)
{
    const restride_tensor *const whole = rsd_whole(problem);

    solver->builder = builder;
    solver->tuning = builder->target.tuning;
    solver->problem = problem;
    solver->shape = whole;
    solver->whole_side = rsd_whole_side(problem);
    find_sizes(solver);
    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++)
        solver->is_scratch[side] = problem->sides[side].tensors != original->sides[side].tensors;
    solver->is_serial = stores_collide(problem);
    solver->is_far = is_far(solver, rsd_element_count(whole));
    rsd_order_dims(&solver->order, whole, solver->is_serial ? NULL : whole);

    solver->whole.operand = 0;
    solver->whole.type = solver->whole_side;
    solver->whole.offset = rsd_first_half(whole);
    solver->whole.still_loops = 0;
    for (int k = 0; k < whole->rank; k++)
        solver->whole.strides[k] = rsd_stride_along(whole, k);
    if (problem->conversion)
        lay_out_positions(&solver->positions, original);

    solver->loop_count = solver->first_band_loop = 0;
    solver->band.cut = 0;
    solver->is_cached = solver->streams = false;
}
