#include "src/memory/pages.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct rsd_pages rsd_pages_map(size_t size)
{
    /* mmap() takes no alignment: map one huge page too many, and cut off both ends. */
    char *const mapping = mmap(NULL, size + RSD_HUGE_PAGE, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return (struct rsd_pages){0};

    const size_t head = -(uintptr_t)mapping % RSD_HUGE_PAGE;
    char *const start = mapping + head;
    if (head > 0)
        munmap(mapping, head);
    munmap(start + size, RSD_HUGE_PAGE - head);
#ifdef MADV_HUGEPAGE
    madvise(start, size, MADV_HUGEPAGE);
#endif
    return (struct rsd_pages){start, size};
}

void rsd_pages_unmap(struct rsd_pages pages)
{
    munmap(pages.start, pages.size);
}

void rsd_pages_offer(struct rsd_pages pages)
{
#ifdef MADV_FREE
    madvise(pages.start, pages.size, MADV_FREE);
#else
    (void)pages;
#endif
}

static bool read_huge_page_setting(void)
{
    char setting[64] = "";

    const int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, setting, sizeof setting - 1);
    close(file);
    return length > 0 && !strstr(setting, "[never]");
}

bool rsd_pages_are_huge(void)
{
    static atomic_int answer = -1;

    if (answer < 0)
        answer = read_huge_page_setting();
    return answer;
}
