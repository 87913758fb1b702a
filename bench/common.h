/* Helpers for a program that has nothing better to do on failure than to stop. */
#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <stdbool.h>

#include <restride/restride.h>

#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define MIB ((int64_t)1 << 20)

/* Prints the message and exits with 1. require() does so with the library's, unless all is well. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);
#define require(status) ((status) == RESTRIDE_OK ? (void)0 : die("%s", restride_last_error()))

/* Rewrites one line of standard error, if that is a terminal. */
__attribute__((format(printf, 1, 2))) void show_progress(const char *format, ...);
#define end_progress() show_progress("%s", "")

/* Seconds on a clock that never jumps. */
double now(void);

/* realloc() for `count` items. It never returns NULL. */
void *resize(void *block, size_t count, size_t item_size);

/* It sorts them. */
double median(double *samples, size_t count);

/* Whether a list with commas between its names has this one, which ends at a comma too. */
bool list_has(const char *list, const char *name);
/* What follows the first name, or NULL. */
const char *list_rest(const char *list);

/* Makes the compiler assume that the memory at `pointer` is read. */
#define escape(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* Seeded numbers that are the same on every platform. Both ends are included. */
uint64_t random_bits(uint64_t *state);
int64_t random_in(uint64_t *state, int64_t least, int64_t most);
void shuffle(uint64_t *state, int64_t *values, int64_t count);

ALWAYS_INLINE int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

#endif
