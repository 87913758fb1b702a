#include "kernels/neon/vec.h"

#include "kernels/body/lane_shufflers.h"
#include "kernels/body/move.h"
#include "kernels/body/stream.h"
#include "kernels/body/transpose.h"

#include "kernels/neon/channels.h"

void rsd_install_neon(struct rsd_kernels *kernels)
{
    install_move(kernels);
    install_transposers(kernels);
    install_channels(kernels);
    install_lane_shufflers(kernels);
    install_stream(kernels);
}
