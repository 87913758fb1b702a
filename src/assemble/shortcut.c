#include "src/assemble/shortcut.h"

#include "src/assemble/padding.h"
#include "src/assemble/sharing.h"

static int64_t index_at(const struct rsd_request *request, int64_t k)
{
    const int64_t index = request->indices[k];
    return index < 0 ? index + rsd_parts(request)->sizes[request->dim] : index;
}

/* Evenly spaced indices are a slice, or for a take a broadcast. */
static bool find_view(struct rsd_shortcut *shortcut, const struct rsd_request *request)
{
    const int dim = request->dim;
    const bool takes = request->operation == RSD_TAKE;
    const int64_t count = rsd_whole(request)->sizes[dim];

    if (request->has_fill_index)
        return false;

    const int64_t step = count > 1 ? index_at(request, 1) - index_at(request, 0) : 1;
    for (int64_t k = 2; k < count; k++)
        if (index_at(request, k) - index_at(request, k - 1) != step)
            return false;
    if (step == 0 && !takes)
        return false;
    rsd_borrow(&shortcut->dst, request->dsts);
    rsd_borrow(&shortcut->src, request->srcs);

    restride_tensor *const view = takes ? &shortcut->src : &shortcut->dst;
    view->offset += index_at(request, 0) * view->strides[dim];
    view->strides[dim] *= step;
    view->sizes[dim] = count;
    return true;
}

/* Lists the indices of a pad that changes one short dimension alone, and returns that. Or else -1.
 */
static int pad_as_take(int64_t *indices, const struct rsd_request *request)
{
    const restride_tensor *const dst = request->dsts, *const src = request->srcs;
    struct rsd_segment segments[RSD_MOST_SEGMENTS];
    int dim = -1;

    for (int k = 0; k < dst->rank; k++) {
        if (dst->sizes[k] == src->sizes[k] && request->before[k] == 0)
            continue;
        if (dim >= 0 || dst->sizes[k] > RSD_LANE)
            return -1;
        dim = k;
    }
    if (dim < 0)
        return -1;

    const int count = rsd_list_segments(segments, dst->sizes[dim], src->sizes[dim],
                                        request->before[dim], request->mode);
    for (const struct rsd_segment *s = segments; s < segments + count; s++)
        for (int64_t i = 0; i < s->repeats * s->count; i++)
            indices[s->start + i / s->count * s->period + i % s->count] =
                s->from < 0 ? RESTRIDE_FILL_INDEX : s->from + i % s->count * s->step;
    return dim;
}

bool rsd_find_shortcut(struct rsd_shortcut *shortcut, const struct rsd_request *request)
{
    struct rsd_request take = *request;
    int64_t indices[RSD_LANE];

    shortcut->is_map = false;
    if (rsd_is_indexed(request) && find_view(shortcut, request))
        return true;
    if (request->operation == RSD_PAD) {
        take.indices = indices;
        take.dim = pad_as_take(indices, request);
    } else if (request->operation != RSD_TAKE) {
        return false;
    }
    shortcut->is_map =
        take.dim >= 0 && rsd_tensor_bytes(request->srcs) > 0 &&
        rsd_find_channel_map(&shortcut->map, &shortcut->dst, &shortcut->src, &take) &&
        !rsd_stores_may_collide(request);
    return shortcut->is_map;
}
