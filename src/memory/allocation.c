#include "src/memory/allocation.h"

#include <inttypes.h>
#include <stdlib.h>

#include "src/base/error.h"
#include "src/memory/cache.h"
#include "src/memory/checker.h"

enum {
    ALIGNMENT = 64,
    /* From here glibc gives memory back to the kernel whenever a few blocks are freed together. */
    SMALLEST_KEPT = 64 << 10,
    /* From here a result may fill a huge page, which is cheap to fault in and to offer back. */
    SMALLEST_MAPPED = RSD_MAPPING_STEP / 5 * 4,
    /* From here malloc() stops reusing memory, and maps small pages for every call. */
    ALWAYS_MAPPED = 32 << 20,
};

/* Always a heap block of its own, or the start of one, so a mapping's pages stay untouched. */
struct restride_allocation {
    restride_free_fn free_block; /* NULL if the data follows, within `size` of this header */
    void *context;
    void *block;
    size_t size;
};

/* Stands for every block that nobody frees, so that an arena needs no heap. */
static restride_allocation never_freed;

static void free_checked(void *context, void *block, size_t size)
{
    (void)context, (void)size;
    free(block);
}

static void free_mapped(void *context, void *block, size_t size)
{
    (void)context;
    rsd_cache_put((struct rsd_pages){block, size}, RSD_MAPPED);
}

/* Gives a block its header, or frees it. */
static bool adopt(struct rsd_block *out, restride_allocation owner)
{
    restride_allocation *const header = owner.free_block ? malloc(sizeof owner) : &never_freed;

    if (!header) {
        owner.free_block(owner.context, owner.block, owner.size);
        return false;
    }
    if (header != &never_freed)
        *header = owner;
    *out = (struct rsd_block){header, owner.block};
    return true;
}

/* Aligned by hand: glibc's aligned_alloc() is slower, and reuses freed blocks badly. */
static bool allocate_on_heap(struct rsd_block *out, size_t size)
{
    const size_t needed = sizeof(restride_allocation) + ALIGNMENT - 1 + size;
    const struct rsd_pages cached =
        needed >= SMALLEST_KEPT ? rsd_cache_take(needed, RSD_FROM_MALLOC) : (struct rsd_pages){0};
    restride_allocation *const header = cached.start ? cached.start : malloc(needed);

    if (!header)
        return false;
    char *const end = (char *)(header + 1);
    *header = (restride_allocation){.size = cached.start ? cached.size : needed};
    *out = (struct rsd_block){header, end + -(uintptr_t)end % ALIGNMENT};
    return true;
}

static bool allocate_mapped(struct rsd_block *out, size_t size)
{
    const struct rsd_pages cached = rsd_cache_take(size, RSD_MAPPED);
    const struct rsd_pages pages = cached.start ? cached : rsd_pages_map(size);

    return pages.start &&
           adopt(out, (restride_allocation){free_mapped, NULL, pages.start, pages.size});
}

/* A heap block of the exact size, in which a checker sees overruns, leaks and use after release. */
static bool allocate_checked(struct rsd_block *out, size_t size)
{
    void *block;

    /* AddressSanitizer aborts on a request that it cannot meet, so ask the kernel first. */
    if (size >= ALWAYS_MAPPED) {
        const struct rsd_pages probe = rsd_pages_map(rsd_pages_round_up(size));
        if (!probe.start)
            return false;
        rsd_pages_unmap(probe);
    }
    return posix_memalign(&block, ALIGNMENT, size) == 0 &&
           adopt(out, (restride_allocation){free_checked, NULL, block, size});
}

static bool allocate_own(struct rsd_block *out, size_t size)
{
    if (rsd_heap_is_checked())
        return allocate_checked(out, size);
    if (size < SMALLEST_MAPPED)
        return allocate_on_heap(out, size);

    const size_t mapped_size = rsd_pages_round_up(size);
    if (mapped_size >= ALWAYS_MAPPED ||
        (rsd_pages_are_huge(mapped_size) && rsd_cache_admits(mapped_size)))
        return allocate_mapped(out, mapped_size);
    return allocate_on_heap(out, size);
}

static restride_status no_memory(int64_t bytes)
{
    return RSD_FAIL(RESTRIDE_ERR_NO_MEMORY, "cannot allocate %" PRId64 " bytes", bytes);
}

static restride_status allocate_custom(struct rsd_block *out, int64_t bytes,
                                       const struct rsd_allocator *allocator)
{
    const size_t size = (size_t)bytes;
    void *const block = allocator->allocate(allocator->context, size, ALIGNMENT);
    const restride_allocation owner = {allocator->free_block, allocator->context, block, size};
    const int excess = (int)((uintptr_t)block % ALIGNMENT);

    if (excess != 0) {
        if (owner.free_block)
            owner.free_block(owner.context, block, size);
        return RSD_FAIL(RESTRIDE_ERR_ARGUMENT,
                        "the allocator was asked for %d-byte alignment, but its block starts %d "
                        "bytes past it",
                        ALIGNMENT, excess);
    }
    return block && adopt(out, owner) ? RESTRIDE_OK : no_memory(bytes);
}

restride_status rsd_allocate(struct rsd_block *out, int64_t bytes,
                             const struct rsd_allocator *allocator)
{
    /* Leaves room to round up, and for a header. */
    if (bytes > PTRDIFF_MAX - (ptrdiff_t)2 * RSD_MAPPING_STEP)
        return no_memory(bytes);
    if (allocator->allocate)
        return allocate_custom(out, bytes, allocator);
    if (allocate_own(out, (size_t)bytes))
        return RESTRIDE_OK;

    /* The cache may be what fills the address space. */
    restride_cache_trim(0);
    return allocate_own(out, (size_t)bytes) ? RESTRIDE_OK : no_memory(bytes);
}

void rsd_free(restride_allocation *allocation)
{
    if (allocation == &never_freed)
        return;
    if (allocation->free_block)
        allocation->free_block(allocation->context, allocation->block, allocation->size);
    if (!allocation->free_block && allocation->size >= SMALLEST_KEPT)
        rsd_cache_put((struct rsd_pages){allocation, allocation->size}, RSD_FROM_MALLOC);
    else
        free(allocation);
}
