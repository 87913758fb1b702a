#include "src/in_place/permute.h"

#include "src/in_place/blocks.h"
#include "src/in_place/cycles.h"
#include "src/in_place/shift.h"
#include "src/in_place/tiles.h"
#include "src/in_place/worth.h"

/* The layouts that the bulk goes through. A step leads from each to the next. */
enum layout { SOURCE, SOURCE_CELLS, DESTINATION_CELLS, DESTINATION };

/* The part of the nest that the blocks divide, with that axis made two. */
struct bulk {
    struct rsd_nest nest;
    uint64_t blocks[2];
};

static void find_bulk(struct bulk *bulk, struct rsd_nest *remainder, const struct rsd_nest *whole,
                      struct rsd_blocking blocking)
{
    rsd_nest_assign(&bulk->nest, whole);
    remainder->count = 0;
    if (blocking.axis > 0)
        rsd_nest_split(&bulk->nest, remainder, blocking.axis, blocking.extent);
    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
        const uint64_t block = blocking.blocks[side], up_to_cut = 2 * rsd_bit(blocking.axis) - 1;
        bulk->blocks[side] =
            blocking.axis > 0 ? (block & up_to_cut) | (block & ~up_to_cut) << 1 : block;
        for (int k = 1; blocking.axis > 0 && k < whole->count; k++)
            if (block & rsd_bit(k) && rsd_abs(rsd_stride(&whole->axes[k], side)) >
                                          rsd_abs(rsd_stride(&whole->axes[blocking.axis], side)))
                bulk->blocks[side] |= rsd_bit(blocking.axis + 1);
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

/* What the phases of one permutation share. */
struct permutation {
    struct rsd_builder *builder;
    int64_t low;
    struct bulk bulk;
    struct rsd_nest remainder;
    int64_t remainder_bytes; /* it waits at the start of the scratch */
    int64_t room;            /* what is left of that */
};

/* Closes the gaps that the remainder left in the source, or opens those for it in the destination.
 */
static void shift_bulk(const struct permutation *p, enum rsd_side side)
{
    struct rsd_nest nest;

    rsd_nest_assign(&nest, &p->bulk.nest);
    rsd_nest_pack(&nest, rsd_opposite(side), side);
    rsd_nest_sort(&nest);
    rsd_nest_ascend(&nest);
    rsd_nest_merge(&nest);
    if (nest.count == 1 && nest.origin.src == nest.origin.dst)
        return;
    nest.origin.src += p->low;
    nest.origin.dst += p->low;
    rsd_add_phase(p->builder,
                  rsd_build_shift(p->builder, &nest, side == RSD_DST, NULL, p->remainder_bytes),
                  p->remainder_bytes + rsd_shift_scratch(p->builder->target.tuning), 0);
}

static void add_step(const struct permutation *p, enum layout from)
{
    struct rsd_nest step;

    if (!describe_step(&step, &p->bulk, from))
        return;
    if (from == SOURCE_CELLS) {
        rsd_add_cycle_phase(p->builder, &step, p->low, p->remainder_bytes);
        return;
    }

    const bool has_tiles = rsd_add_tile_phase(
        p->builder, &step, p->low, (struct rsd_tile_room){p->remainder_bytes, INT64_MAX, p->room});
    RSD_CHECK(has_tiles);
}

bool rsd_add_permutation_phases(struct rsd_builder *builder, const struct rsd_nest *nest,
                                int64_t low, int64_t distance)
{
    const int64_t cached = builder->target.tuning->thread_share * 3 / 4;
    const int64_t bytes = rsd_nest_units(nest);
    struct permutation p = {.builder = builder, .low = low};
    struct rsd_blocking blocking;

    if (!rsd_is_dense(nest, nest->count, RSD_SRC) || !rsd_is_dense(nest, nest->count, RSD_DST) ||
        !rsd_choose_blocking(&blocking, nest, cached, rsd_max(bytes / RSD_SCRATCH_SHARE, cached)))
        return false;
    find_bulk(&p.bulk, &p.remainder, nest, blocking);
    p.remainder_bytes = rsd_round_up(bytes - rsd_nest_units(&p.bulk.nest), RSD_LINE);
    p.room = bytes / RSD_SCRATCH_SHARE - p.remainder_bytes;

    if (p.remainder.count > 0) {
        rsd_add_parking_phase(builder, &p.remainder, RSD_SRC, low + distance, p.remainder_bytes);
        shift_bulk(&p, RSD_SRC);
    }
    for (enum layout from = SOURCE; from < DESTINATION; from++)
        add_step(&p, from);
    if (p.remainder.count > 0) {
        shift_bulk(&p, RSD_DST);
        rsd_add_parking_phase(builder, &p.remainder, RSD_DST, low, p.remainder_bytes);
    }
    return true;
}
