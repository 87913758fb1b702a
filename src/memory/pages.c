#include "src/memory/pages.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/system_file.h"

/* SIZE_MAX if the system has none, or has them switched off. */
static size_t read_huge_page_size(void)
{
    const char *const settings = "/sys/kernel/mm/transparent_hugepage";
    const struct rsd_system_file enabled = rsd_read_system_file(settings, "enabled");
    const int64_t size = rsd_read_system_file(settings, "hpage_pmd_size").number;

    return size > 0 && !strstr(enabled.text, "[never]") ? (size_t)size : SIZE_MAX;
}

static size_t huge_page_size(void)
{
    static atomic_size_t size;

    if (size == 0)
        size = read_huge_page_size();
    return size;
}

bool rsd_pages_are_huge(size_t size)
{
    return size >= huge_page_size();
}

/* How many bytes are missing to a multiple of `step`, which is a power of two. */
static size_t to_multiple(size_t bytes, size_t step)
{
    return -bytes % step;
}

size_t rsd_pages_round_up(size_t bytes)
{
    const size_t waste = to_multiple(bytes, RSD_MAPPING_STEP);

    return bytes + (waste <= bytes / 4 ? waste : to_multiple(bytes, (size_t)sysconf(_SC_PAGESIZE)));
}

struct rsd_pages rsd_pages_map(size_t size)
{
    /* mmap() takes no alignment: map that much more, and cut off both ends. */
    const size_t alignment = rsd_pages_are_huge(size) ? huge_page_size() : RSD_MAPPING_STEP;
    char *const mapping =
        mmap(NULL, size + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return (struct rsd_pages){0};

    const size_t head = to_multiple((uintptr_t)mapping, alignment);
    char *const start = mapping + head;
    if (head > 0)
        munmap(mapping, head);
    munmap(start + size, alignment - head);
#ifdef MADV_HUGEPAGE
    madvise(start, size, MADV_HUGEPAGE);
#endif
    return (struct rsd_pages){start, size};
}

void rsd_pages_unmap(struct rsd_pages pages)
{
    munmap(pages.start, pages.size);
}

bool rsd_pages_offer(struct rsd_pages pages)
{
#ifdef MADV_FREE
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t head = to_multiple((uintptr_t)pages.start, page);

    return pages.size >= head &&
           madvise((char *)pages.start + head, (pages.size - head) / page * page, MADV_FREE) == 0;
#else
    (void)pages;
    return false;
#endif
}
