/* The driver: it walks a schedule's tiles, and calls the kernels. */
#ifndef RSD_RUN_TILES_H
#define RSD_RUN_TILES_H

#include "src/run/job.h"

/* Runs one part's share of the tiles. It uses nothing but the stack. */
void rsd_run_tiles(const struct rsd_job *job, int part, int parts);

#endif
