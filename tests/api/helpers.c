#include "tests/api/helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/options.h"
#include "src/memory/checker.h"
#include "tests/support/tunings.h"

bool holds_values(const restride_tensor *tensor, size_t count, const int64_t *values)
{
    const restride_tensor expected =
        make_tensor((void *)values, sizeof *values, 0, 1, DIMS((int64_t)count), DIMS(1));
    return same_elements(tensor, &expected);
}

bool same_elements(const restride_tensor *a, const restride_tensor *b)
{
    const int64_t count = element_count(a);

    if (count != element_count(b) || a->elem_size != b->elem_size)
        return false;
    for (int64_t flat = 0; flat < count; flat++)
        if (memcmp(element_at(a, flat), element_at(b, flat), a->elem_size) != 0)
            return false;
    return true;
}

restride_tensor over_counting(int64_t offset, int rank, const int64_t *sizes,
                              const int64_t *strides)
{
    static int64_t counting[1024];

    for (size_t i = 0; i < COUNT_OF(counting); i++)
        counting[i] = (int64_t)i;
    return make_tensor(counting, sizeof *counting, offset, rank, sizes, strides);
}

restride_tensor dense_tensor(const void *data, size_t elem_size, int rank, const int64_t *sizes)
{
    restride_tensor tensor;

    assert_ok(restride_wrap(&tensor, data, elem_size, rank, sizes));
    return tensor;
}

restride_tensor allocate_bytes(size_t bytes)
{
    restride_tensor tensor;

    assert_ok(restride_allocate(&tensor, 1, 1, DIMS((int64_t)bytes), NULL));
    return tensor;
}

restride_options *eager_options(int threads)
{
    restride_options *options;

    assert_ok(restride_options_create(&options));
    assert_ok(restride_options_set_threads(options, threads));
    options->tuning = &tiny_tuning;
    return options;
}

static void *ledger_allocate(void *context, size_t bytes, size_t alignment)
{
    struct ledger *const ledger = context;
    void *block;

    ledger->bytes = bytes;
    ledger->alignment = alignment;
    if (++ledger->requests == ledger->failing_request ||
        posix_memalign(&block, alignment, bytes + ledger->misalignment) != 0)
        return NULL;
    ledger->live++;
    ledger->live_bytes += bytes;
    return (char *)block + ledger->misalignment;
}

static void ledger_free(void *context, void *block, size_t bytes)
{
    struct ledger *const ledger = context;

    ledger->live--;
    ledger->live_bytes -= bytes;
    free((char *)block - ledger->misalignment);
}

restride_options *ledger_options(struct ledger *ledger)
{
    restride_options *options;

    assert_ok(restride_options_create(&options));
    assert_ok(restride_options_set_allocator(options, ledger_allocate, ledger_free, ledger));
    return options;
}

void *give_context(void *context, size_t bytes, size_t alignment)
{
    (void)bytes, (void)alignment;
    return context;
}

static FILE *open_or_skip(const char *path)
{
    FILE *const file = fopen(path, "r");

    if (!file)
        skip_because("there is no /proc");
    return file;
}

/* Sets `*number` if the line is about `field`. */
static void read_field(size_t *number, const char *line, const char *field)
{
    if (strncmp(line, field, strlen(field)) == 0)
        *number = strtoul(line + strlen(field), NULL, 10);
}

int64_t process_status(const char *field)
{
    FILE *const status = open_or_skip("/proc/self/status");
    char line[256];
    size_t number = 0;

    while (fgets(line, sizeof line, status))
        read_field(&number, line, field);
    fclose(status);
    assert_true(number > 0);
    return (int64_t)number;
}

struct mapping mapping_at(const void *address)
{
    FILE *const smaps = open_or_skip("/proc/self/smaps");
    struct mapping mapping = {0};
    char line[4352], *rest;

    while (fgets(line, sizeof line, smaps)) {
        const uintptr_t start = strtoul(line, &rest, 16);
        if (*rest == '-' && mapping.exists)
            break;
        if (*rest == '-')
            mapping.exists =
                start <= (uintptr_t)address && (uintptr_t)address < strtoul(rest + 1, NULL, 16);
        if (!mapping.exists)
            continue;
        read_field(&mapping.resident, line, "Rss:");
        read_field(&mapping.reclaimable, line, "LazyFree:");
        mapping.advised_huge |= strstr(line, "VmFlags:") && strstr(line, " hg");
    }
    fclose(smaps);
    mapping.resident *= 1024;
    mapping.reclaimable *= 1024;
    return mapping;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): ThreadSanitizer's
__attribute__((weak)) void __tsan_init(void);

bool runs_under_a_checker(void)
{
    return rsd_heap_is_checked() || __tsan_init;
}

void need_block_cache(void)
{
    if (rsd_heap_is_checked())
        skip_because("under a memory checker every block comes from the heap");
}
