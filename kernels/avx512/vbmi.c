/* Built with VBMI, where the permute takes single bytes. */
#include "kernels/avx512/vec.h"

#include "kernels/avx512/permute.h"

void rsd_install_vbmi(struct rsd_kernels *kernels)
{
    install_permute(kernels);
}
