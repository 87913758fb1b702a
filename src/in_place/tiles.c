#include "src/in_place/tiles.h"

#include <string.h>

#include "src/base/arithmetic.h"
#include "src/run/copy.h"
#include "src/run/threads.h"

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
static int find_partners(struct rsd_tiles *tiles)
{
    const struct rsd_nest *const nest = tiles->nest;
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

static int64_t middle_of(const struct rsd_tile_axis *axis, int64_t extent)
{
    return extent - axis->count / 2 * 2 * axis->step;
}

/* Returns the longest tile. */
static int64_t cut_axis(struct rsd_tile_axis *axis, int64_t extent, int64_t most, int64_t stride)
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

int64_t rsd_most_tile_bytes(const restride_options *options)
{
    return rsd_min(2 * rsd_options_target(options).tuning->thread_share, 1 << 20);
}

bool rsd_plan_tiles(struct rsd_tiles *tiles, const struct rsd_nest *nest,
                    const restride_options *options)
{
    tiles->nest = nest;
    tiles->bytes = tiles->count = 1;

    const int inner = find_partners(tiles);
    /* A tile of a flip is one run, and may as well fit L1. That of a transpose needs long rows. */
    const int64_t flipped = rsd_options_target(options).tuning->near_panel;
    const int64_t transposed = rsd_most_tile_bytes(options) / 4;

    if (!rsd_is_dense(nest, inner, RSD_SRC) || !rsd_is_dense(nest, inner, RSD_DST))
        return false;
    for (int k = 0; k < nest->count; k++) {
        struct rsd_tile_axis *const axis = &tiles->axes[k];
        const int64_t extent = nest->axes[k].extent;
        int64_t most = axis->partner == k ? rsd_min(flipped, transposed) / tiles->bytes
                                          : square_root(transposed / tiles->bytes);
        if (axis->partner < k)
            continue;
        if (k < inner && inner > 1)
            most = extent;

        const int64_t longest = cut_axis(axis, extent, rsd_max(most, 1), nest->axes[k].dst);
        tiles->axes[axis->partner] = (struct rsd_tile_axis){k, axis->step, axis->count};
        tiles->bytes *= axis->partner == k ? longest : longest * longest;
        tiles->count *= axis->partner == k ? axis->count : axis->count * axis->count;
    }
    tiles->bytes = rsd_round_up(tiles->bytes, RSD_LINE);
    return true;
}

int rsd_tile_parts(const struct rsd_tiles *tiles, int64_t scratch_bytes,
                   const restride_options *options)
{
    const int64_t worth =
        rsd_nest_units(tiles->nest) / rsd_options_target(options).tuning->thread_share;
    const int64_t parts = rsd_min(worth, scratch_bytes / tiles->bytes);

    if (parts <= 1 || options->max_threads == 1)
        return 1;
    return (int)rsd_min(rsd_min(parts, rsd_available_threads()),
                        options->max_threads > 0 ? options->max_threads : parts);
}

/* A tile has an index on each axis. This moves on to the one where its source is. */
static void go_to_source(int64_t *tile, const struct rsd_tiles *tiles)
{
    for (int k = 0; k < tiles->nest->count; k++)
        if (tiles->nest->axes[k].src < 0)
            tile[k] = tiles->axes[k].count - 1 - tile[k];
    for (int k = 0; k < tiles->nest->count; k++) {
        const int partner = tiles->axes[k].partner;
        const int64_t index = tile[k];
        if (partner > k) {
            tile[k] = tile[partner];
            tile[partner] = index;
        }
    }
}

static int64_t number_of(const int64_t *tile, const struct rsd_tiles *tiles)
{
    int64_t number = 0;

    for (int k = tiles->nest->count - 1; k >= 0; k--)
        number = number * tiles->axes[k].count + tile[k];
    return number;
}

static void nest_of_tile(struct rsd_nest *nest, const int64_t *tile, const struct rsd_tiles *tiles)
{
    rsd_nest_assign(nest, tiles->nest);
    for (int k = 0; k < nest->count; k++) {
        const struct rsd_tile_axis *const cut = &tiles->axes[k];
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
    const struct rsd_tiles *tiles;
    char *scratch;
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
    const struct rsd_tiles *const tiles = job->tiles;
    int64_t tile[RSD_MAX_AXES] = {0}, last[RSD_MAX_AXES], number = first;
    int length = 0;

    for (int k = 0; k < tiles->nest->count; number /= tiles->axes[k++].count)
        tile[k] = number % tiles->axes[k].count;
    do {
        memcpy(last, tile, (size_t)tiles->nest->count * sizeof *tile);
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
static void rotate_share(const void *context, int part, int parts)
{
    const struct job *const job = context;

    for (int64_t first = part; first < job->tiles->count; first += parts)
        rotate_cycle(first, job->scratch + part * job->tiles->bytes, job);
}

int rsd_rotate_tiles(char *low, const struct rsd_tiles *tiles, char *scratch, int parts,
                     const restride_options *options)
{
    return rsd_run_on_threads(parts, options->max_threads, rotate_share,
                              &(struct job){low, tiles, scratch, options});
}
