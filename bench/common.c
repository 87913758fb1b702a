#include "bench/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("restride-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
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
