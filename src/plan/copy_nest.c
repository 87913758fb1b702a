#include "src/plan/copy_nest.h"

#include <string.h>

#include "src/loops/job.h"
#include "src/plan/recent.h"

struct request {
    const struct rsd_nest *nest;
    const restride_options *options;
};

static inline bool spell_request(struct rsd_key *key, const void *subject)
{
    const struct request *const request = subject;
    const struct rsd_nest *const nest = request->nest;

    rsd_add_pair(key, request->options->max_isa | request->options->candidate << 8,
                 (int64_t)(uintptr_t)request->options->tuning);
    for (const struct rsd_axis *axis = nest->axes; axis < nest->axes + nest->count; axis++) {
        rsd_add_pair(key, axis->extent, axis->src);
        rsd_add_pair(key, 0, axis->dst);
    }
    return true;
}

/* Apart, so that a nest that comes again does not pay for its frame. */
__attribute__((noinline)) static const struct rsd_schedule *
plan_nest(const struct rsd_nest *nest, const restride_options *options)
{
    struct rsd_transfer transfer;
    struct rsd_nest loops;
    struct rsd_arena arena;
    enum rsd_effort effort;

    if (!rsd_lend_arena(&arena, &effort, RSD_SCHEDULES, spell_request,
                        &(struct request){nest, options}))
        return NULL;

    struct rsd_schedule *const schedule = rsd_take(&arena, sizeof *schedule);
    rsd_nest_assign(&loops, nest);
    loops.origin = (struct rsd_offset){0, 0};
    rsd_describe_transfer(&transfer, &loops);
    rsd_plan_schedule(schedule, &arena, &transfer, rsd_options_target(options), effort);
    rsd_remember(RSD_SCHEDULES, schedule, rsd_lease_of(schedule->is_estimate), &arena);
    return schedule;
}

/* For a thread that has no memory to plan in. */
static void copy_cells(char *dst, const char *src, const struct rsd_nest *nest)
{
    const int64_t cell = nest->axes[0].extent, cells = rsd_nest_units(nest) / cell;

    for (int64_t i = 0; i < cells; i++) {
        const struct rsd_offset at = rsd_offset_of(nest->axes + 1, nest->count - 1, i);
        memcpy(dst + at.dst, src + at.src, (size_t)cell);
    }
}

__attribute__((flatten)) void rsd_copy_nest(char *dst, const char *src, const struct rsd_nest *nest,
                                            const restride_options *options)
{
    const struct rsd_schedule *schedule =
        rsd_recall(RSD_SCHEDULES, spell_request, &(struct request){nest, options});

    dst += nest->origin.dst;
    src += nest->origin.src;
    if (schedule || (schedule = plan_nest(nest, options)))
        rsd_run_part(&(struct rsd_job){schedule, NULL, dst, src, true}, 0, 1);
    else
        copy_cells(dst, src, nest);
}
