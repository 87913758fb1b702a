/* Pieces that lie side by side in the same rows, and so may share cache lines. */
#ifndef RSD_ASSEMBLE_GROUP_H
#define RSD_ASSEMBLE_GROUP_H

#include "src/assemble/builder.h"

/* A *row* is the whole tensor's fastest dimensions, as many as fit the buffer. */
struct rsd_group {
    struct rsd_builder *builder;
    int row_dims;
    int64_t row_bytes;
    int count, capacity;
    struct rsd_piece *pieces;
};

/* Free `pieces` afterwards. */
restride_status rsd_start_groups(struct rsd_group *group, struct rsd_builder *builder);

/* Pieces come in the order of the whole tensor. One that is not beside the last ends the group,
 * which then becomes slabs. */
restride_status rsd_add_piece(struct rsd_group *group, const struct rsd_piece *piece);
restride_status rsd_end_group(struct rsd_group *group);

/* Of one of its pieces, on the dimension at a position of the order. */
static inline const struct rsd_range *rsd_range_at(const struct rsd_group *group, int piece,
                                                   int position)
{
    return &group->pieces[piece].ranges[group->builder->order[position]];
}

#endif
