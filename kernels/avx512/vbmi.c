/* Built with VBMI, where permutes take single bytes. */
#include "kernels/avx512/vec.h"

#include "kernels/avx512/channels.h"
#include "kernels/avx512/permute.h"

void rsd_install_vbmi(struct rsd_kernels *kernels)
{
    install_channels(kernels);
    install_permuters(kernels);
}
