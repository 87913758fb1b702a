#include "src/schedule/conflicts.h"

#include "src/base/arithmetic.h"

enum { L1_SETS = 64, WAY_BYTES = L1_SETS * RSD_LINE };

/* After how many steps an axis comes back to about the same set of L1, or else `extent`. */
static int64_t sets_along(int64_t extent, int64_t stride)
{
    for (int64_t sets = 1; sets < extent && sets < L1_SETS; sets *= 2) {
        const int64_t drift = (sets * stride + WAY_BYTES / 2) % WAY_BYTES - WAY_BYTES / 2;
        if (rsd_abs(drift) * RSD_L1_WAYS < RSD_LINE)
            return sets;
    }
    return extent;
}

void rsd_use_l1(struct rsd_l1_use *use, const struct rsd_frame *frame, int k, enum rsd_side side)
{
    const struct rsd_frame_axis *const axis = &frame->axes[k];
    const int64_t stride = rsd_abs(side == RSD_SRC ? axis->src : axis->dst);
    const int64_t extent = frame->is_whole_copy ? axis->most : axis->extent;

    if (stride >= RSD_LINE && use->capacity == RSD_ALL_FIT) {
        use->sets = rsd_min(use->sets * sets_along(extent, stride), L1_SETS);
        if (use->lines * extent > RSD_L1_WAYS * use->sets)
            use->capacity = use->indices * (RSD_L1_WAYS * use->sets / use->lines);
        use->lines *= extent;
    }
    use->indices *= extent;
}

/* Whether neighbours in the source go to destination runs in the same sets. */
static bool opens_conflicting_runs(int64_t src_stride, int64_t dst_stride)
{
    return src_stride != 0 && rsd_abs(src_stride) < 2L * RSD_LINE &&
           dst_stride % RSD_CONFLICTING_PITCH == 0;
}

int64_t rsd_cost_of_conflicts(const struct rsd_frame *frame, uint64_t inner)
{
    const int64_t cell = frame->axes[0].extent;
    uint64_t in_line = 0; /* the axes that stay within a source line */
    int64_t runs = 1, cost = 0;

    if (cell >= RSD_LINE)
        return 0;
    for (int k = 1; k < frame->count; k++) {
        const struct rsd_frame_axis *const axis = &frame->axes[k];
        in_line |= rsd_abs(axis->src) < RSD_LINE ? rsd_bit(k) : 0;
        runs *= opens_conflicting_runs(axis->src, axis->dst) ? axis->extent : 1;
    }
    if (runs > RSD_L1_WAYS)
        cost += rsd_count_planes(frame, 0) * cell / RSD_LINE * 2 * RSD_MISS_COST;

    /* The pass comes back to a source line along these, and has loaded others meanwhile. */
    const uint64_t later = in_line & ~inner;
    struct rsd_l1_use meanwhile = RSD_L1_UNUSED;
    for (int k = 1; later && k < frame->count; k++)
        if (inner & rsd_bit(k) || k < __builtin_ctzll(later))
            rsd_use_l1(&meanwhile, frame, k, RSD_SRC);
    if (meanwhile.capacity != RSD_ALL_FIT)
        cost += rsd_count_planes(frame, in_line & inner) * RSD_MISS_COST;
    return cost;
}

bool rsd_stores_conflict(const struct rsd_nest *nest)
{
    int64_t runs = 1;

    for (int k = 1; k < nest->count && runs <= RSD_L1_WAYS; k++)
        if (opens_conflicting_runs(nest->axes[k].src, nest->axes[k].dst))
            runs *= rsd_min(nest->axes[k].extent, RSD_L1_WAYS + 1);
    return runs > RSD_L1_WAYS;
}
