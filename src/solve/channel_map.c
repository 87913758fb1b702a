#include "src/solve/channel_map.h"

#include "src/base/arithmetic.h"
#include "src/problem/key.h"
#include "src/problem/padding.h"
#include "src/solve/piece.h"

struct pixels {
    const restride_tensor *tensors[2];
    int dim;
    int64_t indices[RSD_LANE]; /* negative for the value */
    /* A *channel* is what one index stands for in a pixel: these dimensions, as a bit set. */
    uint64_t channel_dims;
    int64_t channel; /* its elements */
};

/* Lists the indices of a pad that changes one short dimension alone, and returns that. Or else -1.
 */
static int list_padded_indices(int64_t *indices, const struct rsd_problem *problem)
{
    const restride_tensor *const dst = rsd_whole(problem), *const src = rsd_other(problem, 0);
    struct rsd_segment segments[RSD_MOST_SEGMENTS];
    int dim = -1;

    for (int k = 0; k < dst->rank; k++) {
        if (dst->sizes[k] == src->sizes[k] && problem->before[k] == 0)
            continue;
        if (dim >= 0 || dst->sizes[k] > RSD_LANE)
            return -1;
        dim = k;
    }
    if (dim < 0)
        return -1;

    const int count = rsd_list_segments(segments, dst->sizes[dim], src->sizes[dim],
                                        problem->before[dim], problem->mode);
    for (const struct rsd_segment *s = segments; s < segments + count; s++)
        for (int64_t i = 0; i < s->repeats * s->count; i++)
            indices[s->start + i / s->count * s->period + i % s->count] =
                s->from < 0 ? -1 : s->from + i % s->count * s->step;
    return dim;
}

static int list_indices(int64_t *indices, const struct rsd_problem *problem)
{
    if (problem->kind == RESTRIDE_OPERATION_PAD)
        return list_padded_indices(indices, problem);
    if (!rsd_indexes_channels(problem))
        return -1;
    for (int64_t k = 0; k < rsd_index_count(problem); k++)
        indices[k] = rsd_index_at(problem->indices, k, rsd_other(problem, 0)->sizes[problem->dim]);
    return problem->dim;
}

static void find_channel(struct pixels *pixels)
{
    const restride_tensor *const dst = pixels->tensors[RSD_DST], *const src =
                                                                     pixels->tensors[RSD_SRC];

    pixels->channel_dims = 0;
    pixels->channel = 1;
    for (int k = 0; k < dst->rank && pixels->channel <= RSD_LANE / 2; k++) {
        if (k != pixels->dim && dst->sizes[k] > 1 && dst->sizes[k] <= RSD_LANE &&
            dst->strides[k] == pixels->channel && src->strides[k] == pixels->channel) {
            pixels->channel_dims |= rsd_bit(k);
            pixels->channel *= dst->sizes[k];
            k = -1;
        }
    }
}

/* How many elements a side's pixels have, or 0 unless they are dense and few. */
static int64_t pixel_elements(const struct pixels *pixels, enum rsd_side side)
{
    const int64_t size = pixels->tensors[side]->sizes[pixels->dim];
    const int64_t stride = pixels->tensors[side]->strides[pixels->dim];

    return size <= RSD_LANE && (size == 1 || rsd_abs(stride) == pixels->channel)
               ? size * pixels->channel
               : 0;
}

/* How many channels of a pixel lie below that of an index. */
static int64_t place_of(const struct pixels *pixels, enum rsd_side side, int64_t index)
{
    const restride_tensor *const tensor = pixels->tensors[side];

    return rsd_stride_along(tensor, pixels->dim) < 0 ? tensor->sizes[pixels->dim] - 1 - index
                                                     : index;
}

static struct rsd_byte_map map_pixel(const struct pixels *pixels, int size, bool has_value)
{
    const int bytes = (int)pixels->channel * size;
    struct rsd_byte_map map = {0};

    for (int k = 0; k < pixels->tensors[RSD_DST]->sizes[pixels->dim]; k++) {
        const int64_t index = pixels->indices[k], to = place_of(pixels, RSD_DST, k) * bytes;
        for (int byte = 0; byte < bytes; byte++) {
            map.indices[to + byte] =
                (uint8_t)(index < 0 ? RSD_NO_BYTE
                                    : place_of(pixels, RSD_SRC, index) * bytes + byte);
            map.constants[to + byte] = (uint8_t)(index < 0 && has_value ? 1 + byte % size : 0);
        }
    }
    return map;
}

static void loop_over_pixels(struct rsd_nest *loops, const struct pixels *pixels,
                             const struct rsd_solver *solver)
{
    const restride_tensor *const dst = pixels->tensors[RSD_DST], *const src =
                                                                     pixels->tensors[RSD_SRC];
    const int64_t src_size = solver->sizes[RSD_SRC], dst_size = solver->sizes[RSD_DST];

    loops->origin = (struct rsd_offset){-place_of(pixels, RSD_SRC, 0) * pixels->channel * src_size,
                                        -place_of(pixels, RSD_DST, 0) * pixels->channel * dst_size};
    loops->axes[0] = (struct rsd_axis){1, pixel_elements(pixels, RSD_SRC) * src_size,
                                       pixel_elements(pixels, RSD_DST) * dst_size};
    loops->count = 1;
    for (int k = dst->rank - 1; k >= 0; k--)
        if (k != pixels->dim && !(pixels->channel_dims & rsd_bit(k)) && dst->sizes[k] > 1)
            loops->axes[loops->count++] = (struct rsd_axis){dst->sizes[k], rsd_stride_along(src, k),
                                                            rsd_stride_along(dst, k)};
}

bool rsd_describe_channel_map(struct rsd_move *move, const struct rsd_solver *solver)
{
    const struct rsd_problem *const problem = solver->problem;
    const int64_t size = solver->sizes[RSD_SRC];
    struct rsd_range ranges[RESTRIDE_MAX_RANK];
    struct rsd_nest loops;
    struct pixels pixels = {0};

    if (solver->is_serial || solver->is_packed[RSD_SRC] || solver->is_packed[RSD_DST] ||
        rsd_widest_size(solver) > RSD_LANE ||
        (pixels.dim = list_indices(pixels.indices, problem)) < 0)
        return false;
    pixels.tensors[RSD_DST] = solver->shape;
    pixels.tensors[RSD_SRC] = rsd_other(problem, 0);
    if (rsd_element_count(pixels.tensors[RSD_SRC]) == 0)
        return false;
    find_channel(&pixels);

    const int64_t read = pixel_elements(&pixels, RSD_SRC),
                  written = pixel_elements(&pixels, RSD_DST);
    if (read == 0 || written == 0 || read * size > RSD_LANE ||
        written * rsd_widest_size(solver) > RSD_LANE)
        return false;

    /* The elements of the destination give the move its ports and its positions. */
    for (int k = 0; k < solver->shape->rank; k++)
        ranges[k] = (struct rsd_range){0, solver->shape->sizes[k], 0, 1, 0};
    if (!rsd_describe_move(move, solver,
                           (struct rsd_placed_piece){&(struct rsd_piece){.ranges = ranges},
                                                     &solver->whole, problem->conversion}) ||
        !rsd_map_channels(move, solver->builder, map_pixel(&pixels, (int)size, problem->value),
                          (int)(written * size), (int)(read * size)))
        return false;
    loop_over_pixels(&loops, &pixels, solver);
    rsd_regroup(move, &loops, (int)written, true);
    move->residence = RSD_BY_SIZE;
    return true;
}
