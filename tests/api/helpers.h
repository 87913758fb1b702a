/* What the tests of the public interface share. */
#ifndef RESTRIDE_TESTS_API_HELPERS_H
#define RESTRIDE_TESTS_API_HELPERS_H

#include "tests/support/support.h"

#define MIB ((size_t)1 << 20)
#define INTS(...) ((const int[]){__VA_ARGS__})

/* Defines a cmocka test that has no state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

#define skip_because(reason) (print_message("skipped: %s\n", reason), skip())

#define assert_fails(call, status, message)                                                        \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_string_equal(restride_last_error(), message);                                       \
    } while (0)

/* Compares the start of an array of int64_t. */
#define assert_numbers(array, ...)                                                                 \
    assert_memory_equal(array, DIMS(__VA_ARGS__), sizeof(DIMS(__VA_ARGS__)))

#define assert_sizes(tensor, ...)                                                                  \
    do {                                                                                           \
        assert_int_equal((tensor).rank, COUNT_OF(DIMS(__VA_ARGS__)));                              \
        assert_numbers((tensor).sizes, __VA_ARGS__);                                               \
    } while (0)

/* All the elements of an int64_t tensor, in index order. */
#define assert_values(tensor, ...)                                                                 \
    assert_true(holds_values(&(tensor), COUNT_OF(DIMS(__VA_ARGS__)), DIMS(__VA_ARGS__)))

bool holds_values(const restride_tensor *tensor, size_t count, const int64_t *values);

/* Whether two tensors have the same elements in row-major order. Any thread may ask. */
bool same_elements(const restride_tensor *a, const restride_tensor *b);

/* A layout over a shared array that holds the int64_t values 0 to 1023. */
restride_tensor over_counting(int64_t offset, int rank, const int64_t *sizes,
                              const int64_t *strides);

/* Row-major. */
restride_tensor dense_tensor(const void *data, size_t elem_size, int rank, const int64_t *sizes);
#define DENSE(data, elem_size, ...)                                                                \
    dense_tensor(data, elem_size, COUNT_OF(DIMS(__VA_ARGS__)), DIMS(__VA_ARGS__))

/* A tensor from the library's own allocator. */
restride_tensor allocate_bytes(size_t bytes);

/* Options with a thread cap, under which small copies are threaded, staged and streamed. */
restride_options *eager_options(int threads);

/* An allocator that keeps accounts, and can be told to misbehave. */
struct ledger {
    int requests, live;
    size_t bytes, alignment; /* of the last request */
    size_t live_bytes;
    int failing_request; /* counted from 1 */
    size_t misalignment;
};
restride_options *ledger_options(struct ledger *ledger);

/* An arena of one block, which is its context. */
void *give_context(void *context, size_t bytes, size_t alignment);

/* A number from /proc/self/status, such as "VmRSS:" in KiB. Skips if there is no such file. */
int64_t process_status(const char *field);

/* What /proc/self/smaps says of the mapping around an address. Skips if it is absent. */
struct mapping {
    bool exists, advised_huge;
    size_t resident, reclaimable;
};
struct mapping mapping_at(const void *address);

/* A sanitizer or Valgrind, which brings its own malloc(). */
bool runs_under_a_checker(void);

/* Skips if a memory checker has turned the mappings and the block cache off. */
void need_block_cache(void);

#endif
