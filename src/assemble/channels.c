#include "src/assemble/channels.h"

/* The loops of a band of one plane. */
static bool find_planes(struct rsd_nest *nest, const struct rsd_group *group, struct rsd_cut cut)
{
    const struct rsd_builder *const builder = group->builder;
    struct rsd_nest other;

    rsd_nest_of_band(nest, builder, group->pieces, cut);
    rsd_nest_merge(nest);
    for (int p = 0; p < group->count; p++) {
        int64_t at = 0;
        rsd_nest_of_band(&other, builder, &group->pieces[p], cut);
        rsd_nest_merge(&other);
        for (int i = 0; i < group->row_dims; i++)
            at += (rsd_range_at(group, p, i)->start - rsd_range_at(group, 0, i)->start) *
                  builder->strides[builder->order[i]];
        if (group->pieces[p].operand == RSD_VALUE || at != p * nest->axes[0].extent ||
            !rsd_nests_are_equal(&other, nest))
            return false;
    }
    return nest->count == 2 || nest->count == 3;
}

/* A transposer for more than one count of channels takes no table. */
static bool suits(const struct rsd_transposer *t, const struct rsd_grid *grid, bool joins)
{
    const int64_t channels = joins ? grid->rows.extent : grid->columns.extent;

    return t->packed == (joins ? RSD_PACKED_DST : RSD_PACKED_SRC) && t->cell == grid->cell &&
           t->most_packed == channels && (joins ? t->rows : t->columns) == channels &&
           t->rows <= grid->rows.extent && t->columns <= grid->columns.extent;
}

const struct rsd_kernel *rsd_find_channel_kernel(struct rsd_grid *grid,
                                                 const struct rsd_group *group, struct rsd_cut cut)
{
    const struct rsd_request *const request = group->builder->request;
    const bool joins = rsd_whole_side(request) == RSD_DST;
    struct rsd_nest nest;

    if (group->count > RSD_MOST_CHANNELS || !find_planes(&nest, group, cut))
        return NULL;

    const int64_t cell = nest.axes[0].extent;
    const struct rsd_axis pixels = nest.axes[1], channels = {group->count, cell, cell};
    if ((joins ? pixels.dst : pixels.src) != group->count * cell ||
        (joins ? pixels.src : pixels.dst) != cell)
        return NULL;
    *grid =
        (struct rsd_grid){.cell = cell,
                          .columns = joins ? pixels : channels,
                          .rows = joins ? channels : pixels,
                          .planes = nest.count == 3 ? nest.axes[2] : (struct rsd_axis){1, 0, 0}};
    for (const struct rsd_set *set = rsd_sets[rsd_options_isa(request->options)]; set;
         set = set->base)
        for (int i = 0; i < set->transposers.count; i++)
            if (suits(&set->transposers.entries[i], grid, joins))
                return &set->transposers.entries[i].kernel;
    return NULL;
}
