#include "tests/support/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t chosen_seed;

/* Printed before any test runs, so that the log of a crash has it too. Only a program that calls
 * test_seed() links this file. */
__attribute__((constructor)) static void choose_seed(void)
{
    const char *const text = getenv("TEST_SEED");

    chosen_seed = text ? strtoull(text, NULL, 0) : 0;
    fprintf(stderr, "TEST_SEED=%" PRIu64 " repeats this run\n", chosen_seed);
}

uint64_t test_seed(uint64_t stream)
{
    uint64_t state = chosen_seed;

    return random_next(&state) + stream;
}
