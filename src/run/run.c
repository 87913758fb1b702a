#include "src/run/run.h"

#include "src/base/arithmetic.h"
#include "src/base/error.h"
#include "src/in_place/in_place.h"
#include "src/memory/allocation.h"
#include "src/plan/recent.h"
#include "src/problem/check.h"
#include "src/problem/operands.h"
#include "src/run/phases.h"
#include "src/run/race.h"
#include "src/solve/solve.h"
#include "src/trace/trace.h"

/* ---- Finding the plan ---- */

/* The parts of one job must all cut it alike, whatever each thread has planned before. So they take
 * no estimate, and keep their plans apart. */
static bool is_one_part(struct rsd_part part)
{
    return part.count > 0;
}

struct request {
    const struct rsd_problem *problem;
    bool is_one_part;
};

/* It is too long to be inlined, so the pass that every call takes gets code of its own. */
static bool spell_request(struct rsd_key *key, const void *subject)
{
    const struct request *const request = subject;
    struct rsd_key compared = {.pass = RSD_COMPARING, .words = key->words};

    if (key->pass != RSD_COMPARING)
        return rsd_spell_key(key, request->problem, request->is_one_part);

    const bool has_key = rsd_spell_key(&compared, request->problem, request->is_one_part);
    *key = compared;
    return has_key;
}

static const struct rsd_plan *recall(const struct rsd_problem *problem, struct rsd_part part)
{
    return rsd_recall(RSD_PLANS, spell_request, &(struct request){problem, is_one_part(part)});
}

/* All of a copy with no overlap, which need not be made a problem first. */
struct copy_request {
    const restride_tensor *dst, *src;
    const struct rsd_conversion *conversion;
    const restride_options *options;
};

static inline bool spell_copy_request(struct rsd_key *key, const void *subject)
{
    const struct copy_request *const copy = subject;

    return rsd_spell_copy_key(key, copy->dst, copy->src, copy->conversion, copy->options);
}

static restride_status solve_and_run(const struct rsd_problem *problem, struct rsd_part part,
                                     struct rsd_arena arena, enum rsd_effort effort, bool may_keep)
{
    struct rsd_builder builder;

    rsd_start_plan(&builder, arena, problem->options, is_one_part(part) ? RSD_THOROUGH : effort);
    RSD_TRY(rsd_solve(&builder, problem));
    if (may_keep && !builder.chunks && builder.effort == RSD_RACE)
        rsd_start_race(&builder, problem);
    if (may_keep && !builder.chunks)
        rsd_remember(RSD_PLANS, builder.plan,
                     is_one_part(part) ? rsd_lease_of(false)
                                       : rsd_lease_before_race(&builder, problem),
                     &builder.arena);
    if (rsd_machine()->trace && !problem->conversion)
        rsd_trace(problem, NULL);

    const restride_status status = rsd_run_phases(problem, builder.plan, part);
    rsd_free_chunks(builder.chunks);
    return status;
}

/* Anything else needs too much stack to run beside an arena there. */
static bool is_plain_copy(const struct rsd_problem *problem)
{
    return problem->kind == RESTRIDE_OPERATION_COPY && !problem->conversion &&
           !rsd_is_packed(rsd_whole(problem)) && !rsd_has_overlap(problem);
}

/* So that such a copy needs no malloc() even then. Apart, so that nothing else pays for its frame.
 */
__attribute__((noinline)) static restride_status solve_on_stack(const struct rsd_problem *problem,
                                                                struct rsd_part part)
{
    int64_t memory[(RSD_SCHEDULE_BYTES + (4 << 10)) / sizeof(int64_t)];

    return solve_and_run(problem, part, rsd_arena_in(memory, sizeof memory), RSD_ESTIMATE, false);
}

static restride_status plan_and_run(const struct rsd_problem *problem, struct rsd_part part)
{
    struct rsd_arena arena;
    enum rsd_effort effort;
    const bool may_keep = rsd_lend_arena(&arena, &effort, RSD_PLANS, spell_request,
                                         &(struct request){problem, is_one_part(part)});

    if (!arena.next && is_plain_copy(problem))
        return solve_on_stack(problem, part);
    return solve_and_run(problem, part, arena, effort, may_keep);
}

/* ---- Overlap ---- */

static restride_status find_shuffle(struct rsd_problem *problem)
{
    struct rsd_block seen;

    RSD_TRY(rsd_allocate(&seen, rsd_divide_up(rsd_index_count(problem), 8),
                         &problem->options->allocator));
    problem->overlap.is_shuffle = rsd_indices_permute(problem, seen.data);
    rsd_free(seen.allocation);
    return RESTRIDE_OK;
}

/* The plan of operands that are apart is no use here. */
static restride_status run_overlapping(struct rsd_problem *problem, struct rsd_part part)
{
    if (!is_one_part(part) && problem->overlap.reads_what_it_writes &&
        rsd_could_shuffle_in_place(problem))
        RSD_TRY(find_shuffle(problem));

    const struct rsd_plan *const plan = recall(problem, part);
    return plan ? rsd_run_phases(problem, plan, part) : plan_and_run(problem, part);
}

/* The indices or the value lie in a destination, so the call gets a copy of them. */
static restride_status run_with_copied_arguments(struct rsd_problem *problem, struct rsd_part part)
{
    struct rsd_block arguments;

    if (is_one_part(part))
        return rsd_refuse_overlapping_part();
    RSD_TRY(rsd_allocate(&arguments, rsd_argument_bytes(problem), &problem->options->allocator));
    rsd_copy_arguments(problem, arguments.data);

    const restride_status status = run_overlapping(problem, part);
    rsd_free(arguments.allocation);
    return status;
}

/* ---- The driver ---- */

restride_status rsd_check_part(struct rsd_part part)
{
    if (part.index < 0 || part.index >= part.count)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "there is no part %d of %d", part.index, part.count);
    return RESTRIDE_OK;
}

/* `plan` is what was recalled, unless the user has kept it. If it is NULL, the problem is
 * unchecked.
 */
static restride_status check_and_run(struct rsd_problem *problem, const struct rsd_plan *plan,
                                     bool is_kept, struct rsd_part part)
{
    bool writes_arguments = false;

    if (!plan)
        RSD_TRY(rsd_check_problem(problem));
    if (rsd_is_indexed(problem) && !problem->has_checked_indices) {
        struct rsd_problem copy;
        restride_tensor view;

        RSD_TRY(rsd_check_indices(problem));
        if (!is_kept && rsd_index_by_view(&copy, &view, problem)) {
            /* One part must not write the indices that another has yet to read. */
            if (is_one_part(part))
                RSD_TRY(rsd_place_operands(problem, &writes_arguments));
            return writes_arguments ? rsd_refuse_overlapping_part() : rsd_run(&copy, NULL, part);
        }
    }
    RSD_TRY(rsd_place_operands(problem, &writes_arguments));
    if (writes_arguments)
        return run_with_copied_arguments(problem, part);
    if (rsd_has_overlap(problem))
        return run_overlapping(problem, part);
    if (plan && plan->race)
        return rsd_run_in_race(problem, (struct rsd_plan *)plan);
    return plan ? rsd_run_phases(problem, plan, part) : plan_and_run(problem, part);
}

/* A recalled plan vouches for all of the layouts but their offsets, which it gives in bytes. */
static inline bool has_shortcut(struct rsd_offset *offsets, const struct rsd_plan *plan,
                                const restride_tensor *dst, const restride_tensor *src,
                                bool is_in_place)
{
    return plan && plan->shortcut.schedule &&
           rsd_multiply(&offsets->dst, dst->offset, (int64_t)dst->elem_size) &&
           rsd_multiply(&offsets->src, src->offset, (int64_t)src->elem_size) &&
           rsd_may_take_shortcut(plan->shortcut.schedule, dst->data, src->data, *offsets,
                                 is_in_place);
}

/* Returns false, with nothing done, unless the plan has one that these addresses may take. */
static bool take_shortcut(const struct rsd_problem *problem, const struct rsd_plan *plan)
{
    const restride_tensor *const dst = problem->sides[RSD_DST].tensors;
    const restride_tensor *const src = problem->sides[RSD_SRC].tensors;
    struct rsd_offset offsets;

    if (!has_shortcut(&offsets, plan, dst, src, problem->overlap.reads_what_it_writes))
        return false;
    rsd_take_shortcut(plan->shortcut, problem, (char *)dst->data + offsets.dst,
                      (const char *)src->data + offsets.src);
    return true;
}

restride_status rsd_run(struct rsd_problem *problem, const struct rsd_plan *plan,
                        struct rsd_part part)
{
    if (plan)
        return check_and_run(problem, plan, true, part);
    plan = recall(problem, part);
    return !is_one_part(part) && take_shortcut(problem, plan)
               ? RESTRIDE_OK
               : check_and_run(problem, plan, false, part);
}

/* Apart, so that the shortcut does not pay for its frame. */
__attribute__((noinline)) static restride_status
run_copy_with_checks(const restride_tensor *dst, const restride_tensor *src,
                     const struct rsd_conversion *conversion, const restride_options *options,
                     const struct rsd_plan *plan)
{
    struct rsd_problem problem;

    rsd_start_problem(&problem, dst, src, options);
    problem.conversion = conversion;
    /* How two layouts overlap follows from their distance, so a plan for that vouches for it too.
     */
    if (dst && src && dst->data == src->data) {
        problem.overlap.reads_what_it_writes = true;
        problem.overlap.distance = rsd_distance(&problem);
        if (take_shortcut(&problem, recall(&problem, RSD_ALL_PARTS)))
            return RESTRIDE_OK;
    }
    return check_and_run(&problem, plan, false, RSD_ALL_PARTS);
}

__attribute__((flatten)) restride_status rsd_run_copy(const restride_tensor *dst,
                                                      const restride_tensor *src,
                                                      const struct rsd_conversion *conversion,
                                                      const restride_options *options)
{
    const struct rsd_plan *const plan =
        rsd_recall(RSD_PLANS, spell_copy_request,
                   &(struct copy_request){dst, src, conversion, rsd_options(options)});
    struct rsd_offset offsets;

    if (!has_shortcut(&offsets, plan, dst, src, false) || plan->shortcut.element)
        return run_copy_with_checks(dst, src, conversion, options, plan);
    rsd_take_plain_shortcut(plan->shortcut.schedule, conversion, (char *)dst->data + offsets.dst,
                            (const char *)src->data + offsets.src);
    return RESTRIDE_OK;
}
