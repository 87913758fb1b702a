/* The memory that every row and every contender shares. */
#ifndef BENCH_BUFFERS_H
#define BENCH_BUFFERS_H

#include <stddef.h>

enum buffer {
    BUFFER_SOURCE, /* seeded, and read as normal numbers by f16, bf16, f32 and f64 */
    BUFFER_DESTINATION,
    BUFFER_EXPECTED,
    BUFFER_VALUES, /* the source of a conversion */
    BUFFER_SCALES,
    BUFFER_TEMPORARY,
    BUFFERS
};

/* No source element consists of this byte, unless it is one byte long. */
#define POISON 0xd5

/* At least `size` bytes, already touched. Asking for more than before voids the earlier pointer. */
unsigned char *buffer_get(enum buffer buffer, size_t size);

/* Gives back to the system what restride and malloc() keep for reuse. */
void forget_released_memory(void);

#endif
