/* Anonymous mappings, with whichever advice the system has for them. */
#ifndef RSD_MEMORY_PAGES_H
#define RSD_MEMORY_PAGES_H

#include <stdbool.h>
#include <stddef.h>

enum { RSD_HUGE_PAGE = 2 << 20 };

/* Both are multiples of RSD_HUGE_PAGE. `start` is NULL for no mapping. */
struct rsd_pages {
    void *start;
    size_t size;
};

/* Touches no page, so each one lands near the thread that first writes it. */
struct rsd_pages rsd_pages_map(size_t size);
void rsd_pages_unmap(struct rsd_pages pages);

/* Lets the kernel take any of the pages, until it is next written. */
void rsd_pages_offer(struct rsd_pages pages);

/* Whether the system is set to back such mappings with huge pages. */
bool rsd_pages_are_huge(void);

#endif
