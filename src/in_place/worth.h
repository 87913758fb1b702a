/* How much memory the methods in place may take, and from what size they are worth it. */
#ifndef RSD_IN_PLACE_WORTH_H
#define RSD_IN_PLACE_WORTH_H

#include "src/base/arithmetic.h"
#include "src/base/tuning.h"

enum { RSD_SCRATCH_SHARE = 25 }; /* scratch is at least this many times smaller than the tensor */

/* A smaller temporary stays in L2, and is faster than one pass in place. */
static inline bool rsd_is_worth_one_pass(int64_t bytes, const struct rsd_tuning *tuning)
{
    return bytes >= tuning->thread_share;
}

static inline bool rsd_is_worth_several_passes(int64_t bytes, const struct rsd_tuning *tuning)
{
    return bytes >= rsd_min(8 * tuning->thread_share, 8 << 20);
}

#endif
