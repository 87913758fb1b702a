/* Gives each element of a run the factors of its block, from borrowed tensors. */
#ifndef RSD_CONVERT_BLOCKS_H
#define RSD_CONVERT_BLOCKS_H

#include "src/convert/scaling.h"
#include "src/problem/nest.h"

enum rsd_factor { RSD_SCALES, RSD_ZERO_POINTS, RSD_BIASES, RSD_FACTORS };

/* Index i is in block (first + i) / length. Strides are from block to block, and count elements. */
struct rsd_block_axis {
    int64_t extent, first, length;
    int64_t strides[RSD_FACTORS];
};

struct rsd_blocks {
    struct rsd_factor_tensor {
        const char *data;     /* NULL if there are none */
        int64_t origin;       /* in elements */
        size_t elem_size;     /* perhaps RESTRIDE_HALF_BYTE */
        rsd_converter *widen; /* to f32, or NULL */
        bool is_uniform;      /* all blocks have one, or none */
    } factors[RSD_FACTORS];
    float no_zero_point; /* what stands for one */
    int count;
    struct rsd_block_axis axes[RSD_MAX_AXES]; /* in the order of positions, innermost first */
};

/* Adds a dimension outside the others. With `reversed`, positions go down it. */
void rsd_add_block_axis(struct rsd_blocks *blocks, struct rsd_block_axis axis, bool reversed);

/* Whether one block holds every element. */
static inline bool rsd_is_one_block(const struct rsd_blocks *blocks)
{
    return blocks->count == 1 && blocks->axes[0].length == blocks->axes[0].extent;
}

/* Whether a kernel is always given whole blocks, and never a factor for each element. */
bool rsd_has_long_blocks(const struct rsd_blocks *blocks);

/* For a conversion that follows RSD_EVERY_DIM, or for one block. */
rsd_scaler rsd_scale_by_block;

#endif
