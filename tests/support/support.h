/* What the test programs share: cmocka, seeded data, guarded buffers and the naive copy. */
#ifndef RESTRIDE_TESTS_SUPPORT_H
#define RESTRIDE_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <restride/restride.h>

#ifdef __clang_analyzer__
/* fail() does not return, which cmocka's header leaves unsaid. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((noreturn)) void _fail(const char *file, int line);
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define DIMS(...) ((const int64_t[]){__VA_ARGS__})

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != RESTRIDE_OK)                                                                 \
            fail_msg("%s: %s", #call, restride_last_error());                                      \
    } while (0)

/* The message has these words among others. */
#define assert_fails_with(call, status, words)                                                     \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        if (!strstr(restride_last_error(), words))                                                 \
            fail_msg("\"%s\" lacks \"%s\"", restride_last_error(), words);                         \
    } while (0)

/* Where a test's random numbers start. It follows TEST_SEED, and differs for each `stream`. */
uint64_t test_seed(uint64_t stream);
uint64_t random_next(uint64_t *seed);
/* A number from `low` to `high`, both included. */
int64_t random_between(uint64_t *seed, int64_t low, int64_t high);
void random_fill(uint64_t *seed, void *bytes, size_t count);

/* Memory between two inaccessible pages, flush against one of them. */
struct guarded {
    unsigned char *bytes;
    void *mapping;
    size_t mapping_size;
};
struct guarded guarded_map(size_t size, bool flush_with_end);
void guarded_unmap(struct guarded *buffer);

restride_tensor make_tensor(void *data, size_t elem_size, int64_t offset, int rank,
                            const int64_t *sizes, const int64_t *strides);
int64_t element_count(const restride_tensor *tensor);
/* The element at position `flat` in row-major index order. */
unsigned char *element_at(const restride_tensor *tensor, int64_t flat);
/* Element by element in index order. It shares no code with the library. */
void naive_copy(const restride_tensor *dst, const restride_tensor *src);

#endif
