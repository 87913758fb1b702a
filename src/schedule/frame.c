#include "src/schedule/frame.h"

#include "src/base/arithmetic.h"

static bool continues(int64_t inner_extent, int64_t inner_stride, int64_t outer_stride)
{
    int64_t end;
    return rsd_multiply(&end, inner_extent, inner_stride) && end == outer_stride;
}

/* Only the outermost part of a merged axis may vary. */
static bool merge(struct rsd_frame_axis *inner, const struct rsd_frame_axis *outer)
{
    if (!rsd_is_fixed(inner) || !continues(inner->extent, inner->src, outer->src) ||
        !continues(inner->extent, inner->dst, outer->dst))
        return false;
    inner->length =
        (struct rsd_length){inner->extent * outer->length.per_index, outer->length.follows};
    inner->most = inner->extent * outer->most;
    inner->extent *= outer->extent;
    return true;
}

static bool merge_loops(struct rsd_frame_axis *inner, const struct rsd_frame_axis *outer)
{
    return continues(inner->extent, inner->place, outer->place) && merge(inner, outer);
}

/* Along a run the place stays as it is, or goes up by one after every `dwell` elements. */
static bool lengthen_run(struct rsd_frame *frame, const struct rsd_frame_axis *outer, int64_t cycle)
{
    struct rsd_frame_axis *const run = frame->axes;

    if (run->place != 0)
        return run->extent / frame->dwell % cycle == outer->place && merge(run, outer);
    if (outer->place > 1 || !merge(run, outer))
        return false;
    run->place = outer->place;
    frame->dwell = run->place ? frame->dwell : run->most;
    return true;
}

static void count_bytes(struct rsd_frame_axis *cell)
{
    cell->extent *= cell->src;
    cell->most *= cell->src;
    cell->length.per_index *= cell->src;
    cell->src = cell->dst = 1;
}

void rsd_frame_of(struct rsd_frame *frame, const struct rsd_bounds *panel, int count,
                  struct rsd_frame_sides sides)
{
    struct rsd_frame_axis *const axes = frame->axes;
    int listed = 0;

    frame->keeps_order = sides.keeps_order;
    frame->is_whole_copy = sides.is_whole_copy;
    frame->prefetches = sides.prefetches;
    frame->units = 1;
    for (int k = 0; k < count; k++) {
        const int64_t least = panel->least[k], most = panel->most[k], dst = sides.dst->of[k];
        if (k > 0 && most == 1)
            continue;
        int at = listed++;
        for (; at > 1 && !sides.keeps_order && axes[at - 1].dst > dst; at--)
            axes[at] = axes[at - 1];
        axes[at] = (struct rsd_frame_axis){
            .extent = least,
            .most = most,
            .src = sides.src->of[k],
            .dst = dst,
            .place = sides.places ? sides.places->of[k] : 0,
            .length = {least == most ? least : 1, least == most ? RSD_FIXED : k},
        };
        frame->units *= least;
    }
    if (!sides.converts)
        count_bytes(&axes[0]);

    int k = 1;
    frame->dwell = axes[0].place ? 1 : axes[0].most;
    while (k < listed && lengthen_run(frame, &axes[k], sides.cycle))
        k++;
    for (frame->count = 1; k < listed; k++)
        if ((frame->count == 1 || !merge_loops(&axes[frame->count - 1], &axes[k])) &&
            frame->count++ < k)
            axes[frame->count - 1] = axes[k];
}

bool rsd_cut_windows(struct rsd_frame *finer, const struct rsd_frame *frame)
{
    const int64_t cell = frame->axes[0].extent;
    int64_t step = cell;

    for (int k = 1; k < frame->count; k++)
        if (frame->axes[k].src > 0)
            step = rsd_min(step, frame->axes[k].src);
    if (step == cell || cell % step != 0 || !rsd_is_fixed(frame->axes) || frame->keeps_order ||
        frame->count == RSD_MAX_AXES)
        return false;

    const int64_t pieces = cell / step;
    finer->count = frame->count + 1;
    finer->units = frame->units;
    finer->keeps_order = false;
    finer->is_whole_copy = frame->is_whole_copy;
    finer->prefetches = frame->prefetches;
    finer->axes[0] = (struct rsd_frame_axis){
        .extent = step, .most = step, .src = 1, .dst = 1, .length = {step, RSD_FIXED}};
    finer->axes[1] = (struct rsd_frame_axis){
        .extent = pieces, .most = pieces, .src = step, .dst = step, .length = {pieces, RSD_FIXED}};
    for (int k = 1; k < frame->count; k++)
        finer->axes[k + 1] = frame->axes[k];
    return true;
}
