/* Each thread keeps what it planned for its recent calls, so that a layout is planned once. */
#ifndef RSD_PLAN_RECENT_H
#define RSD_PLAN_RECENT_H

#include "src/problem/key.h"
#include "src/schedule/schedule.h"

/* A running plan may ask for schedules, so making room for those must not drop a plan. */
enum rsd_shelf { RSD_PLANS, RSD_SCHEDULES };

/* Returns NULL unless this thread has something under the key, and is content with it. An estimate
 * is good for a few runs. */
const void *rsd_recall(enum rsd_shelf shelf, const struct rsd_key *key);

/* Lends an arena of at least RSD_SCHEDULE_BYTES and a few KiB, and says how hard to try for the key
 * that rsd_recall() last gave up on. That may drop all that is on the shelf. Returns false if there
 * is no memory for it. `key` is NULL for what will not be kept. */
bool rsd_lend_arena(struct rsd_arena *arena, enum rsd_effort *effort, enum rsd_shelf shelf,
                    const struct rsd_key *key);

/* Keeps `value`, and what was taken from the last arena that was lent for a key. */
void rsd_remember(enum rsd_shelf shelf, const void *value, bool is_estimate,
                  const struct rsd_arena *arena);

/* While a plan waits for the user's allocator, that may call the library too. Between a call with
 * 1 and one with -1, no arena is lent for plans. */
void rsd_hold_plans(int change);

#endif
