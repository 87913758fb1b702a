/* AVX-512 with VBMI, whose permutes take single bytes. */
#define SET vbmi
#define VEC_PERMUTE_GRANULE 1
#include "kernels/avx512/vec.h"

#include <cpuid.h>

#include "kernels/avx512/channels.h"
#include "kernels/body/channels.h"
#include "kernels/body/shuffle.h"

BYTE_CHANNELS(CHANNEL_KERNELS)
PERMUTERS(SHUFFLE_KERNELS)

static const struct rsd_transposer transposers[] = {BYTE_CHANNELS(CHANNEL_TRANSPOSERS)};
static const struct rsd_shuffler shufflers[] = {PERMUTERS(SHUFFLER)};

const struct rsd_set rsd_set_vbmi = {
    .base = &rsd_set_avx512,
    .needs = {.leaf_7_ecx = bit_AVX512VBMI},
    .transposers = LIST(transposers),
    .shufflers = LIST(shufflers),
    .halves = &rsd_halves_avx512,
};
