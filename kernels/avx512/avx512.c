#include "kernels/avx512/vec.h"

#include "kernels/avx512/permute.h"
#include "kernels/body/lane_shufflers.h"
#include "kernels/body/move.h"
#include "kernels/body/stream.h"
#include "kernels/body/transpose.h"

#include "kernels/avx512/channels.h"

void rsd_install_avx512(struct rsd_kernels *kernels)
{
    install_move(kernels);
    install_transposers(kernels);
    install_channels(kernels);
    install_lane_shufflers(kernels);
    install_permuters(kernels);
    install_stream(kernels);
}
