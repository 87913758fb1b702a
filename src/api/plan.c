#include "src/api/plan.h"

#include <stdlib.h>

#include "kernels/convert/types.h"
#include "src/base/error.h"
#include "src/loops/workspace.h"
#include "src/problem/check.h"
#include "src/problem/indices.h"
#include "src/problem/operands.h"
#include "src/run/race.h"
#include "src/run/run.h"
#include "src/solve/solve.h"
#include "src/trace/trace.h"

/* ---- Keeping what a problem points to. If memory runs out, the builder says so ---- */

static const restride_tensor *keep_tensors(struct rsd_builder *builder,
                                           const restride_tensor *tensors, int count)
{
    restride_tensor *const kept =
        tensors && count > 0 ? rsd_build(builder, (size_t)count * sizeof *kept) : NULL;

    for (int i = 0; kept && i < count; i++)
        rsd_borrow(&kept[i], &tensors[i]);
    return kept;
}

static void keep_side(struct rsd_builder *builder, struct rsd_problem *problem, enum rsd_side side)
{
    struct rsd_operands *const operands = &problem->sides[side];
    bool are_alike = operands->count > 0 && rsd_count_alike(problem, side, 0) == operands->count;

    for (int i = 1; are_alike && !operands->are_alike && i < operands->count; i++)
        are_alike = operands->tensors[i].offset == operands->tensors->offset;
    *operands = (struct rsd_operands){
        keep_tensors(builder, operands->tensors, are_alike ? 1 : operands->count), operands->count,
        are_alike, NULL};
}

static void keep_problem(struct rsd_builder *builder, struct rsd_problem *problem)
{
    const size_t rank = (size_t)rsd_whole(problem)->rank;
    void *const arguments = rsd_build(builder, (size_t)rsd_argument_bytes(problem));

    if (arguments)
        rsd_copy_arguments(problem, arguments);
    if (problem->before)
        problem->before = rsd_build_copy(builder, problem->before, rank * sizeof *problem->before);
    if (problem->tiled)
        problem->tiled = rsd_build_copy(builder, problem->tiled,
                                        (size_t)problem->tiled_count * sizeof *problem->tiled);
    keep_side(builder, problem, RSD_DST);
    keep_side(builder, problem, RSD_SRC);
}

static const restride_conversion *keep_quantising(struct rsd_builder *builder,
                                                  restride_conversion asked)
{
    if (asked.blocks)
        asked.blocks = rsd_build_copy(builder, asked.blocks,
                                      (size_t)asked.scales->rank * sizeof *asked.blocks);
    asked.scales = keep_tensors(builder, asked.scales, 1);
    asked.zero_points = keep_tensors(builder, asked.zero_points, 1);
    asked.biases = keep_tensors(builder, asked.biases, asked.kind == RESTRIDE_DEQUANTIZE);
    if (asked.table && asked.kind == RESTRIDE_DEQUANTIZE)
        asked.table = rsd_build_copy(builder, asked.table,
                                     (size_t)(asked.table_length * rsd_size_of(asked.table_type)));
    return rsd_build_copy(builder, &asked, sizeof asked);
}

/* ---- Making and destroying ---- */

static void adopt(restride_plan *plan, const struct rsd_plan *solved)
{
    plan->plan = solved;
    plan->shortcut = plan->quantising ? (struct rsd_shortcut){0} : solved->shortcut;
    plan->kernels = rsd_name_plan(solved);
    if (plan->shortcut.schedule) {
        const restride_tensor *const dst = rsd_whole(&plan->problem);
        const restride_tensor *const src = rsd_other(&plan->problem, 0);
        plan->offsets = (struct rsd_offset){src->offset * (int64_t)src->elem_size,
                                            dst->offset * (int64_t)dst->elem_size};
    }
    if (solved->wants_workspace) /* a part of a plan may map none */
        rsd_reserve_workspaces(solved->parts);
}

static restride_status create_checked(restride_plan **out, const struct rsd_problem *problem,
                                      const restride_conversion *quantising)
{
    struct rsd_builder builder;
    struct rsd_problem kept = *problem;

    rsd_start_plan(&builder, (struct rsd_arena){0}, problem->options, RSD_THOROUGH);
    builder.is_frugal = true;
    keep_problem(&builder, &kept);

    const restride_conversion *const asked =
        quantising ? keep_quantising(&builder, *quantising) : NULL;
    restride_plan *const plan = rsd_build(&builder, sizeof *plan);
    RSD_TRY(rsd_solve(&builder, problem));
    RSD_CHECK(plan);
    *plan = (restride_plan){.problem = kept,
                            .quantising = asked,
                            .options = *problem->options,
                            .copy_class = rsd_classify(problem),
                            .chunks = builder.chunks};
    plan->problem.options = &plan->options;
    if (asked)
        plan->problem.conversion = NULL;
    adopt(plan, builder.plan);
    if (rsd_machine()->trace && !problem->conversion)
        rsd_trace(problem, NULL);
    *out = plan;
    return RESTRIDE_OK;
}

restride_status rsd_create_plan(restride_plan **out, const struct rsd_problem *given,
                                const restride_conversion *quantising)
{
    struct rsd_problem problem = *given, copy;
    restride_tensor view;

    RSD_REQUIRE(out);
    problem.sides[RSD_DST].data = problem.sides[RSD_SRC].data = NULL;
    RSD_TRY(rsd_check_problem(&problem));
    if (rsd_is_indexed(&problem) && (rsd_has_indices(&problem) || rsd_index_count(&problem) == 0)) {
        RSD_TRY(rsd_check_indices(&problem));
        if (rsd_index_by_view(&copy, &view, &problem))
            return create_checked(out, &copy, quantising);
    }
    return create_checked(out, &problem, quantising);
}

void restride_plan_destroy(restride_plan *plan)
{
    if (!plan)
        return;
    free(plan->owned);
    rsd_free_chunks(plan->measured);
    rsd_free_chunks(plan->chunks);
}

/* ---- Running with two pointers ---- */

/* `problem` is a copy of the plan's. */
static restride_status give_pointers(struct rsd_problem *problem, const restride_plan *plan,
                                     const void *const *dst, const void *const *src)
{
    if (problem->sides[RSD_DST].count > 1 || problem->sides[RSD_SRC].count > 1 ||
        plan->quantising || (rsd_is_indexed(problem) && !problem->has_checked_indices))
        return RSD_FAIL(
            RESTRIDE_ERR_ARGUMENT,
            "this plan of a %s needs more than two pointers: use restride_plan_run_on()",
            rsd_operation_name(problem));
    problem->sides[RSD_DST].data = dst;
    problem->sides[RSD_SRC].data = src;
    return RESTRIDE_OK;
}

static restride_status run(const restride_plan *plan, const void *dst_data, const void *src_data,
                           struct rsd_part part)
{
    struct rsd_problem problem = plan->problem;

    RSD_TRY(give_pointers(&problem, plan, &dst_data, &src_data));
    return rsd_run(&problem, plan->plan, part);
}

restride_status restride_plan_run(const restride_plan *plan, void *dst_data, const void *src_data)
{
    RSD_REQUIRE(plan);
    if (!plan->shortcut.schedule ||
        !rsd_may_take_shortcut(plan->shortcut.schedule, dst_data, src_data, plan->offsets, false))
        return run(plan, dst_data, src_data, RSD_ALL_PARTS);
    rsd_take_shortcut(plan->shortcut, &plan->problem, (char *)dst_data + plan->offsets.dst,
                      (const char *)src_data + plan->offsets.src);
    return RESTRIDE_OK;
}

restride_status restride_plan_run_part(const restride_plan *plan, void *dst_data,
                                       const void *src_data, int part, int parts)
{
    RSD_REQUIRE(plan);
    RSD_TRY(rsd_check_part((struct rsd_part){part, parts}));
    return run(plan, dst_data, src_data, (struct rsd_part){part, parts});
}

/* Plans the problem again, in the fastest way for these addresses, if there is memory for that. */
static void measure(restride_plan *plan, const struct rsd_problem *problem)
{
    struct rsd_builder builder;
    const enum rsd_candidate fastest = rsd_find_fastest(problem);

    rsd_start_plan(&builder, (struct rsd_arena){0}, problem->options, RSD_THOROUGH);
    builder.is_frugal = true;
    builder.target.candidate = fastest;
    if (rsd_solve(&builder, problem) != RESTRIDE_OK)
        return;
    adopt(plan, builder.plan);
    rsd_free_chunks(plan->measured);
    plan->measured = builder.chunks;
}

restride_status restride_plan_measure(restride_plan *plan, void *dst_data, const void *src_data)
{
    RSD_REQUIRE(plan);

    struct rsd_problem problem = plan->problem;
    const void *const dst = dst_data;
    bool writes_arguments;

    RSD_TRY(give_pointers(&problem, plan, &dst, &src_data));
    RSD_TRY(rsd_place_operands(&problem, &writes_arguments));
    if (plan->plan->candidates && !writes_arguments && !rsd_has_overlap(&problem))
        measure(plan, &problem);
    return restride_plan_run(plan, dst_data, src_data);
}

restride_class restride_plan_class(const restride_plan *plan)
{
    return plan->copy_class;
}

const char *restride_plan_kernel(const restride_plan *plan)
{
    return plan->kernels.text;
}

const char *restride_plan_isa(const restride_plan *plan)
{
    return rsd_isa_name(rsd_options_isa(&plan->options));
}

int restride_plan_parts(const restride_plan *plan)
{
    return plan->plan->parts;
}
