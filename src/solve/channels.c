#include "src/solve/channels.h"

/* Sets `plane` to the loops of one of them. */
static bool are_planes(struct rsd_nest *plane, const struct rsd_solver *solver,
                       const struct rsd_piece *pieces, int count, const struct rsd_view *view)
{
    struct rsd_nest other;

    for (int p = 0; p < count; p++) {
        struct rsd_nest *const loops = p == 0 ? plane : &other;
        int64_t at = 0;
        rsd_loops_of(loops, solver, (struct rsd_placed_piece){&pieces[p], view, false});
        rsd_nest_merge(loops);
        for (int k = 0; k < solver->shape->rank; k++)
            at += (pieces[p].ranges[k].start - pieces->ranges[k].start) * view->strides[k];
        if (pieces[p].operand == RSD_VALUE || at != p * plane->axes[0].extent ||
            !rsd_nests_are_equal(loops, plane))
            return false;
    }
    return plane->count == 2 || plane->count == 3;
}

/* A transposer for more than one count of channels takes no table. */
static bool suits(const struct rsd_transposer *t, const struct rsd_grid *grid, bool joins)
{
    const int64_t channels = joins ? grid->rows.extent : grid->columns.extent;

    return t->interleaved == (joins ? RSD_INTERLEAVED_DST : RSD_INTERLEAVED_SRC) &&
           t->cell == grid->cell && t->most_interleaved == channels &&
           (joins ? t->rows : t->columns) == channels && t->rows <= grid->rows.extent &&
           t->columns <= grid->columns.extent;
}

const struct rsd_kernel *rsd_find_channel_kernel(struct rsd_grid *grid,
                                                 const struct rsd_solver *solver,
                                                 const struct rsd_piece *pieces, int count,
                                                 const struct rsd_view *view)
{
    const bool joins = solver->whole_side == RSD_DST;
    struct rsd_nest plane;

    if (count < 2 || count > RSD_MOST_CHANNELS || solver->is_packed[view->type] ||
        !are_planes(&plane, solver, pieces, count, view))
        return NULL;

    const int64_t cell = plane.axes[0].extent;
    const struct rsd_axis pixels = plane.axes[1], channels = {count, cell, cell};
    if ((joins ? pixels.dst : pixels.src) != count * cell ||
        (joins ? pixels.src : pixels.dst) != cell)
        return NULL;
    *grid =
        (struct rsd_grid){.cell = cell,
                          .columns = joins ? pixels : channels,
                          .rows = joins ? channels : pixels,
                          .planes = plane.count == 3 ? plane.axes[2] : (struct rsd_axis){1, 0, 0}};
    for (const struct rsd_set *set = rsd_sets[solver->builder->target.isa]; set; set = set->base)
        for (int i = 0; i < set->transposers.count; i++)
            if (suits(&set->transposers.entries[i], grid, joins))
                return &set->transposers.entries[i].kernel;
    return NULL;
}

struct rsd_node *rsd_solve_channels(const struct rsd_solver *solver, const struct rsd_piece *pieces,
                                    int count, const struct rsd_view *view)
{
    struct rsd_builder *const builder = solver->builder;
    const bool joins = solver->whole_side == RSD_DST;
    struct rsd_grid grid;
    const struct rsd_kernel *const kernel =
        rsd_find_channel_kernel(&grid, solver, pieces, count, view);
    struct rsd_plane *const planes =
        kernel ? rsd_build(builder, (size_t)count * sizeof *planes) : NULL;
    struct rsd_move move;

    if (!planes)
        return NULL;
    for (int p = 0; p < count; p++) {
        if (!rsd_describe_move(&move, solver, (struct rsd_placed_piece){&pieces[p], view, false}))
            return NULL;
        planes[p] = (struct rsd_plane){move.ports, rsd_build_lines(builder, &move)};
    }
    return rsd_build_channels(builder, kernel, &grid, planes, joins);
}
