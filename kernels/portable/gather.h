/* Gather: small cells, each through an index of its own. Vector gathers are no faster than these
 * loops, so every instruction set uses them. */
#ifndef RSD_KERNELS_PORTABLE_GATHER_H
#define RSD_KERNELS_PORTABLE_GATHER_H

#include "kernels/kernels.h"

struct rsd_gathered {
    /* One of these is set. They are in range, and a negative one counts back from `size`. */
    const int64_t *wide;
    const int32_t *narrow;
    int64_t size;
    struct rsd_axis cells; /* how many there are, and the strides of a cell and of an index */
    bool indexes_src;      /* or else the destination */
};

typedef void rsd_gatherer(char *dst, const char *src, const struct rsd_gathered *gathered);

/* NULL unless the cell has 1, 2, 4, 8 or 16 bytes. */
rsd_gatherer *rsd_gatherer_of(int64_t cell);

#endif
