/* For nodes that cut their work into tiles as they run, and so cannot list their nests before. */
#ifndef RSD_PLAN_COPY_NEST_H
#define RSD_PLAN_COPY_NEST_H

#include "src/base/options.h"
#include "src/problem/nest.h"

/* On this thread, between sides that share no byte. Its cell counts bytes, and any axis may have
 * extent 1. A destination that overlaps itself is written in their order. */
void rsd_copy_nest(char *dst, const char *src, const struct rsd_nest *nest,
                   const restride_options *options);

#endif
