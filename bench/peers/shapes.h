/* A job in the terms that peers take, as simply as a careful user would state it. */
#ifndef BENCH_PEERS_SHAPES_H
#define BENCH_PEERS_SHAPES_H

#include "bench/peers/peers.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SHAPE_MAX_RANK = RESTRIDE_MAX_RANK + 2 };

/* Outermost first and counted in words, with no axis of size 1 but a lone one, and neighbours
 * merged. The pointers are those of the first element. */
struct shape {
    void *dst;
    void *src;
    int rank;
    int64_t sizes[SHAPE_MAX_RANK], dst_strides[SHAPE_MAX_RANK], src_strides[SHAPE_MAX_RANK];
};

/* A dense destination, as a permuted corner of a dense array. */
struct corner {
    int rank;
    int64_t whole[SHAPE_MAX_RANK], sizes[SHAPE_MAX_RANK]; /* in the source's order */
    int order[SHAPE_MAX_RANK]; /* destination axis k is source axis order[k] */
    bool sliced, permuted;
};

/* The largest power of two, up to `most`, that divides `elem_size`. */
size_t word_size(size_t elem_size, size_t most);

void shape_of(struct shape *shape, const struct job *job, size_t word);
/* False if the shape is no such thing. */
bool corner_of(struct corner *corner, const struct shape *shape);

#ifdef __cplusplus
}
#endif

#endif
