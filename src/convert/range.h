/* The range of each block of a tensor. */
#ifndef RSD_CONVERT_RANGE_H
#define RSD_CONVERT_RANGE_H

#include <restride/restride.h>

enum { RSD_LEAST, RSD_GREATEST, RSD_BOUNDS };

/* The arguments are those of restride_block_range(). They are valid, and have elements. */
void rsd_find_ranges(const restride_tensor *const bounds[RSD_BOUNDS], const restride_tensor *src,
                     restride_type type, const int64_t *blocks, const restride_options *options);

#endif
