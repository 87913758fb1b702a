#include "src/plan/recent.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BUCKET_BITS = 8,
    ESTIMATED_RUNS = 3, /* after so many, a layout is worth planning with care */
    PLAN_BYTES = 384 << 10,
    SCHEDULE_BYTES = 96 << 10
};

/* Once a shelf has used so much, all on it is dropped. The rest is room for one more entry. */
static const size_t kept_bytes[] = {[RSD_PLANS] = 128 << 10, [RSD_SCHEDULES] = 32 << 10};

struct entry {
    struct entry *next;
    const void *value;
    int length;
    int runs_left; /* or -1, for no limit */
    int64_t words[];
};

struct shelf {
    struct entry *buckets[1 << BUCKET_BITS];
    size_t used;
    enum rsd_effort next_effort;
    struct entry **next_bucket;
};

struct store {
    struct shelf shelves[2];
    int64_t plans[PLAN_BYTES / sizeof(int64_t)], schedules[SCHEDULE_BYTES / sizeof(int64_t)];
};

static _Thread_local struct store *this_threads;
static _Thread_local int holds;
static pthread_key_t at_thread_exit;
static bool can_see_thread_exit;

static void unmap_store(void *store)
{
    this_threads = NULL;
    munmap(store, sizeof(struct store));
}

static void watch_thread_exits(void)
{
    can_see_thread_exit = pthread_key_create(&at_thread_exit, unmap_store) == 0;
}

/* Not from malloc(), which a caller with an arena was told that it does not need. */
static struct store *map_store(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_thread_exits);
    if (!can_see_thread_exit)
        return NULL;
    struct store *const store =
        mmap(NULL, sizeof *store, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (store == MAP_FAILED)
        return NULL;
    if (pthread_setspecific(at_thread_exit, store) != 0) {
        unmap_store(store);
        return NULL;
    }
    return this_threads = store;
}

static inline struct entry **bucket_of(struct shelf *shelf, const struct rsd_key *key)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

    return &shelf->buckets[key->hash * golden_ratio >> (64 - BUCKET_BITS)];
}

/* Word by word, since wider loads would wait for the stores that have just spelled the key. */
static inline bool matches(const struct entry *entry, const struct rsd_key *key)
{
    int64_t difference = 0;

    if (entry->length != key->length)
        return false;
    for (int i = 0; i < key->length; i += 2)
        difference |= (entry->words[i] ^ key->words[i]) | (entry->words[i + 1] ^ key->words[i + 1]);
    return difference == 0;
}

const void *rsd_recall(enum rsd_shelf which, const struct rsd_key *key)
{
    if (!this_threads)
        return NULL;

    struct shelf *const shelf = &this_threads->shelves[which];
    struct entry *entry = *bucket_of(shelf, key);
    while (entry && !matches(entry, key))
        entry = entry->next;
    if (entry && (entry->runs_left < 0 || (entry->runs_left > 0 && --entry->runs_left > 0)))
        return entry->value;
    shelf->next_effort = entry ? RSD_THOROUGH : RSD_ESTIMATE;
    return NULL;
}

static char *memory_of(enum rsd_shelf which)
{
    return (char *)(which == RSD_PLANS ? this_threads->plans : this_threads->schedules);
}

bool rsd_lend_arena(struct rsd_arena *arena, enum rsd_effort *effort, enum rsd_shelf which,
                    const struct rsd_key *key)
{
    *effort = RSD_ESTIMATE;
    if ((which == RSD_PLANS && holds > 0) || (!this_threads && !map_store()))
        return false;

    struct shelf *const shelf = &this_threads->shelves[which];
    if (shelf->used > kept_bytes[which]) {
        memset(shelf->buckets, 0, sizeof shelf->buckets);
        shelf->used = 0;
    }
    *arena = rsd_arena_in(memory_of(which) + shelf->used,
                          (which == RSD_PLANS ? PLAN_BYTES : SCHEDULE_BYTES) - shelf->used);
    if (key) {
        const size_t size = (size_t)key->length * sizeof *key->words;
        struct entry *const entry = rsd_take(arena, sizeof *entry + size);
        entry->length = key->length;
        memcpy(entry->words, key->words, size);
        shelf->next_bucket = bucket_of(shelf, key);
        *effort = shelf->next_effort;
    }
    return true;
}

void rsd_remember(enum rsd_shelf which, const void *value, bool is_estimate,
                  const struct rsd_arena *arena)
{
    struct shelf *const shelf = &this_threads->shelves[which];
    struct entry *const entry = (void *)(memory_of(which) + shelf->used);

    entry->next = *shelf->next_bucket;
    entry->value = value;
    entry->runs_left = is_estimate ? ESTIMATED_RUNS : -1;
    *shelf->next_bucket = entry;
    shelf->used = (size_t)(arena->next - memory_of(which));
}

void rsd_hold_plans(int change)
{
    holds += change;
}
