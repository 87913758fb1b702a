/* What a user could write instead of one call of ours. */
#ifndef BENCH_RIVALS_H
#define BENCH_RIVALS_H

#include "bench/job.h"

/* These two are only shown, as "loop" and "memcpy". */
void rivals_enter_loop(struct contest *contest, const struct job *job);
void rivals_enter_memcpy(struct contest *contest, const struct job *job);

/* A copy and a conversion, in both orders. */
void rivals_enter_two_calls(struct contest *contest, const struct job *job, const char *name,
                            enum role role);

#endif
