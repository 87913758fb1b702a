/* The driver. Every call that moves data ends here: it finds the plan, checks the addresses, sees
 * how the operands overlap, and runs the plan's phases on threads. */
#ifndef RSD_RUN_RUN_H
#define RSD_RUN_RUN_H

#include "src/loops/pass.h"
#include "src/plan/element.h"
#include "src/run/phases.h"

/* `plan` is the problem's for operands that are apart. If it is NULL, the problem is unchecked. */
restride_status rsd_run(struct rsd_problem *problem, const struct rsd_plan *plan,
                        struct rsd_part part);

/* The same for all of a copy, which tries the shortcut first. */
restride_status rsd_run_copy(const restride_tensor *dst, const restride_tensor *src,
                             const struct rsd_conversion *conversion,
                             const restride_options *options);

/* For a part that a caller names. */
restride_status rsd_check_part(struct rsd_part part);

/* Whether a shortcut's sides are valid at a glance, and apart unless it is for work in place. The
 * offsets are in bytes. */
static inline bool rsd_may_take_shortcut(const struct rsd_schedule *schedule, const void *dst_data,
                                         const void *src_data, struct rsd_offset offsets,
                                         bool is_in_place)
{
    const uint64_t dst = (uintptr_t)dst_data + (uint64_t)offsets.dst;
    const uint64_t src = (uintptr_t)src_data + (uint64_t)offsets.src;
    const uint64_t dst_low = dst + (uint64_t)schedule->dst.low;
    const uint64_t src_low = src + (uint64_t)schedule->src.low;
    const uint64_t dst_high = dst_low + (uint64_t)schedule->dst.size;
    const uint64_t src_high = src_low + (uint64_t)schedule->src.size;

    /* Sums that stay in the lower half cannot have wrapped. Less 1, NULL is not in it. */
    return (is_in_place || !(dst_low < src_high && src_low < dst_high)) &&
           (((uintptr_t)dst_data - 1) | ((uintptr_t)src_data - 1) | dst | src | dst_low | src_low |
            dst_high | src_high) <= UINTPTR_MAX / 2;
}

/* For a shortcut that has no element. The pointers are to the two bases. */
static inline void rsd_take_plain_shortcut(const struct rsd_schedule *schedule,
                                           const struct rsd_conversion *conversion, char *dst,
                                           const char *src)
{
    if (schedule->only_pass && !conversion)
        rsd_run_only_pass(dst, src, schedule);
    else
        rsd_run_part(&(struct rsd_job){schedule, conversion, dst, src, true}, 0, 1);
}

/* For any shortcut. */
static inline void rsd_take_shortcut(struct rsd_shortcut shortcut,
                                     const struct rsd_problem *problem, char *dst, const char *src)
{
    struct rsd_bound_element bound;

    rsd_take_plain_shortcut(shortcut.schedule,
                            shortcut.element
                                ? rsd_bind_element(&bound, shortcut.element, problem, 0)
                                : problem->conversion,
                            dst, src);
}

#endif
