/* Finds the kernel that joins or splits planes in separate buffers. */
#ifndef RSD_ASSEMBLE_CHANNELS_H
#define RSD_ASSEMBLE_CHANNELS_H

#include "src/assemble/group.h"

/* Returns NULL unless the pieces are planes of one layout, which take turns in dense pixels. */
const struct rsd_kernel *rsd_find_channel_kernel(struct rsd_grid *grid,
                                                 const struct rsd_group *group, struct rsd_cut cut);

#endif
