#include "src/in_place/permute.h"

#include "src/base/arithmetic.h"
#include "src/in_place/cycles.h"
#include "src/in_place/shift.h"
#include "src/in_place/tiles.h"
#include "src/run/copy.h"

enum { MEMORY_SHARE = 25 }; /* scratch is at most this much smaller than the tensor */

/* The layouts that the bulk goes through. A step leads from each to the next. */
enum layout { SOURCE, SOURCE_CELLS, DESTINATION_CELLS, DESTINATION };

/* The part of the nest that the blocks divide, with that axis made two. */
struct bulk {
    struct rsd_nest nest;
    uint64_t blocks[2];
};

static void find_bulk(struct bulk *bulk, struct rsd_nest *remainder,
                      const struct rsd_permutation *permutation)
{
    const struct rsd_split split = permutation->split;
    const struct rsd_nest *const whole = permutation->nest;

    rsd_nest_assign(&bulk->nest, whole);
    remainder->count = 0;
    if (split.axis > 0)
        rsd_nest_split(&bulk->nest, remainder, split.axis, split.extent);
    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
        const uint64_t block = split.blocks[side], up_to_split = 2 * rsd_bit(split.axis) - 1;
        bulk->blocks[side] =
            split.axis > 0 ? (block & up_to_split) | (block & ~up_to_split) << 1 : block;
        for (int k = 1; split.axis > 0 && k < whole->count; k++)
            if (block & rsd_bit(k) && rsd_abs(rsd_stride(&whole->axes[k], side)) >
                                          rsd_abs(rsd_stride(&whole->axes[split.axis], side)))
                bulk->blocks[side] |= rsd_bit(split.axis + 1);
    }
}

/* Sets one side of `step` to a layout of the bulk, which is dense on both of its own. */
static void lay_out(struct rsd_nest *step, enum rsd_side as, const struct bulk *bulk,
                    enum layout layout)
{
    const enum rsd_side side = layout <= SOURCE_CELLS ? RSD_SRC : RSD_DST;
    const uint64_t cell = bulk->blocks[RSD_SRC] & bulk->blocks[RSD_DST];
    /* The cell keeps the order of a side that it is all of, which saves that side's step. */
    const enum rsd_side cell_side = cell == bulk->blocks[RSD_DST] ? RSD_DST : RSD_SRC;
    const uint64_t groups[] = {layout == SOURCE || layout == DESTINATION ? 0 : cell, UINT64_MAX};
    uint64_t left = UINT64_MAX;
    int64_t size = 1;

    for (int group = 0; group < 2; left &= ~groups[group++]) {
        const enum rsd_side model = group == 0 ? cell_side : side;
        uint8_t order[RSD_MAX_AXES];
        rsd_nest_order(order, &bulk->nest, model);
        for (int i = 0; i < step->count; i++) {
            const struct rsd_axis *const axis = &bulk->nest.axes[order[i]];
            if (!(groups[group] & left & rsd_bit(order[i])))
                continue;
            *rsd_stride_in(&step->axes[order[i]], as) = rsd_stride(axis, model) < 0 ? -size : size;
            size *= axis->extent;
        }
    }
}

/* Returns false if the step changes nothing. */
static bool describe_step(struct rsd_nest *step, const struct bulk *bulk, enum layout from)
{
    rsd_nest_assign(step, &bulk->nest);
    lay_out(step, RSD_SRC, bulk, from);
    lay_out(step, RSD_DST, bulk, (enum layout)(from + 1));
    rsd_nest_sort(step);
    rsd_nest_ascend(step);
    rsd_nest_merge(step);
    rsd_nest_start_low(step);
    return step->count > 1;
}

/* Apart, so that the steps do not pay for its frame. */
__attribute__((noinline)) static void measure_scratch(struct rsd_permutation *permutation,
                                                      const restride_options *options)
{
    const int64_t total = rsd_nest_units(permutation->nest);
    int64_t most = rsd_shift_scratch(options);
    struct rsd_tiles tiles;
    struct rsd_nest step;
    struct bulk bulk;

    find_bulk(&bulk, &step, permutation);
    permutation->remainder_bytes = rsd_round_up(total - rsd_nest_units(&bulk.nest), RSD_LINE);
    for (enum layout from = SOURCE; from < DESTINATION; from++) {
        if (!describe_step(&step, &bulk, from))
            continue;
        const int64_t cell = step.axes[0].extent,
                      room = total / MEMORY_SHARE - permutation->remainder_bytes;
        if (from == SOURCE_CELLS)
            most = rsd_max(most, rsd_cycles_scratch(cell, rsd_nest_units(&step) / cell));
        else if (rsd_plan_tiles(&tiles, &step, options))
            most = rsd_max(most, tiles.bytes * rsd_tile_parts(&tiles, room, options));
    }
    permutation->scratch_bytes = permutation->remainder_bytes + most;
}

bool rsd_plan_permutation(struct rsd_permutation *permutation, const struct rsd_nest *nest,
                          const restride_options *options)
{
    const int64_t cached = rsd_options_target(options).tuning->thread_share * 3 / 4;

    permutation->nest = nest;
    if (!rsd_is_dense(nest, nest->count, RSD_SRC) || !rsd_is_dense(nest, nest->count, RSD_DST) ||
        !rsd_choose_split(&permutation->split, nest, cached,
                          rsd_max(rsd_nest_units(nest) / MEMORY_SHARE, cached)))
        return false;
    measure_scratch(permutation, options);
    return true;
}

/* Closes the gaps that the remainder left in the source, or opens those for it in the destination.
 */
__attribute__((noinline)) static void shift_bulk(char *low, const struct bulk *bulk,
                                                 enum rsd_side side, char *scratch,
                                                 const restride_options *options)
{
    struct rsd_nest nest;

    rsd_nest_assign(&nest, &bulk->nest);
    rsd_nest_pack(&nest, side == RSD_SRC ? RSD_DST : RSD_SRC, side);
    rsd_nest_sort(&nest);
    rsd_nest_ascend(&nest);
    rsd_nest_merge(&nest);
    if (nest.count > 1 || nest.origin.src != nest.origin.dst)
        rsd_shift(low, low, &(struct rsd_shift){.nest = &nest, .goes_backwards = side == RSD_DST},
                  scratch, options);
}

/* Between one side of the remainder and its buffer. */
__attribute__((noinline)) static void move_remainder(char *dst, const char *src,
                                                     const struct rsd_nest *remainder,
                                                     enum rsd_side buffer,
                                                     const restride_options *options)
{
    struct rsd_nest nest;

    rsd_nest_assign(&nest, remainder);
    rsd_nest_make_dense(&nest, buffer, 1);
    rsd_copy_nest(dst, src, &nest, options);
}

__attribute__((noinline)) static int take_steps(char *low, const struct bulk *bulk, char *scratch,
                                                int64_t scratch_bytes,
                                                const restride_options *options)
{
    struct rsd_tiles tiles;
    struct rsd_nest step;
    int64_t threads = 1;

    for (enum layout from = SOURCE; from < DESTINATION; from++) {
        if (!describe_step(&step, bulk, from))
            continue;
        if (from == SOURCE_CELLS) {
            rsd_follow_cycles(low, &step, scratch);
            continue;
        }
        const bool has_tiles = rsd_plan_tiles(&tiles, &step, options);
        RSD_CHECK(has_tiles && tiles.bytes <= scratch_bytes);
        if (has_tiles)
            threads = rsd_max(
                threads, rsd_rotate_tiles(low, &tiles, scratch,
                                          rsd_tile_parts(&tiles, scratch_bytes, options), options));
    }
    return (int)threads;
}

int rsd_permute(char *low, const struct rsd_permutation *permutation, char *scratch,
                const restride_options *options)
{
    char *const buffer = scratch + permutation->remainder_bytes;
    struct rsd_nest remainder;
    struct bulk bulk;

    find_bulk(&bulk, &remainder, permutation);
    if (remainder.count > 0) {
        move_remainder(scratch, low, &remainder, RSD_DST, options);
        shift_bulk(low, &bulk, RSD_SRC, buffer, options);
    }
    const int threads = take_steps(
        low, &bulk, buffer, permutation->scratch_bytes - permutation->remainder_bytes, options);
    if (remainder.count > 0) {
        shift_bulk(low, &bulk, RSD_DST, buffer, options);
        move_remainder(low, scratch, &remainder, RSD_SRC, options);
    }
    return threads;
}
