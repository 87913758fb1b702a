#include "src/assemble/slices.h"

#include "src/base/arithmetic.h"
#include "src/base/error.h"

enum {
    LONG_SLICE = 4 * RSD_LINE,
    ROWS_AT_ONCE = 8,     /* as many as a set of L1 holds */
    MOST_SCATTERED = 256, /* elements of a slice whose lines the next indices will need too */
    STREAMED_SLICE = 2 * RSD_LINE
};

/* Takes the indexed dimension out of the order. Returns the bytes of the dimensions before it. */
static int64_t drop_dimension(struct rsd_builder *builder, int dim)
{
    int64_t bytes = (int64_t)builder->whole->elem_size;
    int at = 0;

    for (; at < builder->order_count && builder->order[at] != dim; at++)
        bytes *= builder->whole->sizes[builder->order[at]];
    builder->order_count -= at < builder->order_count;
    for (; at < builder->order_count; at++)
        builder->order[at] = builder->order[at + 1];
    return bytes;
}

/* A short slice takes several rows, which share the work of looking an index up. */
static int64_t slice_bytes(const struct rsd_builder *builder, const struct rsd_piece *piece,
                           int64_t inner_bytes)
{
    const int64_t elem_size = (int64_t)builder->whole->elem_size;
    const struct rsd_range *const indexed = &piece->ranges[builder->request->dim];

    if (builder->request->is_serial)
        return inner_bytes;
    if (inner_bytes >= LONG_SLICE)
        return indexed->stride != 0 && rsd_abs(indexed->stride) < RSD_LINE && elem_size < RSD_LINE
                   ? rsd_min(inner_bytes, MOST_SCATTERED * elem_size)
                   : inner_bytes;
    return inner_bytes *
           rsd_max(ROWS_AT_ONCE, builder->tuning->near_panel / 2 / inner_bytes / indexed->count);
}

/* Rows that follow each other in a large destination go past the cache. */
static void add_streamer(struct rsd_slab *slab, struct rsd_builder *builder,
                         const struct rsd_piece *piece, struct rsd_cut cut)
{
    const struct rsd_request *const request = builder->request;
    const struct rsd_streamer *const streamer = builder->streamer;
    struct rsd_nest nest;

    rsd_nest_of_band(&nest, builder, piece, cut);
    rsd_nest_merge(&nest);

    const int64_t cell = nest.axes[0].extent;
    if (!streamer || !builder->is_far || request->operation != RSD_TAKE || nest.count > 1 ||
        cell < STREAMED_SLICE || cell != builder->strides[request->dim] ||
        slab->steps->schedule->streamer)
        return;
    slab->kernel = streamer->kernel;
    slab->grid = (struct rsd_grid){.cell = cell, .columns = {1, 0, 0}, .rows = {1, 0, 0}};
    builder->program->streamer = streamer;
}

static restride_status add_slab(struct rsd_builder *builder, const struct rsd_piece *piece,
                                struct rsd_cut cut)
{
    const struct rsd_request *const request = builder->request;
    struct rsd_slab *const slab =
        rsd_add_slab(builder, piece, cut, 2 * RSD_PIECE_STEPS, rsd_tensor_bytes(builder->whole));
    struct rsd_range still[RESTRIDE_MAX_RANK];

    if (!slab)
        return RESTRIDE_ERR_NO_MEMORY;
    slab->kind = RSD_INDEXED;
    if (rsd_tensor_bytes(rsd_parts(request)) > 0) {
        RSD_TRY(rsd_add_steps(slab, builder, piece, cut));
        add_streamer(slab, builder, piece, cut);
    }
    if (!request->has_fill_index)
        return RESTRIDE_OK;
    for (int k = 0; k < builder->whole->rank; k++)
        still[k] = (struct rsd_range){0, piece->ranges[k].count, 0, 1, 0};
    return rsd_add_steps(slab, builder, &(struct rsd_piece){RSD_VALUE, 0, still}, cut);
}

restride_status rsd_add_slices(struct rsd_builder *builder, struct rsd_piece *piece)
{
    const int64_t most =
        slice_bytes(builder, piece, drop_dimension(builder, builder->request->dim));
    int64_t bytes = (int64_t)builder->whole->elem_size;
    int position = 0;

    while (position < builder->order_count &&
           bytes * builder->whole->sizes[builder->order[position]] <= most)
        bytes *= builder->whole->sizes[builder->order[position++]];
    if (position == builder->order_count)
        return add_slab(builder, piece, rsd_no_cut(builder));

    const int64_t size = builder->whole->sizes[builder->order[position]], step = most / bytes;
    RSD_TRY(add_slab(builder, piece, (struct rsd_cut){position, 0, step, size / step, NULL}));
    if (size % step == 0)
        return RESTRIDE_OK;
    return add_slab(builder, piece,
                    (struct rsd_cut){position, size - size % step, size % step, 1, NULL});
}
