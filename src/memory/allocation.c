#include "src/memory/allocation.h"

#include <inttypes.h>
#include <stdlib.h>

#include "src/base/error.h"

enum { ALIGNMENT = 64 };

/* It sits in the block itself, one alignment unit before the data. */
struct restride_allocation {
    struct rsd_allocator allocator;
    size_t size;
};

restride_status rsd_allocate(struct rsd_block *out, int64_t bytes,
                             const struct rsd_allocator *allocator)
{
    const size_t size = ((size_t)bytes + 2 * ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    restride_allocation *const allocation =
        allocator->allocate ? allocator->allocate(allocator->context, size, ALIGNMENT)
                            : aligned_alloc(ALIGNMENT, size);
    if (!allocation)
        return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "cannot allocate %" PRId64 " bytes", bytes);
    *allocation = (restride_allocation){*allocator, size};
    *out = (struct rsd_block){allocation, (char *)allocation + ALIGNMENT, false};
    return RESTRIDE_OK;
}

void rsd_free(restride_allocation *allocation)
{
    if (!allocation->allocator.allocate)
        free(allocation);
    else if (allocation->allocator.free_block)
        allocation->allocator.free_block(allocation->allocator.context, allocation,
                                         allocation->size);
}
