#include "src/plan/move.h"

#include "src/base/arithmetic.h"
#include "src/loops/route.h"
#include "src/schedule/box.h"
#include "src/schedule/prefetch.h"

/* ---- Describing ---- */

void rsd_describe_copy(struct rsd_move *move, const struct rsd_nest *loops)
{
    rsd_describe_transfer(&move->transfer, loops);
    move->element.converts = move->element.unpacks = move->element.packs = false;
    move->element.group = 1;
    move->element.map = NULL;
    move->element.positions = (struct rsd_positions){.start = {.repeat = 1, .step = 1}};
}

/* Unless the schedule calls the problem's conversion itself, it only counts units, and the
 * element's steps find the positions from that count. */
static void tell_planner(struct rsd_move *move, bool follows_positions)
{
    const struct rsd_positions *const positions = &move->element.positions;
    const struct rsd_axis unit = move->transfer.nest.axes[0];
    const bool counts =
        follows_positions && !(positions->count == 1 && positions->axes && !positions->axes->src);

    move->element.conversion =
        (struct rsd_conversion){.dst_size = (size_t)unit.dst,
                                .src_size = (size_t)unit.src,
                                .dim = counts ? RSD_EVERY_DIM : -1,
                                .extent = counts ? rsd_nest_units(&move->transfer.nest) : 0};
    move->transfer.conversion = &move->element.conversion;
    move->transfer.start = (struct rsd_position){.repeat = 1, .step = 1};
}

void rsd_describe_conversion(struct rsd_move *move, const struct rsd_nest *loops,
                             struct rsd_nest *positions, const struct rsd_conversion *conversion,
                             struct rsd_builder *builder)
{
    struct rsd_element *const element = &move->element;
    bool may_move = false;

    rsd_describe_copy(move, loops);
    element->converts = true;
    for (int i = 0; i < move->ports.loop_count; i++)
        may_move |= move->ports.strides[i].position != 0;
    if (conversion->dim >= 0)
        move->ports.origin.position = rsd_find_positions(
            &element->positions, positions, move->transfer.ordered, may_move, conversion, builder);
    tell_planner(move, conversion->dim >= 0);
    if (rsd_is_plain_conversion(element)) {
        element->conversion.dim = conversion->dim;
        element->conversion.extent = conversion->extent;
        move->transfer.start = element->positions.start;
    }
}

void rsd_regroup(struct rsd_move *move, const struct rsd_nest *loops, int group, bool has_steps)
{
    const bool follows_positions = move->element.converts && move->element.conversion.dim >= 0;

    rsd_describe_transfer(&move->transfer, loops);
    move->element.group = group;
    if (has_steps)
        tell_planner(move, follows_positions);
}

bool rsd_map_channels(struct rsd_move *move, struct rsd_builder *builder, struct rsd_byte_map map,
                      int dst_size, int src_size)
{
    RSD_CHECK(dst_size > 0);
    map.dst_size = dst_size;
    map.src_size = src_size;
    map.pixels = RSD_LANE / (int)rsd_max(dst_size, src_size);
    /* Bytes after the lane's last pixel stay as they are, which matters in place. */
    for (int at = dst_size; at < RSD_LANE; at++) {
        const uint8_t before = map.indices[at - dst_size];
        const bool is_mapped = at < map.pixels * dst_size;
        map.indices[at] = (uint8_t)(!is_mapped              ? at
                                    : before == RSD_NO_BYTE ? before
                                                            : before + src_size);
        map.constants[at] = is_mapped ? map.constants[at - dst_size] : 0;
    }
    move->element.has_constants = false;
    for (int at = 0; at < dst_size; at++)
        move->element.has_constants |= map.constants[at] != 0;
    move->element.map = rsd_build_copy(builder, &map, sizeof map);
    return move->element.map;
}

int64_t rsd_move_bytes(const struct rsd_move *move)
{
    const struct rsd_axis unit = move->transfer.nest.axes[0];

    return rsd_nest_units(&move->transfer.nest) * rsd_max(unit.src, unit.dst);
}

const struct rsd_element *rsd_build_element(struct rsd_builder *builder,
                                            const struct rsd_move *move)
{
    return move->transfer.conversion ? rsd_build_copy(builder, &move->element, sizeof move->element)
                                     : NULL;
}

struct rsd_lines rsd_build_lines(struct rsd_builder *builder, const struct rsd_move *move)
{
    const struct rsd_nest *const nest = &move->transfer.nest;
    int64_t whole[RSD_MAX_AXES], offsets[RSD_MOST_LISTED_LINES];
    struct rsd_arena arena = rsd_arena_in(offsets, sizeof offsets);

    if (move->read_step == 0)
        return (struct rsd_lines){NULL, 0};
    arena.optional_left = sizeof offsets;
    rsd_whole_box(whole, nest);

    const int count = rsd_list_lines(nest, whole, move->read_step, &arena).count;
    for (int i = 0; i < count; i++)
        offsets[i] += nest->origin.src;
    return (struct rsd_lines){rsd_build_copy(builder, offsets, (size_t)count * sizeof *offsets),
                              count};
}

/* ---- Leaves ---- */

static void prefetch_some(struct rsd_prefetches *prefetches, int most)
{
    struct rsd_prefetches first = *prefetches;

    if (first.next == first.end)
        return;
    first.end = prefetches->next = first.next + rsd_min(most, first.end - first.next);
    rsd_prefetch_all(first);
}

static void run_leaf(const struct rsd_node *node, struct rsd_context *context, struct rsd_part part)
{
    const struct rsd_leaf *const leaf = (const struct rsd_leaf *)node;
    const struct rsd_location at = rsd_locate(&leaf->ports, context);
    struct rsd_bound_element bound;

    if (leaf->head_start > 0)
        prefetch_some(&context->stream->prefetches, leaf->head_start);
    if (leaf->schedule->only_pass && !leaf->element && part.index == 0)
        rsd_run_only_pass(at.dst, at.src, leaf->schedule);
    else
        rsd_run_part(&(struct rsd_job){leaf->schedule,
                                       rsd_bind_element(&bound, leaf->element, context->problem,
                                                        at.position),
                                       at.dst, at.src, context->may_map},
                     part.index, part.count);
}

static void name_leaf(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    rsd_add_kernel_name(names, rsd_name_kernels(((const struct rsd_leaf *)node)->schedule).text);
}

static void list_leaf_lines(const struct rsd_node *node, struct rsd_context *context,
                            struct rsd_line_list *lines)
{
    const struct rsd_leaf *const leaf = (const struct rsd_leaf *)node;

    if (leaf->lines.count > 0)
        rsd_add_lines(lines, rsd_locate(&leaf->ports, context).src, leaf->lines);
}

static const struct rsd_node_type leaf_type = {run_leaf, name_leaf, list_leaf_lines};

const struct rsd_leaf *rsd_as_leaf(const struct rsd_node *node)
{
    return node->type == &leaf_type ? (const struct rsd_leaf *)node : NULL;
}

static bool starts_a_line(const struct rsd_move *move)
{
    int64_t bits = move->ports.origin.dst;

    for (int i = 0; i < move->ports.loop_count; i++)
        bits |= move->ports.strides[i].dst;
    return move->starts_a_line && bits % RSD_LINE == 0;
}

struct rsd_node *rsd_build_leaf(struct rsd_builder *builder, struct rsd_move *move)
{
    struct rsd_leaf *const leaf = rsd_build_node(builder, &leaf_type, sizeof *leaf,
                                                 rsd_move_bytes(move), !move->transfer.ordered);

    RSD_CHECK(!rsd_has_packed_side(move));
    if (!leaf)
        return NULL;
    move->transfer.starts_a_line = starts_a_line(move);
    leaf->ports = move->ports;
    leaf->element = rsd_build_element(builder, move);
    leaf->lines = rsd_build_lines(builder, move);
    leaf->head_start =
        (int)rsd_min(builder->target.tuning->head_start / RSD_LINE, leaf->lines.count / 2);
    leaf->schedule =
        rsd_build_schedule(builder, &move->transfer, move->residence, move->ports.loop_count > 0);
    return builder->has_failed ? NULL : &leaf->node;
}

/* ---- Streams ---- */

struct stream {
    struct rsd_node node;
    struct rsd_ports ports;
    struct rsd_kernel kernel;
    int64_t run;
    struct rsd_axis runs;
};

static void run_stream(const struct rsd_node *node, struct rsd_context *context,
                       struct rsd_part part)
{
    const struct stream *const stream = (const struct stream *)node;
    const struct rsd_location at = rsd_locate(&stream->ports, context);

    (void)part;
    stream->kernel.run(
        at.dst, at.src,
        &(struct rsd_grid){
            stream->run, stream->runs, {1, 0, 0}, {1, 0, 0}, .stream = context->stream});
}

static void name_stream(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    rsd_add_kernel_name(names, ((const struct stream *)node)->kernel.name);
}

struct rsd_node *rsd_build_stream(struct rsd_builder *builder, const struct rsd_move *move)
{
    static const struct rsd_node_type type = {run_stream, name_stream, NULL};
    const struct rsd_streamer *const streamer = rsd_streamer_of(builder->target.isa);
    const struct rsd_nest *const nest = &move->transfer.nest;

    if (!streamer || move->transfer.conversion || move->transfer.ordered || nest->count > 2 ||
        nest->axes[0].extent < rsd_max(builder->target.tuning->far_run, RSD_LINE))
        return NULL;

    struct stream *const stream =
        rsd_build_node(builder, &type, sizeof *stream, rsd_move_bytes(move), false);
    if (!stream)
        return NULL;
    stream->ports = move->ports;
    stream->ports.origin.src += nest->origin.src;
    stream->ports.origin.dst += nest->origin.dst;
    stream->kernel = streamer->from_stage;
    stream->run = nest->axes[0].extent;
    stream->runs = nest->count > 1 ? nest->axes[1] : (struct rsd_axis){1, 0, 0};
    builder->plan->streamer = streamer;
    return &stream->node;
}
