/* Each thread keeps what it planned for its recent calls, so that a layout is planned once. */
#ifndef RSD_PLAN_RECENT_H
#define RSD_PLAN_RECENT_H

#include "src/problem/key.h"
#include "src/schedule/schedule.h"

/* A running plan may ask for schedules, so making room for those must not drop a plan. */
enum rsd_shelf { RSD_PLANS, RSD_SCHEDULES };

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
    struct rsd_entry *next;
    const void *value;
    uint64_t hash;
    int length;
    struct rsd_lease lease;
    int64_t words[];
};

enum { RSD_BUCKET_BITS = 8 };

/* This thread's, or NULL if it has none yet. */
struct rsd_entry **rsd_buckets(enum rsd_shelf shelf);

static inline uint64_t rsd_bucket_of(uint64_t hash)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

    return hash * golden_ratio >> (64 - RSD_BUCKET_BITS);
}

/* The latest entry with the hash and the length of a key, or NULL. It hides any earlier ones. */
static inline struct rsd_entry *rsd_find_entry(struct rsd_entry **buckets,
                                               const struct rsd_key *key)
{
    struct rsd_entry *entry = buckets ? buckets[rsd_bucket_of(key->hash)] : NULL;

    while (entry && (entry->hash != key->hash || entry->length != key->length))
        entry = entry->next;
    return entry;
}

/* To be spelled again, and so compared with the entry's. */
static inline struct rsd_key rsd_key_of(struct rsd_entry *entry)
{
    return (struct rsd_key){.pass = RSD_COMPARING, .words = entry ? entry->words : NULL};
}

/* Its value, or NULL if the keys differ, or if its lease has run out. */
static inline const void *rsd_use_entry(struct rsd_entry *entry, const struct rsd_key *compared)
{
    if (compared->differs || entry->lease.runs == 0)
        return NULL;
    if (entry->lease.runs > 0)
        entry->lease.runs--;
    return entry->value;
}

/* Lends an arena of at least RSD_SCHEDULE_BYTES and a few KiB, which may drop all that is on the
 * shelf. Returns false if there is no memory for it. Otherwise it says how hard to try, and readies
 * the key, which has been hashed, to be stored; but a very long key is left as it is. */
bool rsd_lend_arena(struct rsd_arena *arena, enum rsd_effort *effort, enum rsd_shelf shelf,
                    struct rsd_key *key);

/* Keeps `value`, and what was taken from the last arena, under the key that was stored. */
void rsd_remember(enum rsd_shelf shelf, const void *value, struct rsd_lease lease,
                  const struct rsd_arena *arena);

/* While a plan waits for the user's allocator, that may call the library too. Between a call with
 * 1 and one with -1, no arena is lent for plans. */
void rsd_hold_plans(int change);

#endif
