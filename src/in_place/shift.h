/* Both sides are in one order, and one keeps ahead of the other. So the copy can start at an end.
 */
#ifndef RSD_IN_PLACE_SHIFT_H
#define RSD_IN_PLACE_SHIFT_H

#include "src/base/options.h"
#include "src/problem/conversion.h"
#include "src/problem/nest.h"

struct rsd_shift {
    const struct rsd_nest *nest;             /* sorted, and ascending in the destination */
    const struct rsd_conversion *conversion; /* or NULL */
    const struct rsd_position *start;        /* for a conversion */
    bool goes_backwards;
};

/* Sets `goes_backwards`, for a destination whose base is `apart` bytes after the source's. Returns
 * false if either way could overwrite what is still to be read. */
bool rsd_find_direction(struct rsd_shift *shift, int64_t apart);

int64_t rsd_shift_scratch(const restride_options *options);
void rsd_shift(char *dst, const char *src, const struct rsd_shift *shift, char *scratch,
               const restride_options *options);

#endif
