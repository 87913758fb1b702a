/*
 * What happens to each element of a move. To a schedule all of it is one conversion:
 *
 *     unpack a group, or map the channels of a pixel --> the problem's conversion --> pack a group
 *
 * Each step is optional. The problem's conversion counts positions in the whole tensor, and a move
 * may be any piece of that, so the middle step also translates positions.
 */
#ifndef RSD_PLAN_ELEMENT_H
#define RSD_PLAN_ELEMENT_H

#include "src/plan/builder.h"

/* The conversion's position of each element of a nest, by the number of elements before it. */
struct rsd_positions {
    struct rsd_position start; /* if there are no axes, this says it all */
    int count;
    const struct rsd_axis *axes; /* `src` is a stride of positions */
};

struct rsd_element {
    struct rsd_conversion conversion; /* what the planner sees. It has no `apply` */
    bool converts;                    /* by the problem's conversion */
    int group; /* how many of the problem's elements it stands for, in the destination */
    /* The group is the conversion's fields, if it has any. Otherwise it is 4-bit elements: the low
     * halves of some bytes, and then their high halves. Only a pair can be packed. */
    bool unpacks, packs;
    /* Or NULL. Where a byte is a constant, that is 1 + its place in the problem's value. */
    const struct rsd_byte_map *map;
    bool has_constants;
    struct rsd_positions positions;
};

static inline bool rsd_has_groups(const struct rsd_element *element)
{
    return element->map || element->unpacks || element->packs;
}

/* Whether a schedule can call the problem's conversion itself. */
static inline bool rsd_is_plain_conversion(const struct rsd_element *element)
{
    return element->converts && !rsd_has_groups(element) && element->positions.count == 0;
}

/*
 * `nest` has the loops of a move, with strides of positions on its source side. Without
 * `is_ordered` they are sorted and reversed as the move's own are. Returns the first element's
 * offset among the positions. `may_move` says whether a loop around the move changes them too.
 */
int64_t rsd_find_positions(struct rsd_positions *positions, struct rsd_nest *nest, bool is_ordered,
                           bool may_move, const struct rsd_conversion *conversion,
                           struct rsd_builder *builder);

/* Of the element that has so many before it. */
struct rsd_position rsd_position_of(const struct rsd_conversion *conversion,
                                    const struct rsd_position *start, int64_t before);

/* An element's steps, with what one run gives them. */
struct rsd_bound_element {
    struct rsd_conversion conversion;
    const struct rsd_element *element;
    const struct rsd_problem *problem;
    int64_t position; /* of the move's port */
    const struct rsd_set *set;
    struct rsd_byte_map map;
};

/* Returns the conversion for a schedule, which may live in `bound`. It is NULL if `element` is. */
const struct rsd_conversion *rsd_bind_element(struct rsd_bound_element *bound,
                                              const struct rsd_element *element,
                                              const struct rsd_problem *problem, int64_t position);

/* The middle step alone, for `count` elements that have `before` before them in the move. */
void rsd_convert_run(const struct rsd_conversion *conversion, const struct rsd_positions *positions,
                     int64_t position, char *out, const char *in, int64_t before, int64_t count);

#endif
