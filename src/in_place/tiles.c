#include "src/in_place/tiles.h"

#include <string.h>

#include "src/base/arithmetic.h"
#include "src/plan/copy_nest.h"

struct tiles {
    struct rsd_node node;
    struct rsd_nest nest;
    int64_t low, scratch_at;
    int64_t bytes; /* of the largest, in whole lines */
    int64_t count;
    struct tile_axis {
        int partner;   /* the axis that has this one's source stride in the destination */
        int64_t step;  /* from either end, so that a flip maps tiles to tiles */
        int64_t count; /* with a tile in the middle for what is left, if anything is */
    } axes[RSD_MAX_AXES];
};

/* Or 0, if there is none. */
static int partner_of(const struct rsd_nest *nest, int k)
{
    for (int p = 1; p < nest->count; p++)
        if (nest->axes[p].dst == rsd_abs(nest->axes[k].src) &&
            nest->axes[p].extent == nest->axes[k].extent)
            return p;
    return 0;
}

/* Pairs the axes, and returns how many come before those that all have a partner. */
static int find_partners(struct tiles *tiles)
{
    const struct rsd_nest *const nest = &tiles->nest;
    int inner = 1;

    for (int k = 1; k < nest->count; k++) {
        const int partner = tiles->axes[k].partner = partner_of(nest, k);
        if (partner == 0 || partner_of(nest, partner) != k)
            inner = k + 1;
    }
    for (int k = inner; k < nest->count; k++)
        if (tiles->axes[k].partner < inner)
            inner = k + 1;
    for (int k = 0; k < inner; k++)
        tiles->axes[k].partner = k;
    return inner;
}

static int64_t middle_of(const struct tile_axis *axis, int64_t extent)
{
    return extent - axis->count / 2 * 2 * axis->step;
}

/* Returns the longest tile. */
static int64_t cut_axis(struct tile_axis *axis, int64_t extent, int64_t most, int64_t stride)
{
    const int64_t bits = stride | RSD_LINE, in_lines = RSD_LINE / (bits & -bits);

    /* Rows of an odd number of lines suit the kernels, and use all sets of the caches. */
    axis->step = most >= extent        ? extent
                 : most < 2 * in_lines ? most
                                       : ((most / in_lines - 1) | 1) * in_lines;
    axis->count = extent / (2 * axis->step) * 2 + (extent % (2 * axis->step) != 0);
    return rsd_max(axis->step, middle_of(axis, extent));
}

static int64_t square_root(int64_t number)
{
    int64_t root = 1;

    while ((root + 1) * (root + 1) <= number)
        root++;
    return root;
}

int64_t rsd_most_tile_bytes(const struct rsd_tuning *tuning)
{
    return rsd_min(2 * tuning->thread_share, 1 << 20);
}

static bool cut_tiles(struct tiles *tiles, const struct rsd_nest *nest,
                      const struct rsd_tuning *tuning)
{
    rsd_nest_assign(&tiles->nest, nest);
    tiles->bytes = tiles->count = 1;

    const int inner = find_partners(tiles);
    /* A tile of a flip is one run, and may as well fit L1. That of a transpose needs long rows. */
    const int64_t flipped = tuning->near_panel;
    const int64_t transposed = rsd_most_tile_bytes(tuning) / 4;

    if (!rsd_is_dense(nest, inner, RSD_SRC) || !rsd_is_dense(nest, inner, RSD_DST))
        return false;
    for (int k = 0; k < nest->count; k++) {
        struct tile_axis *const axis = &tiles->axes[k];
        const int64_t extent = nest->axes[k].extent;
        int64_t most = axis->partner == k ? rsd_min(flipped, transposed) / tiles->bytes
                                          : square_root(transposed / tiles->bytes);
        if (axis->partner < k)
            continue;
        if (k < inner && inner > 1)
            most = extent;

        const int64_t longest = cut_axis(axis, extent, rsd_max(most, 1), nest->axes[k].dst);
        tiles->axes[axis->partner] = (struct tile_axis){k, axis->step, axis->count};
        tiles->bytes *= axis->partner == k ? longest : longest * longest;
        tiles->count *= axis->partner == k ? axis->count : axis->count * axis->count;
    }
    tiles->bytes = rsd_round_up(tiles->bytes, RSD_LINE);
    return true;
}

/* A tile has an index on each axis. This moves on to the one where its source is. */
static void go_to_source(int64_t *tile, const struct tiles *tiles)
{
    for (int k = 0; k < tiles->nest.count; k++)
        if (tiles->nest.axes[k].src < 0)
            tile[k] = tiles->axes[k].count - 1 - tile[k];
    for (int k = 0; k < tiles->nest.count; k++) {
        const int partner = tiles->axes[k].partner;
        const int64_t index = tile[k];
        if (partner > k) {
            tile[k] = tile[partner];
            tile[partner] = index;
        }
    }
}

static int64_t number_of(const int64_t *tile, const struct tiles *tiles)
{
    int64_t number = 0;

    for (int k = tiles->nest.count - 1; k >= 0; k--)
        number = number * tiles->axes[k].count + tile[k];
    return number;
}

static void nest_of_tile(struct rsd_nest *nest, const int64_t *tile, const struct tiles *tiles)
{
    rsd_nest_assign(nest, &tiles->nest);
    for (int k = 0; k < nest->count; k++) {
        const struct tile_axis *const cut = &tiles->axes[k];
        struct rsd_axis *const axis = &nest->axes[k];
        const int64_t start = tile[k] <= (cut->count - 1) / 2
                                  ? tile[k] * cut->step
                                  : axis->extent - (cut->count - tile[k]) * cut->step;
        axis->extent = 2 * tile[k] + 1 == cut->count ? middle_of(cut, axis->extent) : cut->step;
        nest->origin.src += start * axis->src;
        nest->origin.dst += start * axis->dst;
    }
}

struct job {
    char *low;
    const struct tiles *tiles;
    const restride_options *options;
};

/* The source of a tile goes to the buffer in its own order, which memory serves best. */
static void save_source(char *buffer, const int64_t *tile, const struct job *job)
{
    struct rsd_nest nest;

    nest_of_tile(&nest, tile, job->tiles);
    rsd_nest_pack(&nest, RSD_DST, RSD_SRC);
    rsd_copy_nest(buffer, job->low, &nest, job->options);
}

/* From its source, unless that was saved. */
static void write_tile(const char *saved, const int64_t *tile, const struct job *job)
{
    struct rsd_nest nest;

    nest_of_tile(&nest, tile, job->tiles);
    if (saved)
        rsd_nest_pack(&nest, RSD_SRC, RSD_SRC);
    rsd_copy_nest(job->low, saved ? saved : job->low, &nest, job->options);
}

/* Does nothing unless tile number `first` is the lowest of its cycle. */
static void rotate_cycle(int64_t first, char *buffer, const struct job *job)
{
    const struct tiles *const tiles = job->tiles;
    int64_t tile[RSD_MAX_AXES] = {0}, last[RSD_MAX_AXES], number = first;
    int length = 0;

    for (int k = 0; k < tiles->nest.count; number /= tiles->axes[k++].count)
        tile[k] = number % tiles->axes[k].count;
    do {
        memcpy(last, tile, (size_t)tiles->nest.count * sizeof *tile);
        go_to_source(tile, tiles);
        length++;
    } while ((number = number_of(tile, tiles)) > first);
    if (number < first)
        return;

    save_source(buffer, last, job);
    for (; length > 1; length--, go_to_source(tile, tiles))
        write_tile(NULL, tile, job);
    write_tile(buffer, tile, job);
}

/* The cycles start in the first half, so a share is every so many tiles. */
static void run_tiles(const struct rsd_node *node, struct rsd_context *context,
                      struct rsd_part part)
{
    const struct tiles *const tiles = (const struct tiles *)node;
    const struct job job = {rsd_base(context->problem, RSD_DST, 0) + tiles->low, tiles,
                            context->problem->options};
    char *const buffer = context->scratch + tiles->scratch_at + part.index * tiles->bytes;

    for (int64_t first = part.index; first < tiles->count; first += part.count)
        rotate_cycle(first, buffer, &job);
}

bool rsd_add_tile_phase(struct rsd_builder *builder, const struct rsd_nest *nest, int64_t low,
                        struct rsd_tile_room room)
{
    static const struct rsd_node_type type = {.run = run_tiles};
    struct tiles draft;

    if (!cut_tiles(&draft, nest, builder->target.tuning) || draft.bytes > room.for_one)
        return false;

    struct tiles *const tiles =
        rsd_build_node(builder, &type, sizeof *tiles, rsd_nest_units(nest), true);
    if (tiles) {
        draft.node = tiles->node;
        draft.node.parts = (int)rsd_max(rsd_min(draft.node.parts, room.for_all / draft.bytes), 1);
        draft.low = low;
        draft.scratch_at = room.start;
        *tiles = draft;
        rsd_add_phase(builder, &tiles->node, room.start, tiles->bytes);
    }
    return true;
}
