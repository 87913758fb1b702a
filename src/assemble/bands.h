/* The ways to do the pieces of a group together, a band at a time. Each adds one slab. */
#ifndef RSD_ASSEMBLE_BANDS_H
#define RSD_ASSEMBLE_BANDS_H

#include "src/assemble/group.h"

/* Straight from side to side. */
restride_status rsd_add_direct(const struct rsd_group *group, struct rsd_cut cut);

/* Each piece is a few planes in the buffer, and one more step turns those into pixels, or back. A
 * pixel is the first `pixel_dims` of the order. */
restride_status rsd_add_planar(const struct rsd_group *group, struct rsd_cut cut, int pixel_dims);

/* Into the buffer, and from there past the cache. The pieces cover their rows. */
bool rsd_can_stream(const struct rsd_group *group, struct rsd_cut cut);
restride_status rsd_add_streamed(const struct rsd_group *group, struct rsd_cut cut);

#endif
