#include "src/assemble/sharing.h"

#include "src/assemble/padding.h"
#include "src/problem/overlap.h"

/* With more destinations than this, only those that follow each other are seen to be apart. */
enum { MOST_COMPARED = 128 };

static bool may_overlap_itself(const restride_tensor *tensor)
{
    struct rsd_nest nest;

    if (rsd_tensor_bytes(tensor) == 0)
        return false;
    rsd_nest_of(&nest, (struct rsd_axis){(int64_t)tensor->elem_size, 1, 1}, tensor, tensor);
    rsd_nest_sort(&nest);
    return !rsd_nest_is_injective(&nest);
}

bool rsd_stores_may_collide(const struct rsd_request *request)
{
    uintptr_t lowest = UINTPTR_MAX, highest = 0;

    for (int i = 0; i < request->dst_count; i++) {
        const restride_tensor *const dst = &request->dsts[i];
        if (may_overlap_itself(dst))
            return true;
        if (request->dst_count == 1 || rsd_tensor_bytes(dst) == 0)
            continue;

        const struct rsd_span span = rsd_span_of(dst);
        const uintptr_t low = (uintptr_t)dst->data + (uintptr_t)span.low,
                        high = (uintptr_t)dst->data + (uintptr_t)span.high;
        for (int j = 0; j < i && low < highest && high > lowest; j++)
            if (i >= MOST_COMPARED ||
                rsd_may_overlap(dst, span, &request->dsts[j], rsd_span_of(&request->dsts[j])))
                return true;
        lowest = low < lowest ? low : lowest;
        highest = high > highest ? high : highest;
    }
    return false;
}

static void spell_run(restride_tensor *out, const void *data, size_t elem_size, int64_t count)
{
    out->data = (void *)data;
    out->offset = 0;
    out->elem_size = elem_size;
    out->rank = 1;
    out->sizes[0] = count;
    out->strides[0] = 1;
}

void rsd_spell_indices(restride_tensor *out, const struct rsd_request *request)
{
    spell_run(out, request->indices, sizeof *request->indices,
              rsd_whole(request)->sizes[request->dim]);
}

bool rsd_reads_what_it_writes(const struct rsd_request *request, const bool *at_home)
{
    restride_tensor run;

    for (const restride_tensor *dst = request->dsts; dst < request->dsts + request->dst_count;
         dst++) {
        const struct rsd_span span = rsd_span_of(dst);
        for (int i = 0; i < request->src_count; i++)
            if (!(at_home && at_home[i]) &&
                rsd_may_overlap(dst, span, &request->srcs[i], rsd_span_of(&request->srcs[i])))
                return true;
        if (request->indices) {
            rsd_spell_indices(&run, request);
            if (rsd_may_overlap(dst, span, &run, rsd_span_of(&run)))
                return true;
        }
        if (request->value) {
            spell_run(&run, request->value, dst->elem_size, 1);
            if (rsd_may_overlap(dst, span, &run, rsd_span_of(&run)))
                return true;
        }
    }
    return false;
}

/* The source fits within the destination from `start` on. */
static bool lies_at(const restride_tensor *src, const restride_tensor *dst, const int64_t *start)
{
    uintptr_t place = rsd_first_element(dst);

    for (int k = 0; k < src->rank; k++) {
        if (src->sizes[k] > 1 && src->strides[k] != dst->strides[k])
            return false;
        place += (uintptr_t)(start[k] * rsd_byte_stride(dst, k));
    }
    return place == rsd_first_element(src);
}

/* Whether the source's place is a piece of its own: not cropped, and not one of several repeats. */
static bool is_padded_whole(const struct rsd_request *request)
{
    struct rsd_segment segments[RSD_MOST_SEGMENTS];
    bool is_whole = true;

    for (int k = 0; k < request->dsts->rank && is_whole; k++) {
        const int64_t size = request->srcs->sizes[k], before = request->before[k];
        const int count =
            rsd_list_segments(segments, request->dsts->sizes[k], size, before, request->mode);
        is_whole = false;
        for (const struct rsd_segment *s = segments; s < segments + count; s++)
            is_whole |= s->start == before && s->count == size && s->from == 0 && s->repeats == 1;
    }
    return is_whole;
}

bool rsd_find_homes(bool *at_home, const struct rsd_request *request)
{
    int64_t start[RESTRIDE_MAX_RANK] = {0};
    bool has_any = false;

    if (request->operation == RSD_PAD)
        return *at_home = is_padded_whole(request) &&
                          lies_at(request->srcs, request->dsts, request->before);
    if (request->operation != RSD_CONCAT || request->src_count > RSD_MOST_AT_HOME)
        return false;
    for (int i = 0; i < request->src_count; i++) {
        const restride_tensor *const src = &request->srcs[i];
        has_any |= at_home[i] = src->sizes[request->dim] > 0 && lies_at(src, request->dsts, start);
        start[request->dim] += src->sizes[request->dim];
    }
    return has_any;
}
