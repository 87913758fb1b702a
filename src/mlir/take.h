/* The lookups that restride-route finds in a program. */
#ifndef RSD_MLIR_TAKE_H
#define RSD_MLIR_TAKE_H

#include <stdbool.h>
#include <stddef.h>

/* A take has fixed ranks, filled up with sizes of 1, since a call with an unranked memref takes
 * more stack in each turn of a loop. */
enum { RSD_INDEX_RANK = 4, RSD_ROW_RANK = 4 };

/* dst[i, j] = src[indices[i], j], where i and j have the ranks above. */
struct rsd_lookup {
    const struct rsd_memref *dst, *src, *indices;
    size_t elem_size, index_size;
    bool wraps; /* a negative index counts from the end */
};

/* A row whose index is outside the source becomes zeros, and the first such index is printed. */
void rsd_look_up(const struct rsd_lookup *lookup);

#endif
