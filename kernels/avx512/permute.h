/* The shufflers whose windows are whole vectors. With masks they also take a source that is shorter
 * than a window, and skip a destination's gaps. */
#include "kernels/body/shuffle.h"

SHUFFLE_KERNEL(permute, VEC_BYTES, false)
SHUFFLE_KERNEL(permute_masked, VEC_BYTES, true)

#define PERMUTER(kernel, is_masked)                                                                \
    {                                                                                              \
        .run = (kernel), .vector = VEC_BYTES, .lane = VEC_BYTES, .window = VEC_BYTES,              \
        .granule = VEC_PERMUTE_GRANULE, .masked = (is_masked), .window_cost = 6 + (is_masked),     \
        .vector_cost = 2 * VEC_ACCESS_COST + (is_masked)                                           \
    }

static void install_permuters(struct rsd_kernels *kernels)
{
    static const struct rsd_shuffler shufflers[] = {PERMUTER(permute, false),
                                                    PERMUTER(permute_masked, true)};

    rsd_add_shufflers(kernels, shufflers, COUNT_OF(shufflers));
}
