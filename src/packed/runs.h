/* Moves elements between packed memory, at any offsets, and a buffer with whole bytes for each. */
#ifndef RSD_PACKED_RUNS_H
#define RSD_PACKED_RUNS_H

#include "kernels/convert/one_field.h"
#include "src/problem/nest.h"

/* What a packed side holds. */
struct rsd_packing {
    const struct rsd_half_kernels *halves;
    rsd_field_kernel *move_fields; /* NULL for 4-bit elements, whose side counts halves, not bits */
    struct rsd_field field;
    int size; /* of an element in the buffer */
};

/* Reads the source of `box` in its own order, and makes that side of `box` describe the buffer. */
void rsd_unpack_box(char *buffer, const char *data, struct rsd_nest *box,
                    const struct rsd_packing *packing);

/* Writes the destination of `box`, in the order of its axes. Its source describes the buffer.
 * Each run of fields starts a byte, and shares none with another. */
void rsd_pack_box(char *data, const char *buffer, const struct rsd_nest *box,
                  const struct rsd_packing *packing);

#endif
