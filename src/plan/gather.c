/* One node for each turn of a piece: for each index of a take or a put, or for each of many
 * operands that are alike. */
#include "kernels/portable/gather.h"
#include "src/base/arithmetic.h"
#include "src/loops/job.h"
#include "src/plan/nodes.h"
#include "src/problem/indices.h"

enum {
    TABLE = 256,
    PREFETCHED = 2048 /* bytes of a slice: the hardware takes over from there */
};

struct gather {
    struct rsd_node node;
    struct rsd_gathering gathering;
    enum rsd_side side;          /* on which the turns are not in order */
    int64_t size;                /* of the indexed dimension there */
    const struct rsd_leaf *leaf; /* the slice, if it is one */
    bool
        is_tabled; /* that is one call of this kernel, which takes the turns as a table of planes */
    struct rsd_kernel kernel;
    struct rsd_grid grid;
    struct rsd_offset origin;    /* of the grid */
    struct rsd_reach readable;   /* what a streamer may load, from the base of an only source */
    struct rsd_reach prefetched; /* of the next turn's slice, on the indexed side */
    rsd_gatherer *cell_kernel;   /* or NULL, unless it is one small cell */
};

/* What one thread does of the turns in one band. */
struct share {
    int64_t first_turn; /* of the band */
    int64_t first, end; /* from there */
    int64_t low, high;  /* it leaves other indices to other threads */
};

static int64_t first_turn_of(const struct rsd_gathering *gathering,
                             const struct rsd_context *context)
{
    return gathering->first +
           (gathering->band_counter < 0
                ? 0
                : context->counters[gathering->band_counter].position * gathering->count);
}

/* Sets the context for a turn, and returns its index. That is negative for a fill. */
static inline int64_t enter_turn(const struct gather *gather, struct rsd_context *context,
                                 int64_t first_turn, int64_t turn)
{
    const struct rsd_gathering *const gathering = &gather->gathering;
    const int64_t index =
        gathering->turns == RSD_BY_INDEX
            ? rsd_index_at(context->problem->indices, first_turn + turn, gather->size)
            : 0;
    const int64_t place = rsd_max(index, 0);

    if (gathering->turns == RSD_BY_OPERAND)
        context->operand_in_turn = gathering->first_operand + (int)(first_turn + turn);
    context->counters[gathering->counter] = gather->side == RSD_SRC
                                                ? (struct rsd_point){place, turn, turn}
                                                : (struct rsd_point){turn, place, turn};
    return index;
}

/* With `part` of each. `slice` is NULL if only the fills are left to do. */
static void run_turns(const struct gather *gather, const struct rsd_node *slice,
                      struct rsd_context *context, struct share share, struct rsd_part part)
{
    for (int64_t turn = share.first; turn < share.end; turn++) {
        const int64_t index = enter_turn(gather, context, share.first_turn, turn);
        const struct rsd_node *const node = index < 0 ? gather->gathering.fill
                                            : index >= share.low && index < share.high ? slice
                                                                                       : NULL;
        if (node)
            rsd_run_node(node, context, part);
    }
}

/* ---- Turns as a table ---- */

/* Where the slice is for turn 0 of the band, and for index 0. */
static struct rsd_location locate_slice(const struct gather *gather, struct rsd_context *context,
                                        int64_t first_turn)
{
    context->counters[gather->gathering.counter] = (struct rsd_point){0, 0, 0};
    context->operand_in_turn = gather->gathering.first_operand + (int)first_turn;
    return rsd_locate(&gather->leaf->ports, context);
}

static inline struct rsd_offset offsets_of(enum rsd_side side, int64_t in_order, int64_t indexed)
{
    return side == RSD_SRC ? (struct rsd_offset){indexed, in_order}
                           : (struct rsd_offset){in_order, indexed};
}

/* `side` and `is_wide` are constants wherever this is inlined. */
__attribute__((always_inline)) static inline int
list_indexed(struct rsd_offset *table, struct rsd_indices given, struct share share, int64_t size,
             struct rsd_point strides, enum rsd_side side, bool is_wide)
{
    const struct rsd_indices indices = {is_wide ? given.wide : NULL, given.narrow};
    const int64_t turn_stride = side == RSD_SRC ? strides.dst : strides.src;
    const int64_t index_stride = side == RSD_SRC ? strides.src : strides.dst;
    struct rsd_offset *next = table;

    for (int64_t turn = share.first; turn < share.end; turn++) {
        const int64_t index = rsd_index_at(indices, share.first_turn + turn, size);
        *next = offsets_of(side, turn * turn_stride,
                           (int64_t)((uint64_t)index * (uint64_t)index_stride));
        next += (uint64_t)index - (uint64_t)share.low < (uint64_t)(share.high - share.low);
    }
    return (int)(next - table);
}

/* Lists at most TABLE turns that are no fills, from the slice's location. Returns how many. */
static int list_turns(struct rsd_offset *table, const struct gather *gather,
                      const struct rsd_problem *problem, struct share share)
{
    const struct rsd_gathering *const gathering = &gather->gathering;
    const struct rsd_point strides = gather->leaf->ports.strides[gathering->counter];
    const struct rsd_indices indices = problem->indices;
    const enum rsd_side side = gather->side;

    if (gathering->turns == RSD_BY_INDEX && side == RSD_SRC)
        return indices.wide
                   ? list_indexed(table, indices, share, gather->size, strides, RSD_SRC, 1)
                   : list_indexed(table, indices, share, gather->size, strides, RSD_SRC, 0);
    if (gathering->turns == RSD_BY_INDEX)
        return indices.wide
                   ? list_indexed(table, indices, share, gather->size, strides, RSD_DST, 1)
                   : list_indexed(table, indices, share, gather->size, strides, RSD_DST, 0);

    const int first = gathering->first_operand + (int)share.first_turn;
    const uintptr_t base = (uintptr_t)rsd_base(problem, side, first);
    for (int64_t turn = share.first; turn < share.end; turn++)
        table[turn - share.first] =
            offsets_of(side, turn * (side == RSD_SRC ? strides.dst : strides.src),
                       (intptr_t)((uintptr_t)rsd_base(problem, side, first + (int)turn) - base));
    return (int)(share.end - share.first);
}

/* Apart, so that other gathers do not pay for its frame. */
__attribute__((noinline)) static void run_tabled(const struct gather *gather,
                                                 struct rsd_context *context, struct share share)
{
    const struct rsd_location at = locate_slice(gather, context, share.first_turn);
    struct rsd_grid grid = gather->grid;
    struct rsd_offset table[TABLE];

    grid.plane_table = table;
    if (gather->gathering.streams) {
        grid.stream = context->stream;
        grid.stream->readable = (uintptr_t)rsd_port_base(&gather->leaf->ports, RSD_SRC, context) +
                                (uintptr_t)gather->readable.low;
        grid.stream->readable_size = (uintptr_t)gather->readable.size;
    }
    for (const int64_t end = share.end; share.first < end; share.first = share.end) {
        share.end = rsd_min(share.first + TABLE, end);
        grid.planes.extent = list_turns(table, gather, context->problem, share);
        if (grid.planes.extent > 0)
            gather->kernel.run(at.dst + gather->origin.dst, at.src + gather->origin.src, &grid);
    }
}

/* For a slice that is a leaf, which is located and bound only once. */
static void run_leaves(const struct gather *gather, struct rsd_context *context, struct share share)
{
    const struct rsd_leaf *const leaf = gather->leaf;
    const struct rsd_indices indices = context->problem->indices;
    const struct rsd_location at = locate_slice(gather, context, share.first_turn);
    const struct rsd_point strides = leaf->ports.strides[gather->gathering.counter];
    const bool takes = gather->side == RSD_SRC;
    struct rsd_bound_element bound;
    struct rsd_job job = {leaf->schedule,
                          rsd_bind_element(&bound, leaf->element, context->problem, at.position),
                          .may_map = context->may_map};

    for (int64_t turn = share.first; turn < share.end; turn++) {
        const int64_t index = rsd_index_at(indices, share.first_turn + turn, gather->size);
        if (index < share.low || index >= share.high)
            continue;
        if (gather->prefetched.size > 0 && turn + 1 < share.end) {
            const uint64_t next =
                (uint64_t)rsd_index_at(indices, share.first_turn + turn + 1, gather->size);
            const uintptr_t slice = takes ? (uintptr_t)at.src + next * (uint64_t)strides.src
                                          : (uintptr_t)at.dst + next * (uint64_t)strides.dst;
            for (int64_t i = 0; i < gather->prefetched.size; i += RSD_LINE)
                rsd_prefetch(slice, gather->prefetched.low + i, false);
        }
        job.dst = at.dst + (takes ? turn : index) * strides.dst;
        job.src = at.src + (takes ? index : turn) * strides.src;
        bound.position = at.position + turn * strides.position;
        rsd_run_part(&job, 0, 1);
    }
}

static void run_cells(const struct gather *gather, struct rsd_context *context, struct share share)
{
    const struct rsd_location at = locate_slice(gather, context, share.first_turn);
    const struct rsd_point strides = gather->leaf->ports.strides[gather->gathering.counter];
    const struct rsd_indices indices = context->problem->indices;
    const int64_t first = share.first_turn + share.first;
    const struct rsd_offset start = offsets_of(
        gather->side, share.first * (gather->side == RSD_SRC ? strides.dst : strides.src), 0);

    gather->cell_kernel(at.dst + start.dst, at.src + start.src,
                        &(struct rsd_gathered){indices.wide ? indices.wide + first : NULL,
                                               indices.wide ? NULL : indices.narrow + first,
                                               gather->size,
                                               {share.end - share.first, strides.src, strides.dst},
                                               gather->side == RSD_SRC});
}

/* ---- The node ---- */

static void run_gather(const struct rsd_node *node, struct rsd_context *context,
                       struct rsd_part part)
{
    const struct gather *const gather = (const struct gather *)node;
    const struct rsd_gathering *const gathering = &gather->gathering;
    const bool has_fills = context->problem->has_fill_index;
    struct share share = {first_turn_of(gathering, context), 0, gathering->count, 0, INT64_MAX};

    if (part.count > 1 && gathering->slice && gathering->slice->parts >= part.count &&
        gathering->count < 8L * part.count) {
        run_turns(gather, gathering->slice, context, share, part);
        return;
    }
    if (part.count > 1 && gathering->turns == RSD_BY_INDEX && gather->side == RSD_DST) {
        /* One thread has all turns of an index, so the last wins. */
        share.low = rsd_share(gather->size, part.index, part.count);
        share.high = rsd_share(gather->size, part.index + 1, part.count);
    } else if (part.count > 1) {
        share.first = rsd_share(gathering->count, part.index, part.count);
        share.end = rsd_share(gathering->count, part.index + 1, part.count);
    }

    const struct rsd_node *left = NULL;
    if (!gather->leaf || (!gather->is_tabled && gathering->turns != RSD_BY_INDEX))
        left = gathering->slice;
    else if (gather->cell_kernel && !has_fills && share.high == INT64_MAX)
        run_cells(gather, context, share);
    else if (gather->is_tabled)
        run_tabled(gather, context, share);
    else
        run_leaves(gather, context, share);
    if (left || has_fills)
        run_turns(gather, left, context, share, RSD_WHOLE);
}

static void name_gather(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    const struct gather *const gather = (const struct gather *)node;
    const struct rsd_node *const child =
        gather->gathering.slice ? gather->gathering.slice : gather->gathering.fill;

    if (gather->cell_kernel || gather->is_tabled)
        rsd_add_kernel_name(names, gather->cell_kernel ? "gather_cells" : gather->kernel.name);
    else
        child->type->name(child, names);
}

static void list_gather_lines(const struct rsd_node *node, struct rsd_context *context,
                              struct rsd_line_list *lines)
{
    const struct gather *const gather = (const struct gather *)node;
    const struct rsd_gathering *const gathering = &gather->gathering;
    const struct rsd_leaf *const leaf = gather->leaf;
    const struct share share = {first_turn_of(gathering, context), 0,
                                rsd_min(gathering->count, TABLE), 0, INT64_MAX};
    struct rsd_offset table[TABLE];

    if (!leaf || leaf->lines.count == 0)
        return;

    const uintptr_t src = (uintptr_t)locate_slice(gather, context, share.first_turn).src;
    const int count = list_turns(table, gather, context->problem, share);
    for (int i = 0; i < count; i++)
        rsd_add_lines(lines, (const char *)(src + (uintptr_t)table[i].src), leaf->lines);
}

static void find_streamer(struct gather *gather, struct rsd_builder *builder,
                          const struct rsd_problem *problem)
{
    const struct rsd_leaf *const leaf = gather->leaf;
    const restride_tensor *const src = rsd_other(problem, 0);
    struct rsd_span span;

    RSD_CHECK(leaf);
    builder->plan->streamer = rsd_streamer_of(builder->target.isa);
    gather->is_tabled = true;
    gather->cell_kernel = NULL;
    gather->kernel = builder->plan->streamer->kernel;
    gather->grid =
        (struct rsd_grid){.cell = leaf->node.bytes, .columns = {1, 0, 0}, .rows = {1, 0, 0}};
    gather->origin = (struct rsd_offset){0, 0};
    gather->readable = (struct rsd_reach){0, 0};
    if (gather->gathering.turns == RSD_BY_INDEX && rsd_check_layout(&span, src, "") == RESTRIDE_OK)
        gather->readable = (struct rsd_reach){span.low - src->offset * (int64_t)src->elem_size,
                                              span.high - span.low};
}

/* A large table is likely to be in memory, however few of its rows a call has. */
static void find_prefetches(struct gather *gather, const struct rsd_problem *problem,
                            const struct rsd_tuning *tuning)
{
    const struct rsd_leaf *const leaf = gather->leaf;
    const int64_t bytes =
        rsd_bytes_of(problem, gather->side, rsd_element_count(rsd_other(problem, 0)));

    gather->prefetched = (struct rsd_reach){0, 0};
    if (leaf && leaf->lines.count == 0 && bytes >= tuning->stream_from / 4) {
        gather->prefetched = gather->side == RSD_SRC ? leaf->schedule->src : leaf->schedule->dst;
        if (gather->prefetched.size > leaf->node.bytes) /* it is no run */
            gather->prefetched.size = 0;
        gather->prefetched.size = rsd_min(gather->prefetched.size, PREFETCHED);
    }
}

static void find_kernels(struct gather *gather)
{
    const struct rsd_leaf *const leaf = gather->leaf;
    const struct rsd_pass *const pass = leaf && !leaf->element ? leaf->schedule->only_pass : NULL;

    gather->is_tabled = pass && pass->loop_count == 0 && pass->grid.planes.extent == 1;
    if (gather->is_tabled) {
        gather->kernel = pass->kernel;
        gather->grid = pass->grid;
        gather->origin = leaf->schedule->origin;
    }
    gather->cell_kernel = gather->is_tabled && gather->gathering.turns == RSD_BY_INDEX &&
                                  leaf->schedule->dst.low == 0 && leaf->schedule->src.low == 0 &&
                                  pass->grid.cell == leaf->node.bytes
                              ? rsd_gatherer_of(leaf->node.bytes)
                              : NULL;
}

struct rsd_node *rsd_build_gather(struct rsd_builder *builder, const struct rsd_problem *problem,
                                  struct rsd_gathering gathering)
{
    static const struct rsd_node_type type = {run_gather, name_gather, list_gather_lines};
    const struct rsd_node *const child = gathering.slice ? gathering.slice : gathering.fill;
    struct gather *const gather =
        child && !builder->has_failed
            ? rsd_build_node(builder, &type, sizeof *gather, gathering.count * child->bytes,
                             !gathering.streams)
            : NULL;

    if (!gather)
        return NULL;
    gather->gathering = gathering;
    gather->side = rsd_opposite(rsd_whole_side(problem));
    gather->size = rsd_other(problem, 0)->sizes[problem->dim];
    gather->leaf = gathering.slice ? rsd_as_leaf(gathering.slice) : NULL;
    find_prefetches(gather, problem, builder->target.tuning);
    if (gathering.streams)
        find_streamer(gather, builder, problem);
    else
        find_kernels(gather);
    return &gather->node;
}
