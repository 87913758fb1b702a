/* The method that takes any layout: tile by tile, through buffers that hold a byte for each half.
 */
#ifndef RSD_PACKED_TILES_H
#define RSD_PACKED_TILES_H

#include "src/packed/job.h"

/* Does one of `parts` even shares of a `struct rsd_packed_job`. */
void rsd_run_packed_tiles(const void *job, int part, int parts);

#endif
