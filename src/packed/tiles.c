#include "kernels/convert/float_modes.h"
#include "src/base/arithmetic.h"
#include "src/packed/packed.h"
#include "src/packed/runs.h"
#include "src/plan/copy_nest.h"
#include "src/schedule/box.h"

enum {
    BUFFER_BYTES = 12 << 10, /* two of them share L1 with a schedule's stage */
    DIRECT_RUN = 64          /* a shorter run is converted in a buffer */
};

struct tiles {
    struct rsd_node node;
    struct rsd_ports ports;
    const struct rsd_element *element; /* or NULL */
    bool is_packed[2];
    int64_t count;
    const int64_t *steps; /* a tile's extent on each axis */
    int axis_count;
    struct rsd_axis axes[];
};

/* A tile on its way. The source side of `box` says where its elements are, from `data`. */
struct tile {
    const struct tiles *tiles;
    const struct rsd_problem *problem;
    char *dst;
    int64_t position; /* of the port */
    struct rsd_nest box;
    int64_t first; /* how many elements of the move come before it */
    const char *data;
    char *buffers[2];
};

/* The two buffers are the end of the thread's, whose start may hold a band. */
static int64_t buffer_bytes(const struct rsd_ports *ports)
{
    return ports->operands[RSD_SRC] == RSD_BUFFER || ports->operands[RSD_DST] == RSD_BUFFER
               ? RSD_UNPACKING_BYTES / 2
               : BUFFER_BYTES;
}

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
static void rearrange(struct tile *tile, char *buffer)
{
    struct rsd_nest bytes;

    rsd_nest_assign(&bytes, &tile->box);
    bytes.axes[0] = (struct rsd_axis){rsd_cell_bytes(&bytes, RSD_SRC), 1, 1};
    if (buffer)
        rsd_nest_make_dense(&bytes, RSD_DST, 1);
    rsd_copy_nest(buffer ? buffer : tile->dst, tile->data, &bytes, tile->problem->options);
    rsd_nest_make_dense(&tile->box, RSD_SRC, tile->box.axes[0].src);
    tile->data = buffer;
}

/* Lists the runs to convert. Their source side counts elements: of the whole move, if the
 * conversion needs to know their positions. */
static void list_runs(struct rsd_nest *runs, const struct tile *tile, bool is_direct)
{
    const struct rsd_axis *const counted =
        tile->problem->conversion->dim >= 0 ? tile->tiles->axes : tile->box.axes;
    int64_t elements = 1;

    runs->count = 0;
    runs->origin = (struct rsd_offset){tile->first, tile->box.origin.dst};
    for (int k = 0; k < tile->box.count; elements *= counted[k++].extent)
        if (k == 0 || tile->box.axes[k].extent > 1)
            runs->axes[runs->count++] =
                (struct rsd_axis){tile->box.axes[k].extent, elements, tile->box.axes[k].dst};
    if (!is_direct)
        rsd_nest_make_dense(runs, RSD_DST, (int64_t)tile->problem->conversion->dst_size);
    rsd_nest_merge(runs);
}

/* From a dense source, to the tile's destination or else to a buffer. */
static void convert(struct tile *tile, char *buffer)
{
    const struct rsd_conversion *const conversion = tile->problem->conversion;
    char *const out = buffer ? buffer : tile->dst;
    const char *const in = tile->data + tile->box.origin.src;
    struct rsd_nest runs;

    list_runs(&runs, tile, !buffer);

    const int64_t length = runs.axes[0].extent, count = rsd_nest_units(&runs) / length;
    const uint64_t theirs = rsd_use_default_float_modes();
    for (int64_t run = 0; run < count; run++) {
        const struct rsd_offset at = rsd_offset_of(runs.axes + 1, runs.count - 1, run);
        rsd_convert_run(conversion, &tile->tiles->element->positions, tile->position,
                        out + (runs.origin.dst + at.dst),
                        in + run * length * (int64_t)conversion->src_size, runs.origin.src + at.src,
                        length);
    }
    rsd_restore_float_modes(theirs);
    rsd_nest_make_dense(&tile->box, RSD_SRC, (int64_t)conversion->dst_size);
    tile->data = buffer;
}

static struct rsd_packing packing_of(const struct tile *tile, enum rsd_side side)
{
    const struct rsd_conversion *const conversion = tile->problem->conversion;
    struct rsd_packing packing = {rsd_sets[rsd_options_isa(tile->problem->options)]->halves,
                                  .size = 1};

    if (rsd_has_fields(conversion, side)) {
        packing.move_fields = conversion->move_fields;
        packing.field = conversion->fields[side];
        packing.size = (int)rsd_elem_size(tile->problem, side);
    }
    return packing;
}

static void run_tile(struct tile *tile)
{
    const struct rsd_packing packings[] = {packing_of(tile, RSD_SRC), packing_of(tile, RSD_DST)};
    const bool packs = tile->tiles->is_packed[RSD_DST], converts = tile->tiles->element;

    if (tile->tiles->is_packed[RSD_SRC]) {
        rsd_unpack_box(tile->buffers[0], tile->data, &tile->box, &packings[RSD_SRC]);
        tile->data = tile->buffers[0];
    }
    if ((packs || converts) && leading_run(&tile->box, RSD_SRC) < rsd_nest_units(&tile->box))
        rearrange(tile, spare_buffer(tile));
    if (converts) {
        const bool is_direct = !packs && leading_run(&tile->box, RSD_DST) >= DIRECT_RUN;
        convert(tile, is_direct ? NULL : spare_buffer(tile));
        if (is_direct)
            return;
    }
    if (packs)
        rsd_pack_box(tile->dst, tile->data, &tile->box, &packings[RSD_DST]);
    else
        rearrange(tile, NULL);
}

static void find_tile(struct tile *tile, struct rsd_point origin, int64_t number)
{
    const struct tiles *const tiles = tile->tiles;
    int64_t elements = 1;

    RSD_CHECK(tiles->axis_count > 0);
    tile->box.count = tiles->axis_count;
    tile->box.origin = (struct rsd_offset){origin.src, origin.dst};
    tile->first = 0;
    for (int k = 0; k < tiles->axis_count; k++) {
        const struct rsd_axis axis = tiles->axes[k];
        const int64_t count = rsd_divide_up(axis.extent, tiles->steps[k]);
        const int64_t index = number % count * tiles->steps[k];
        tile->box.axes[k] =
            (struct rsd_axis){rsd_min(tiles->steps[k], axis.extent - index), axis.src, axis.dst};
        tile->box.origin.src += index * axis.src;
        tile->box.origin.dst += index * axis.dst;
        tile->first += index * elements;
        elements *= axis.extent;
        number /= count;
    }
}

static void run_tiles(const struct rsd_node *node, struct rsd_context *context,
                      struct rsd_part part)
{
    const struct tiles *const tiles = (const struct tiles *)node;
    const struct rsd_point origin = rsd_point_of(&tiles->ports, context);
    const int64_t end = rsd_share(tiles->count, part.index + 1, part.count);
    struct tile tile;

    tile.tiles = tiles;
    tile.problem = context->problem;
    tile.dst = rsd_port_base(&tiles->ports, RSD_DST, context);
    tile.position = origin.position;
    tile.buffers[0] = context->bases[RSD_DST][RSD_BASE_OF(RSD_BUFFER)] + RSD_BUFFER_BYTES -
                      2 * buffer_bytes(&tiles->ports);
    tile.buffers[1] = tile.buffers[0] + buffer_bytes(&tiles->ports);
    for (int64_t number = rsd_share(tiles->count, part.index, part.count); number < end; number++) {
        find_tile(&tile, origin, number);
        tile.data = rsd_port_base(&tiles->ports, RSD_SRC, context);
        run_tile(&tile);
    }
}

static void name_tiles(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    (void)node;
    rsd_add_kernel_name(names, "unpacked_tiles");
}

/* The most bytes that an element has in a buffer. */
static int64_t widest_size(const struct rsd_move *move)
{
    int64_t widest = 1;

    for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++)
        widest = rsd_max(widest, move->units_in_a_byte[side] == 8
                                     ? (int64_t)sizeof(uint32_t)
                                     : rsd_stride(move->transfer.nest.axes, side));
    return widest;
}

static void choose_tile(int64_t *steps, const struct rsd_transfer *transfer, int64_t room)
{
    const struct rsd_nest *const nest = &transfer->nest;
    const struct rsd_axis unit = nest->axes[0];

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

struct rsd_node *rsd_build_unpacked_tiles(struct rsd_builder *builder, const struct rsd_move *move)
{
    static const struct rsd_node_type type = {run_tiles, name_tiles, NULL};
    const struct rsd_nest *const nest = &move->transfer.nest;
    const size_t count = (size_t)nest->count;
    struct tiles *const tiles =
        rsd_build_node(builder, &type, sizeof *tiles + count * sizeof *tiles->axes,
                       rsd_nest_units(nest) * widest_size(move), !move->transfer.ordered);
    int64_t steps[RSD_MAX_AXES];

    if (!tiles)
        return NULL;
    choose_tile(steps, &move->transfer, buffer_bytes(&move->ports) / widest_size(move));
    /* No two tiles write fields of one byte. */
    for (int k = 0; k < nest->count && move->units_in_a_byte[RSD_DST] == 8; k++)
        if (nest->axes[k].dst % 8 != 0 && steps[k] < nest->axes[k].extent)
            steps[k] &= -8;
    builder->plan->wants_buffer = true;
    tiles->ports = move->ports;
    tiles->ports.origin.src += nest->origin.src;
    tiles->ports.origin.dst += nest->origin.dst;
    tiles->element = rsd_build_element(builder, move);
    tiles->is_packed[RSD_SRC] = move->units_in_a_byte[RSD_SRC] > 1;
    tiles->is_packed[RSD_DST] = move->units_in_a_byte[RSD_DST] > 1;
    tiles->steps = rsd_build_copy(builder, steps, count * sizeof *steps);
    tiles->axis_count = nest->count;
    tiles->count = 1;
    for (int k = 0; k < nest->count; k++) {
        tiles->axes[k] = nest->axes[k];
        tiles->count *= rsd_divide_up(nest->axes[k].extent, steps[k]);
    }
    return &tiles->node;
}
