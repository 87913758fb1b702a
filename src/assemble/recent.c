#include "src/assemble/recent.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/error.h"

enum {
    ENTRIES = 16,
    KEY_WORDS = 512,
    LARGEST_PROGRAM = 256 << 10,
    HASTY_RUNS = 3 /* after so many, a layout is worth planning with care */
};

/* All that a program depends on. */
struct key {
    size_t length; /* more than there are words, if it did not fit */
    int64_t words[KEY_WORDS];
};

struct entry {
    struct entry *next; /* the one that was used before it */
    struct rsd_program *program;
    int runs;
    size_t length;
    int64_t words[];
};

static _Thread_local struct entry *latest;
static pthread_key_t at_thread_exit;
static bool can_see_thread_exit;

static void forget(struct entry **first)
{
    while (*first) {
        struct entry *const entry = *first;
        *first = entry->next;
        rsd_destroy_program(entry->program);
        free(entry);
    }
}

static void forget_all(void *first)
{
    forget(first);
}

static void watch_thread_exits(void)
{
    can_see_thread_exit = pthread_key_create(&at_thread_exit, forget_all) == 0;
}

static inline void add_word(struct key *key, int64_t word)
{
    if (key->length < KEY_WORDS)
        key->words[key->length] = word;
    key->length++;
}

static void add_layouts(struct key *key, const restride_tensor *tensors, int count)
{
    add_word(key, count);
    for (int i = 0; i < count && key->length <= KEY_WORDS; i++) {
        add_word(key, tensors[i].rank);
        for (int k = 0; k < tensors[i].rank; k++) {
            add_word(key, tensors[i].sizes[k]);
            add_word(key, tensors[i].strides[k]);
        }
    }
}

static void make_key(struct key *key, const struct rsd_request *request)
{
    key->length = 0;
    add_word(key, (int)request->operation | (int)request->mode << 4 |
                      (int)request->options->max_isa << 8 | request->dim << 12 |
                      !request->value << 20 | request->has_fill_index << 21 |
                      request->is_serial << 22 | !request->at_home << 23);
    add_word(key, (int64_t)(uintptr_t)request->options->tuning);
    add_word(key, (int64_t)rsd_whole(request)->elem_size);
    add_layouts(key, request->dsts, request->dst_count);
    add_layouts(key, request->srcs, request->src_count);
    for (int k = 0; request->before && k < request->dsts->rank; k++)
        add_word(key, request->before[k]);
    for (int i = 0; i < request->tiled_count; i++)
        add_word(key, request->tiled[i]);
    for (int i = 0; request->at_home && i < request->src_count; i++)
        add_word(key, request->at_home[i]);
}

/* Takes it out of the list. Without one, makes room in the list, and returns NULL. */
static struct entry *take_entry(const struct key *key)
{
    struct entry **link = &latest;

    for (int seen = 1; *link; link = &(*link)->next, seen++) {
        struct entry *const entry = *link;
        if (entry->length == key->length &&
            memcmp(entry->words, key->words, key->length * sizeof *key->words) == 0) {
            *link = entry->next;
            return entry;
        }
        if (seen == ENTRIES) {
            forget(link);
            break;
        }
    }
    return NULL;
}

/* NULL if it is not to be kept. */
static struct entry *create_entry(const struct key *key, struct rsd_program *program)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_thread_exits);
    if (key->length > KEY_WORDS || program->size > LARGEST_PROGRAM || !can_see_thread_exit ||
        pthread_setspecific(at_thread_exit, &latest) != 0)
        return NULL;

    struct entry *const entry = malloc(sizeof *entry + key->length * sizeof *key->words);
    if (entry) {
        *entry = (struct entry){.program = program, .length = key->length};
        memcpy(entry->words, key->words, key->length * sizeof *key->words);
    }
    return entry;
}

restride_status rsd_find_program(struct rsd_program **out, bool *is_kept,
                                 const struct rsd_request *request)
{
    enum rsd_use use = RSD_USED_ONCE;
    struct key key;

    make_key(&key, request);

    struct entry *entry = key.length <= KEY_WORDS ? take_entry(&key) : NULL;
    if (entry && entry->program->is_hasty && ++entry->runs >= HASTY_RUNS) {
        entry->next = NULL;
        forget(&entry);
        use = RSD_REUSED;
    }
    if (!entry) {
        RSD_TRY(rsd_create_program(out, request, use));
        entry = create_entry(&key, *out);
    }
    *is_kept = entry;
    if (entry) {
        entry->next = latest;
        latest = entry;
        *out = entry->program;
    }
    return RESTRIDE_OK;
}
