#include "tests/support/layouts.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/machine.h"
#include "tests/support/tunings.h"

/* Up to twice each power of two, so that small values are as likely as large ones. */
static int64_t random_value(uint64_t *seed, int64_t least, int64_t most)
{
    int64_t value = least << random_between(seed, 0, 8);

    value += random_next(seed) % 2 ? random_between(seed, 0, value + 1) : 0;
    return value > most || random_next(seed) % 16 == 0 ? most : value;
}

const struct rsd_tuning *random_tuning(uint64_t *seed)
{
    static struct rsd_tuning tunings[256];
    static size_t next;
    const uint64_t choice = random_next(seed) % 8;

    if (choice < 2)
        return NULL;
    struct rsd_tuning *const tuning = &tunings[next++ % COUNT_OF(tunings)];
    *tuning = choice < 6 ? tiny_tuning : rsd_machine()->tuning;
#define MAYBE_CHANGE(name, least, most)                                                            \
    if (random_next(seed) % 8 < choice - 2)                                                        \
        tuning->name = random_value(seed, least, most);
    RSD_TUNING_VALUES(MAYBE_CHANGE)
    return tuning;
}

restride_tensor random_shape(uint64_t *seed, int64_t most_bytes)
{
    restride_tensor shape = {
        .elem_size =
            (size_t)PICK(seed, 1, 1, 1, 1, 2, 2, 2, 3, 4, 4, 4, 5, 6, 8, 8, 12, 16, 24, 40, 100),
    };
    const int rank = (int)PICK(seed, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 12);
    int64_t room = most_bytes / (int64_t)shape.elem_size;

    for (; shape.rank < rank; shape.rank++) {
        const int64_t longest = rank > 6 ? 3 : PICK(seed, 4, 4, 9, 9, 20, 40, 80, 300, 2000);
        int64_t size = random_between(seed, 1, longest < room ? longest : room);
        if (random_next(seed) % 4 == 0)
            size = INT64_C(1) << (63 - __builtin_clzll((uint64_t)size));
        room /= size;
        /* The first sizes drawn are the longest, so they go to random places. */
        const int at = (int)random_between(seed, 0, shape.rank);
        shape.sizes[shape.rank] = shape.sizes[at];
        shape.sizes[at] = size;
    }
    return shape;
}

size_t settle(restride_tensor *tensor)
{
    int64_t span = 1;

    tensor->offset = 0;
    if (element_count(tensor) == 0)
        return 0;
    for (int k = 0; k < tensor->rank; k++) {
        const int64_t reach = (tensor->sizes[k] - 1) * tensor->strides[k];
        tensor->offset -= reach < 0 ? reach : 0;
        span += llabs(reach);
    }
    return (size_t)span * tensor->elem_size;
}

void random_strides(uint64_t *seed, restride_tensor *tensor, unsigned features)
{
    const bool permuted = random_next(seed) % 3 != 0, flipped = random_next(seed) % 3 == 0;
    const int paged = features & PAGE_GAP ? (int)random_between(seed, 0, tensor->rank - 1) : -1;
    int order[RESTRIDE_MAX_RANK] = {0};
    int64_t span = 1;

    for (int i = 0; i < tensor->rank; i++) {
        const int at = permuted ? (int)random_between(seed, 0, i) : i;
        order[i] = order[at];
        order[at] = tensor->rank - 1 - i;
    }
    for (int i = 0; i < tensor->rank; i++) {
        const int k = order[i];
        int64_t stride = span;
        if ((features & GAPS) && random_next(seed) % 3 == 0)
            stride = i == 0 ? random_between(seed, 2, 5) : stride + random_between(seed, 1, 9);
        if ((features & LINE_PITCH) && i > 0)
            stride = (stride + 63) / 64 * 64;
        if ((features & REPEATS) && random_next(seed) % 3 == 0)
            stride = 0;
        if ((features & OVERLAPS) && random_next(seed) % 2 == 0)
            stride = random_next(seed) % 2 ? 1 : random_between(seed, 1, stride + 1);
        if (i >= paged && paged >= 0 && (features & PAGE_GAP) && tensor->sizes[k] <= 40) {
            /* Whole pages, so that every run ends or starts where the last or first one does. */
            stride = (span / 4096 + 3) * 4096;
            features &= ~(unsigned)PAGE_GAP;
        }
        span += (tensor->sizes[k] - 1) * stride;
        tensor->strides[k] = flipped && random_next(seed) % 2 ? -stride : stride;
        if (tensor->sizes[k] == 1)
            tensor->strides[k] = random_between(seed, -1000, 1000);
    }
}

void protect_pages_without_elements(const restride_tensor *tensor, struct guarded *buffer)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), pages = buffer->mapping_size / page;
    bool *const used = calloc(pages, sizeof *used);

    assert_non_null(used);
    for (int64_t flat = element_count(tensor) - 1; flat >= 0; flat--) {
        const size_t at = (size_t)(element_at(tensor, flat) - (unsigned char *)buffer->mapping);
        used[at / page] = used[(at + tensor->elem_size - 1) / page] = true;
    }
    for (size_t i = 0; i < pages; i++)
        if (!used[i])
            assert_int_equal(mprotect((char *)buffer->mapping + i * page, page, PROT_NONE), 0);
    free(used);
}

void print_tensor(const char *name, const restride_tensor *tensor)
{
    print_error("%s: elem_size %zu, size/stride", name, tensor->elem_size);
    for (int k = 0; k < tensor->rank; k++)
        print_error(" %lld/%lld", (long long)tensor->sizes[k], (long long)tensor->strides[k]);
    print_error("\n");
}
