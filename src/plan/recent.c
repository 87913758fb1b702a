#include "src/plan/recent.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_WORDS = 4096, /* of a key */
    PLAN_BYTES = 384 << 10,
    SCHEDULE_BYTES = 96 << 10
};

/* Once a shelf has used so much, all on it is dropped. The rest is room for one more entry. */
static const size_t kept_bytes[] = {[RSD_PLANS] = 128 << 10, [RSD_SCHEDULES] = 32 << 10};

struct store {
    struct rsd_shelf shelves[2];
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

struct rsd_shelf *rsd_shelf(enum rsd_shelf_name name)
{
    return this_threads ? &this_threads->shelves[name] : NULL;
}

static char *memory_of(enum rsd_shelf_name name)
{
    return (char *)(name == RSD_PLANS ? this_threads->plans : this_threads->schedules);
}

bool rsd_lend_arena(struct rsd_arena *arena, enum rsd_effort *effort, enum rsd_shelf_name name,
                    rsd_spell_function *spell, const void *subject)
{
    struct rsd_key key = {.pass = RSD_HASHING};

    *arena = (struct rsd_arena){0};
    *effort = RSD_ESTIMATE;
    if ((name == RSD_PLANS && holds > 0) || (!this_threads && !map_store()))
        return false;

    struct rsd_shelf *const shelf = &this_threads->shelves[name];
    const bool has_key = spell(&key, subject) && key.length <= MOST_WORDS;
    const struct rsd_entry *const expired = rsd_find_entry(shelf, &key);
    if (expired)
        *effort = expired->lease.then;
    if (shelf->used > kept_bytes[name])
        memset(shelf, 0, sizeof *shelf);
    *arena = rsd_arena_in(memory_of(name) + shelf->used,
                          (name == RSD_PLANS ? PLAN_BYTES : SCHEDULE_BYTES) - shelf->used);
    if (!has_key)
        return false;

    struct rsd_entry *const entry =
        rsd_take(arena, sizeof *entry + (size_t)key.length * sizeof *entry->words);
    entry->hash = key.hash;
    entry->length = (int)key.length;
    return spell(&(struct rsd_key){.pass = RSD_STORING, .words = entry->words}, subject);
}

void rsd_remember(enum rsd_shelf_name name, const void *value, struct rsd_lease lease,
                  const struct rsd_arena *arena)
{
    struct rsd_shelf *const shelf = &this_threads->shelves[name];
    struct rsd_entry *const entry = (void *)(memory_of(name) + shelf->used);
    struct rsd_entry **const bucket = rsd_bucket(shelf, entry->hash);

    entry->next = *bucket;
    entry->successor = NULL;
    entry->value = value;
    entry->lease = lease;
    *bucket = shelf->latest = entry;
    shelf->used = (size_t)(arena->next - memory_of(name));
}

void rsd_hold_plans(int change)
{
    holds += change;
}
