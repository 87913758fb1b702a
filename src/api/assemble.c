/* The short ways to say an operation that keeps the bits. */
#include "src/api/plan.h"
#include "src/base/error.h"
#include "src/problem/check.h"
#include "src/problem/indices.h"
#include "src/run/run.h"

static restride_status run(const restride_operation *operation, const restride_options *options)
{
    struct rsd_problem problem;

    rsd_spell_problem(&problem, operation, options);
    return rsd_run(&problem, NULL, RSD_ALL_PARTS);
}

static restride_status plan(restride_plan **out, const restride_operation *operation,
                            const restride_options *options)
{
    struct rsd_problem problem;

    rsd_spell_problem(&problem, operation, options);
    /* These plans have no other way to get their indices. */
    if (rsd_is_indexed(&problem) && !rsd_has_indices(&problem)) {
        RSD_TRY(rsd_check_problem(&problem));
        RSD_TRY(rsd_check_indices(&problem));
    }
    return rsd_create_plan(out, &problem, NULL);
}

#define OPERATION(...) (&(restride_operation){.kind = __VA_ARGS__})

restride_status restride_fill(const restride_tensor *dst, const void *value,
                              const restride_options *options)
{
    return run(OPERATION(RESTRIDE_OPERATION_FILL, dst, .value = value), options);
}

restride_status restride_pad(const restride_tensor *dst, const restride_tensor *src,
                             const int64_t *before, restride_pad_mode mode, const void *value,
                             const restride_options *options)
{
    return run(
        OPERATION(RESTRIDE_OPERATION_PAD, dst, src, .before = before, .mode = mode, .value = value),
        options);
}

restride_status restride_concat(const restride_tensor *dst, const restride_tensor *srcs, int count,
                                int dim, const restride_options *options)
{
    return run(OPERATION(RESTRIDE_OPERATION_CONCAT, dst, srcs, count, .dim = dim), options);
}

restride_status restride_split(const restride_tensor *dsts, int count, const restride_tensor *src,
                               int dim, const restride_options *options)
{
    return run(OPERATION(RESTRIDE_OPERATION_SPLIT, dsts, src, count, .dim = dim), options);
}

restride_status restride_take(const restride_tensor *dst, const restride_tensor *src, int dim,
                              const int64_t *indices, const void *value,
                              const restride_options *options)
{
    return run(OPERATION(RESTRIDE_OPERATION_TAKE, dst, src, .dim = dim, .indices = indices,
                         .value = value),
               options);
}

restride_status restride_put(const restride_tensor *dst, const restride_tensor *src, int dim,
                             const int64_t *indices, const restride_options *options)
{
    return run(OPERATION(RESTRIDE_OPERATION_PUT, dst, src, .dim = dim, .indices = indices),
               options);
}

restride_status restride_pack(const restride_tensor *dst, const restride_tensor *src, int count,
                              const int *dims, const void *value, const restride_options *options)
{
    return run(OPERATION(RESTRIDE_OPERATION_PACK, dst, src, count, .dims = dims, .value = value),
               options);
}

restride_status restride_unpack(const restride_tensor *dst, const restride_tensor *src, int count,
                                const int *dims, const restride_options *options)
{
    return run(OPERATION(RESTRIDE_OPERATION_UNPACK, dst, src, count, .dims = dims), options);
}

restride_status restride_plan_copy(restride_plan **out, const restride_tensor *dst,
                                   const restride_tensor *src, const restride_options *options)
{
    return plan(out, OPERATION(RESTRIDE_OPERATION_COPY, dst, src), options);
}

restride_status restride_plan_pad(restride_plan **out, const restride_tensor *dst,
                                  const restride_tensor *src, const int64_t *before,
                                  restride_pad_mode mode, const void *value,
                                  const restride_options *options)
{
    return plan(
        out,
        OPERATION(RESTRIDE_OPERATION_PAD, dst, src, .before = before, .mode = mode, .value = value),
        options);
}

restride_status restride_plan_take(restride_plan **out, const restride_tensor *dst,
                                   const restride_tensor *src, int dim, const int64_t *indices,
                                   const void *value, const restride_options *options)
{
    return plan(out,
                OPERATION(RESTRIDE_OPERATION_TAKE, dst, src, .dim = dim, .indices = indices,
                          .value = value),
                options);
}

restride_status restride_plan_pack(restride_plan **out, const restride_tensor *dst,
                                   const restride_tensor *src, int count, const int *dims,
                                   const void *value, const restride_options *options)
{
    return plan(out,
                OPERATION(RESTRIDE_OPERATION_PACK, dst, src, count, .dims = dims, .value = value),
                options);
}

restride_status restride_plan_unpack(restride_plan **out, const restride_tensor *dst,
                                     const restride_tensor *src, int count, const int *dims,
                                     const restride_options *options)
{
    return plan(out, OPERATION(RESTRIDE_OPERATION_UNPACK, dst, src, count, .dims = dims), options);
}
