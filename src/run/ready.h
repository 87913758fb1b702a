/* The short way from a call to its kernel, which plans and recent calls share. */
#ifndef RSD_RUN_READY_H
#define RSD_RUN_READY_H

#include "src/base/options.h"
#include "src/loops/pass.h"

/* A schedule, and what it takes to see at a glance that it may run. */
struct rsd_ready {
    bool is_brief; /* it needs no threads and no report */
    struct rsd_schedule schedule;
};

static inline void rsd_make_ready(struct rsd_ready *ready, struct rsd_arena *arena,
                                  const struct rsd_transfer *transfer,
                                  const restride_options *options, enum rsd_use use)
{
    rsd_plan_schedule(&ready->schedule, arena, transfer, rsd_options_target(options), use);
    ready->is_brief =
        ready->schedule.parts == 1 && transfer->src.count > 0 && !rsd_machine()->verbose;
}

/* Returns false, with nothing done, unless the job is brief and its addresses are plainly good. */
static inline bool rsd_run_briefly(const struct rsd_ready *ready,
                                   const struct rsd_conversion *conversion, void *dst_data,
                                   const void *src_data, struct rsd_offset offsets)
{
    const uint64_t dst = (uintptr_t)dst_data + (uint64_t)offsets.dst;
    const uint64_t src = (uintptr_t)src_data + (uint64_t)offsets.src;
    const uint64_t dst_low = dst + (uint64_t)ready->schedule.dst.low,
                   src_low = src + (uint64_t)ready->schedule.src.low;
    const uint64_t dst_high = dst_low + (uint64_t)ready->schedule.dst.size;
    const uint64_t src_high = src_low + (uint64_t)ready->schedule.src.size;

    /* Sums that stay in the lower half cannot have wrapped. Less 1, NULL is not in it. */
    if (!ready->is_brief || (dst_low < src_high && src_low < dst_high) ||
        (((uintptr_t)dst_data - 1) | ((uintptr_t)src_data - 1) | dst | src | dst_low | src_low |
         dst_high | src_high) > UINTPTR_MAX / 2)
        return false;

    char *const to = (char *)dst_data + offsets.dst;
    const char *const from = (const char *)src_data + offsets.src;
    if (ready->schedule.only_pass && !conversion)
        rsd_run_only_pass(to, from, &ready->schedule);
    else
        rsd_run_part(&(struct rsd_job){&ready->schedule, conversion, to, from, true}, 0, 1);
    return true;
}

#endif
