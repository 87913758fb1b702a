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

/* Where a streaming store is a single vector, most kernels have a form that streams. */
#if defined(VEC_STREAM_BYTES) && VEC_STREAM_BYTES == VEC_BYTES
#define IF_VECTORS_STREAM(...) __VA_ARGS__
#else
#define IF_VECTORS_STREAM(...)
#endif

INLINE void put_vector(char *to, vec v, bool streaming)
{
    if (!streaming)
        vec_store(to, v);
    IF_VECTORS_STREAM(else vec_stream(to, &v);)
}

INLINE void put_line(char *to, const vec *line, bool streaming)
{
    UNROLLED
    for (int64_t at = 0; at < RSD_LINE; at += VEC_BYTES) {
        if (!streaming)
            vec_store(to + at, line[at / VEC_BYTES]);
#ifdef VEC_STREAM_BYTES
        else if (at % VEC_STREAM_BYTES == 0)
            vec_stream(to + at, line + at / VEC_BYTES);
#endif
    }
}

#endif
