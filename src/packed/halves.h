/* Moves 4-bit elements between packed memory, at any offsets, and a buffer with a byte for each. */
#ifndef RSD_PACKED_HALVES_H
#define RSD_PACKED_HALVES_H

#include "kernels/convert/kernels.h"
#include "src/problem/nest.h"

/* Reads the source of `box` in its own order, and makes that side of `box` describe the buffer. */
void rsd_unpack_box(char *buffer, const char *data, struct rsd_nest *box,
                    const struct rsd_converters *kernels);

/* Writes the destination of `box`, in the order of its axes. Its source describes the buffer. */
void rsd_pack_box(char *data, const char *buffer, const struct rsd_nest *box,
                  const struct rsd_converters *kernels);

#endif
