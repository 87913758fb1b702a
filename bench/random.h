/* Seeded numbers that are the same on every platform: SplitMix64. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t word = *state += 0x9e3779b97f4a7c15;

    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

/* Both ends are included. */
static inline int64_t random_in(uint64_t *state, int64_t least, int64_t most)
{
    return least + (int64_t)(random_bits(state) % (uint64_t)(most - least + 1));
}

static inline bool one_in(uint64_t *state, int count)
{
    return random_in(state, 1, count) == 1;
}

#endif
