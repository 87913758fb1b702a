/* The shufflers that every instruction set with vec_lookup() has. Include it after its vec.h. */
#include "kernels/body/shuffle.h"

/* Short windows serve a period whose source is shorter than a lane, as a broadcast's is. */
SHUFFLE_KERNEL(shuffle_16, 16, false)
SHUFFLE_KERNEL(shuffle_8, 8, false)
SHUFFLE_KERNEL(shuffle_4, 4, false)
SHUFFLE_KERNEL(shuffle_2, 2, false)
SHUFFLE_KERNEL(shuffle_1, 1, false)

#define LANE_SHUFFLER(kernel, window_size)                                                         \
    {                                                                                              \
        .run = (kernel), .vector = VEC_BYTES, .lane = RSD_LANE, .window = (window_size),           \
        .granule = 1, .window_cost = 3 * VEC_BYTES / RSD_LANE + ((window_size) < RSD_LANE),        \
        .vector_cost = 2 * VEC_ACCESS_COST                                                         \
    }

static void install_lane_shufflers(struct rsd_kernels *kernels)
{
    static const struct rsd_shuffler shufflers[] = {
        LANE_SHUFFLER(shuffle_16, 16), LANE_SHUFFLER(shuffle_8, 8), LANE_SHUFFLER(shuffle_4, 4),
        LANE_SHUFFLER(shuffle_2, 2),   LANE_SHUFFLER(shuffle_1, 1),
    };

    rsd_add_shufflers(kernels, shufflers, COUNT_OF(shufflers));
}
