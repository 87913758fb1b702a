#include "src/in_place/cycles.h"

#include <string.h>

#include "src/base/arithmetic.h"
#include "src/problem/indices.h"

enum {
    MOST_AT_ONCE = 64 << 10, /* a larger cell goes round in several parts */
    AHEAD = 4,               /* cells */
    PREFETCHED = 1024        /* bytes of each: the hardware takes over from there */
};

struct cycles {
    struct rsd_node node;
    /* With indices, these are the cells of one slice. Otherwise they are those that go round. */
    struct rsd_nest nest;
    bool has_indices;
    int64_t low, count, pitch;
    int64_t scratch_at;
};

int64_t rsd_cycles_scratch(int64_t cell, int64_t cells)
{
    return rsd_min(cell, MOST_AT_ONCE) + rsd_divide_up(cells, 8);
}

/* The same bytes of every cell. */
struct round {
    const struct cycles *cycles;
    struct rsd_indices indices;
    char *first;
    int64_t size;
    char *spare;
    unsigned char *done;
};

static char *bytes_of(int64_t cell, const struct round *round)
{
    return round->first + cell * round->cycles->pitch;
}

static int64_t prefetch_source_of(int64_t cell, const struct round *round)
{
    const struct cycles *const cycles = round->cycles;
    const struct rsd_nest *const nest = &cycles->nest;
    const int64_t source =
        cycles->has_indices
            ? rsd_index_at(round->indices, cell, cycles->count)
            : (nest->origin.src + rsd_offset_of(nest->axes + 1, nest->count - 1, cell).src) /
                  cycles->pitch;

    for (int64_t at = 0; at < rsd_min(round->size, PREFETCHED); at += RSD_LINE)
        rsd_prefetch((uintptr_t)bytes_of(source, round), at, false);
    return source;
}

static void follow_cycle(int64_t first, const struct round *round)
{
    int64_t coming[AHEAD], furthest = prefetch_source_of(first, round);

    if (furthest == first)
        return;
    memcpy(round->spare, bytes_of(first, round), (size_t)round->size);
    for (int64_t cell = first, i = -AHEAD;; i++) {
        int64_t *const slot = &coming[(i + AHEAD) % AHEAD];
        if (i >= 0) {
            const int64_t source = *slot;
            memcpy(bytes_of(cell, round), source == first ? round->spare : bytes_of(source, round),
                   (size_t)round->size);
            round->done[cell / 8] |= (unsigned char)(1 << cell % 8);
            if (source == first)
                return;
            cell = source;
        }
        *slot = furthest;
        if (furthest != first)
            furthest = prefetch_source_of(furthest, round);
    }
}

static void follow_cycles(char *first, const struct cycles *cycles,
                          const struct rsd_context *context)
{
    const int64_t bytes = cycles->nest.axes[0].extent;
    char *const spare = context->scratch + cycles->scratch_at;
    unsigned char *const done = (unsigned char *)spare + rsd_min(bytes, MOST_AT_ONCE);

    for (int64_t at = 0; at < bytes; at += MOST_AT_ONCE) {
        const struct round round = {cycles,     context->problem->indices,
                                    first + at, rsd_min(bytes - at, MOST_AT_ONCE),
                                    spare,      done};
        memset(done, 0, (size_t)rsd_divide_up(cycles->count, 8));
        for (int64_t cell = 0; cell < cycles->count; cell++)
            if (!(done[cell / 8] >> cell % 8 & 1))
                follow_cycle(cell, &round);
    }
}

static void run_cycles(const struct rsd_node *node, struct rsd_context *context,
                       struct rsd_part part)
{
    const struct cycles *const cycles = (const struct cycles *)node;
    const struct rsd_nest *const nest = &cycles->nest;
    char *const low = rsd_base(context->problem, RSD_DST, 0) + cycles->low;
    const int64_t cells = cycles->has_indices ? rsd_nest_units(nest) / nest->axes[0].extent : 1;

    (void)part;
    for (int64_t i = 0; i < cells; i++)
        follow_cycles(low + rsd_offset_of(nest->axes + 1, nest->count - 1, i).dst, cycles, context);
}

static void add_phase(struct rsd_builder *builder, const struct rsd_nest *nest, struct cycles draft)
{
    static const struct rsd_node_type type = {.run = run_cycles};
    struct cycles *const cycles =
        rsd_build_node(builder, &type, sizeof *cycles, rsd_nest_units(nest), false);

    if (!cycles)
        return;
    draft.node = cycles->node;
    rsd_nest_assign(&draft.nest, nest);
    *cycles = draft;
    rsd_add_phase(builder, &cycles->node,
                  draft.scratch_at + rsd_cycles_scratch(nest->axes[0].extent, draft.count), 0);
}

void rsd_add_cycle_phase(struct rsd_builder *builder, const struct rsd_nest *nest, int64_t low,
                         int64_t scratch_at)
{
    const int64_t cell = nest->axes[0].extent;

    add_phase(builder, nest,
              (struct cycles){.low = low,
                              .count = rsd_nest_units(nest) / cell,
                              .pitch = cell,
                              .scratch_at = scratch_at});
}

void rsd_add_shuffle_phase(struct rsd_builder *builder, const struct rsd_nest *slice, int64_t count,
                           int64_t pitch)
{
    add_phase(builder, slice,
              (struct cycles){
                  .has_indices = true, .low = slice->origin.dst, .count = count, .pitch = pitch});
}
