/* All that the engine knows of a conversion: it turns runs of elements into the destination's type.
 * Nothing on the copy path refers to one by name, so a static program that only copies needs no
 * SLEEF. */
#ifndef RSD_PROBLEM_CONVERSION_H
#define RSD_PROBLEM_CONVERSION_H

#include <stdbool.h>

#include "kernels/convert/one_field.h"
#include "src/problem/nest.h"

/* Element j of a run has index (index + step * ((phase + j) / repeat)) mod extent on the
 * conversion's dimension. `step` is 1 or -1. */
struct rsd_position {
    int64_t index, phase, repeat;
    int step;
};

/* As a `dim`: an index counts all elements, in the destination's order. */
enum { RSD_EVERY_DIM = RESTRIDE_MAX_RANK };

struct rsd_conversion {
    size_t dst_size, src_size; /* of one element: at most 16 */
    int dim;                   /* the dimension that positions follow, or -1 */
    int64_t extent;            /* the size that it must have */
    /* `out` and `in` have any alignment, and may be equal. It needs the default float modes. */
    void (*apply)(const struct rsd_conversion *conversion, void *out, const void *in, int64_t count,
                  const struct rsd_position *at);
    /* For each side, whether its type has 4 bits. `apply` sees a byte for each such element. */
    bool is_packed[2];
    /* One side at most has fields, and the other's have 0 bits. `apply` sees their integers. */
    struct rsd_field fields[2];
    rsd_field_kernel *move_fields; /* unpacks those of a source, or packs those of a destination */
    bool keeps_bits;               /* `apply` only copies */
};

static inline bool rsd_has_fields(const struct rsd_conversion *conversion, enum rsd_side side)
{
    return conversion && conversion->fields[side].bits > 0;
}

static inline bool rsd_has_any_fields(const struct rsd_conversion *conversion)
{
    return rsd_has_fields(conversion, RSD_SRC) || rsd_has_fields(conversion, RSD_DST);
}

#endif
