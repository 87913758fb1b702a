/* One node many times. */
#include "src/base/arithmetic.h"
#include "src/loops/route.h"
#include "src/plan/nodes.h"
#include "src/problem/padding.h"

enum {
    EVEN_SHARE = 4, /* turns for each thread, from which on one more or less matters little */
};

struct loop_node {
    struct rsd_node node;
    struct rsd_looping looping;
    int64_t turns;
    bool is_plain; /* all its loops are */
};

static void seek(int64_t *indices, const struct rsd_looping *looping, int64_t turn)
{
    for (int i = 0; i < looping->count; i++) {
        indices[i] = turn == 0 ? 0 : turn % looping->loops[i].extent;
        turn = turn == 0 ? 0 : turn / looping->loops[i].extent;
    }
}

/* After the last comes the first again. Returns how many indices have changed. */
static int advance(int64_t *indices, const struct rsd_looping *looping)
{
    int i = 0;

    for (; i < looping->count && ++indices[i] == looping->loops[i].extent; i++)
        indices[i] = 0;
    return i + (i < looping->count);
}

/* Those of the first `count` loops. */
static void set_counters(struct rsd_context *context, const struct rsd_looping *looping,
                         const int64_t *indices, int count)
{
    for (int i = 0; i < count; i++) {
        const struct rsd_loop *const loop = &looping->loops[i];
        const int64_t src = loop->kind == RSD_BORDER_LOOP
                                ? rsd_padded_index(indices[i], loop->size, loop->before, loop->mode)
                                : indices[i];
        context->counters[looping->first_counter + i] =
            (struct rsd_point){src, indices[i], indices[i]};
    }
}

static bool is_beyond(const struct rsd_looping *looping, const int64_t *indices)
{
    for (int i = 0; i + 1 < looping->count; i++) {
        const struct rsd_loop *const loop = &looping->loops[i];
        if (loop->kind == RSD_TILE_LOOP && indices[i + 1] * loop->extent + indices[i] >= loop->size)
            return true;
    }
    return false;
}

static void run_turns(const struct loop_node *loop, struct rsd_context *context, int64_t first,
                      int64_t end, struct rsd_part part)
{
    const struct rsd_looping *const looping = &loop->looping;
    int64_t indices[RSD_MOST_LOOPS];
    int changed = looping->count;

    seek(indices, looping, first);
    for (int64_t turn = first; turn < end; turn++, changed = advance(indices, looping)) {
        const struct rsd_node *const node =
            !loop->is_plain && is_beyond(looping, indices) ? looping->beyond : looping->body;
        set_counters(context, looping, indices, changed);
        if (node)
            rsd_run_node(node, context, part);
    }
}

/* Apart, so that other loops do not pay for its frame. */
__attribute__((noinline)) static void stream_turns(const struct rsd_looping *looping,
                                                   struct rsd_context *context, int64_t first,
                                                   int64_t end)
{
    struct rsd_stream *const stream = context->stream;
    int64_t indices[RSD_MOST_LOOPS], ahead[RSD_MOST_LOOPS];
    struct rsd_line_list lines;

    lines.base = 0;
    lines.count = 0;
    seek(indices, looping, first);
    seek(ahead, looping, first + looping->lead);
    for (int64_t turn = first; turn < end; turn++) {
        lines.known = lines.count;
        lines.count = 0;
        if (turn + looping->lead < end) {
            set_counters(context, looping, ahead, looping->count);
            rsd_list_node_lines(looping->body, context, &lines);
        }
        stream->next = 0;
        stream->prefetches =
            (struct rsd_prefetches){lines.base, lines.offsets, lines.offsets + lines.count, false};
        set_counters(context, looping, indices, looping->count);
        rsd_run_node(looping->body, context, RSD_WHOLE);
        rsd_prefetch_all(stream->prefetches);
        advance(indices, looping);
        advance(ahead, looping);
    }
    stream->prefetches = (struct rsd_prefetches){0};
}

/* Threads share the turns, unless those are few and the body is worth sharing. */
static void run_loop(const struct rsd_node *node, struct rsd_context *context, struct rsd_part part)
{
    const struct loop_node *const loop = (const struct loop_node *)node;
    const bool shares_body =
        part.count == 1 || (loop->turns < (int64_t)EVEN_SHARE * part.count &&
                            loop->turns % part.count != 0 && loop->looping.body->parts > 1);
    const int64_t first = shares_body ? 0 : rsd_share(loop->turns, part.index, part.count);
    const int64_t end =
        shares_body ? loop->turns : rsd_share(loop->turns, part.index + 1, part.count);

    if (loop->looping.lead > 0)
        stream_turns(&loop->looping, context, first, end);
    else
        run_turns(loop, context, first, end, shares_body ? part : RSD_WHOLE);
}

static void name_loop(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    const struct rsd_node *const body = ((const struct loop_node *)node)->looping.body;

    body->type->name(body, names);
}

struct rsd_node *rsd_build_loop(struct rsd_builder *builder, struct rsd_looping looping)
{
    static const struct rsd_node_type type = {run_loop, name_loop, NULL};
    int64_t turns = 1;
    bool is_plain = true;

    if (!looping.body || (looping.count == 0 && looping.lead == 0))
        return looping.body;
    for (int i = 0; i < looping.count; i++) {
        turns *= looping.loops[i].extent;
        is_plain &= looping.loops[i].kind == RSD_PLAIN_LOOP;
    }
    looping.loops =
        rsd_build_copy(builder, looping.loops, (size_t)looping.count * sizeof *looping.loops);

    struct loop_node *const loop =
        rsd_build_node(builder, &type, sizeof *loop, turns * looping.body->bytes, true);
    if (!loop)
        return NULL;
    RSD_CHECK(looping.lead == 0 || !looping.body->divides);
    loop->looping = looping;
    loop->turns = turns;
    loop->is_plain = is_plain;
    return &loop->node;
}
