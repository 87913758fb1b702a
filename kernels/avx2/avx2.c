#include "kernels/avx2/vec.h"

#include "kernels/body/lane_shufflers.h"
#include "kernels/body/move.h"
#include "kernels/body/stream.h"
#include "kernels/body/transpose.h"

#include "kernels/avx2/channels.h"

void rsd_install_avx2(struct rsd_kernels *kernels)
{
    install_move(kernels);
    install_transposers(kernels);
    install_channels(kernels);
    install_lane_shufflers(kernels);
    install_stream(kernels);
}
