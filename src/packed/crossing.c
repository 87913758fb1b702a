#include "src/packed/packed.h"
#include "src/plan/copy_nest.h"

struct crossing {
    struct rsd_node node;
    struct rsd_ports ports; /* in halves */
    /* In bytes. Axis 1 is the two rows of a square, and the others count squares. */
    struct rsd_nest squares;
};

static void run_crossing(const struct rsd_node *node, struct rsd_context *context,
                         struct rsd_part part)
{
    const struct crossing *const crossing = (const struct crossing *)node;
    const restride_options *const options = context->problem->options;
    const struct rsd_half_kernels *const kernels = rsd_sets[rsd_options_isa(options)]->halves;
    const struct rsd_point at = rsd_point_of(&crossing->ports, context);
    char *const dst = rsd_port_base(&crossing->ports, RSD_DST, context) + at.dst / 2;
    const char *const src = rsd_port_base(&crossing->ports, RSD_SRC, context) + at.src / 2;
    struct rsd_nest squares;

    rsd_nest_assign(&squares, &crossing->squares);

    struct rsd_axis *const shared = &squares.axes[squares.count - 1];
    const int64_t first = rsd_share(shared->extent, part.index, part.count);
    shared->extent = rsd_share(shared->extent, part.index + 1, part.count) - first;
    squares.origin = (struct rsd_offset){first * shared->src, first * shared->dst};
    if (shared->extent == 0)
        return;
    rsd_copy_nest(dst, src, &squares, options);

    /* Backwards, since the last rows may still be in the cache. */
    const int64_t length = squares.axes[2].extent;
    for (int64_t row = rsd_nest_units(&squares) / (2 * length) - 1; row >= 0; row--) {
        char *const first_row = dst + (squares.origin.dst +
                                       rsd_offset_of(squares.axes + 3, squares.count - 3, row).dst);
        kernels->cross_halves(first_row, first_row + squares.axes[1].dst, length);
    }
}

static void name_crossing(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    (void)node;
    rsd_add_kernel_name(names, "transpose+cross_halves");
}

/* The axis along which the source pairs up, or 0. */
static int source_pairs_axis(const struct rsd_nest *nest)
{
    for (int k = 2; k < nest->count; k++)
        if (nest->axes[k].src == 1)
            return k;
    return 0;
}

static bool pairs_cross(const struct rsd_move *move, int across)
{
    const struct rsd_nest *const nest = &move->transfer.nest;

    /* Shorter rows are not worth a call to mend them. */
    if (move->transfer.conversion || move->transfer.ordered || !across ||
        nest->axes[0].extent > 1 || nest->axes[1].dst != 1 || nest->axes[1].extent < RSD_LINE)
        return false;

    int64_t bits = nest->axes[1].extent | nest->axes[across].extent;
    for (int k = 1; k < nest->count; k++)
        bits |= (k == across ? 0 : nest->axes[k].src) | (k == 1 ? 0 : nest->axes[k].dst);
    return bits % 2 == 0 && rsd_starts_a_byte(move, RSD_SRC) && rsd_starts_a_byte(move, RSD_DST);
}

struct rsd_node *rsd_build_crossing(struct rsd_builder *builder, const struct rsd_move *move)
{
    static const struct rsd_node_type type = {run_crossing, name_crossing, NULL};
    const struct rsd_nest *const nest = &move->transfer.nest;
    const int across = source_pairs_axis(nest);
    struct crossing *const crossing =
        pairs_cross(move, across)
            ? rsd_build_node(builder, &type, sizeof *crossing, rsd_move_bytes(move), true)
            : NULL;

    if (!crossing)
        return NULL;
    crossing->ports = move->ports;
    crossing->ports.origin.src += nest->origin.src;
    crossing->ports.origin.dst += nest->origin.dst;

    struct rsd_nest *const squares = &crossing->squares;
    squares->count = nest->count + 1;
    squares->origin = (struct rsd_offset){0, 0};
    squares->axes[0] = (struct rsd_axis){1, 1, 1};
    squares->axes[1] = (struct rsd_axis){2, nest->axes[1].src / 2, nest->axes[across].dst / 2};
    for (int k = 1; k < nest->count; k++) {
        const struct rsd_axis axis = nest->axes[k];
        squares->axes[k + 1] = k == 1 || k == across
                                   ? (struct rsd_axis){axis.extent / 2, axis.src, axis.dst}
                                   : (struct rsd_axis){axis.extent, axis.src / 2, axis.dst / 2};
    }
    return &crossing->node;
}
