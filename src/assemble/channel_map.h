/* A take along a short inner dimension turns each pixel into another. To the engine that is a
 * conversion, whose elements are pixels. */
#ifndef RSD_ASSEMBLE_CHANNEL_MAP_H
#define RSD_ASSEMBLE_CHANNEL_MAP_H

#include "src/assemble/request.h"
#include "src/problem/conversion.h"

struct rsd_channel_map {
    struct rsd_conversion conversion;
    rsd_map_function *kernel;
    struct rsd_byte_map bytes;
};

/* For a valid take between tensors that have elements. Returns false unless its pixels are dense
 * and fit a lane. Then `dst` and `src` are the conversion's tensors, over the same `data`. */
bool rsd_find_channel_map(struct rsd_channel_map *map, restride_tensor *dst, restride_tensor *src,
                          const struct rsd_request *request);

#endif
