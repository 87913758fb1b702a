/* The least and the greatest of some floats, by their ranks. */
#ifndef RSD_KERNELS_CONVERT_RANGES_H
#define RSD_KERNELS_CONVERT_RANGES_H

#include "kernels/convert/primitives.h"

/* It goes on at the start of the next page, where no hardware prefetcher does. */
enum { READ_AHEAD = 2048 };

INLINE vec load_ranks(const char *floats, int64_t at)
{
    const i32v bits = (i32v)vec_load(floats + at * 4);

    return (vec)(bits ^ (i32v)((u32v)(bits >> 31) >> 1));
}

INLINE void widen_range(int32_t *least, int32_t *greatest, int32_t low, int32_t high)
{
    *least = low < *least ? low : *least;
    *greatest = high > *greatest ? high : *greatest;
}

/* A float that is seen twice changes nothing, so the last vector is shifted back. */
INLINE void widen_by_run(int32_t *least, int32_t *greatest, const char *floats, int64_t length)
{
    vec low = load_ranks(floats, length - FLOATS_PER_VECTOR), high = low;

    for (int64_t at = 0; at < length - FLOATS_PER_VECTOR; at += FLOATS_PER_VECTOR) {
        const vec ranks = load_ranks(floats, at);
        rsd_prefetch((uintptr_t)floats, at * 4 + READ_AHEAD, true);
        low = vec_min(low, ranks, 4);
        high = vec_max(high, ranks, 4);
    }

    /* The greatest is the complement of the least complement, so one vector serves both. */
    vec both = vec_min(vec_zip_low(low, ~high, 4), vec_zip_high(low, ~high, 4), 4);
    both = vec_min(both, vec_zip_high(both, both, 8), 4);

    vec folded = both;
    UNROLLED
    for (int l = 1; l < LANES_PER_VECTOR; l++)
        folded = vec_min(folded, vec_repeat_lane(vec_lane(both, l)), 4);
    widen_range(least, greatest, ((i32v)folded)[0], ~((i32v)folded)[1]);
}

static void WITH_SUFFIX(widen_ranges, SET)(int32_t *least, int32_t *greatest, const char *floats,
                                           int64_t runs, int64_t length)
{
    int64_t run = 0;

    for (; length >= FLOATS_PER_VECTOR && run < runs; run++)
        widen_by_run(least + run, greatest + run, floats + run * length * 4, length);
    for (; length == 1 && run + FLOATS_PER_VECTOR <= runs; run += FLOATS_PER_VECTOR) {
        char *const low = (char *)(least + run), *const high = (char *)(greatest + run);
        const vec ranks = load_ranks(floats, run);
        vec_store(low, vec_min(vec_load(low), ranks, 4));
        vec_store(high, vec_max(vec_load(high), ranks, 4));
    }
    for (; run < runs; run++) {
        for (int64_t at = run * length; at < (run + 1) * length; at++) {
            int32_t bits;
            memcpy(&bits, floats + at * 4, sizeof bits);
            widen_range(least + run, greatest + run, rsd_rank_of(bits), rsd_rank_of(bits));
        }
    }
}

#endif
