#include "src/problem/operands.h"

#include "src/base/error.h"
#include "src/problem/check.h"
#include "src/problem/indices.h"
#include "src/problem/padding.h"

enum {
    MOST_COMPARED =
        128, /* of more destinations, only those that follow each other count as apart */
    MOST_AT_HOME = 64
};

/* Steps through the operands of a side, and checks a layout that they share only once. */
struct cursor {
    const struct rsd_problem *problem;
    enum rsd_side side;
    const restride_tensor *checked;
    struct rsd_span span;
};

static inline restride_status place(struct rsd_memory *memory, struct cursor *cursor, int i,
                                    const char *name)
{
    const restride_tensor *const tensor = rsd_operand(cursor->problem, cursor->side, i);
    const void *const data = rsd_data(cursor->problem, cursor->side, i);

    if (tensor != cursor->checked)
        RSD_TRY(rsd_check_layout(&cursor->span, tensor, name));
    cursor->checked = tensor;
    *memory = rsd_memory_of(tensor, data, cursor->span);
    return rsd_check_address(&cursor->span, data, name);
}

/* A name takes longer than a check, so only an operand that fails gets one, and is checked again.
 */
static restride_status find_operand(struct rsd_memory *memory, struct cursor *cursor, int i)
{
    if (place(memory, cursor, i, "") == RESTRIDE_OK)
        return RESTRIDE_OK;
    return place(memory, cursor, i, rsd_name_operand(cursor->problem, cursor->side, i).text);
}

static restride_status find_whole_side(struct rsd_memory *memory, const struct rsd_problem *problem,
                                       enum rsd_side side)
{
    return find_operand(memory, &(struct cursor){.problem = problem, .side = side}, 0);
}

restride_status rsd_may_write(bool *may, const struct rsd_problem *problem,
                              struct rsd_memory memory)
{
    struct cursor cursor = {.problem = problem, .side = RSD_DST};
    struct rsd_memory dst;

    *may = false;
    for (int i = 0; i < problem->sides[RSD_DST].count; i++) {
        RSD_TRY(find_operand(&dst, &cursor, i));
        *may = *may || rsd_may_overlap(dst, memory);
    }
    return RESTRIDE_OK;
}

/* ---- Sources that are already in their place ---- */

/* Whether the source's place is a piece of its own: not cropped, and not one of several repeats. */
static bool is_padded_whole(const struct rsd_problem *problem)
{
    const restride_tensor *const dst = rsd_whole(problem), *const src = rsd_other(problem, 0);
    struct rsd_segment segments[RSD_MOST_SEGMENTS];
    bool is_whole = true;

    for (int k = 0; k < dst->rank && is_whole; k++) {
        const int64_t size = src->sizes[k], before = problem->before[k];
        const int count = rsd_list_segments(segments, dst->sizes[k], size, before, problem->mode);
        is_whole = false;
        for (const struct rsd_segment *s = segments; s < segments + count; s++)
            is_whole |= s->start == before && s->count == size && s->from == 0 && s->repeats == 1;
    }
    return is_whole;
}

/* `start` is where the source belongs along the dimension of a concat. */
static bool is_at_home(const struct rsd_problem *problem, int i, int64_t start)
{
    const restride_tensor *const dst = rsd_whole(problem), *const src = rsd_other(problem, i);
    const bool pads = problem->kind == RESTRIDE_OPERATION_PAD;
    int64_t offset = 0;

    if (problem->conversion || rsd_is_packed(dst) || i >= MOST_AT_HOME ||
        !(pads ? is_padded_whole(problem) : problem->kind == RESTRIDE_OPERATION_CONCAT))
        return false;
    for (int k = 0; k < src->rank; k++) {
        if (src->sizes[k] > 1 && src->strides[k] != dst->strides[k])
            return false;
        offset += (pads                ? problem->before[k]
                   : k == problem->dim ? start
                                       : 0) *
                  rsd_stride_along(dst, k);
    }
    return rsd_base(problem, RSD_DST, 0) + offset == rsd_base(problem, RSD_SRC, i);
}

/* ---- One destination, or several ---- */

static restride_status place_sources(struct rsd_problem *problem, struct rsd_memory dst)
{
    struct cursor cursor = {.problem = problem, .side = RSD_SRC};
    struct rsd_memory src;
    int64_t start = 0;

    for (int i = 0; i < problem->sides[RSD_SRC].count; i++) {
        RSD_TRY(find_operand(&src, &cursor, i));
        if (!problem->overlap.reads_what_it_writes && rsd_may_overlap(dst, src)) {
            if (is_at_home(problem, i, start))
                problem->overlap.at_home |= rsd_bit(i);
            else
                problem->overlap.reads_what_it_writes = true;
        }
        if (problem->kind == RESTRIDE_OPERATION_CONCAT)
            start += rsd_other(problem, i)->sizes[problem->dim];
    }
    return RESTRIDE_OK;
}

static bool meets_earlier_destination(const struct rsd_problem *problem, int i,
                                      struct rsd_memory dst)
{
    struct cursor cursor = {.problem = problem, .side = RSD_DST};
    struct rsd_memory earlier;

    for (int j = 0; j < i; j++)
        if (i >= MOST_COMPARED || find_operand(&earlier, &cursor, j) != RESTRIDE_OK ||
            rsd_may_overlap(dst, earlier))
            return true;
    return false;
}

static restride_status place_split(struct rsd_problem *problem)
{
    struct rsd_overlap *const overlap = &problem->overlap;
    struct cursor cursor = {.problem = problem, .side = RSD_DST};
    struct rsd_memory src, dst;
    uintptr_t lowest = UINTPTR_MAX, highest = 0;

    RSD_TRY(find_whole_side(&src, problem, RSD_SRC));
    for (int i = 0; i < problem->sides[RSD_DST].count; i++) {
        RSD_TRY(find_operand(&dst, &cursor, i));
        if (dst.low == dst.high)
            continue;
        overlap->reads_what_it_writes = overlap->reads_what_it_writes || rsd_may_overlap(dst, src);
        if (!overlap->destinations_collide && dst.low < highest && dst.high > lowest)
            overlap->destinations_collide = meets_earlier_destination(problem, i, dst);
        lowest = dst.low < lowest ? dst.low : lowest;
        highest = dst.high > highest ? dst.high : highest;
    }
    return RESTRIDE_OK;
}

static bool may_hold(struct rsd_memory dst, const void *data, int64_t bytes)
{
    return data && rsd_may_overlap(dst, (struct rsd_memory){NULL, (uintptr_t)data,
                                                            (uintptr_t)data + (uintptr_t)bytes});
}

restride_status rsd_place_operands(struct rsd_problem *problem, bool *writes_arguments)
{
    struct rsd_overlap *const overlap = &problem->overlap;
    struct rsd_memory dst;

    *overlap = (struct rsd_overlap){0};
    *writes_arguments = false;
    if (problem->kind == RESTRIDE_OPERATION_SPLIT)
        return place_split(problem);

    RSD_TRY(find_whole_side(&dst, problem, RSD_DST));
    RSD_TRY(place_sources(problem, dst));
    if (overlap->reads_what_it_writes) {
        overlap->at_home = 0;
        if (problem->sides[RSD_SRC].count == 1)
            overlap->distance = rsd_distance(problem);
    }
    *writes_arguments = may_hold(dst, rsd_index_data(problem), rsd_index_bytes(problem)) ||
                        may_hold(dst, problem->value, rsd_bytes_of(problem, RSD_SRC, 1));
    return RESTRIDE_OK;
}
