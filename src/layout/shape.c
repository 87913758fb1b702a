#include "src/layout/shape.h"

#include <inttypes.h>
#include <stdio.h>

#include "src/base/error.h"
#include "src/layout/strides.h"

enum { INFERRED = -1, WHOLE_TENSOR = -1 };

static restride_status set_rank(restride_tensor *result, int rank)
{
    if (rank < 0 || rank > RESTRIDE_MAX_RANK)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the result has rank %d; it must be 0 to %d", rank,
                        RESTRIDE_MAX_RANK);
    result->rank = rank;
    return RESTRIDE_OK;
}

restride_status rsd_shape_given(restride_tensor *result, int rank, const int64_t *sizes)
{
    RSD_TRY(set_rank(result, rank));
    if (rank > 0)
        RSD_REQUIRE(sizes);
    for (int k = 0; k < rank; k++)
        result->sizes[k] = sizes[k];
    return RESTRIDE_OK;
}

/* Sizes that must hold the elements of one dimension of `src`, or of all of it. */
struct split {
    const restride_tensor *src;
    int dim; /* or WHOLE_TENSOR */
    int64_t count;
    int length;
    int64_t *sizes;
};

struct split_text {
    char text[2 * sizeof(struct rsd_shape_text) + 64];
};

/* How a message about a split starts. */
__attribute__((cold)) static struct split_text cannot(const struct split *split)
{
    const struct rsd_shape_text to = rsd_shape_text(split->length, split->sizes);
    struct split_text start;

    if (split->dim == WHOLE_TENSOR)
        snprintf(start.text, sizeof start.text, "cannot reshape %s (%" PRId64 " element%s) to %s",
                 rsd_shape_text(split->src->rank, split->src->sizes).text, split->count,
                 split->count == 1 ? "" : "s", to.text);
    else
        snprintf(start.text, sizeof start.text,
                 "cannot expand dimension %d (size %" PRId64 ") to %s", split->dim, split->count,
                 to.text);
    return start;
}

/* Checks the sizes, and replaces a -1 among them. */
static restride_status resolve(const struct split *split)
{
    int64_t *const sizes = split->sizes;
    int64_t known;
    int unknown = -1;

    for (int k = 0; k < split->length; k++) {
        if (sizes[k] < INFERRED)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s: size %" PRId64 " is negative",
                            cannot(split).text, sizes[k]);
        if (sizes[k] == INFERRED && unknown >= 0)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s: only one size may be -1",
                            cannot(split).text);
        if (sizes[k] == INFERRED)
            unknown = k;
    }

    if (unknown >= 0)
        sizes[unknown] = 1;
    const bool fits = rsd_count_elements(&known, split->length, sizes);
    if (unknown >= 0)
        sizes[unknown] = INFERRED;

    /* No elements fit beside any other sizes, however large. */
    if (!fits && !(unknown >= 0 && split->count == 0))
        return RSD_FAIL(RESTRIDE_ERR_OVERFLOW, "%s: the product overflows 64 bits",
                        cannot(split).text);
    if (unknown < 0 && known != split->count)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s (%" PRId64 ")", cannot(split).text, known);
    if (unknown < 0)
        return RESTRIDE_OK;

    if (fits && known == 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s: -1 is ambiguous beside a size of 0",
                        cannot(split).text);
    if (fits && split->count % known != 0)
        return RSD_FAIL(RESTRIDE_ERR_SHAPE, "%s: %" PRId64 " is not a multiple of %" PRId64,
                        cannot(split).text, split->count, known);
    sizes[unknown] = fits ? split->count / known : 0;
    return RESTRIDE_OK;
}

static restride_status resolve_whole(restride_tensor *result, const restride_tensor *src)
{
    struct split split = {src, WHOLE_TENSOR, 0, result->rank, result->sizes};

    rsd_count_elements(&split.count, src->rank, src->sizes);
    return resolve(&split);
}

restride_status rsd_shape_reshaped(restride_tensor *result, const restride_tensor *src, int rank,
                                   const int64_t *sizes)
{
    RSD_TRY(rsd_shape_given(result, rank, sizes));
    return resolve_whole(result, src);
}

/* `groups` groups, at least one, must cover the `rank` dimensions of `side`. */
static restride_status check_groups(int groups, const int *group_lengths, int rank,
                                    const char *side)
{
    int64_t covered = 0;

    RSD_REQUIRE(group_lengths);
    for (int k = 0; k < groups; k++) {
        if (group_lengths[k] < 1)
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "group %d has length %d; it must be 1 or more",
                            k, group_lengths[k]);
        covered += group_lengths[k];
    }
    if (covered != rank)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "the group lengths add up to %" PRId64 ", but %s has rank %d", covered,
                        side, rank);
    return RESTRIDE_OK;
}

restride_status rsd_shape_collapsed(restride_tensor *result, const restride_tensor *src, int rank,
                                    const int *group_lengths)
{
    RSD_TRY(set_rank(result, rank));
    if (rank == 0)
        return resolve_whole(result, src);

    RSD_TRY(check_groups(rank, group_lengths, src->rank, "the source"));
    for (int k = 0, first = 0; k < rank; first += group_lengths[k++])
        if (!rsd_count_elements(&result->sizes[k], group_lengths[k], src->sizes + first))
            return RSD_FAIL(RESTRIDE_ERR_OVERFLOW, "the size of group %d (%s) overflows 64 bits", k,
                            rsd_shape_text(group_lengths[k], src->sizes + first).text);
    return RESTRIDE_OK;
}

restride_status rsd_shape_expanded(restride_tensor *result, const restride_tensor *src,
                                   const int *group_lengths, int rank, const int64_t *sizes)
{
    RSD_TRY(rsd_shape_given(result, rank, sizes));
    if (src->rank == 0)
        return resolve_whole(result, src);

    RSD_TRY(check_groups(src->rank, group_lengths, rank, "the result"));
    for (int k = 0, first = 0; k < src->rank; first += group_lengths[k++]) {
        const struct split split = {src, k, src->sizes[k], group_lengths[k], result->sizes + first};
        RSD_TRY(resolve(&split));
    }
    return RESTRIDE_OK;
}
