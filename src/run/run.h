/* The driver. Every call that moves data ends here: it finds the plan, checks the addresses, sees
 * how the operands overlap, and runs the plan's phases on threads. */
#ifndef RSD_RUN_RUN_H
#define RSD_RUN_RUN_H

#include "src/loops/pass.h"
#include "src/plan/plan.h"

/* As a part: all of the job, on as many threads as it is worth. */
#define RSD_ALL_PARTS ((struct rsd_part){0, 0})

/* `plan` is the problem's for operands that are apart. If it is NULL, the problem is unchecked. */
restride_status rsd_run(struct rsd_problem *problem, const struct rsd_plan *plan,
                        struct rsd_part part);

/* The same for all of a copy, which tries the shortcut first. */
restride_status rsd_run_copy(const restride_tensor *dst, const restride_tensor *src,
                             const struct rsd_conversion *conversion,
                             const restride_options *options);

/* For a part that a caller names. */
restride_status rsd_check_part(struct rsd_part part);

/* Runs a plan's `shortcut`. Returns false, with nothing done, unless the addresses are plainly
 * good. The offsets are in bytes. */
static inline bool rsd_take_shortcut(const struct rsd_schedule *schedule,
                                     const struct rsd_conversion *conversion, void *dst_data,
                                     const void *src_data, struct rsd_offset offsets)
{
    const uint64_t dst = (uintptr_t)dst_data + (uint64_t)offsets.dst;
    const uint64_t src = (uintptr_t)src_data + (uint64_t)offsets.src;
    const uint64_t dst_low = dst + (uint64_t)schedule->dst.low;
    const uint64_t src_low = src + (uint64_t)schedule->src.low;
    const uint64_t dst_high = dst_low + (uint64_t)schedule->dst.size;
    const uint64_t src_high = src_low + (uint64_t)schedule->src.size;

    /* Sums that stay in the lower half cannot have wrapped. Less 1, NULL is not in it. */
    if ((dst_low < src_high && src_low < dst_high) ||
        (((uintptr_t)dst_data - 1) | ((uintptr_t)src_data - 1) | dst | src | dst_low | src_low |
         dst_high | src_high) > UINTPTR_MAX / 2)
        return false;

    char *const to = (char *)dst_data + offsets.dst;
    const char *const from = (const char *)src_data + offsets.src;
    if (schedule->only_pass && !conversion)
        rsd_run_only_pass(to, from, schedule);
    else
        rsd_run_part(&(struct rsd_job){schedule, conversion, to, from, true}, 0, 1);
    return true;
}

#endif
