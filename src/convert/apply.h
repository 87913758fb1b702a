/* Takes a run of elements through a chain. `conversion` is the first member of that chain. */
#ifndef RSD_CONVERT_APPLY_H
#define RSD_CONVERT_APPLY_H

#include "src/convert/chain.h"

typedef void rsd_applier(const struct rsd_conversion *conversion, void *out, const void *in,
                         int64_t count, const struct rsd_position *at);

rsd_applier rsd_apply_no_step;
rsd_applier rsd_apply_one_step;
rsd_applier rsd_apply_steps;

#endif
