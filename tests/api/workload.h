/* Copies of every kind, with their plans and right answers, for the stress tests to repeat. */
#ifndef RESTRIDE_TESTS_API_WORKLOAD_H
#define RESTRIDE_TESTS_API_WORKLOAD_H

#include "tests/api/helpers.h"

enum { WORKLOAD_COPIES = 9 };

struct workload {
    restride_options *options;
    restride_tensor buffer;
    struct known_copy {
        restride_tensor src, expected;
        restride_plan *plan;
    } copies[WORKLOAD_COPIES];
};

/* Its copies use eager_options(threads). */
struct workload *workload_create(int threads);
void workload_destroy(struct workload *workload);

/* Whether every copy is right as a reshape, as a plan, in parts and onto its own source. Many
 * threads may ask at once, and so may a forked child. */
bool workload_is_right(const struct workload *workload);

/* Takes a large block, marks it, and gives it back. False if somebody else wrote to it. */
bool large_block_is_private(uint64_t *seed);

#endif
