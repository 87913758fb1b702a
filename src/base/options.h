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
    /* NULL for the machine's. Every size threshold derives from these, so a test that passes tiny
     * caches gets threads, staging and streaming on small inputs. */
    const struct rsd_caches *caches;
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

#endif
