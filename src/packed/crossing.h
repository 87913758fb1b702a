/* A transpose of halves, as one of bytes. That leaves each square of two by two to be mended. */
#ifndef RSD_PACKED_CROSSING_H
#define RSD_PACKED_CROSSING_H

#include "src/packed/job.h"

/* Whether it is a copy whose sides pair up along different axes. */
bool rsd_pairs_cross(const struct rsd_transfer *transfer);

/* Does one of `parts` even shares of such a `struct rsd_packed_job`. */
void rsd_run_crossing(const void *job, int part, int parts);

#endif
