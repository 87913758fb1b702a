/* Rolls and shuffles, whose destination is their source. */
#include "src/in_place/cycles.h"
#include "src/in_place/in_place.h"
#include "src/in_place/shift.h"
#include "src/in_place/tiles.h"
#include "src/in_place/worth.h"
#include "src/problem/overlap.h"
#include "src/problem/padding.h"

enum { SHORT_CELL = 32 };

static int64_t bytes_of(const struct rsd_problem *problem)
{
    return rsd_bytes_of(problem, RSD_DST, rsd_element_count(rsd_whole(problem)));
}

static bool is_large_and_its_own_source(const struct rsd_problem *problem)
{
    const restride_tensor *const dst = rsd_whole(problem), *const src = rsd_other(problem, 0);

    if (problem->conversion || rsd_is_packed(dst) || problem->overlap.distance != 0 ||
        !rsd_has_sizes(dst, src->rank, src->sizes))
        return false;
    for (int k = 0; k < dst->rank; k++)
        if (rsd_stride_along(dst, k) != rsd_stride_along(src, k))
            return false;
    return rsd_is_worth_several_passes(bytes_of(problem),
                                       rsd_options_target(problem->options).tuning) &&
           !rsd_may_overlap_itself(dst);
}

/* The tensor on both sides, in index order. */
static void spell_loops(struct rsd_nest *loops, const restride_tensor *tensor)
{
    rsd_nest_of(loops, (struct rsd_axis){(int64_t)tensor->elem_size, 1, 1}, tensor, tensor);
}

/* Which of those loops a dimension has, if its size is above 1. */
static int axis_of(const restride_tensor *tensor, int dim)
{
    int axis = 1;

    for (int k = tensor->rank - 1; k > dim; k--)
        axis += tensor->sizes[k] > 1;
    return axis;
}

/* ---- Rolls ---- */

/* Keeps `count` indices of an axis from `start` on, and reverses them in the source. */
static void flip_axis(struct rsd_nest *loops, int k, int64_t start, int64_t count)
{
    struct rsd_axis *const axis = &loops->axes[k];

    loops->origin.src += (start + count - 1) * axis->src;
    loops->origin.dst += start * axis->dst;
    *axis = (struct rsd_axis){count, -axis->src, axis->dst};
}

static void add_flip(struct rsd_builder *builder, const struct rsd_nest *loops, int64_t room)
{
    struct rsd_transfer flip;

    rsd_describe_transfer(&flip, loops);
    if (flip.nest.origin.src == flip.nest.origin.dst) /* no flipped axis has two indices */
        return;
    rsd_nest_start_low(&flip.nest);

    const bool has_tiles = rsd_add_tile_phase(builder, &flip.nest, flip.dst.low,
                                              (struct rsd_tile_room){0, INT64_MAX, room});
    RSD_CHECK(has_tiles);
}

/* How many indices from the end of a dimension go to its start. */
static int64_t wrapped_count(const struct rsd_problem *problem, int dim)
{
    const int64_t size = rsd_whole(problem)->sizes[dim];

    return (size - rsd_padded_index(0, size, problem->before[dim], RESTRIDE_PAD_WRAP)) % size;
}

/* Keeps `count` indices of an axis, which come from `from` on and go to `to`. */
static void describe_indices(struct rsd_transfer *transfer, const restride_tensor *tensor, int dim,
                             int64_t to, int64_t from, int64_t count)
{
    struct rsd_nest loops;

    spell_loops(&loops, tensor);
    loops.axes[axis_of(tensor, dim)].extent = count;
    loops.origin = (struct rsd_offset){from * rsd_stride_along(tensor, dim),
                                       to * rsd_stride_along(tensor, dim)};
    rsd_describe_transfer(transfer, &loops);
}

/* If few indices wrap round, they wait in the scratch while the rest shift, which is one pass. */
static bool roll_by_shifting(struct rsd_builder *builder, const struct rsd_problem *problem,
                             int dim)
{
    const restride_tensor *const tensor = rsd_whole(problem);
    const int64_t size = tensor->sizes[dim], forward = wrapped_count(problem, dim);
    const int64_t few = rsd_min(forward, size - forward);
    const int64_t saved = rsd_round_up(bytes_of(problem) / size * few, RSD_LINE);
    const int64_t scratch = saved + rsd_shift_scratch(builder->target.tuning);
    const int64_t from = few == forward ? size - few : 0, to = size - few - from;
    struct rsd_transfer rest, wrapped;
    bool goes_backwards;

    if (scratch > bytes_of(problem) / RSD_SCRATCH_SHARE)
        return false;
    describe_indices(&rest, tensor, dim, to == 0 ? few : 0, from == 0 ? few : 0, size - few);
    if (!rsd_find_direction(&goes_backwards, &rest.nest))
        return false;

    describe_indices(&wrapped, tensor, dim, to, from, few);
    rsd_add_parking_phase(builder, &wrapped.nest, RSD_SRC, 0, saved);
    rsd_add_phase(builder, rsd_build_shift(builder, &rest.nest, goes_backwards, NULL, saved),
                  scratch, 0);
    rsd_add_parking_phase(builder, &wrapped.nest, RSD_DST, 0, saved);
    return true;
}

/* Any other roll is three flips: of the whole, and then of each of the two parts that have changed
 * places. */
bool rsd_solve_roll_in_place(struct rsd_builder *builder, const struct rsd_problem *problem)
{
    const restride_tensor *const tensor = rsd_whole(problem);
    struct rsd_nest loops;

    if (problem->kind != RESTRIDE_OPERATION_PAD || problem->mode != RESTRIDE_PAD_WRAP ||
        !is_large_and_its_own_source(problem))
        return false;

    const int64_t room = bytes_of(problem) / RSD_SCRATCH_SHARE;
    uint64_t flipped = 0;

    spell_loops(&loops, tensor);
    for (int k = 0; k < tensor->rank; k++) {
        if (wrapped_count(problem, k) > 0 && !roll_by_shifting(builder, problem, k)) {
            flip_axis(&loops, axis_of(tensor, k), 0, tensor->sizes[k]);
            flipped |= rsd_bit(k);
        }
    }
    add_flip(builder, &loops, room);

    for (int k = 0; k < tensor->rank; k++) {
        const int64_t bounds[] = {0, wrapped_count(problem, k), tensor->sizes[k]};
        for (int half = 0; half < 2 && flipped & rsd_bit(k); half++) {
            spell_loops(&loops, tensor);
            flip_axis(&loops, axis_of(tensor, k), bounds[half], bounds[half + 1] - bounds[half]);
            add_flip(builder, &loops, room);
        }
    }
    builder->plan->method = flipped ? "tiles" : "shift";
    return true;
}

/* ---- Shuffles ---- */

static void describe_slice(struct rsd_transfer *slice, const struct rsd_problem *problem)
{
    const restride_tensor *const tensor = rsd_whole(problem);
    struct rsd_nest loops;

    spell_loops(&loops, tensor);
    loops.axes[axis_of(tensor, problem->dim)].extent = 1;
    rsd_describe_transfer(slice, &loops);
}

bool rsd_could_shuffle_in_place(const struct rsd_problem *problem)
{
    struct rsd_transfer slice;

    if (problem->kind != RESTRIDE_OPERATION_TAKE || !is_large_and_its_own_source(problem) ||
        rsd_whole(problem)->sizes[problem->dim] == 1)
        return false;

    /* Short columns would each take a pass over all cache lines. */
    describe_slice(&slice, problem);
    return slice.nest.axes[0].extent >= SHORT_CELL ||
           slice.dst.high - slice.dst.low <=
               rsd_abs(rsd_stride_along(rsd_whole(problem), problem->dim));
}

bool rsd_solve_shuffle_in_place(struct rsd_builder *builder, const struct rsd_problem *problem)
{
    const restride_tensor *const tensor = rsd_whole(problem);
    struct rsd_transfer slice;

    if (!problem->overlap.is_shuffle)
        return false;
    describe_slice(&slice, problem);
    rsd_add_shuffle_phase(builder, &slice.nest, tensor->sizes[problem->dim],
                          rsd_stride_along(tensor, problem->dim));
    builder->plan->method = "cycles";
    return true;
}
