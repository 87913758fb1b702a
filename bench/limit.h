/* The plain copies that set the speed limit. */
#ifndef BENCH_LIMIT_H
#define BENCH_LIMIT_H

#include <stddef.h>

typedef void *(*plain_copy_fn)(void *dst, const void *src, size_t size);

/* A memcpy() with the widest streaming stores of this CPU, or NULL if it has none. */
plain_copy_fn streaming_copy(void);

struct plain_copy {
    plain_copy_fn copy;
    unsigned char *dst;
    const unsigned char *src;
    size_t size;
    int threads;
};

/* Runs a struct plain_copy, a range on each thread. */
void plain_copy_run(void *plain_copy);

#endif
