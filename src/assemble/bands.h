/* Turns pieces into slabs. Pieces that share cache lines are done together, a band at a time. */
#ifndef RSD_ASSEMBLE_BANDS_H
#define RSD_ASSEMBLE_BANDS_H

#include "src/assemble/builder.h"

enum { RSD_MOST_GROUPED = 256 };

/* Pieces that lie side by side in the same rows. A *row* is the whole tensor's fastest dimensions,
 * as many as fit the buffer. */
struct rsd_group {
    struct rsd_builder *builder;
    int row_dims;
    int64_t row_bytes;
    int count, capacity;
    struct rsd_piece *pieces;
};

/* `most` is how many pieces there can be. Free `pieces` afterwards. */
restride_status rsd_start_groups(struct rsd_group *group, struct rsd_builder *builder, int most);

/* Pieces come in the order of the whole tensor. One that is not beside the last ends the group. */
restride_status rsd_add_piece(struct rsd_group *group, const struct rsd_piece *piece);
restride_status rsd_end_group(struct rsd_group *group);

#endif
