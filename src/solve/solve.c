#include "src/solve/solve.h"

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/in_place/in_place.h"
#include "src/packed/packed.h"
#include "src/problem/check.h"
#include "src/solve/channel_map.h"
#include "src/solve/group.h"
#include "src/solve/piece.h"

/* ---- One phase, whose sides are apart ---- */

/* Of a copy: `count` indices of its last dimension from `first` on, if it has any. */
static bool describe_columns(struct rsd_move *move, const struct rsd_solver *solver, int64_t first,
                             int64_t count)
{
    const restride_tensor *const src = rsd_other(solver->problem, 0);
    struct rsd_range ranges[RESTRIDE_MAX_RANK];
    struct rsd_piece piece = {0, rsd_first_half(src), RSD_NO_TURNS, ranges};

    for (int k = 0; k < src->rank; k++)
        ranges[k] = (struct rsd_range){0, src->sizes[k], rsd_stride_along(src, k), 1, 0};
    if (count > 0) {
        ranges[src->rank - 1].start = first;
        ranges[src->rank - 1].count = count;
        piece.offset += first * ranges[src->rank - 1].stride;
    }
    return rsd_describe_move(
        move, solver,
        (struct rsd_placed_piece){&piece, &solver->whole, solver->problem->conversion});
}

/* A copy is one move, and so is a map of channels. Returns false for any other problem. */
static bool describe_only_move(struct rsd_move *move, const struct rsd_solver *solver)
{
    if (solver->problem->kind != RESTRIDE_OPERATION_COPY)
        return !solver->problem->overlap.at_home && rsd_describe_channel_map(move, solver);
    return describe_columns(move, solver, 0, 0);
}

/* The whole groups of each row are one move, and the few fields after those are another. */
static struct rsd_node *solve_fields(struct rsd_move *move, const struct rsd_solver *solver)
{
    const struct rsd_field *const fields = solver->problem->conversion->fields;
    const int group = rsd_group_length(fields[RSD_SRC].bits + fields[RSD_DST].bits, 8);
    const int64_t columns = solver->shape->sizes[solver->shape->rank - 1];
    const int64_t rest = solver->is_serial ? 0 : columns % group;
    struct rsd_children children = {0};

    if (columns > rest && describe_columns(move, solver, 0, columns - rest))
        rsd_add_child(&children, rsd_solve_move(solver->builder, move));
    if (rest > 0 && describe_columns(move, solver, columns - rest, rest))
        rsd_add_child(&children, rsd_solve_move(solver->builder, move));
    return rsd_build_sequence(solver->builder, children);
}

/* Leaves the bit set `looped` to loops, which the solver is then in. Returns how many they are. */
static int enter_loops(struct rsd_loop *loops, struct rsd_solver *solver, uint64_t looped)
{
    const struct rsd_problem *const problem = solver->problem;
    const int64_t *const sizes = solver->shape->sizes;
    struct rsd_order *const order = &solver->order;
    int kept = 0;

    for (int i = 0; i < order->count; i++) {
        const int k = order->dims[i];
        if (!(looped & rsd_bit(k)))
            order->dims[kept++] = k;
        else if (problem->kind == RESTRIDE_OPERATION_PAD)
            loops[rsd_enter_loop(solver, k, 1)] =
                (struct rsd_loop){sizes[k], RSD_BORDER_LOOP, rsd_other(problem, 0)->sizes[k],
                                  problem->before[k], problem->mode};
    }
    order->count = kept;
    for (int i = 0; i < problem->tiled_count; i++) {
        const restride_tensor *const plain = rsd_other(problem, 0);
        const int k = problem->tiled[i], inner = plain->rank + i;
        if (!(looped & rsd_bit(k)))
            continue;
        loops[rsd_enter_loop(solver, inner, 1)] = (struct rsd_loop){
            .extent = sizes[inner], .kind = RSD_TILE_LOOP, .size = plain->sizes[k]};
        loops[rsd_enter_loop(solver, k, 1)] = (struct rsd_loop){.extent = sizes[k]};
    }
    return solver->loop_count;
}

/* The value, in all that one turn of those loops covers. */
__attribute__((noinline)) static struct rsd_node *solve_beyond(struct rsd_solver *solver,
                                                               uint64_t looped)
{
    struct rsd_range ranges[RESTRIDE_MAX_RANK];

    for (int k = 0; k < solver->shape->rank; k++)
        ranges[k] =
            (struct rsd_range){0, looped & rsd_bit(k) ? 1 : solver->shape->sizes[k], 0, 1, 0};
    return rsd_solve_piece(
        solver, (struct rsd_placed_piece){&(struct rsd_piece){RSD_VALUE, 0, RSD_NO_TURNS, ranges},
                                          &solver->whole, solver->problem->conversion});
}

/* Apart, so that a copy does not pay for its frame. */
__attribute__((noinline)) static struct rsd_node *solve_pieces(struct rsd_solver *solver)
{
    const struct rsd_order order = solver->order;
    const uint64_t looped = rsd_choose_looped_dims(solver->problem, &order);
    struct rsd_loop loops[RSD_MOST_LOOPS];
    struct rsd_looping looping = {.count = enter_loops(loops, solver, looped), .loops = loops};

    looping.body = rsd_solve_groups(solver, &order, looped);
    if (looped && solver->problem->kind == RESTRIDE_OPERATION_PACK)
        looping.beyond = solve_beyond(solver, looped);
    return rsd_build_loop(solver->builder, looping);
}

static void add_phase(struct rsd_solver *solver, int64_t scratch_bytes)
{
    struct rsd_move move;
    struct rsd_node *const node =
        rsd_has_any_fields(solver->problem->conversion) ? solve_fields(&move, solver)
        : describe_only_move(&move, solver)             ? rsd_solve_move(solver->builder, &move)
                                                        : solve_pieces(solver);

    if (node && solver->is_serial)
        rsd_keep_in_order(node);
    rsd_add_phase(solver->builder, node, scratch_bytes, 0);
}

/* ---- The solvers of a whole problem. Each adds its phases, but the first two may decline ---- */

/* Whether its pieces come in the order in which a destination that overlaps itself is written. */
static bool has_ordered_pieces(const struct rsd_problem *problem)
{
    return problem->kind == RESTRIDE_OPERATION_COPY || problem->kind == RESTRIDE_OPERATION_FILL ||
           rsd_scatters(problem);
}

static bool solve_apart(struct rsd_solver *solver)
{
    const struct rsd_problem *const problem = solver->problem;

    /* A loop over borders would also copy the source to where it already is. */
    if (problem->overlap.reads_what_it_writes ||
        (solver->is_serial && !has_ordered_pieces(problem)) ||
        (problem->overlap.at_home && rsd_choose_looped_dims(problem, &solver->order)))
        return false;
    add_phase(solver, 0);
    return true;
}

static bool solve_in_place(struct rsd_solver *solver)
{
    const struct rsd_problem *const problem = solver->problem;
    struct rsd_move move;

    if (!problem->overlap.reads_what_it_writes || rsd_has_any_fields(problem->conversion))
        return false;
    if (describe_only_move(&move, solver)) {
        rsd_group_up(&move);
        if (!rsd_has_packed_side(&move) &&
            rsd_solve_move_in_place(solver->builder, &move, problem->overlap.distance))
            return true;
    }
    return rsd_solve_roll_in_place(solver->builder, problem) ||
           rsd_solve_shuffle_in_place(solver->builder, problem);
}

/* A dense tensor for one side of the problem, in the order of its stores. Returns its bytes. */
static int64_t lay_out_temporary(restride_tensor *temporary, const struct rsd_problem *problem,
                                 enum rsd_side side)
{
    struct rsd_order order;
    int64_t count = 1;

    rsd_borrow(temporary, problem->sides[side].tensors);
    temporary->data = NULL;
    temporary->offset = 0;
    temporary->elem_size = rsd_elem_size(problem, side);
    rsd_order_positions(&order, problem);
    for (int i = 0; i < order.count; count *= temporary->sizes[order.dims[i++]])
        temporary->strides[order.dims[i]] = count;
    return rsd_bytes_of(problem, side, count);
}

/* A copy, a split and a put read their source into it first. The others put their result together
 * there, so that the temporary is never larger than the one tensor that all their pieces share.
 * So does a copy from bit fields, which no temporary can hold. */
static void solve_through_temporary(struct rsd_solver *solver)
{
    const struct rsd_problem *const original = solver->problem;
    struct rsd_builder *const builder = solver->builder;
    const bool reads_first = (original->kind == RESTRIDE_OPERATION_COPY &&
                              !rsd_has_fields(original->conversion, RSD_SRC)) ||
                             rsd_scatters(original);
    const enum rsd_side side = reads_first ? RSD_SRC : RSD_DST;
    restride_tensor temporary;
    const int64_t bytes = lay_out_temporary(&temporary, original, side);
    struct rsd_problem work = *original, copy;

    rsd_start_problem(&copy, &temporary, &temporary, original->options);
    work.sides[side] = copy.sides[side];
    work.overlap = (struct rsd_overlap){.destinations_collide = work.overlap.destinations_collide};
    copy.sides[side] = original->sides[side];
    rsd_start_solver(solver, builder, reads_first ? &copy : &work, original);
    add_phase(solver, bytes);
    rsd_start_solver(solver, builder, reads_first ? &work : &copy, original);
    add_phase(solver, bytes);
    solver->problem = original;
    builder->plan->method = "temporary";
}

/* ---- The plan ---- */

static void find_shortcut(struct rsd_plan *plan, const struct rsd_problem *problem)
{
    const struct rsd_leaf *const leaf = plan->phases ? rsd_as_leaf(plan->phases->node) : NULL;
    const struct rsd_element *const element = leaf ? leaf->element : NULL;

    if (!leaf || !(problem->kind == RESTRIDE_OPERATION_COPY || (element && element->map)) ||
        plan->wants_scratch || plan->parts > 1 || rsd_machine()->verbose ||
        rsd_has_any_fields(problem->conversion) || rsd_is_packed(rsd_whole(problem)) ||
        rsd_is_packed(rsd_other(problem, 0)) ||
        (leaf->ports.origin.position != 0 && element && element->positions.count > 0))
        return;
    plan->shortcut.schedule = leaf->schedule;
    plan->shortcut.element = element && !rsd_is_plain_conversion(element) ? element : NULL;
}

restride_status rsd_solve(struct rsd_builder *builder, const struct rsd_problem *given)
{
    restride_tensor tensors[2];
    const struct rsd_problem problem = rsd_in_whole_elements(tensors, given);
    struct rsd_solver solver;

    if (builder->plan && rsd_element_count(rsd_whole(&problem)) > 0) {
        rsd_start_solver(&solver, builder, &problem, &problem);
        if (!solve_apart(&solver) && !solve_in_place(&solver))
            solve_through_temporary(&solver);
    }
    if (builder->has_failed || !builder->plan) {
        rsd_free_chunks(builder->chunks);
        builder->chunks = NULL;
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for a plan");
    }
    find_shortcut(builder->plan, &problem);
    return RESTRIDE_OK;
}
