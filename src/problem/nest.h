/* A copy as a nest of loops over bytes, free of the order and the splits that it was spelled in. */
#ifndef RSD_PROBLEM_NEST_H
#define RSD_PROBLEM_NEST_H

#include <restride/restride.h>

#include "kernels/kernels.h"
#include "src/base/check.h"

/* A count that fits 63 bits has at most 62 factors. The cell and its unfolding take one each. */
enum { RSD_MAX_AXES = 64 };

/*
 * Axes are listed from the innermost. axes[0] is the *cell*, the run that is contiguous on both
 * sides. It counts *units*: bytes in a copy, and elements in a conversion. Only it may have
 * extent 1.
 */
struct rsd_nest {
    int count;
    struct rsd_offset origin; /* from the tensors' first elements to index 0 of every axis */
    struct rsd_axis axes[RSD_MAX_AXES];
};

static inline uint64_t rsd_bit(int axis)
{
    RSD_CHECK(axis >= 0 && axis < 64);
    return UINT64_C(1) << axis;
}

enum rsd_side { RSD_SRC, RSD_DST };

static inline enum rsd_side rsd_opposite(enum rsd_side side)
{
    return side == RSD_SRC ? RSD_DST : RSD_SRC;
}

static inline int64_t rsd_stride(const struct rsd_axis *axis, enum rsd_side side)
{
    return side == RSD_SRC ? axis->src : axis->dst;
}

static inline int64_t *rsd_stride_in(struct rsd_axis *axis, enum rsd_side side)
{
    return side == RSD_SRC ? &axis->src : &axis->dst;
}

static inline int64_t rsd_cell_bytes(const struct rsd_nest *nest, enum rsd_side side)
{
    return nest->axes[0].extent * rsd_stride(&nest->axes[0], side);
}

static inline int64_t rsd_nest_units(const struct rsd_nest *nest)
{
    int64_t units = 1;

    for (int k = 0; k < nest->count; k++)
        units *= nest->axes[k].extent;
    return units;
}

/* The loops in index order. The tensors are valid, not empty, and have equal sizes. */
void rsd_nest_of(struct rsd_nest *nest, struct rsd_axis element, const restride_tensor *dst,
                 const restride_tensor *src);

void rsd_nest_assign(struct rsd_nest *to, const struct rsd_nest *from);
bool rsd_nests_are_equal(const struct rsd_nest *a, const struct rsd_nest *b);

/* Sorts the axes by the magnitude of their destination strides. */
void rsd_nest_sort(struct rsd_nest *nest);

/* Walks backwards along each axis that descends in the destination. */
void rsd_nest_ascend(struct rsd_nest *nest);

/* Joins neighbours that form one loop on both sides. The order of the stores stays the same. */
void rsd_nest_merge(struct rsd_nest *nest);

/* Whether a sorted nest certainly stores to no byte twice. */
bool rsd_nest_is_injective(const struct rsd_nest *nest);

/* Makes one side a dense buffer at offset 0, with `unit` bytes for each unit. Returns its size. */
int64_t rsd_nest_make_dense(struct rsd_nest *nest, enum rsd_side side, int64_t unit);

/* Makes one side of a copy a dense buffer from offset 0, whose axes have the order and directions
 * of the side `like`. */
void rsd_nest_pack(struct rsd_nest *nest, enum rsd_side side, enum rsd_side like);

/* Moves the origins so that the lowest byte of each side is at offset 0. */
void rsd_nest_start_low(struct rsd_nest *nest);

/* Whether the first `count` axes, in some order and direction, fill a side without gaps. */
bool rsd_is_dense(const struct rsd_nest *nest, int count, enum rsd_side side);

/* Lists the axes from the fastest to the slowest on one side: the cell first, broadcasts last. */
void rsd_nest_order(uint8_t *order, const struct rsd_nest *nest, enum rsd_side side);

/* Makes axis `k` two axes, of which the inner has extent `inner`. What does not divide is cut off,
 * and goes in `remainder`; if there is nothing, that gets no axes. */
void rsd_nest_split(struct rsd_nest *nest, struct rsd_nest *remainder, int k, int64_t inner);

/* Where the axes nest without overlap in the destination, an offset there gives back the indices.
 * Returns how many units come before it. */
static inline int64_t rsd_units_before(const struct rsd_axis *axes, int count, int64_t dst_offset)
{
    int64_t before = 0;

    for (int k = count - 1; k >= 0; k--) {
        before = before * axes[k].extent + dst_offset / axes[k].dst;
        dst_offset %= axes[k].dst;
    }
    return before;
}

/* Of turn `number` through some loops, the first of which is the innermost. */
static inline struct rsd_offset rsd_offset_of(const struct rsd_axis *axes, int count,
                                              int64_t number)
{
    struct rsd_offset at = {0, 0};

    for (int k = 0; k < count; k++) {
        const int64_t index = k + 1 < count ? number % axes[k].extent : number;
        at.src += index * axes[k].src;
        at.dst += index * axes[k].dst;
        number = k + 1 < count ? number / axes[k].extent : 0;
    }
    return at;
}

/* Repeats the `count` entries of `table` for each index of `axis`, and returns the new count. */
int rsd_tabulate(struct rsd_offset *table, int count, struct rsd_axis axis);

#endif
