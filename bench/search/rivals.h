/* What a user could write instead of one call of ours. */
#ifndef BENCH_SEARCH_RIVALS_H
#define BENCH_SEARCH_RIVALS_H

#include "bench/contest.h"

/* Enters "restride", "loop" and "memcpy", and for a conversion "two_calls" in both orders. */
void rivals_enter(struct contest *contest);

#endif
