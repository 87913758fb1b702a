#include "bench/buffers.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "bench/settings.h"

#define HUGE_PAGE ((size_t)(2 * MIB))

static struct mapping {
    unsigned char *base, *start;
    size_t size, usable;
} mappings[BUFFERS];

/* Each 16 bits get an exponent that starts with 01: peers that copy through floating-point
 * arithmetic would change a NaN, and slow down on subnormals. */
static void fill_source(unsigned char *bytes, size_t size)
{
    uint64_t state = 0;

    for (size_t i = 0; i + sizeof state <= size; i += sizeof state) {
        uint64_t word = (random_bits(&state) & 0xbfffbfffbfffbfff) | 0x2000200020002000;

        memcpy(bytes + i, &word, sizeof word);
    }
}

unsigned char *buffer_get(enum buffer buffer, size_t size)
{
    const size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct mapping *const m = &mappings[buffer];
    static size_t total;

    if (size <= m->usable)
        return m->start;
    if (m->base)
        munmap(m->base, m->size);
    total -= m->size;
    m->usable = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    total += m->size = m->usable + 2 * HUGE_PAGE; /* room to align, then to misalign */
    if (total > physical / 10 * 9)
        die("the buffers need %zu MiB or more, and this machine has %zu MiB", total >> 20,
            physical >> 20);
    m->base = mmap(NULL, m->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (m->base == MAP_FAILED)
        die("cannot map %zu MiB: %s", m->size >> 20, strerror(errno));
#ifdef MADV_HUGEPAGE
    madvise(m->base, m->size, settings.small_pages ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
#endif
    m->start = m->base + -(uintptr_t)m->base % HUGE_PAGE + settings.misalignment;
    if (buffer == BUFFER_SOURCE)
        fill_source(m->start, m->usable);
    else
        memset(m->start, POISON, m->usable);
    return m->start;
}

void forget_released_memory(void)
{
    restride_cache_trim(0);
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
