#include "src/packed/tiles.h"

#include "kernels/convert/float_modes.h"
#include "src/base/arithmetic.h"
#include "src/base/check.h"
#include "src/loops/walk.h"
#include "src/packed/halves.h"
#include "src/problem/elements.h"
#include "src/run/copy.h"
#include "src/schedule/box.h"

enum {
    BUFFER_BYTES = 12 << 10, /* two of them share L1, and the stack, with the engine's stage */
    DIRECT_RUN = 64          /* a shorter run is converted in a buffer */
};

/* A tile on its way. The source side of `box` says where its elements are, from `data`. */
struct tile {
    const struct rsd_packed_job *job;
    struct rsd_nest box;
    int64_t first; /* how many elements of the transfer come before it */
    const char *data;
    char *buffers[2];
};

static char *spare_buffer(const struct tile *tile)
{
    return tile->buffers[tile->data == tile->buffers[0]];
}

/* How many elements lie side by side there, in the order of the axes. */
static int64_t leading_run(const struct rsd_nest *box, enum rsd_side side)
{
    int64_t run = 1;

    for (int k = 0; k < box->count; k++) {
        if (box->axes[k].extent > 1 &&
            rsd_stride(&box->axes[k], side) != run * rsd_stride(box->axes, side))
            break;
        run *= box->axes[k].extent;
    }
    return run;
}

/* To the tile's destination, or else to a buffer, densely and in the destination's order. */
static void move(struct tile *tile, char *buffer)
{
    struct rsd_nest bytes;

    rsd_nest_assign(&bytes, &tile->box);
    bytes.axes[0] = (struct rsd_axis){rsd_cell_bytes(&bytes, RSD_SRC), 1, 1};
    if (buffer)
        rsd_nest_make_dense(&bytes, RSD_DST, 1);
    rsd_copy_nest(buffer ? buffer : tile->job->dst_data, tile->data, &bytes, tile->job->options);
    rsd_nest_make_dense(&tile->box, RSD_SRC, tile->box.axes[0].src);
    tile->data = buffer;
}

/* Lists the runs to convert. Their source side counts elements: of the whole transfer, if the
 * conversion needs to know their positions. */
static void list_runs(struct rsd_nest *runs, const struct tile *tile, bool is_direct)
{
    const struct rsd_transfer *const transfer = tile->job->transfer;
    const struct rsd_nest *const counted =
        transfer->conversion->dim >= 0 ? &transfer->nest : &tile->box;
    int64_t elements = 1;

    runs->count = 0;
    runs->origin = (struct rsd_offset){tile->first, tile->box.origin.dst};
    for (int k = 0; k < counted->count; elements *= counted->axes[k++].extent)
        if (k == 0 || tile->box.axes[k].extent > 1)
            runs->axes[runs->count++] =
                (struct rsd_axis){tile->box.axes[k].extent, elements, tile->box.axes[k].dst};
    if (!is_direct)
        rsd_nest_make_dense(runs, RSD_DST, tile->box.axes[0].dst);
    rsd_nest_merge(runs);
}

/* From a dense source, to the tile's destination or else to a buffer. */
static void convert(struct tile *tile, char *buffer)
{
    const struct rsd_transfer *const transfer = tile->job->transfer;
    const struct rsd_conversion *const conversion = transfer->conversion;
    char *const out = buffer ? buffer : tile->job->dst_data;
    const char *const in = tile->data + tile->box.origin.src;
    struct rsd_nest runs;

    list_runs(&runs, tile, !buffer);

    const int64_t length = runs.axes[0].extent, count = rsd_nest_units(&runs) / length;
    const uint64_t theirs = rsd_use_default_float_modes();
    for (int64_t run = 0; run < count; run++) {
        const struct rsd_offset at = rsd_offset_of(runs.axes + 1, runs.count - 1, run);
        const struct rsd_position position =
            rsd_position_of(conversion, &transfer->start, runs.origin.src + at.src);
        conversion->apply(conversion, out + (runs.origin.dst + at.dst),
                          in + run * length * (int64_t)conversion->src_size, length, &position);
    }
    rsd_restore_float_modes(theirs);
    rsd_nest_make_dense(&tile->box, RSD_SRC, tile->box.axes[0].dst);
    tile->data = buffer;
}

static void run_tile(struct tile *tile)
{
    const struct rsd_packed_job *const job = tile->job;
    const struct rsd_converters *const kernels = rsd_converters_for(job->options);
    const bool packs = job->transfer->is_packed[RSD_DST];

    tile->data = job->src_data;
    if (job->transfer->is_packed[RSD_SRC]) {
        rsd_unpack_box(tile->buffers[0], tile->data, &tile->box, kernels);
        tile->data = tile->buffers[0];
    }
    if ((packs || job->transfer->conversion) &&
        leading_run(&tile->box, RSD_SRC) < rsd_nest_units(&tile->box))
        move(tile, spare_buffer(tile));
    if (job->transfer->conversion) {
        const bool is_direct = !packs && leading_run(&tile->box, RSD_DST) >= DIRECT_RUN;
        convert(tile, is_direct ? NULL : spare_buffer(tile));
        if (is_direct)
            return;
    }
    if (packs)
        rsd_pack_box(job->dst_data, tile->data, &tile->box, kernels);
    else
        move(tile, NULL);
}

static void choose_tile(int64_t *steps, const struct rsd_transfer *transfer)
{
    const struct rsd_nest *const nest = &transfer->nest;
    const struct rsd_axis unit = nest->axes[0];
    int64_t room = BUFFER_BYTES / rsd_max(unit.src, unit.dst);

    rsd_unit_box(steps, RSD_MAX_AXES);
    if (transfer->ordered) { /* only whole rows keep the index order */
        for (int k = 0; k < nest->count; k++) {
            steps[k] = rsd_max(rsd_min(nest->axes[k].extent, room), 1);
            room /= nest->axes[k].extent;
        }
        return;
    }
    for (int64_t run = 2L * RSD_LANE; run <= 2L * RSD_LINE; run *= 2) {
        rsd_grow_box(steps, nest, RSD_DST, run * unit.dst, room);
        rsd_grow_box(steps, nest, RSD_SRC, run * unit.src, room);
    }
    rsd_grow_box(steps, nest, RSD_DST, room * unit.dst, room);
}

static void find_tile(struct tile *tile, const int64_t *steps, int64_t number)
{
    const struct rsd_nest *const nest = &tile->job->transfer->nest;
    int64_t elements = 1;

    RSD_CHECK(nest->count > 0);
    tile->box.count = nest->count;
    tile->box.origin = rsd_first_element(tile->job->transfer);
    tile->first = 0;
    for (int k = 0; k < nest->count; k++) {
        const struct rsd_axis axis = nest->axes[k];
        const int64_t tiles = rsd_divide_up(axis.extent, steps[k]);
        const int64_t index = number % tiles * steps[k];
        tile->box.axes[k] =
            (struct rsd_axis){rsd_min(steps[k], axis.extent - index), axis.src, axis.dst};
        tile->box.origin.src += index * axis.src;
        tile->box.origin.dst += index * axis.dst;
        tile->first += index * elements;
        elements *= axis.extent;
        number /= tiles;
    }
}

void rsd_run_packed_tiles(const void *job, int part, int parts)
{
    _Alignas(RSD_LINE) char buffers[2][BUFFER_BYTES];
    struct tile tile;
    int64_t steps[RSD_MAX_AXES], tiles = 1;

    tile.job = job;
    tile.buffers[0] = buffers[0];
    tile.buffers[1] = buffers[1];

    const struct rsd_transfer *const transfer = tile.job->transfer;
    if (transfer->ordered && part > 0)
        return;
    choose_tile(steps, transfer);
    for (int k = 0; k < transfer->nest.count; k++)
        tiles *= rsd_divide_up(transfer->nest.axes[k].extent, steps[k]);

    const int64_t end = transfer->ordered ? tiles : rsd_share(tiles, part + 1, parts);
    for (int64_t number = rsd_share(tiles, part, parts); number < end; number++) {
        find_tile(&tile, steps, number);
        run_tile(&tile);
    }
}
