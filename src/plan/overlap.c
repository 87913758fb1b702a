#include "src/plan/overlap.h"

#include "src/base/arithmetic.h"

/* How many bytes from its lowest address one side reaches, modulo `period`. Capped at `period`. */
static int64_t reach_within(const struct rsd_nest *nest, enum rsd_side side, int64_t period)
{
    int64_t reach = rsd_cell_bytes(nest, side);

    for (int k = 1; k < nest->count; k++)
        reach += (nest->axes[k].extent - 1) * (rsd_abs(rsd_stride(&nest->axes[k], side)) % period);
    return rsd_min(reach, period);
}

/*
 * Two halves of a matrix, or two channels of an image, have spans that cross. But modulo the pitch
 * each keeps to a range of its own. Any stride may be that pitch.
 */
static bool interleaves(const struct rsd_nest *nest, uintptr_t dst_low, uintptr_t src_low)
{
    for (int k = 1; k < nest->count; k++) {
        for (enum rsd_side side = RSD_SRC; side <= RSD_DST; side++) {
            const int64_t period = rsd_abs(rsd_stride(&nest->axes[k], side));
            if (period == 0)
                continue;
            const int64_t apart = (int64_t)((uint64_t)dst_low - src_low) % period;
            const int64_t dst_start = apart < 0 ? apart + period : apart;
            if (reach_within(nest, RSD_SRC, period) <= dst_start &&
                reach_within(nest, RSD_DST, period) <= period - dst_start)
                return true;
        }
    }
    return false;
}

static bool same_strides(const struct rsd_nest *nest)
{
    for (int k = 0; k < nest->count; k++)
        if (nest->axes[k].src != nest->axes[k].dst)
            return false;
    return true;
}

enum rsd_overlap rsd_find_overlap(const struct rsd_transfer *transfer, const void *dst_data,
                                  const void *src_data)
{
    const uintptr_t dst_low = (uintptr_t)dst_data + (uintptr_t)transfer->dst.low;
    const uintptr_t src_low = (uintptr_t)src_data + (uintptr_t)transfer->src.low;

    if ((uintptr_t)dst_data + (uintptr_t)transfer->dst.high <= src_low ||
        (uintptr_t)src_data + (uintptr_t)transfer->src.high <= dst_low)
        return RSD_APART;
    if (dst_low == src_low && !transfer->ordered && same_strides(&transfer->nest))
        return RSD_IN_PLACE;
    if (transfer->nest.count == 1 && !transfer->conversion)
        return RSD_SHIFTED;
    return interleaves(&transfer->nest, dst_low, src_low) ? RSD_APART : RSD_TANGLED;
}
