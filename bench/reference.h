/* The loop that every result is checked against. It shares no code with the library. */
#ifndef BENCH_REFERENCE_H
#define BENCH_REFERENCE_H

#include <restride/restride.h>

/* Copies a tensor that is not empty, element by element in index order. */
void reference_copy(const restride_tensor *dst, const restride_tensor *src);

#endif
