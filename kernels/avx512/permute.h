/* The shuffler whose windows are whole vectors. Its masks also let it skip a destination's gaps. */
#include "kernels/body/shuffle.h"

SHUFFLE_KERNEL(permute, VEC_BYTES)

static void install_permute(struct rsd_kernels *kernels)
{
    static const struct rsd_shuffler shuffler = {
        .run = permute,
        .vector = VEC_BYTES,
        .lane = VEC_BYTES,
        .window = VEC_BYTES,
        .granule = VEC_PERMUTE_GRANULE,
        .masked = true,
        .window_cost = 7,
        .vector_cost = 2 * VEC_ACCESS_COST,
    };

    rsd_add_shufflers(kernels, &shuffler, 1);
}
