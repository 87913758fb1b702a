#include "bench/buffers.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "bench/common.h"
#include "bench/random.h"
#include "bench/settings.h"

#define HUGE_PAGE ((size_t)(2 * MIB))

static struct mapping {
    void *base;
    size_t size;
    unsigned char *start;
    size_t usable;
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

static void check_memory(size_t more)
{
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t total = more;

    for (int i = 0; i < BUFFERS; i++)
        total += mappings[i].size;
    if (total > physical / 10 * 9)
        die("the buffers need %zu MiB or more, and this machine has %zu MiB", total >> 20,
            physical >> 20);
}

static void map(struct mapping *mapping, size_t size)
{
    size_t usable = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    size_t mapped = usable + 2 * HUGE_PAGE; /* room to align, then to misalign */
    unsigned char *base;

    if (mapping->base)
        munmap(mapping->base, mapping->size);
    mapping->size = 0;
    check_memory(mapped);
    base = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        die("cannot map %zu MiB: %s", mapped >> 20, strerror(errno));
#ifdef MADV_HUGEPAGE
    madvise(base, mapped, settings.small_pages ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
#endif
    *mapping = (struct mapping){
        .base = base,
        .size = mapped,
        .start = base + -(uintptr_t)base % HUGE_PAGE + settings.misalignment,
        .usable = usable,
    };
}

unsigned char *buffer_get(enum buffer buffer, size_t size)
{
    struct mapping *mapping = &mappings[buffer];

    if (size > mapping->usable) {
        map(mapping, size);
        if (buffer == BUFFER_SOURCE)
            fill_source(mapping->start, mapping->usable);
        else
            memset(mapping->start, POISON, mapping->usable);
    }
    return mapping->start;
}

void forget_released_memory(void)
{
    restride_cache_trim(0);
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
