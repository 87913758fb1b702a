#include "tests/support/support.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* SplitMix64. */
uint64_t random_next(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

int64_t random_between(uint64_t *seed, int64_t low, int64_t high)
{
    return low + (int64_t)(random_next(seed) % (uint64_t)(high - low + 1));
}

void random_fill(uint64_t *seed, void *bytes, size_t count)
{
    for (size_t at = 0; at < count; at += 8) {
        const uint64_t bits = random_next(seed);
        if (count - at >= 8)
            memcpy((char *)bytes + at, &bits, 8);
        else
            memcpy((char *)bytes + at, &bits, count - at);
    }
}

struct guarded guarded_map(size_t size, bool flush_with_end)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t usable = (size + page - 1) / page * page;
    struct guarded buffer = {.mapping_size = usable + 2 * page};

    buffer.mapping = mmap(NULL, buffer.mapping_size, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(buffer.mapping != MAP_FAILED);
    buffer.bytes = (unsigned char *)buffer.mapping + page;
    if (usable > 0) /* QEMU refuses an empty range */
        assert_int_equal(mprotect(buffer.bytes, usable, PROT_READ | PROT_WRITE), 0);
    if (flush_with_end)
        buffer.bytes += usable - size;
    return buffer;
}

void guarded_unmap(struct guarded *buffer)
{
    assert_int_equal(munmap(buffer->mapping, buffer->mapping_size), 0);
}

restride_tensor make_tensor(void *data, size_t elem_size, int64_t offset, int rank,
                            const int64_t *sizes, const int64_t *strides)
{
    restride_tensor tensor = {.data = data, .offset = offset, .elem_size = elem_size, .rank = rank};
    for (int k = 0; k < rank; k++) {
        tensor.sizes[k] = sizes[k];
        tensor.strides[k] = strides[k];
    }
    return tensor;
}

int64_t element_count(const restride_tensor *tensor)
{
    uint64_t count = 1;
    for (int k = 0; k < tensor->rank; k++)
        count *= (uint64_t)tensor->sizes[k];
    return (int64_t)count;
}

unsigned char *element_at(const restride_tensor *tensor, int64_t flat)
{
    int64_t offset = tensor->offset;
    for (int k = tensor->rank - 1; k >= 0; k--) {
        offset += flat % tensor->sizes[k] * tensor->strides[k];
        flat /= tensor->sizes[k];
    }
    return (unsigned char *)tensor->data + offset * (int64_t)tensor->elem_size;
}

void naive_copy(const restride_tensor *dst, const restride_tensor *src)
{
    int64_t index[RESTRIDE_MAX_RANK] = {0};
    int64_t to = dst->offset, from = src->offset;
    const int64_t size = (int64_t)src->elem_size;

    for (int64_t left = element_count(src); left > 0; left--) {
        for (int64_t byte = 0; byte < size; byte++)
            ((char *)dst->data)[to * size + byte] = ((const char *)src->data)[from * size + byte];
        int k = src->rank - 1;
        for (; k >= 0 && index[k] == src->sizes[k] - 1; k--) {
            to -= index[k] * dst->strides[k];
            from -= index[k] * src->strides[k];
            index[k] = 0;
        }
        if (k >= 0) {
            index[k]++;
            to += dst->strides[k];
            from += src->strides[k];
        }
    }
}
