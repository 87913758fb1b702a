/* Plain loops in the nest's own order, for copies that are tiny or must be done in order. */
#ifndef RSD_RUN_LOOPS_H
#define RSD_RUN_LOOPS_H

#include "src/plan/transfer.h"

/* The pointers are those of index 0: the nest's origin is not added. */
void rsd_copy_loops(char *to, const char *from, const struct rsd_nest *nest);
void rsd_filter_loops(char *to, const char *from, const struct rsd_transfer *transfer);

#endif
