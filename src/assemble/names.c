#include "src/assemble/program.h"

/* Those of the largest slab: its first step that is no fill, and then its own kernels. */
struct rsd_kernel_names rsd_name_program(const struct rsd_program *program)
{
    const struct rsd_slab *const slab = program->largest;
    struct rsd_kernel_names names = {""};

    if (!slab)
        return (struct rsd_kernel_names){"none"};

    const struct rsd_step *step = slab->steps;
    while (step->src.operand == RSD_VALUE && step + 1 < slab->steps + slab->step_count)
        step++;
    if (step->schedule && !(slab->kind == RSD_INDEXED && slab->kernel.run))
        names = rsd_name_kernels(step->schedule);
    if (slab->kernel.run)
        rsd_add_kernel_name(&names, slab->kernel.name);
    if (slab->outlet_count > 0)
        rsd_add_kernel_name(&names, slab->outlet_kernel.name);
    return names;
}
