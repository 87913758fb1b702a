#include "bench/values.h"

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/elements.h"
#include "bench/random.h"
#include "bench/reference.h"

/* A prime, so that no usual stride hides a wrong index. */
enum { PERIOD = 4099 };

void *values_source(restride_type type, size_t size)
{
    const size_t elem_size = element_types[type].size, period = PERIOD * elem_size;
    char *const bytes = (char *)buffer_get(BUFFER_VALUES, size + period);
    uint64_t state = 0;

    for (size_t at = 0; at < period; at += elem_size)
        store_real(type, bytes + at, (double)random_in(&state, 0, 400) / 4);
    for (size_t at = period; at < size; at += period)
        memcpy(bytes + at, bytes, period);
    return bytes;
}

struct scales values_scales(const struct workload *row)
{
    /* With the bias, 100 stays within an i8. */
    static const double choices[] = {0.75, 1.25, 0.5, 1.125, 0.375};
    static restride_transform *transform;
    static double *factors;
    const struct cast *const cast = &row->cast;

    if (cast->scaling == SCALE_NONE)
        return (struct scales){0};

    const int64_t count = cast->scaling == SCALE_ALL ? 1 : row->src.sizes[cast->scaled_dim];
    factors = resize(factors, (size_t)count, 2 * sizeof *factors);

    double *const biases = factors + count;
    for (int64_t i = 0; i < count; i++) {
        factors[i] = choices[(size_t)i % COUNT_OF(choices)];
        biases[i] = REFERENCE_BIAS;
    }
    if (!transform)
        require(restride_transform_create(&transform));
    require(cast->scaling == SCALE_ALL ? restride_transform_set_scale(transform, *factors, *biases)
                                       : restride_transform_set_scales(transform, cast->scaled_dim,
                                                                       count, factors, biases));
    return (struct scales){factors, biases, transform};
}
