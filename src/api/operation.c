/* Operations that may convert. A static program that calls none of these links no conversion. */
#include <stdlib.h>

#include "src/api/plan.h"
#include "src/base/error.h"
#include "src/convert/quantise.h"
#include "src/convert/transform.h"
#include "src/convert/types.h"
#include "src/run/run.h"
#include "src/trace/trace.h"

static restride_status check_kinds(const restride_operation *operation)
{
    RSD_REQUIRE(operation);
    if ((unsigned)operation->kind > RESTRIDE_OPERATION_UNPACK)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%d is not a restride_operation_kind",
                        (int)operation->kind);
    if (operation->conversion && (unsigned)operation->conversion->kind > RESTRIDE_DEQUANTIZE)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%d is not a restride_conversion_kind",
                        (int)operation->conversion->kind);
    return RESTRIDE_OK;
}

/* The driver traces what keeps the bits. It cannot tell two conversions of equal sizes apart. */
static void trace(const struct rsd_problem *problem, const restride_conversion *asked)
{
    struct rsd_traced_cast cast = {asked->dst_type,        asked->src_type,     true, -1,
                                   "timed with one scale", rsd_has_table(asked)};

    if (asked->kind == RESTRIDE_CONVERT) {
        const restride_transform *const transform =
            asked->transform ? asked->transform : &rsd_identity_transform;
        cast.is_scaled = transform->is_scaled;
        /* A piece may lack some indices of that dimension, or have it elsewhere. */
        cast.scaled_dim = problem->tiled_count > 0 ? -1 : transform->dim;
        cast.note = transform->function != RESTRIDE_IDENTITY || transform->flags
                        ? "timed without its function and flags"
                        : NULL;
    }
    rsd_trace(problem, &cast);
}

/* ---- Running ---- */

static restride_status run_problem(struct rsd_problem *problem, struct rsd_part part)
{
    if (problem->kind == RESTRIDE_OPERATION_COPY && part.count == 0)
        return rsd_run_copy(problem->sides[RSD_DST].tensors, problem->sides[RSD_SRC].tensors,
                            problem->conversion, problem->options);
    return rsd_run(problem, NULL, part);
}

static restride_status run_converting(struct rsd_problem problem, const restride_conversion *asked,
                                      struct rsd_part part)
{
    struct rsd_chain chain;

    RSD_TRY(rsd_check_problem_types(&problem, asked));
    RSD_TRY(rsd_build_chain(&chain, asked, rsd_options_isa(problem.options)));
    problem.conversion = &chain.conversion;
    RSD_TRY(run_problem(&problem, part));
    if (rsd_machine()->trace)
        trace(&problem, asked);
    return RESTRIDE_OK;
}

/* Apart, so that other conversions do not pay for its frame. */
__attribute__((noinline)) static restride_status run_quantising(struct rsd_problem problem,
                                                                const restride_conversion *asked,
                                                                const struct rsd_plan *plan,
                                                                struct rsd_part part)
{
    struct rsd_quantising quantising;

    RSD_TRY(rsd_build_quantising(&quantising, &problem, asked));
    RSD_TRY(rsd_check_factor_addresses(&problem, asked));
    RSD_TRY(plan ? rsd_run(&problem, plan, part) : run_problem(&problem, part));
    if (!plan && rsd_machine()->trace)
        trace(&problem, asked);
    return RESTRIDE_OK;
}

static restride_status run(const restride_operation *operation, const restride_options *options,
                           struct rsd_part part)
{
    RSD_TRY(check_kinds(operation));

    const restride_conversion *const asked = operation->conversion;
    struct rsd_problem problem;

    rsd_spell_problem(&problem, operation, options);
    if (!asked)
        return run_problem(&problem, part);
    return asked->kind == RESTRIDE_CONVERT ? run_converting(problem, asked, part)
                                           : run_quantising(problem, asked, NULL, part);
}

restride_status restride_run(const restride_operation *operation, const restride_options *options)
{
    return run(operation, options, RSD_ALL_PARTS);
}

restride_status restride_run_part(const restride_operation *operation,
                                  const restride_options *options, int part, int parts)
{
    RSD_TRY(rsd_check_part((struct rsd_part){part, parts}));
    return run(operation, options, (struct rsd_part){part, parts});
}

/* ---- Planning ---- */

static restride_status plan_converting(restride_plan **out, struct rsd_problem problem,
                                       const restride_conversion *asked)
{
    struct rsd_chain *chain;

    RSD_TRY(rsd_check_problem_types(&problem, asked));
    RSD_TRY(rsd_create_chain(&chain, asked, rsd_options_isa(problem.options)));
    problem.conversion = &chain->conversion;

    const restride_status status = rsd_create_plan(out, &problem, NULL);
    if (status != RESTRIDE_OK) {
        free(chain);
        return status;
    }
    (*out)->owned = chain;
    if (rsd_machine()->trace)
        trace(&problem, asked);
    return RESTRIDE_OK;
}

static restride_status plan_quantising(restride_plan **out, struct rsd_problem problem,
                                       const restride_conversion *asked)
{
    struct rsd_quantising quantising;

    RSD_TRY(rsd_build_quantising(&quantising, &problem, asked));
    RSD_TRY(rsd_create_plan(out, &problem, asked));
    if (rsd_machine()->trace)
        trace(&problem, asked);
    return RESTRIDE_OK;
}

restride_status restride_plan_operation(restride_plan **out, const restride_operation *operation,
                                        const restride_options *options)
{
    RSD_TRY(check_kinds(operation));

    const restride_conversion *const asked = operation->conversion;
    struct rsd_problem problem;

    rsd_spell_problem(&problem, operation, options);
    if (!asked)
        return rsd_create_plan(out, &problem, NULL);
    return asked->kind == RESTRIDE_CONVERT ? plan_converting(out, problem, asked)
                                           : plan_quantising(out, problem, asked);
}

/* The factors have new addresses in each run, so the conversion is built anew around them. */
static restride_status run_quantising_plan(struct rsd_problem *problem, const restride_plan *plan,
                                           const restride_operands *operands, struct rsd_part part)
{
    restride_conversion asked = *plan->quantising;
    const restride_tensor **const kept[] = {&asked.scales, &asked.zero_points, &asked.biases};
    const void *const data[] = {operands->scales, operands->zero_points, operands->biases};
    restride_tensor factors[RSD_FACTORS];

    for (int f = 0; f < RSD_FACTORS; f++) {
        if (!*kept[f])
            continue;
        rsd_borrow(&factors[f], *kept[f]);
        factors[f].data = (void *)data[f];
        *kept[f] = &factors[f];
    }
    return run_quantising(*problem, &asked, plan->plan, part);
}

static restride_status run_on(const restride_plan *plan, const restride_operands *operands,
                              struct rsd_part part)
{
    RSD_REQUIRE(plan);
    RSD_REQUIRE(operands);

    struct rsd_problem problem = plan->problem;
    if (problem.sides[RSD_DST].count > 0)
        RSD_REQUIRE(operands->dst);
    if (problem.sides[RSD_SRC].count > 0)
        RSD_REQUIRE(operands->src);
    problem.sides[RSD_DST].data = (const void *const *)operands->dst;
    problem.sides[RSD_SRC].data = problem.sides[RSD_SRC].count > 0 ? operands->src : NULL;
    if (rsd_is_indexed(&problem) && !problem.has_checked_indices)
        problem.indices = (struct rsd_indices){operands->indices, operands->indices32};
    return plan->quantising ? run_quantising_plan(&problem, plan, operands, part)
                            : rsd_run(&problem, plan->plan, part);
}

restride_status restride_plan_run_on(const restride_plan *plan, const restride_operands *operands)
{
    return run_on(plan, operands, RSD_ALL_PARTS);
}

restride_status restride_plan_run_part_on(const restride_plan *plan,
                                          const restride_operands *operands, int part, int parts)
{
    RSD_TRY(rsd_check_part((struct rsd_part){part, parts}));
    return run_on(plan, operands, (struct rsd_part){part, parts});
}
