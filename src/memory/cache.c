#include "src/memory/cache.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <restride/restride.h>

#include "src/memory/budget.h"

enum {
    MOST_BLOCKS = 64,
    SMALL_BLOCK = 8 << 20,
    /* The host may set a resource limit at any time. Asking costs a tenth of the smallest copies
     * whose results come here, so we ask once for this many released bytes. */
    BYTES_PER_CHECK = 1 << 20,
};

struct block {
    struct rsd_pages pages;
    enum rsd_origin origin;
    bool is_offered; /* to the kernel, for it to take the pages */
};

/* The list is out here, since the kernel may zero the blocks at any time. */
static struct {
    struct block blocks[MOST_BLOCKS]; /* oldest first */
    int count;
    size_t held, limit;
    size_t resident[RSD_ORIGINS]; /* held, and not offered */
    size_t unchecked;
    struct rsd_budget budget;
} cache;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void read_budget(void)
{
    cache.budget = rsd_read_budget();
    cache.limit = rsd_limit_now(&cache.budget);
}

static void lock_with_budget(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_budget);
    lock();
}

/* The functions from here to rsd_cache_take() need the lock. They let other threads have it while
 * they wait for the kernel. */

static void give_back(struct block block)
{
    unlock();
    if (block.origin == RSD_MAPPED)
        rsd_pages_unmap(block.pages);
    else
        free(block.pages.start);
    lock();
}

static struct block remove_block(int index)
{
    const struct block block = cache.blocks[index];

    cache.held -= block.pages.size;
    cache.resident[block.origin] -= block.is_offered ? 0 : block.pages.size;
    cache.count--;
    memmove(&cache.blocks[index], &cache.blocks[index + 1],
            (size_t)(cache.count - index) * sizeof block);
    return block;
}

static void trim(size_t most)
{
    while (cache.held > most)
        give_back(remove_block(0));
}

/* The one to go before `size` more bytes fit, or -1. A crowd of small blocks drives no large one
 * out. */
static int in_the_way_of(size_t size)
{
    if (cache.held > cache.limit - size)
        return 0;
    if (cache.count < MOST_BLOCKS)
        return -1;
    for (int k = 0; k < cache.count; k++)
        if (cache.blocks[k].pages.size <= SMALL_BLOCK)
            return k;
    return 0;
}

static void add_block(struct block block)
{
    const size_t size = block.pages.size;

    for (int index; size <= cache.limit && (index = in_the_way_of(size)) >= 0;)
        give_back(remove_block(index));
    if (size > cache.limit) {
        give_back(block);
        return;
    }
    cache.blocks[cache.count++] = block;
    cache.held += size;
    cache.resident[block.origin] += block.is_offered ? 0 : size;
}

/* The block is not in the list, since the advice would discard what a taker had written. One that
 * the kernel refuses stays only within a limit that the user chose. */
static void offer_and_keep(struct block block)
{
    unlock();
    const bool was_accepted = rsd_pages_offer(block.pages);
    lock();
    block.is_offered = true;
    if (was_accepted || cache.budget.is_chosen)
        add_block(block);
    else
        give_back(block);
}

static void offer_oldest(enum rsd_origin origin)
{
    int k = 0;

    while (cache.blocks[k].origin != origin || cache.blocks[k].is_offered)
        k++;
    offer_and_keep(remove_block(k));
}

static void follow_resource_limits(size_t released)
{
    cache.unchecked += released;
    if (cache.unchecked < BYTES_PER_CHECK)
        return;
    cache.unchecked = 0;
    cache.limit = rsd_limit_now(&cache.budget);
    trim(cache.limit);
}

static bool fits_better(const struct block *newer, const struct block *older)
{
    if (newer->pages.size != older->pages.size)
        return newer->pages.size < older->pages.size;
    return older->is_offered || !newer->is_offered;
}

/* The smallest that fits, and of those the warmest. A much larger one waits for a larger result. */
struct rsd_pages rsd_cache_take(size_t size, enum rsd_origin origin)
{
    int best = -1;

    lock();
    for (int k = 0; k < cache.count; k++) {
        const struct block *const block = &cache.blocks[k];
        if (block->origin == origin && block->pages.size >= size &&
            block->pages.size - size <= size / 2 &&
            (best < 0 || fits_better(block, &cache.blocks[best])))
            best = k;
    }
    const struct rsd_pages pages = best >= 0 ? remove_block(best).pages : (struct rsd_pages){0};
    unlock();
    return pages;
}

void rsd_cache_put(struct rsd_pages pages, enum rsd_origin origin)
{
    const struct block block = {pages, origin, false};

    lock_with_budget();
    follow_resource_limits(pages.size);
    if (pages.size > cache.budget.resident[origin] && pages.size <= cache.limit)
        offer_and_keep(block);
    else
        add_block(block);
    while (cache.resident[origin] > cache.budget.resident[origin])
        offer_oldest(origin);
    unlock();
}

bool rsd_cache_admits(size_t size)
{
    lock_with_budget();
    const bool admits = size <= cache.limit;
    unlock();
    return admits;
}

size_t restride_cache_trim(size_t keep)
{
    lock();
    trim(keep);
    const size_t held = cache.held;
    unlock();
    return held;
}

size_t restride_cache_set_limit(size_t bytes)
{
    lock_with_budget();
    const size_t old_limit = rsd_limit_now(&cache.budget);
    cache.limit = cache.budget.limit = bytes;
    cache.budget.is_chosen = true;
    trim(bytes);
    unlock();
    return old_limit;
}

/* While both processes map a block, writing it copies each page, and splits the huge ones. */
static void start_child_empty(void)
{
    unlock();
    restride_cache_trim(0);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock, unlock, start_child_empty);
}

/* For dlclose(). */
__attribute__((destructor)) static void free_blocks(void)
{
    restride_cache_trim(0);
}
