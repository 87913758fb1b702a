#include "src/convert/steps.h"

#include <string.h>

#include "src/base/check.h"
#include "src/convert/types.h"

#define CONVERTERS_ENTRY(isa, suffix) [isa] = &rsd_converters_##suffix,
const struct rsd_converters *const rsd_converters_of[RSD_ISA_COUNT] = {
    RSD_BUILT_SETS(CONVERTERS_ENTRY)};

static void add_lookup(struct rsd_steps *steps, const restride_conversion *asked)
{
    struct rsd_chain *const chain = steps->chain;
    const int size = rsd_size_of(asked->table_type);
    const size_t bytes = (size_t)(asked->table_length * size);

    memcpy(chain->table, asked->table, bytes);
    memset((char *)chain->table + bytes, 0, (size_t)RSD_TABLE_LENGTH * (size_t)size - bytes);
    chain->scaling.factors.table = chain->table;
    chain->scaling.factors.table_length = (int)asked->table_length;
    rsd_add_step(steps, steps->converters->look_up[size], asked->table_type);
}

struct rsd_steps rsd_start_steps(struct rsd_chain *chain, const restride_conversion *asked,
                                 enum rsd_isa isa)
{
    struct rsd_steps steps = {chain, rsd_converters_of[isa], asked->src_type};

    chain->step_count = 0;
    chain->placed_step = -1;
    chain->working_size = 1;
    chain->scaling.factors = (struct rsd_factors){0};
    if (rsd_has_table(asked))
        add_lookup(&steps, asked);
    return steps;
}

void rsd_add_step(struct rsd_steps *steps, rsd_converter *kernel, restride_type type)
{
    struct rsd_chain *const chain = steps->chain;

    RSD_CHECK(kernel && chain->step_count < RSD_MOST_STEPS);
    if (chain->step_count > 0 && rsd_size_of(steps->type) > chain->working_size)
        chain->working_size = rsd_size_of(steps->type);
    chain->steps[chain->step_count++] = kernel;
    steps->type = type;
}

void rsd_add_cast(struct rsd_steps *steps, restride_type to)
{
    const restride_type from = steps->type;
    rsd_converter *const kernel = steps->converters->of[RSD_CAST][to][from];

    if (kernel) {
        rsd_add_step(steps, kernel, to);
    } else if (from == RESTRIDE_U4 && to == RESTRIDE_I8) { /* unpacked, it is one */
        steps->type = to;
    } else if (from != to) {
        rsd_add_cast(steps, rsd_types[rsd_types[from].stand_in != from ? from : to].stand_in);
        rsd_add_cast(steps, to);
    }
}

void rsd_add_swap(struct rsd_steps *steps)
{
    if (rsd_size_of(steps->type) > 1)
        rsd_add_step(steps, steps->converters->swap[rsd_size_of(steps->type)], steps->type);
}

static restride_type integer_type(int size, bool is_signed)
{
    static const restride_type types[][2] = {[1] = {RESTRIDE_U8, RESTRIDE_I8},
                                             [2] = {RESTRIDE_U16, RESTRIDE_I16},
                                             [4] = {RESTRIDE_U32, RESTRIDE_I32},
                                             [8] = {RESTRIDE_U64, RESTRIDE_I64}};
    return types[size][is_signed];
}

/* A wider signed type holds the value, and so has the right bits. Packing drops a byte's top half.
 */
void rsd_add_wrap(struct rsd_steps *steps, restride_type to)
{
    const int size = rsd_size_of(to), from_size = rsd_size_of(steps->type);

    if (size > from_size || steps->type == RESTRIDE_I4)
        rsd_add_cast(steps, integer_type(size, true));
    else if (size < from_size)
        rsd_add_step(steps,
                     steps->converters->of[RSD_WRAPPED][integer_type(size, false)]
                                          [integer_type(from_size, false)],
                     to);
    steps->type = to;
}

restride_type rsd_add_formula(struct rsd_steps *steps, enum rsd_formula formula,
                              restride_type wanted, restride_type working)
{
    rsd_converter *const(*const kernels)[RSD_TYPE_COUNT] = steps->converters->of[formula];

    if (steps->type == RESTRIDE_U4 && !kernels[wanted][RESTRIDE_U4])
        rsd_add_cast(steps, RESTRIDE_I8);
    if (!kernels[wanted][steps->type] && !kernels[working][steps->type])
        rsd_add_cast(steps, working);

    const restride_type from = steps->type, to = kernels[wanted][from] ? wanted : working;
    rsd_add_step(steps, kernels[to][from], to);
    return from;
}
