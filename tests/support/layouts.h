/* Seeded random layouts and tunings. */
#ifndef RESTRIDE_TESTS_SUPPORT_LAYOUTS_H
#define RESTRIDE_TESTS_SUPPORT_LAYOUTS_H

#include "src/base/tuning.h"
#include "tests/support/support.h"

#define PICK(seed, ...) DIMS(__VA_ARGS__)[random_next(seed) % COUNT_OF(DIMS(__VA_ARGS__))]

/* The machine's, a tiny one, or one with some values from anywhere in their ranges. */
const struct rsd_tuning *random_tuning(uint64_t *seed);

/* An element size, a rank and sizes. */
restride_tensor random_shape(uint64_t *seed, int64_t most_bytes);

/* In any order and directions, and with some of these. */
enum features { GAPS = 1, REPEATS = 2, OVERLAPS = 4, PAGE_GAP = 8, LINE_PITCH = 16 };
void random_strides(uint64_t *seed, restride_tensor *tensor, unsigned features);

/* Shifts the offset so that the lowest element is at 0, and returns the span in bytes. */
size_t settle(restride_tensor *tensor);

void protect_pages_without_elements(const restride_tensor *tensor, struct guarded *buffer);
void print_tensor(const char *name, const restride_tensor *tensor);

#endif
