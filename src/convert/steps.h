/* Adds steps to a chain, and finds a way between types that have no kernel of their own. */
#ifndef RSD_CONVERT_STEPS_H
#define RSD_CONVERT_STEPS_H

#include "src/convert/chain.h"

/* NULL for a set that this build lacks. */
extern const struct rsd_converters *const rsd_converters_of[RSD_ISA_COUNT];

/* To f32, or NULL from f32. Unpacked, a u4 is a u8. */
static inline rsd_converter *rsd_widener(const struct rsd_converters *converters,
                                         restride_type from)
{
    return converters->of[RSD_CAST][RESTRIDE_F32][from == RESTRIDE_U4 ? RESTRIDE_U8 : from];
}

struct rsd_steps {
    struct rsd_chain *chain;
    const struct rsd_converters *converters;
    restride_type type; /* that the last step writes */
};

/* With the lookup, if there is a table. */
struct rsd_steps rsd_start_steps(struct rsd_chain *chain, const restride_conversion *asked,
                                 enum rsd_isa isa);
void rsd_add_step(struct rsd_steps *steps, rsd_converter *kernel, restride_type type);

/* These two add nothing where nothing changes. */
void rsd_add_cast(struct rsd_steps *steps, restride_type to);
void rsd_add_swap(struct rsd_steps *steps);

/* Between integers. */
void rsd_add_wrap(struct rsd_steps *steps, restride_type to);

/* A step that computes in `working`. It ends in `wanted` if a kernel does, and else in `working`.
 * Returns the type that it reads. */
restride_type rsd_add_formula(struct rsd_steps *steps, enum rsd_formula formula,
                              restride_type wanted, restride_type working);

#endif
