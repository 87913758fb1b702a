#include "src/problem/problem.h"

static struct rsd_operands list_of(const restride_tensor *tensors,
                                   const restride_operation *operation)
{
    return (struct rsd_operands){tensors, operation->count, operation->addresses != NULL,
                                 (const void *const *)operation->addresses};
}

void rsd_spell_problem(struct rsd_problem *problem, const restride_operation *operation,
                       const restride_options *options)
{
    const restride_operation_kind kind = operation->kind;

    rsd_start_problem(problem, operation->dst, NULL, options);
    problem->kind = kind;
    if (kind == RESTRIDE_OPERATION_FILL)
        problem->sides[RSD_SRC].count = 0;
    else
        problem->sides[RSD_SRC].tensors = operation->src;

    switch (kind) {
    case RESTRIDE_OPERATION_COPY:
        break;
    case RESTRIDE_OPERATION_FILL:
        problem->value = operation->value;
        break;
    case RESTRIDE_OPERATION_PAD:
        problem->before = operation->before;
        problem->mode = operation->mode;
        problem->value = operation->mode == RESTRIDE_PAD_CONSTANT ? operation->value : NULL;
        break;
    case RESTRIDE_OPERATION_CONCAT:
        problem->sides[RSD_SRC] = list_of(operation->src, operation);
        problem->dim = operation->dim;
        break;
    case RESTRIDE_OPERATION_SPLIT:
        problem->sides[RSD_DST] = list_of(operation->dst, operation);
        problem->dim = operation->dim;
        break;
    case RESTRIDE_OPERATION_TAKE:
    case RESTRIDE_OPERATION_PUT:
        problem->dim = operation->dim;
        problem->indices = (struct rsd_indices){operation->indices, operation->indices32};
        problem->value = kind == RESTRIDE_OPERATION_TAKE ? operation->value : NULL;
        break;
    case RESTRIDE_OPERATION_PACK:
    case RESTRIDE_OPERATION_UNPACK:
        problem->tiled_count = operation->count;
        problem->tiled = operation->dims;
        problem->value = kind == RESTRIDE_OPERATION_PACK ? operation->value : NULL;
        break;
    }
}

const char *rsd_operation_name(const struct rsd_problem *problem)
{
    static const char *const names[] = {"copy", "fill", "pad",  "concat", "split",
                                        "take", "put",  "pack", "unpack"};

    return problem->kind == RESTRIDE_OPERATION_COPY && problem->conversion ? "convert"
                                                                           : names[problem->kind];
}

int rsd_count_alike(const struct rsd_problem *problem, enum rsd_side side, int first)
{
    const struct rsd_operands *const operands = &problem->sides[side];
    int end = operands->are_alike ? operands->count : first + 1;

    while (end < operands->count &&
           rsd_have_one_layout(&operands->tensors[first], &operands->tensors[end]))
        end++;
    return end - first;
}
