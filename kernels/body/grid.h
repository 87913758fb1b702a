/* What the bodies share: naming a kernel, and walking a grid. The set's file defines SET first. */
#ifndef RSD_KERNELS_BODY_GRID_H
#define RSD_KERNELS_BODY_GRID_H

#include "kernels/body/lane.h"

/* A kernel's symbol is the name in its list, and then its set: move_4b becomes move_4b_avx2. */
#define JOIN(name, suffix) name##_##suffix
#define WITH_SUFFIX(name, suffix) JOIN(name, suffix)
#define QUOTE(text) #text
#define NAME_OF(symbol) QUOTE(symbol)

/* Defines a kernel that calls `body` with its own arguments, and then these. */
#define KERNEL(name, body, ...)                                                                    \
    static void WITH_SUFFIX(name, SET)(char *dst, const char *src, const struct rsd_grid *grid)    \
    {                                                                                              \
        body(dst, src, grid, __VA_ARGS__);                                                         \
    }

/* clang-format off */
#define NAMED(name) {NAME_OF(WITH_SUFFIX(name, SET)), WITH_SUFFIX(name, SET)}
#define LIST(array) {array, COUNT_OF(array)}
/* clang-format on */

enum { LANES_PER_VECTOR = VEC_BYTES / RSD_LANE, LINE_VECTORS = RSD_LINE / VEC_BYTES };

INLINE struct rsd_offset plane_at(const struct rsd_grid *grid, int64_t plane)
{
    if (grid->plane_table)
        return grid->plane_table[plane];
    return (struct rsd_offset){plane * grid->planes.src, plane * grid->planes.dst};
}

/*
 * How far to go from one block to the next, or 0 after the last. `left` starts as the extent less
 * one block. The last block is shifted back over the one before, so that none is partial.
 */
INLINE int64_t next_block(int64_t *left, int64_t block)
{
    const int64_t step = *left < block ? *left : block;

    *left -= step;
    return step;
}

#endif
