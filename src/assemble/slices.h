/* Plans a take or a put: a slice is what one index stands for in one band. */
#ifndef RSD_ASSEMBLE_SLICES_H
#define RSD_ASSEMBLE_SLICES_H

#include "src/assemble/builder.h"

/* `piece` is the whole tensor, with the other side's strides. */
restride_status rsd_add_slices(struct rsd_builder *builder, struct rsd_piece *piece);

#endif
