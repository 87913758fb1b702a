#include "src/base/options.h"

#include <stdlib.h>

#include "src/base/error.h"

const restride_options rsd_default_options = {.max_isa = RSD_ISA_COUNT - 1};

restride_status restride_options_create(restride_options **out)
{
    RSD_REQUIRE(out);
    restride_options *const options = malloc(sizeof *options);
    if (!options)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "no memory for options");
    *options = rsd_default_options;
    *out = options;
    return RESTRIDE_OK;
}

void restride_options_destroy(restride_options *options)
{
    free(options);
}

restride_status restride_options_set_threads(restride_options *options, int threads)
{
    RSD_REQUIRE(options);
    if (threads < 0)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "the thread cap is %d; it must be 0 or more",
                        threads);
    options->max_threads = threads;
    return RESTRIDE_OK;
}

restride_status restride_options_set_isa(restride_options *options, const char *name)
{
    RSD_REQUIRE(options);
    const enum rsd_isa isa = name ? rsd_isa_by_name(name) : rsd_default_options.max_isa;
    if (isa == RSD_ISA_COUNT)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "unknown instruction set \"%.40s\": use portable, avx2, avx512 or neon",
                        name);
    options->max_isa = isa;
    return RESTRIDE_OK;
}

restride_status restride_options_set_allocator(restride_options *options,
                                               restride_allocate_fn allocate,
                                               restride_free_fn free_block, void *context)
{
    RSD_REQUIRE(options);
    if (!allocate && free_block)
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "free_block is set, but allocate is NULL");
    options->allocator = (struct rsd_allocator){allocate, free_block, context};
    return RESTRIDE_OK;
}
