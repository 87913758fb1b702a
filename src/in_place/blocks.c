#include "src/in_place/blocks.h"

#include "src/base/arithmetic.h"
#include "src/in_place/cycles.h"

/* Costs are rough times for a byte, and only their ratios matter. */
enum {
    BLOCK_COST = 100,
    UNCACHED_BLOCK_COST = 200,
    SHIFT_COST = 70,
    SCATTERED_CELL_COST = 60000, /* for each, beyond its bytes */
    LONG_CELL = 4096
};

struct search {
    const struct rsd_nest *nest;
    int64_t cached_bytes, most_bytes;
    int slowest[2]; /* of each side's axes */
    struct rsd_blocking best;
    int64_t least;
};

static int64_t bytes_of(uint64_t axes, const struct rsd_nest *nest)
{
    int64_t bytes = 1;

    for (; axes; axes &= axes - 1)
        bytes *= nest->axes[__builtin_ctzll(axes)].extent;
    return bytes;
}

/* `is_last` says for each side whether the blocking's axis is the last of its block. */
static void consider(struct search *search, struct rsd_blocking blocking, const bool *is_last)
{
    const struct rsd_nest *const nest = search->nest;
    const int64_t whole = nest->axes[blocking.axis].extent, total = rsd_nest_units(nest);
    const int64_t cell = bytes_of(blocking.blocks[RSD_SRC] & blocking.blocks[RSD_DST], nest) /
                         whole * blocking.extent;
    const int64_t remainder = total / whole * (whole % blocking.extent);
    int64_t cost = SCATTERED_CELL_COST / cell, buffer = rsd_cycles_scratch(cell, total / cell);

    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
        const int64_t block = bytes_of(blocking.blocks[side], nest) / whole *
                              (is_last[side] ? blocking.extent : whole);
        if (block > nest->axes[0].extent)
            buffer = rsd_max(buffer, block);
        if (block > cell)
            cost += block > search->cached_bytes ? UNCACHED_BLOCK_COST : BLOCK_COST;
        if (remainder > 0 && search->slowest[side] != blocking.axis)
            cost += SHIFT_COST;
    }
    if (buffer + remainder <= search->most_bytes && cost < search->least) {
        search->best = blocking;
        search->least = cost;
    }
}

/* Tries all short extents of the blocking's axis, and longer ones in steps. */
static void consider_extents(struct search *search, struct rsd_blocking blocking,
                             const bool *is_last)
{
    enum { ALL_TRIED = 512 };
    const int64_t whole = search->nest->axes[blocking.axis].extent;
    const int64_t rest =
        bytes_of(blocking.blocks[RSD_SRC] & blocking.blocks[RSD_DST], search->nest) / whole;

    for (blocking.extent = 2;
         blocking.extent <= whole / 2 && blocking.extent * rest <= 4L * LONG_CELL;
         blocking.extent += blocking.extent < ALL_TRIED ? 1 : RSD_LINE)
        consider(search, blocking, is_last);
}

bool rsd_choose_blocking(struct rsd_blocking *blocking, const struct rsd_nest *nest,
                         int64_t cached_bytes, int64_t most_bytes)
{
    uint8_t by_source[RSD_MAX_AXES];
    uint64_t src_block = 0;

    rsd_nest_order(by_source, nest, RSD_SRC);
    struct search search = {nest,        cached_bytes,
                            most_bytes,  {by_source[nest->count - 1], nest->count - 1},
                            {{0}, 0, 0}, INT64_MAX};
    for (int i = 0; i < nest->count; i++) {
        const int src_last = by_source[i];
        src_block |= rsd_bit(src_last);
        for (int dst_last = 0; dst_last < nest->count; dst_last++) {
            const struct rsd_blocking whole = {
                {src_block, 2 * rsd_bit(dst_last) - 1}, 0, nest->axes[0].extent};
            const int lasts[] = {src_last, dst_last};
            consider(&search, whole, (const bool[]){false, false});
            for (int j = 0; j < (src_last == dst_last ? 1 : 2); j++) {
                struct rsd_blocking cut = whole;
                cut.axis = lasts[j];
                if (cut.axis > 0 && cut.blocks[RSD_SRC] & cut.blocks[RSD_DST] & rsd_bit(cut.axis))
                    consider_extents(&search, cut,
                                     (const bool[]){cut.axis == src_last, cut.axis == dst_last});
            }
        }
    }
    *blocking = search.best;
    return search.least < INT64_MAX;
}
