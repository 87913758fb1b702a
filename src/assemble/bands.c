#include "src/assemble/bands.h"

#include "src/assemble/channels.h"
#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/schedule/box.h"
#include "src/schedule/prefetch.h"

static struct rsd_slab *add_slab(const struct rsd_group *group, struct rsd_cut cut)
{
    int64_t bytes = group->row_bytes * cut.step * cut.count;

    for (int i = cut.position + 1; i < group->builder->order_count; i++)
        bytes *= rsd_range_at(group, 0, i)->count;
    return rsd_add_slab(group->builder, group->pieces, cut, RSD_PIECE_STEPS * group->count + 1,
                        bytes);
}

/* With a channel kernel if there is one, and otherwise with a schedule for each. */
static restride_status add_pieces(struct rsd_slab *slab, const struct rsd_group *group,
                                  struct rsd_cut cut)
{
    const struct rsd_kernel *const kernel = rsd_find_channel_kernel(&slab->grid, group, cut);

    if (kernel) {
        slab->kind = RSD_CHANNELS;
        slab->kernel = *kernel;
    }
    for (const struct rsd_piece *piece = group->pieces; piece < group->pieces + group->count;
         piece++)
        RSD_TRY(kernel ? rsd_connect(&slab->steps[slab->step_count++], group->builder, piece, cut)
                       : rsd_add_steps(slab, group->builder, piece, cut));
    return RESTRIDE_OK;
}

restride_status rsd_add_direct(const struct rsd_group *group, struct rsd_cut cut)
{
    struct rsd_slab *const slab = add_slab(group, cut);

    return slab ? add_pieces(slab, group, cut) : RESTRIDE_ERR_NO_MEMORY;
}

/* All of the group's rows, with the buffer on the other side. */
static struct rsd_piece whole_rows(struct rsd_range *ranges, const struct rsd_group *group,
                                   const int64_t *buffer_strides)
{
    const struct rsd_builder *const builder = group->builder;

    for (int i = 0; i < builder->order_count; i++) {
        const int k = builder->order[i];
        ranges[k] = i < group->row_dims ? (struct rsd_range){0, builder->whole->sizes[k], 0, 1, 0}
                                        : group->pieces->ranges[k];
        ranges[k].stride = i <= group->row_dims ? buffer_strides[k] : 0;
    }
    return (struct rsd_piece){RSD_BUFFER, 0, ranges};
}

/* The buffer has the tensor's order, but for the first `moved` dimensions, which come last. */
static void lay_out_buffer(int64_t *strides, const struct rsd_group *group, struct rsd_cut cut,
                           int moved)
{
    const struct rsd_builder *const builder = group->builder;
    const int dims = (int)rsd_min(cut.position + 1, builder->order_count);
    int64_t size = (int64_t)builder->whole->elem_size;

    for (int n = 0; n < dims; n++) {
        const int i = (n + moved) % dims, k = builder->order[i];
        strides[k] = size;
        size *= i == cut.position ? cut.step : builder->whole->sizes[k];
    }
}

restride_status rsd_add_planar(const struct rsd_group *group, struct rsd_cut cut, int pixel_dims)
{
    const bool joins = rsd_whole_side(group->builder->request) == RSD_DST;
    struct rsd_range ranges[RESTRIDE_MAX_RANK];
    int64_t strides[RESTRIDE_MAX_RANK];
    struct rsd_slab *const slab = add_slab(group, cut);
    struct rsd_cut buffered = cut;

    if (!slab)
        return RESTRIDE_ERR_NO_MEMORY;
    lay_out_buffer(strides, group, cut, pixel_dims);
    buffered.buffer_strides = strides;

    const struct rsd_piece rows = whole_rows(ranges, group, strides);
    if (!joins)
        RSD_TRY(rsd_add_steps(slab, group->builder, &rows, cut));
    for (int p = 0; p < group->count; p++)
        RSD_TRY(rsd_add_steps(slab, group->builder, &group->pieces[p], buffered));
    return joins ? rsd_add_steps(slab, group->builder, &rows, cut) : RESTRIDE_OK;
}

bool rsd_can_stream(const struct rsd_group *group, struct rsd_cut cut)
{
    const struct rsd_builder *const builder = group->builder;
    int64_t run = (int64_t)builder->whole->elem_size;
    struct rsd_grid grid;

    if (!builder->streamer || group->row_dims == builder->order_count)
        return false;
    if (rsd_whole_side(builder->request) == RSD_SRC)
        return rsd_find_channel_kernel(&grid, group, cut) && grid.planes.extent == 1 &&
               grid.rows.extent * grid.cell >= builder->tuning->far_run;
    for (int i = 0; i < group->row_dims; run *= builder->whole->sizes[builder->order[i++]])
        if (builder->strides[builder->order[i]] != run)
            return false;
    if (builder->strides[builder->order[cut.position]] == run)
        run *= cut.step;
    return run >= 2 * builder->tuning->far_run;
}

static restride_status list_source_lines(struct rsd_step *step, struct rsd_builder *builder,
                                         const struct rsd_piece *piece, struct rsd_cut cut)
{
    int64_t whole[RSD_MAX_AXES];
    struct rsd_nest nest;
    void *const memory = rsd_build(builder, RSD_MOST_BAND_LINES * sizeof(int64_t));

    if (!memory)
        return RESTRIDE_ERR_NO_MEMORY;
    builder->arena.next = memory;
    builder->arena.optional_left = RSD_MOST_BAND_LINES * sizeof(int64_t);
    rsd_nest_of_band(&nest, builder, piece, cut);
    rsd_whole_box(whole, &nest);
    step->lines = rsd_list_lines(&nest, whole, cut.count > 1 ? step->src.strides[0] : INT64_MAX,
                                 &builder->arena);
    return RESTRIDE_OK;
}

/* The pieces are put together in the buffer, in the destination's order. */
static restride_status stream_rows(struct rsd_slab *slab, const struct rsd_group *group,
                                   struct rsd_cut cut)
{
    struct rsd_builder *const builder = group->builder;
    const int64_t pitch = builder->strides[builder->order[cut.position]];
    const int64_t runs = pitch == group->row_bytes ? 1 : cut.step;
    struct rsd_range ranges[RESTRIDE_MAX_RANK];
    int64_t strides[RESTRIDE_MAX_RANK];

    lay_out_buffer(strides, group, cut, 0);

    const struct rsd_piece rows = whole_rows(ranges, group, strides);
    RSD_TRY(rsd_connect(slab->outlets, builder, &rows, cut));
    slab->outlet_count = 1;
    slab->outlet_runs = (struct rsd_axis){runs, group->row_bytes, pitch};
    slab->outlet_run = group->row_bytes * cut.step / runs;

    cut.buffer_strides = strides;
    RSD_TRY(add_pieces(slab, group, cut));

    const struct rsd_piece *piece = group->pieces;
    for (struct rsd_step *step = slab->steps; step < slab->steps + slab->step_count; step++) {
        if (step->src.operand == RSD_VALUE)
            continue;
        while (piece->operand == RSD_VALUE)
            piece++;
        RSD_TRY(list_source_lines(step, builder, piece++, cut));
    }
    return RESTRIDE_OK;
}

/* A channel kernel splits the pixels into the buffer, and each plane goes on from there. */
static restride_status stream_planes(struct rsd_slab *slab, const struct rsd_group *group,
                                     struct rsd_cut cut)
{
    static const int64_t no_strides[RESTRIDE_MAX_RANK];

    RSD_TRY(add_pieces(slab, group, cut));
    slab->outlet_count = group->count;
    slab->outlet_runs = (struct rsd_axis){1, 0, 0};
    slab->outlet_run = group->row_bytes * cut.step / group->count;
    for (int i = 0; i < group->count; i++) {
        const struct rsd_port plane = {RSD_BUFFER, i * slab->outlet_run, no_strides};
        slab->outlets[i] = (struct rsd_step){.dst = slab->steps[i].dst, .src = plane};
        slab->steps[i].dst = plane;
    }
    return list_source_lines(slab->steps, group->builder, group->pieces, cut);
}

restride_status rsd_add_streamed(const struct rsd_group *group, struct rsd_cut cut)
{
    struct rsd_builder *const builder = group->builder;
    const bool joins = rsd_whole_side(builder->request) == RSD_DST;
    struct rsd_slab *const slab = add_slab(group, cut);

    if (!slab || !(slab->outlets = rsd_build(builder, (size_t)(joins ? 1 : group->count) *
                                                          sizeof *slab->outlets)))
        return RESTRIDE_ERR_NO_MEMORY;
    builder->program->streamer = builder->streamer;
    slab->outlet_kernel = builder->streamer->from_stage;
    return joins ? stream_rows(slab, group, cut) : stream_planes(slab, group, cut);
}
