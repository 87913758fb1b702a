/* Released blocks, kept so that the next result of their size takes no page faults. */
#ifndef RSD_MEMORY_CACHE_H
#define RSD_MEMORY_CACHE_H

#include "src/memory/pages.h"

enum rsd_origin { RSD_MAPPED, RSD_FROM_MALLOC, RSD_ORIGINS };

/* Removes a block of `size` bytes or somewhat more from the cache, if it has one. */
struct rsd_pages rsd_cache_take(size_t size, enum rsd_origin origin);

/* Keeps the block, or gives it back to where it came from. */
void rsd_cache_put(struct rsd_pages pages, enum rsd_origin origin);

/* Whether a mapping of this size is within the limit. */
bool rsd_cache_admits(size_t size);

#endif
