#include "bench/common.h"

#include <stdarg.h>
#include <stdbool.h>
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

double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void print_progress(char end, const char *format, va_list arguments)
{
    end_progress();
    vfprintf(stderr, format, arguments);
    fputc(end, stderr);
}

void show_step(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (isatty(STDERR_FILENO))
        print_progress('\r', format, arguments);
    va_end(arguments);
}

void show_progress(const char *format, ...)
{
    static double last;
    const bool terminal = isatty(STDERR_FILENO);
    va_list arguments;

    if (now() - last < (terminal ? 0.1 : 10))
        return;
    last = now();
    va_start(arguments, format);
    print_progress(terminal ? '\r' : '\n', format, arguments);
    va_end(arguments);
}

void end_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
}

void *resize(void *block, size_t count, size_t item_size)
{
    size_t size;

    if (__builtin_mul_overflow(count, item_size, &size) ||
        !(block = realloc(block, size ? size : 1)))
        die("no memory for %zu items of %zu bytes", count, item_size);
    return block;
}

void *duplicate(const void *bytes, size_t size)
{
    return memcpy(resize(NULL, 1, size), bytes, size);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

double median(const double *samples, size_t count)
{
    double *sorted = duplicate(samples, count * sizeof *samples), middle;

    qsort(sorted, count, sizeof *sorted, compare_doubles);
    middle = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return middle;
}
