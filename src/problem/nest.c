#include "src/problem/nest.h"

#include <string.h>

#include "src/base/arithmetic.h"
#include "src/layout/tensor.h"

void rsd_nest_of(struct rsd_nest *nest, struct rsd_axis element, const restride_tensor *dst,
                 const restride_tensor *src)
{
    const int64_t src_size = rsd_stride_unit(src), dst_size = rsd_stride_unit(dst);
    int count = 1;

    nest->origin = (struct rsd_offset){0, 0};
    nest->axes[0] = element;
    for (int k = src->rank - 1; k >= 0; k--)
        if (src->sizes[k] > 1)
            nest->axes[count++] = (struct rsd_axis){src->sizes[k], src->strides[k] * src_size,
                                                    dst->strides[k] * dst_size};
    nest->count = count;
}

void rsd_nest_assign(struct rsd_nest *to, const struct rsd_nest *from)
{
    to->count = from->count;
    to->origin = from->origin;
    for (int k = 0; k < from->count; k++)
        to->axes[k] = from->axes[k];
}

bool rsd_nests_are_equal(const struct rsd_nest *a, const struct rsd_nest *b)
{
    return a->count == b->count && a->origin.src == b->origin.src &&
           a->origin.dst == b->origin.dst &&
           memcmp(a->axes, b->axes, (size_t)a->count * sizeof *a->axes) == 0;
}

void rsd_nest_sort(struct rsd_nest *nest)
{
    for (int k = 2; k < nest->count; k++) {
        const struct rsd_axis axis = nest->axes[k];
        int at = k;
        for (; at > 1 && rsd_abs(nest->axes[at - 1].dst) > rsd_abs(axis.dst); at--)
            nest->axes[at] = nest->axes[at - 1];
        nest->axes[at] = axis;
    }
}

void rsd_nest_ascend(struct rsd_nest *nest)
{
    for (struct rsd_axis *axis = nest->axes + 1; axis < nest->axes + nest->count; axis++) {
        if (axis->dst < 0) {
            nest->origin.src += (axis->extent - 1) * axis->src;
            nest->origin.dst += (axis->extent - 1) * axis->dst;
            axis->src = -axis->src;
            axis->dst = -axis->dst;
        }
    }
}

static bool continues(const struct rsd_axis *inner, const struct rsd_axis *outer)
{
    int64_t src, dst;
    return rsd_multiply(&src, inner->extent, inner->src) && src == outer->src &&
           rsd_multiply(&dst, inner->extent, inner->dst) && dst == outer->dst;
}

void rsd_nest_merge(struct rsd_nest *nest)
{
    int last = 0;

    for (int k = 1; k < nest->count; k++) {
        if (continues(&nest->axes[last], &nest->axes[k]))
            nest->axes[last].extent *= nest->axes[k].extent;
        else
            nest->axes[++last] = nest->axes[k];
    }
    nest->count = last + 1;
}

bool rsd_nest_is_injective(const struct rsd_nest *nest)
{
    int64_t span = rsd_cell_bytes(nest, RSD_DST);

    for (int k = 1; k < nest->count; k++) {
        const int64_t stride = rsd_abs(nest->axes[k].dst);
        if (stride < span)
            return false;
        span += (nest->axes[k].extent - 1) * stride;
    }
    return true;
}

int64_t rsd_nest_make_dense(struct rsd_nest *nest, enum rsd_side side, int64_t unit)
{
    int64_t size = unit;

    *(side == RSD_SRC ? &nest->origin.src : &nest->origin.dst) = 0;
    for (struct rsd_axis *axis = nest->axes; axis < nest->axes + nest->count; axis++) {
        *rsd_stride_in(axis, side) = size;
        size *= axis->extent;
    }
    return size;
}

/* How far below index 0 one side reaches. */
static int64_t reach_below(const struct rsd_nest *nest, enum rsd_side side)
{
    int64_t reach = 0;

    for (int k = 1; k < nest->count; k++)
        reach -= (nest->axes[k].extent - 1) * rsd_min(rsd_stride(&nest->axes[k], side), 0);
    return reach;
}

void rsd_nest_pack(struct rsd_nest *nest, enum rsd_side side, enum rsd_side like)
{
    uint8_t order[RSD_MAX_AXES];
    int64_t size = 1;

    rsd_nest_order(order, nest, like);
    for (int i = 0; i < nest->count; i++) {
        struct rsd_axis *const axis = &nest->axes[order[i]];
        *rsd_stride_in(axis, side) = rsd_stride(axis, like) < 0 ? -size : size;
        size *= axis->extent;
    }
    *(side == RSD_SRC ? &nest->origin.src : &nest->origin.dst) = reach_below(nest, side);
}

void rsd_nest_start_low(struct rsd_nest *nest)
{
    nest->origin = (struct rsd_offset){reach_below(nest, RSD_SRC), reach_below(nest, RSD_DST)};
}

bool rsd_is_dense(const struct rsd_nest *nest, int count, enum rsd_side side)
{
    int64_t size = rsd_cell_bytes(nest, side);

    for (int found = 1; found < count; found++) {
        int k = 1;
        while (k < count && rsd_abs(rsd_stride(&nest->axes[k], side)) != size)
            k++;
        if (k == count)
            return false;
        size *= nest->axes[k].extent;
    }
    return true;
}

/* Stride 0 wraps round to the largest key. */
static uint64_t slowness(const struct rsd_nest *nest, int k, enum rsd_side side)
{
    return (uint64_t)rsd_abs(rsd_stride(&nest->axes[k], side)) - 1;
}

void rsd_nest_order(uint8_t *order, const struct rsd_nest *nest, enum rsd_side side)
{
    for (int k = 0; k < nest->count; k++) {
        int at = k;
        for (; at > 1 && slowness(nest, order[at - 1], side) > slowness(nest, k, side); at--)
            order[at] = order[at - 1];
        order[at] = (uint8_t)k;
    }
}

void rsd_nest_split(struct rsd_nest *nest, struct rsd_nest *remainder, int k, int64_t inner)
{
    const struct rsd_axis axis = nest->axes[k];
    const int64_t left_over = axis.extent % inner, divided = axis.extent - left_over;

    remainder->count = 0;
    if (left_over > 0) {
        rsd_nest_assign(remainder, nest);
        remainder->axes[k].extent = left_over;
        remainder->origin.src += divided * axis.src;
        remainder->origin.dst += divided * axis.dst;
    }
    for (int i = nest->count++; i > k + 1; i--)
        nest->axes[i] = nest->axes[i - 1];
    nest->axes[k].extent = inner;
    nest->axes[k + 1] = (struct rsd_axis){divided / inner, inner * axis.src, inner * axis.dst};
}

int rsd_tabulate(struct rsd_offset *table, int count, struct rsd_axis axis)
{
    const int total = count * (int)axis.extent;

    /* Each entry comes from the first ones, so that no load waits for the store before it. */
    for (int i = 0; i < count; i++) {
        struct rsd_offset entry = table[i];
        for (int at = i + count; at < total; at += count) {
            entry.src += axis.src;
            entry.dst += axis.dst;
            table[at] = entry;
        }
    }
    return total;
}
