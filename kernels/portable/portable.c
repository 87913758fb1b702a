#include "kernels/portable/vec.h"

#include "kernels/body/move.h"
#include "kernels/body/transpose.h"

void rsd_install_portable(struct rsd_kernels *kernels)
{
    install_move(kernels);
    install_transposers(kernels);
}
