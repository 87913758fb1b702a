/* Each thread keeps what it planned for its recent calls, so that a layout is planned once. */
#ifndef RSD_PLAN_RECENT_H
#define RSD_PLAN_RECENT_H

#include "src/problem/key.h"
#include "src/schedule/schedule.h"

/* A running plan may ask for schedules, so making room for those must not drop a plan. */
enum rsd_shelf_name { RSD_PLANS, RSD_SCHEDULES };

/* For how many more runs an entry is good, or -1 for all, and how hard to try after those. */
struct rsd_lease {
    int runs;
    enum rsd_effort then;
};

/* After a few runs, a layout is worth planning with care. */
static inline struct rsd_lease rsd_lease_of(bool is_estimate)
{
    return (struct rsd_lease){is_estimate ? 2 : -1, RSD_THOROUGH};
}

struct rsd_entry {
    struct rsd_entry *next;      /* in its bucket */
    struct rsd_entry *successor; /* the one that was used after it, the last time; or NULL */
    const void *value;
    uint64_t hash;
    int length;
    struct rsd_lease lease;
    int64_t words[];
};

enum { RSD_BUCKET_BITS = 8 };

struct rsd_shelf {
    struct rsd_entry *buckets[1 << RSD_BUCKET_BITS];
    struct rsd_entry *latest; /* or NULL, if it is empty */
    size_t used;
};

/* This thread's, or NULL if it has none yet. */
struct rsd_shelf *rsd_shelf(enum rsd_shelf_name name);

static inline struct rsd_entry **rsd_bucket(struct rsd_shelf *shelf, uint64_t hash)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

    return &shelf->buckets[hash * golden_ratio >> (64 - RSD_BUCKET_BITS)];
}

/* The newest entry with the hash and the length of a key, or NULL. It hides any older ones. */
static inline struct rsd_entry *rsd_find_entry(struct rsd_shelf *shelf, const struct rsd_key *key)
{
    struct rsd_entry *entry = *rsd_bucket(shelf, key->hash);

    while (entry && (entry->hash != key->hash || entry->length != key->length))
        entry = entry->next;
    return entry;
}

/* Spells the key of `subject`. Returns false if that has none. */
typedef bool rsd_spell_function(struct rsd_key *key, const void *subject);

/* Whether the entry has the subject's key, and its lease has not run out. */
RSD_KEY_FUNCTION bool rsd_serves(struct rsd_entry *entry, rsd_spell_function *spell,
                                 const void *subject)
{
    if (entry->lease.runs == 0)
        return false;

    struct rsd_key key = {.pass = RSD_COMPARING, .words = entry->words};
    return spell(&key, subject) && !key.difference && key.length == entry->length;
}

/* What was kept under the subject's key, or NULL. Programs repeat their calls in the same order, so
 * the key is seldom hashed. A caller that is flattened pays for no call of `spell`. */
RSD_KEY_FUNCTION const void *rsd_recall(enum rsd_shelf_name name, rsd_spell_function *spell,
                                        const void *subject)
{
    struct rsd_shelf *const shelf = rsd_shelf(name);

    if (!shelf || !shelf->latest)
        return NULL;

    struct rsd_entry *entry = shelf->latest->successor;
    if (__builtin_expect(!entry || !rsd_serves(entry, spell, subject), 0)) {
        struct rsd_key key = {.pass = RSD_HASHING};

        entry = spell(&key, subject) ? rsd_find_entry(shelf, &key) : NULL;
        if (!entry || !rsd_serves(entry, spell, subject))
            return NULL;
        shelf->latest->successor = entry;
    }
    shelf->latest = entry;
    if (entry->lease.runs > 0)
        entry->lease.runs--;
    return entry->value;
}

/* Lends an arena of at least RSD_SCHEDULE_BYTES and a few KiB, which may drop all that is on the
 * shelf, and says how hard to try. It has no room if there is no memory for it. Returns whether
 * the subject's key was stored, which a very long one is not. */
bool rsd_lend_arena(struct rsd_arena *arena, enum rsd_effort *effort, enum rsd_shelf_name name,
                    rsd_spell_function *spell, const void *subject);

/* Keeps `value`, and what was taken from the last arena, under the key that was stored. */
void rsd_remember(enum rsd_shelf_name name, const void *value, struct rsd_lease lease,
                  const struct rsd_arena *arena);

/* While a plan waits for the user's allocator, that may call the library too. Between a call with
 * 1 and one with -1, no arena is lent for plans. */
void rsd_hold_plans(int change);

#endif
