/* One node after another. */
#include "src/base/arithmetic.h"
#include "src/plan/nodes.h"

struct sequence {
    struct rsd_node node;
    const struct rsd_node *first;
    int64_t share; /* the bytes that are worth a thread */
};

void rsd_add_child(struct rsd_children *children, struct rsd_node *node)
{
    if (!node)
        return;
    *(children->last ? &children->last->next : &children->first) = node;
    children->last = node;
}

static const struct rsd_node *first_of(const struct rsd_node *node)
{
    return ((const struct sequence *)node)->first;
}

/* Threads share each large child, and take the small ones in turn, a share at a time. */
static void run_sequence(const struct rsd_node *node, struct rsd_context *context,
                         struct rsd_part part)
{
    const int64_t share = ((const struct sequence *)node)->share;
    int64_t dealt = 0;

    for (const struct rsd_node *child = first_of(node); child; child = child->next) {
        if (part.count == 1 || child->parts > 1) {
            child->type->run(child, context, part);
            continue;
        }
        if (dealt / share % part.count == part.index)
            child->type->run(child, context, RSD_WHOLE);
        dealt += child->bytes;
    }
}

static void name_largest(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    const struct rsd_node *largest = first_of(node);

    for (const struct rsd_node *child = largest->next; child; child = child->next)
        largest = child->bytes > largest->bytes ? child : largest;
    largest->type->name(largest, names);
}

static void name_each(const struct rsd_node *node, struct rsd_kernel_names *names)
{
    for (const struct rsd_node *child = first_of(node); child; child = child->next)
        child->type->name(child, names);
}

static void list_each_lines(const struct rsd_node *node, struct rsd_context *context,
                            struct rsd_line_list *lines)
{
    for (const struct rsd_node *child = first_of(node); child; child = child->next)
        rsd_list_node_lines(child, context, lines);
}

static struct rsd_node *build(struct rsd_builder *builder, const struct rsd_node_type *type,
                              struct rsd_children children, int64_t bytes, bool divides)
{
    if (children.first == children.last)
        return children.first;

    struct sequence *const sequence =
        rsd_build_node(builder, type, sizeof *sequence, bytes, divides);
    if (!sequence)
        return NULL;
    sequence->first = children.first;
    sequence->share = builder->target.tuning->thread_share;
    return &sequence->node;
}

struct rsd_node *rsd_build_sequence(struct rsd_builder *builder, struct rsd_children children)
{
    static const struct rsd_node_type type = {run_sequence, name_largest, list_each_lines};
    int64_t bytes = 0;

    for (const struct rsd_node *child = children.first; child; child = child->next)
        bytes += child->bytes;
    return build(builder, &type, children, bytes, true);
}

struct rsd_node *rsd_build_pipeline(struct rsd_builder *builder, struct rsd_children children)
{
    static const struct rsd_node_type type = {run_sequence, name_each, list_each_lines};
    int64_t bytes = 0;

    for (const struct rsd_node *child = children.first; child; child = child->next)
        bytes = rsd_max(bytes, child->bytes);
    return build(builder, &type, children, bytes, false);
}
