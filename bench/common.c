#include "bench/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void die(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    end_progress();
    fputs("restride-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void show_progress(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (isatty(STDERR_FILENO)) {
        vfprintf(stderr, format, arguments);
        fputs("\033[K\r", stderr);
    }
    va_end(arguments);
}

double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void *resize(void *block, size_t count, size_t item_size)
{
    size_t size;

    if (__builtin_mul_overflow(count, item_size, &size) ||
        !(block = realloc(block, size ? size : 1)))
        die("no memory for %zu items of %zu bytes", count, item_size);
    return block;
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

double median(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare_doubles);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

const char *list_rest(const char *list)
{
    list = strchr(list, ',');
    return list ? list + 1 : NULL;
}

bool list_has(const char *list, const char *name)
{
    const size_t length = strcspn(name, ",");

    while (list && (strcspn(list, ",") != length || strncmp(list, name, length) != 0))
        list = list_rest(list);
    return list;
}

/* SplitMix64 */
uint64_t random_bits(uint64_t *state)
{
    uint64_t word = *state += 0x9e3779b97f4a7c15;

    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

int64_t random_in(uint64_t *state, int64_t least, int64_t most)
{
    return least + (int64_t)(random_bits(state) % (uint64_t)(most - least + 1));
}

void shuffle(uint64_t *state, int64_t *values, int64_t count)
{
    for (int64_t k = count - 1; k > 0; k--) {
        const int64_t other = random_in(state, 0, k), value = values[other];

        values[other] = values[k];
        values[k] = value;
    }
}
