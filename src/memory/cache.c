#include "src/memory/cache.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <restride/restride.h>

enum {
    MOST_BLOCKS = 64,
    LARGEST_DEFAULT_LIMIT = 1 << 30,
    DEFAULT_SHARE = 8, /* the default limit is at most this fraction of what the process can have */
    /* Offering small pages to the kernel costs much of what keeping them saves. So the blocks of
     * malloc() stay resident, and have a limit of their own. */
    MOST_FROM_MALLOC = 128 << 20,
};

struct block {
    struct rsd_pages pages;
    enum rsd_origin origin;
};

/* The list is out here, since the kernel may zero the blocks at any time. */
static struct {
    struct block blocks[MOST_BLOCKS]; /* oldest first */
    int count;
    size_t held, held_from_malloc, limit;
    bool has_limit;
} cache;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static size_t within_share(size_t limit, uintmax_t total)
{
    return total / DEFAULT_SHARE < limit ? (size_t)(total / DEFAULT_SHARE) : limit;
}

/* The kernel can reclaim a block's memory, but it still counts against the resource limits. */
static size_t default_limit(void)
{
    size_t limit = within_share(LARGEST_DEFAULT_LIMIT, SIZE_MAX);
    struct rlimit cap;

#ifdef _SC_PHYS_PAGES
    const long pages = sysconf(_SC_PHYS_PAGES);
    if (pages > 0)
        limit = within_share(limit, (uintmax_t)pages * (uintmax_t)sysconf(_SC_PAGESIZE));
#endif
#ifdef RLIMIT_AS
    if (getrlimit(RLIMIT_AS, &cap) == 0)
        limit = within_share(limit, cap.rlim_cur);
#endif
    if (getrlimit(RLIMIT_DATA, &cap) == 0)
        limit = within_share(limit, cap.rlim_cur);
    return limit;
}

static size_t first_limit(void)
{
    const char *const text = getenv("RESTRIDE_CACHE_MIB");

    if (!text || !*text || text[strspn(text, "0123456789")] != '\0')
        return default_limit();
    const unsigned long long mebibytes = strtoull(text, NULL, 10);
    return mebibytes > SIZE_MAX >> 20 ? SIZE_MAX : (size_t)mebibytes << 20;
}

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void give_back(struct block block)
{
    if (block.origin == RSD_MAPPED)
        rsd_pages_unmap(block.pages);
    else
        free(block.pages.start);
}

static size_t bytes_from_malloc(struct block block)
{
    return block.origin == RSD_FROM_MALLOC ? block.pages.size : 0;
}

/* These four need the lock. */

static size_t limit(void)
{
    if (!cache.has_limit)
        cache.limit = first_limit();
    cache.has_limit = true;
    return cache.limit;
}

static struct block remove_block(int index)
{
    const struct block block = cache.blocks[index];

    cache.held -= block.pages.size;
    cache.held_from_malloc -= bytes_from_malloc(block);
    cache.count--;
    memmove(&cache.blocks[index], &cache.blocks[index + 1],
            (size_t)(cache.count - index) * sizeof block);
    return block;
}

/* Unmapping is slow, so other threads get the lock meanwhile. */
static void evict(int index)
{
    const struct block block = remove_block(index);

    unlock();
    give_back(block);
    lock();
}

/* The one to go before `block` fits, or -1. A crowd of small blocks does not drive mappings out. */
static int in_the_way_of(struct block block)
{
    if (cache.held > limit() - block.pages.size)
        return 0;
    if (cache.count < MOST_BLOCKS &&
        cache.held_from_malloc + bytes_from_malloc(block) <= MOST_FROM_MALLOC)
        return -1;
    for (int k = 0; k < cache.count; k++)
        if (cache.blocks[k].origin == RSD_FROM_MALLOC)
            return k;
    return 0;
}

/* The smallest that fits, and of those the newest. A much larger one waits for a larger result. */
struct rsd_pages rsd_cache_take(size_t size, enum rsd_origin origin)
{
    size_t largest = size + size / 2;
    int best = -1;

    lock();
    for (int k = 0; k < cache.count; k++) {
        const size_t found = cache.blocks[k].pages.size;
        if (cache.blocks[k].origin == origin && found >= size && found <= largest) {
            largest = found;
            best = k;
        }
    }
    const struct rsd_pages pages = best >= 0 ? remove_block(best).pages : (struct rsd_pages){0};
    unlock();
    return pages;
}

void rsd_cache_put(struct rsd_pages pages, enum rsd_origin origin)
{
    const struct block block = {pages, origin};

    /* Before another thread can take the block: the advice would discard what it writes. */
    if (origin == RSD_MAPPED)
        rsd_pages_offer(pages);

    lock();
    for (int index; pages.size <= limit() && (index = in_the_way_of(block)) >= 0;)
        evict(index);
    const bool keep = pages.size <= limit();
    if (keep) {
        cache.blocks[cache.count++] = block;
        cache.held += pages.size;
        cache.held_from_malloc += bytes_from_malloc(block);
    }
    unlock();

    if (!keep)
        give_back(block);
}

bool rsd_cache_admits(size_t size)
{
    lock();
    const bool admits = size <= limit();
    unlock();
    return admits;
}

size_t restride_cache_trim(size_t keep)
{
    lock();
    while (cache.held > keep)
        evict(0);
    const size_t held = cache.held;
    unlock();
    return held;
}

size_t restride_cache_set_limit(size_t bytes)
{
    lock();
    const size_t old_limit = limit();
    cache.limit = bytes;
    unlock();
    restride_cache_trim(bytes);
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
