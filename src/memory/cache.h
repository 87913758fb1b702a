/* Released mappings, kept so that the next large result takes no page faults. */
#ifndef RSD_MEMORY_CACHE_H
#define RSD_MEMORY_CACHE_H

#include "src/memory/pages.h"

/* Removes a mapping of `size` bytes or somewhat more from the cache, if it has one. */
struct rsd_pages rsd_cache_take(size_t size);

/* Keeps the mapping, or unmaps it. */
void rsd_cache_put(struct rsd_pages pages);

/* Whether a mapping of this size is within the limit. */
bool rsd_cache_admits(size_t size);

#endif
