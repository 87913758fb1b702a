/* Anonymous mappings, with whichever advice the system has for them. */
#ifndef RSD_MEMORY_PAGES_H
#define RSD_MEMORY_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* The usual huge page. Where one is 32 or 512 MiB, rounding up to it would waste too much, so the
 * tail of a mapping has small pages. */
enum { RSD_MAPPING_STEP = 2 << 20 };

/* `start` is NULL for none. */
struct rsd_pages {
    void *start;
    size_t size;
};

/* The size of a mapping for `bytes`: a multiple of RSD_MAPPING_STEP, unless that adds over a
 * quarter. */
size_t rsd_pages_round_up(size_t bytes);

/* `size` has been rounded up. Touches no page, so each one lands near the thread that first writes
 * it. */
struct rsd_pages rsd_pages_map(size_t size);
void rsd_pages_unmap(struct rsd_pages pages);

/* Lets the kernel take any whole page among these bytes, until it is next written. They may be the
 * heap's. Returns false if the kernel cannot, as under mlockall(). */
bool rsd_pages_offer(struct rsd_pages pages);

/* Whether the system is set to back a mapping of this size with huge pages. */
bool rsd_pages_are_huge(size_t size);

#endif
