#ifndef RSD_BASE_OPTIONS_H
#define RSD_BASE_OPTIONS_H

#include <restride/restride.h>

#include "src/base/machine.h"

struct rsd_allocator {
    restride_allocate_fn allocate; /* NULL for the library's own */
    restride_free_fn free_block;   /* may be NULL */
    void *context;
};

struct restride_options {
    int max_threads; /* 0 for no cap */
    enum rsd_isa max_isa;
    struct rsd_allocator allocator;
    /* NULL for the machine's. It has every size threshold, so a test that passes tiny ones gets
     * threads, the depot and streaming on small inputs. Recent calls know it by its address. */
    const struct rsd_tuning *tuning;
    enum rsd_candidate candidate; /* for a test to ask for */
};

extern const restride_options rsd_default_options;

static inline const restride_options *rsd_options(const restride_options *options)
{
    return options ? options : &rsd_default_options;
}

/* The instruction set that a call with these options runs on. */
static inline enum rsd_isa rsd_options_isa(const restride_options *options)
{
    return rsd_machine()->best_isa[rsd_options(options)->max_isa];
}

static inline struct rsd_target rsd_options_target(const restride_options *options)
{
    const struct rsd_machine *const machine = rsd_machine();

    return (struct rsd_target){.isa = machine->best_isa[options->max_isa],
                               .tuning = options->tuning ? options->tuning : &machine->tuning,
                               .candidate = options->candidate};
}

#endif
