/* Helpers for a program that has nothing better to do on failure than to stop. */
#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <restride/restride.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)

/* Prints the message and exits with 1. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* Dies with the library's message unless `status` is RESTRIDE_OK. */
static inline void require(restride_status status)
{
    if (status != RESTRIDE_OK)
        die("%s", restride_last_error());
}

/* Both rewrite one line of standard error if that is a terminal. If it is not, the second adds a
 * line now and then. */
__attribute__((format(printf, 1, 2))) void show_step(const char *format, ...);
__attribute__((format(printf, 1, 2))) void show_progress(const char *format, ...);
void end_progress(void);

/* Seconds on a clock that never jumps. */
double now(void);

/* realloc() for `count` items, and a copy on the heap. Neither returns NULL. */
void *resize(void *block, size_t count, size_t item_size);
void *duplicate(const void *bytes, size_t size);

double median(const double *samples, size_t count);

/* Makes the compiler assume that the memory at `pointer` is read. */
static inline void escape(const void *pointer)
{
    __asm__ volatile("" : : "r"(pointer) : "memory");
}

#endif
