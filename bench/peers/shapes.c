#include "bench/peers/shapes.h"

size_t word_size(size_t elem_size, size_t most)
{
    size_t lowest_bit = elem_size & -elem_size;

    return lowest_bit < most ? lowest_bit : most;
}

static void add_axis(struct shape *shape, int64_t size, int64_t dst_stride, int64_t src_stride)
{
    int k = shape->rank - 1;

    if (k >= 0 && shape->dst_strides[k] == size * dst_stride &&
        shape->src_strides[k] == size * src_stride)
        size *= shape->sizes[k];
    else
        k = shape->rank++;
    shape->sizes[k] = size;
    shape->dst_strides[k] = dst_stride;
    shape->src_strides[k] = src_stride;
}

static void *first_element(const restride_tensor *tensor)
{
    return (char *)tensor->data + (size_t)tensor->offset * tensor->elem_size;
}

void shape_of(struct shape *shape, const struct job *job, size_t word)
{
    int64_t words = (int64_t)(job->src.elem_size / word);

    *shape = (struct shape){.dst = first_element(&job->dst), .src = first_element(&job->src)};
    for (int k = 0; k < job->src.rank; k++)
        if (job->src.sizes[k] > 1)
            add_axis(shape, job->src.sizes[k], job->dst.strides[k] * words,
                     job->src.strides[k] * words);
    if (words > 1 || shape->rank == 0)
        add_axis(shape, words, 1, 1);
}

static bool has_dense_destination(const struct shape *shape)
{
    int64_t stride = 1;

    for (int k = shape->rank - 1; k >= 0; stride *= shape->sizes[k--])
        if (shape->dst_strides[k] != stride)
            return false;
    return true;
}

bool corner_of(struct corner *corner, const struct shape *shape)
{
    int64_t strides[SHAPE_MAX_RANK] = {0};
    int rank = shape->rank;

    if (!has_dense_destination(shape))
        return false;
    *corner = (struct corner){0};
    for (int k = 0; k < rank; k++) {
        int place = 0;

        for (int other = 0; other < rank; other++)
            place += shape->src_strides[other] > shape->src_strides[k];
        if (shape->src_strides[k] <= 0 || strides[place] != 0)
            return false;
        strides[place] = shape->src_strides[k];
        corner->sizes[place] = shape->sizes[k];
        corner->order[k] = place;
        corner->permuted |= place != k;
    }
    /* A step is the first element of one more axis. */
    if (strides[rank - 1] > 1) {
        strides[rank] = corner->sizes[rank] = 1;
        corner->order[rank] = rank;
        rank++;
    }

    corner->rank = rank;
    corner->whole[0] = corner->sizes[0];
    for (int k = 1; k < rank; k++) {
        corner->whole[k] = strides[k - 1] / strides[k];
        if (strides[k - 1] % strides[k] != 0 || corner->whole[k] < corner->sizes[k])
            return false;
        corner->sliced |= corner->whole[k] > corner->sizes[k];
    }
    return true;
}
