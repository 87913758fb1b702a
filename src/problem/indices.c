#include "src/problem/indices.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/problem/check.h"

enum { BATCH = 64 };

static int64_t value_bytes(const struct rsd_problem *problem)
{
    return problem->value ? rsd_bytes_of(problem, RSD_SRC, 1) : 0;
}

int64_t rsd_argument_bytes(const struct rsd_problem *problem)
{
    return rsd_index_bytes(problem) + value_bytes(problem);
}

void rsd_copy_arguments(struct rsd_problem *problem, void *memory)
{
    const size_t index_bytes = (size_t)rsd_index_bytes(problem);

    if (problem->indices.wide)
        problem->indices.wide = memcpy(memory, problem->indices.wide, index_bytes);
    else if (problem->indices.narrow)
        problem->indices.narrow = memcpy(memory, problem->indices.narrow, index_bytes);
    if (problem->value)
        problem->value =
            memcpy((char *)memory + index_bytes, problem->value, (size_t)value_bytes(problem));
}

/* Whether all are from 0 to size - 1, as they usually are. Any other sets a sign bit. Compilers
 * vectorise these loops, which they would not do with comparisons of 64 bits. */
static bool batch_is_plain(struct rsd_indices indices, int64_t first, int64_t size)
{
    const uint64_t wide_last = (uint64_t)size - 1;
    const uint32_t narrow_last = (uint32_t)rsd_min(size - 1, INT32_MAX);
    uint64_t wide_signs = 0;
    uint32_t narrow_signs = 0;

    if (indices.wide) {
        const uint64_t *const batch = (const uint64_t *)indices.wide + first;
#pragma GCC unroll 4
        for (int i = 0; i < BATCH; i++)
            wide_signs |= batch[i] | (wide_last - batch[i]);
    } else {
        const uint32_t *const batch = (const uint32_t *)indices.narrow + first;
#pragma GCC unroll 4
        for (int i = 0; i < BATCH; i++)
            narrow_signs |= batch[i] | (narrow_last - batch[i]);
    }
    return !(wide_signs >> 63 || narrow_signs >> 31);
}

static restride_status check_index(struct rsd_problem *problem, int64_t k, int64_t size)
{
    const struct rsd_indices indices = problem->indices;
    const int64_t index = indices.wide ? indices.wide[k] : indices.narrow[k];
    const bool is_fill = index == (indices.wide ? RESTRIDE_FILL_INDEX : RESTRIDE_FILL_INDEX32);

    if (is_fill ? problem->kind != RESTRIDE_OPERATION_TAKE : index < -size || index >= size)
        return RSD_FAIL(
            RESTRIDE_ERR_ARGUMENT,
            "indices[%" PRId64 "] is %" PRId64 ", but dimension %d of %s has size %" PRId64, k,
            index, problem->dim,
            rsd_name_operand(problem, rsd_opposite(rsd_whole_side(problem)), 0).text, size);
    problem->has_fill_index |= is_fill;
    return RESTRIDE_OK;
}

restride_status rsd_check_indices(struct rsd_problem *problem)
{
    const int64_t count = rsd_index_count(problem);
    const int64_t size = rsd_other(problem, 0)->sizes[problem->dim];

    if (problem->indices.wide && problem->indices.narrow)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "both indices and indices32 are set");
    if (count > 0 && !rsd_has_indices(problem))
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "indices is NULL");
    problem->has_fill_index = false;
    for (int64_t first = 0; first < count; first += BATCH) {
        if (count - first >= BATCH && batch_is_plain(problem->indices, first, size))
            continue;
        for (int64_t k = first; k < rsd_min(first + BATCH, count); k++)
            RSD_TRY(check_index(problem, k, size));
    }
    problem->has_checked_indices = true;
    return RESTRIDE_OK;
}

bool rsd_index_by_view(struct rsd_problem *copy, restride_tensor *view,
                       const struct rsd_problem *problem)
{
    const enum rsd_side side = rsd_opposite(rsd_whole_side(problem));
    const struct rsd_indices indices = problem->indices;
    const int dim = problem->dim;
    const int64_t count = rsd_index_count(problem), size = rsd_other(problem, 0)->sizes[dim];

    if (problem->has_fill_index || rsd_element_count(rsd_whole(problem)) == 0)
        return false;

    const int64_t first = rsd_index_at(indices, 0, size);
    const int64_t step = count > 1 ? rsd_index_at(indices, 1, size) - first : 1;
    struct rsd_span span;
    for (int64_t k = 2; k < count; k++)
        if (rsd_index_at(indices, k, size) - rsd_index_at(indices, k - 1, size) != step)
            return false;
    /* No destination repeats an element. And the positions of blocks follow the destination's
     * order, which a view of it may change. */
    if (side == RSD_DST &&
        (step == 0 || (problem->conversion && problem->conversion->dim == RSD_EVERY_DIM)))
        return false;
    /* A recent plan vouches for all of a layout but its offset. */
    if (rsd_check_layout(&span, rsd_other(problem, 0), "") != RESTRIDE_OK)
        return false;

    rsd_borrow(view, rsd_other(problem, 0));
    view->offset += first * view->strides[dim];
    view->strides[dim] *= step;
    view->sizes[dim] = count;
    rsd_start_problem(copy, NULL, NULL, problem->options);
    copy->sides[RSD_SRC] = problem->sides[RSD_SRC];
    copy->sides[RSD_DST] = problem->sides[RSD_DST];
    copy->conversion = problem->conversion;
    copy->sides[side].tensors = view;
    return true;
}

bool rsd_indices_permute(const struct rsd_problem *problem, unsigned char *seen)
{
    const int64_t count = rsd_index_count(problem);

    if (problem->has_fill_index || count != rsd_other(problem, 0)->sizes[problem->dim])
        return false;
    memset(seen, 0, (size_t)rsd_divide_up(count, 8));
    for (int64_t k = 0; k < count; k++) {
        const int64_t index = rsd_index_at(problem->indices, k, count);
        if (seen[index / 8] >> index % 8 & 1)
            return false;
        seen[index / 8] |= (unsigned char)(1 << index % 8);
    }
    return true;
}
