#include "src/run/recent.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BUCKET_BITS = 8,
    KEPT_BYTES = 64 << 10, /* when they are used up, all are forgotten */
    HASTY_RUNS = 3         /* after so many, a layout is worth planning with care */
};

/* All that a schedule depends on, but for the sizes and strides. */
struct key {
    uint64_t ranks_and_types;
    size_t dst_elem_size, src_elem_size;
    int64_t scales;
    const struct rsd_tuning *tuning;
};

struct entry {
    struct entry *next;
    struct key key;
    int runs;
    struct rsd_ready ready;
    struct dimension {
        int64_t size, stride;
    } dimensions[]; /* the destination's, and then the source's */
};

enum {
    LARGEST_ENTRY =
        sizeof(struct entry) + sizeof(struct dimension[2 * RESTRIDE_MAX_RANK]) + RSD_SCHEDULE_BYTES
};

struct store {
    struct entry *buckets[1 << BUCKET_BITS];
    size_t used;
    enum rsd_use next_use; /* how to plan the call that the last search gave up on */
    int64_t memory[(KEPT_BYTES + LARGEST_ENTRY) / sizeof(int64_t) + 1];
};

static _Thread_local struct store *this_threads;
static pthread_key_t at_thread_exit;
static bool can_see_thread_exit;

static void unmap_store(void *store)
{
    this_threads = NULL;
    munmap(store, sizeof(struct store));
}

static void watch_thread_exits(void)
{
    can_see_thread_exit = pthread_key_create(&at_thread_exit, unmap_store) == 0;
}

/* Not from malloc(), which a caller with an arena was told that it does not need. */
static struct store *map_store(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_thread_exits);
    if (!can_see_thread_exit)
        return NULL;
    struct store *const store =
        mmap(NULL, sizeof *store, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (store == MAP_FAILED)
        return NULL;
    if (pthread_setspecific(at_thread_exit, store) != 0) {
        unmap_store(store);
        return NULL;
    }
    return this_threads = store;
}

_Static_assert(RSD_ISA_COUNT <= 8, "a key has three bits for the instruction set");

static inline struct key key_of(const struct rsd_call *call)
{
    const struct rsd_conversion *const conversion = call->conversion;
    struct key key = {(uint64_t)(call->dst->rank | call->src->rank << 8) |
                          (uint64_t)call->options->max_isa << 16 |
                          (uint64_t)rsd_starts_a_line(call->dst) << 19,
                      call->dst->elem_size, call->src->elem_size, 0, call->options->tuning};

    if (conversion) {
        key.ranks_and_types |= (uint64_t)(conversion->dst_size | conversion->src_size << 6) << 20 |
                               (uint64_t)(uint32_t)conversion->dim << 32;
        key.scales = conversion->extent;
    }
    return key;
}

static inline uint64_t hash_layout(uint64_t hash, const restride_tensor *tensor)
{
    for (int k = 0; k < tensor->rank; k++)
        hash = hash * 33 + (uint64_t)tensor->strides[k] + ((uint64_t)tensor->sizes[k] << 20);
    return hash;
}

static inline struct entry **bucket_of(struct store *store, const struct rsd_call *call)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t hash = hash_layout(hash_layout(call->src->elem_size, call->dst), call->src);

    return &store->buckets[hash * golden_ratio >> (64 - BUCKET_BITS)];
}

static inline bool has_layout(const restride_tensor *tensor, const struct dimension *dimensions)
{
    for (int k = 0; k < tensor->rank; k++)
        if (tensor->sizes[k] != dimensions[k].size || tensor->strides[k] != dimensions[k].stride)
            return false;
    return true;
}

static inline bool matches(const struct entry *entry, const struct rsd_call *call, struct key key)
{
    return entry->key.ranks_and_types == key.ranks_and_types &&
           entry->key.dst_elem_size == key.dst_elem_size &&
           entry->key.src_elem_size == key.src_elem_size && entry->key.scales == key.scales &&
           entry->key.tuning == key.tuning && has_layout(call->dst, entry->dimensions) &&
           has_layout(call->src, entry->dimensions + call->dst->rank);
}

const struct rsd_ready *rsd_recall(const struct rsd_call *call)
{
    struct store *const store = this_threads;

    if (!store || !call->dst || !call->src || (unsigned)call->dst->rank > RESTRIDE_MAX_RANK ||
        (unsigned)call->src->rank > RESTRIDE_MAX_RANK)
        return NULL;

    const struct key key = key_of(call);
    struct entry *entry = *bucket_of(store, call);
    while (entry && !matches(entry, call, key))
        entry = entry->next;
    if (entry && !(entry->ready.schedule.is_hasty && ++entry->runs >= HASTY_RUNS))
        return &entry->ready;
    store->next_use = entry ? RSD_REUSED : RSD_USED_ONCE;
    return NULL;
}

static struct dimension *list_dimensions(struct dimension *out, const restride_tensor *tensor)
{
    for (int k = 0; k < tensor->rank; k++)
        *out++ = (struct dimension){tensor->sizes[k], tensor->strides[k]};
    return out;
}

const struct rsd_ready *rsd_remember(const struct rsd_call *call,
                                     const struct rsd_transfer *transfer)
{
    struct store *const store = this_threads ? this_threads : map_store();

    if (!store)
        return NULL;
    if (store->used > KEPT_BYTES) {
        memset(store->buckets, 0, sizeof store->buckets);
        store->used = 0;
    }

    char *const memory = (char *)store->memory;
    struct rsd_arena arena = rsd_arena_in(memory + store->used, LARGEST_ENTRY);
    struct entry **const bucket = bucket_of(store, call);
    const size_t dimensions = (size_t)call->dst->rank + (size_t)call->src->rank;
    struct entry *const entry =
        rsd_take(&arena, sizeof *entry + dimensions * sizeof(struct dimension));

    entry->next = *bucket;
    entry->key = key_of(call);
    entry->runs = 0;
    list_dimensions(list_dimensions(entry->dimensions, call->dst), call->src);
    rsd_make_ready(&entry->ready, &arena, transfer, call->options, store->next_use);
    store->used = (size_t)(arena.next - memory);
    *bucket = entry;
    return &entry->ready;
}
