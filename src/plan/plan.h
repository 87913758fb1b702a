/*
 * How a problem is carried out: a few phases, each of which is a tree of nodes. A plan holds no
 * address, and running it decides nothing. docs/architecture.md explains the words.
 */
#ifndef RSD_PLAN_PLAN_H
#define RSD_PLAN_PLAN_H

#include "src/loops/walk.h"
#include "src/problem/pieces.h"
#include "src/schedule/schedule.h"

enum {
    RSD_BUFFER_BYTES = 32 << 10,   /* on each thread's stack */
    RSD_UNPACKING_BYTES = 8 << 10, /* of that, which a band leaves free if a side is packed */
    RSD_VALUE_BYTES = 1 << 10, /* a fill copies from a run of at most so many bytes of its value */
    /* Only the loop over a piece's turns may have extent 1, and a count has at most 62 factors. */
    RSD_MOST_LOOPS = 64
};

/* A place on both sides, in bytes or their halves, and in the positions of a conversion. */
struct rsd_point {
    int64_t src, dst, position;
};

#define RSD_BASE_OF(operand) ((operand)-RSD_SCRATCH)

/* What one thread has while it runs a node. */
struct rsd_context {
    const struct rsd_problem *problem;
    /* For each side: the value, the buffer, the scratch and its first operand, by RSD_BASE_OF(). */
    char *bases[2][1 - RSD_SCRATCH];
    char *scratch;
    struct rsd_stream *stream;
    bool may_map;        /* a workspace, if none is idle */
    int operand_in_turn; /* what RSD_IN_TURN stands for */
    /* For each loop around the node, from the outermost, its index on each side. */
    struct rsd_point counters[RSD_MOST_LOOPS];
};

/* Source lines for a streamer to prefetch, as offsets from the first node's. So a list often serves
 * the next band too, which matters since stores wait behind the streamed ones. */
enum { RSD_MOST_LISTED_LINES = 512 };
struct rsd_line_list {
    uintptr_t base;
    int count;
    int known; /* how many the last band listed */
    int64_t offsets[RSD_MOST_LISTED_LINES];
};

struct rsd_node;

struct rsd_node_type {
    /* Does one of `part.count` even shares. A node that does not divide gets only RSD_WHOLE. */
    void (*run)(const struct rsd_node *node, struct rsd_context *context, struct rsd_part part);
    /* Adds the kernels that most of its data passes through. NULL if the plan has a `method`. */
    void (*name)(const struct rsd_node *node, struct rsd_kernel_names *names);
    /* Adds the lines that it would read with these counters. It may be NULL. */
    void (*list_lines)(const struct rsd_node *node, struct rsd_context *context,
                       struct rsd_line_list *lines);
};

/* The first member of each type of node. */
struct rsd_node {
    const struct rsd_node_type *type;
    struct rsd_node *next; /* among its parent's children */
    int64_t bytes;         /* that one run reads or writes, whichever is more */
    int parts;             /* how many threads that is worth */
    bool divides;          /* threads can share it */
};

/* For a node whose stores must come in their order. */
static inline void rsd_keep_in_order(struct rsd_node *node)
{
    node->divides = false;
    node->parts = 1;
}

static inline void rsd_run_node(const struct rsd_node *node, struct rsd_context *context,
                                struct rsd_part part)
{
    if (node->divides || part.index == 0)
        node->type->run(node, context, node->divides ? part : RSD_WHOLE);
}

static inline void rsd_list_node_lines(const struct rsd_node *node, struct rsd_context *context,
                                       struct rsd_line_list *lines)
{
    if (node->type->list_lines)
        node->type->list_lines(node, context, lines);
}

/* All threads finish one phase before any starts the next. */
struct rsd_phase {
    struct rsd_phase *next;
    const struct rsd_node *node;
    int64_t scratch_bytes, scratch_bytes_per_part;
};

struct rsd_plan {
    /* Its `schedule` is set if the plan is one leaf between two bases, which one thread does with
     * no report. Then a call needs only a glance at its addresses. */
    struct rsd_shortcut {
        const struct rsd_schedule *schedule;
        const struct rsd_element *element; /* NULL if the schedule needs at most the conversion */
    } shortcut;

    /* Not NULL while the plan, which is then one thread's own, stands for those in a race. */
    struct rsd_race *race;
    enum rsd_candidate candidate; /* that it was made with */
    unsigned candidates;          /* bit set: others that apply to its schedules */

    const struct rsd_phase *phases;
    const char *method;                  /* if the sides overlap, what stands for the kernels */
    const struct rsd_streamer *streamer; /* or NULL, if no node uses the context's stream */
    int64_t value_bytes;                 /* how much of the value's run is read; 0 for no run */
    int parts;                           /* how many threads are worth waking */
    bool is_estimate;                    /* a plan that is used again could be faster */
    bool wants_buffer, wants_workspace, wants_scratch;
};

struct rsd_kernel_names rsd_name_plan(const struct rsd_plan *plan);

/* ---- Where a node reads and writes ---- */

struct rsd_ports {
    int operands[2];
    int loop_count;
    struct rsd_point origin;   /* from the operands' bases, with all counters 0 */
    struct rsd_point *strides; /* for each loop around the node */
};

static inline struct rsd_point rsd_point_of(const struct rsd_ports *ports,
                                            const struct rsd_context *context)
{
    struct rsd_point at = ports->origin;

    for (int i = 0; i < ports->loop_count; i++) {
        at.src += context->counters[i].src * ports->strides[i].src;
        at.dst += context->counters[i].dst * ports->strides[i].dst;
        at.position += context->counters[i].position * ports->strides[i].position;
    }
    return at;
}

static inline char *rsd_port_base(const struct rsd_ports *ports, enum rsd_side side,
                                  const struct rsd_context *context)
{
    const int operand = ports->operands[side];

    if (operand > 0 || operand == RSD_IN_TURN)
        return rsd_base(context->problem, side, operand > 0 ? operand : context->operand_in_turn);
    return context->bases[side][RSD_BASE_OF(operand)];
}

/* Where ports that count bytes are, with the context's counters. */
struct rsd_location {
    char *dst;
    const char *src;
    int64_t position;
};

static inline struct rsd_location rsd_locate(const struct rsd_ports *ports,
                                             const struct rsd_context *context)
{
    const struct rsd_point at = rsd_point_of(ports, context);

    return (struct rsd_location){rsd_port_base(ports, RSD_DST, context) + at.dst,
                                 rsd_port_base(ports, RSD_SRC, context) + at.src, at.position};
}

/* Adds as many of `lines` as fit. They are offsets from `src`. */
static inline void rsd_add_lines(struct rsd_line_list *list, const char *src,
                                 struct rsd_lines lines)
{
    const int first = list->count, count = (int)rsd_min(lines.count, RSD_MOST_LISTED_LINES - first);
    int64_t *const offsets = list->offsets + first;

    if (first == 0)
        list->base = (uintptr_t)src;

    const uintptr_t start = (uintptr_t)src - list->base;
    list->count += count;
    if (count == 0 ||
        (list->count <= list->known && (uintptr_t)*offsets == start + (uintptr_t)*lines.offsets))
        return;
    for (int i = 0; i < count; i++)
        offsets[i] = (intptr_t)(start + (uintptr_t)lines.offsets[i]);
}

#endif
