/* Planes in separate buffers, as one call of a channel kernel with a table of their addresses. */
#include "src/plan/nodes.h"

struct channels {
    struct rsd_node node;
    struct rsd_kernel kernel;
    struct rsd_grid grid;
    const struct rsd_plane *planes;
    int count;
    bool joins;
};

static void run_channels(const struct rsd_node *node, struct rsd_context *context,
                         struct rsd_part part)
{
    const struct channels *const channels = (const struct channels *)node;
    const struct rsd_location first = rsd_locate(&channels->planes->ports, context);
    int64_t table[RSD_MOST_CHANNELS] = {0};
    struct rsd_grid grid = channels->grid;

    (void)part;
    for (int i = 1; i < channels->count; i++) {
        const struct rsd_location at = rsd_locate(&channels->planes[i].ports, context);
        table[i] = (intptr_t)(channels->joins ? (uintptr_t)at.src - (uintptr_t)first.src
                                              : (uintptr_t)at.dst - (uintptr_t)first.dst);
    }
    grid.row_table = grid.column_table = table;
    channels->kernel.run(first.dst, first.src, &grid);
}

static void name_channels(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    rsd_add_kernel_name(names, ((const struct channels *)node)->kernel.name);
}

static void list_channel_lines(const struct rsd_node *node, struct rsd_context *context,
                               struct rsd_line_list *lines)
{
    const struct channels *const channels = (const struct channels *)node;

    for (int i = 0; i < channels->count; i++)
        rsd_add_lines(lines, rsd_locate(&channels->planes[i].ports, context).src,
                      channels->planes[i].lines);
}

struct rsd_node *rsd_build_channels(struct rsd_builder *builder, const struct rsd_kernel *kernel,
                                    const struct rsd_grid *grid, const struct rsd_plane *planes,
                                    bool joins)
{
    static const struct rsd_node_type type = {run_channels, name_channels, list_channel_lines};
    const int64_t bytes =
        grid->cell * grid->columns.extent * grid->rows.extent * grid->planes.extent;
    struct channels *const channels =
        rsd_build_node(builder, &type, sizeof *channels, bytes, false);

    if (!channels)
        return NULL;
    channels->kernel = *kernel;
    channels->grid = *grid;
    channels->planes = planes;
    channels->count = (int)(joins ? grid->rows.extent : grid->columns.extent);
    channels->joins = joins;
    return &channels->node;
}
