#define SET avx2
#include "kernels/avx2/vec.h"

#include <cpuid.h>

#include "kernels/avx2/channels.h"
#include "kernels/body/channels.h"
#include "kernels/body/halves.h"
#include "kernels/body/map.h"
#include "kernels/body/move.h"
#include "kernels/body/shuffle.h"
#include "kernels/body/stream.h"
#include "kernels/body/transpose.h"

#include "kernels/body/ragged.h"

/* clang-format off */
#define BLOCKS(each)                                                                               \
    LINE_BLOCKS(each) TALL_BLOCKS(each) WIDE_BLOCKS(each) NARROW_BLOCKS(each)                      \
    RUN_BLOCKS(each) BAND_BLOCKS(each) SQUARE_BLOCKS(each) PIXEL_BLOCKS(each)
#define CHANNELS(each) BYTE_CHANNELS(each) WORD_CHANNELS(each) EIGHT_CHANNELS(each)
#define SHUFFLERS(each) LANE_SHUFFLERS(each) each(shuffle_vpermd, EVERY_COUNT, 32, 4, PLAIN, 7)

VECTOR_MOVERS(MOVE_KERNEL)
BLOCKS(TRANSPOSE_KERNELS)
PIXEL_SQUARES(EVEN_KERNEL)
CHANNELS(CHANNEL_KERNELS)
RAGGED_CHANNELS(RAGGED_KERNELS)
SHUFFLERS(SHUFFLE_KERNELS)

static const struct rsd_mover movers[] = {VECTOR_MOVERS(MOVER)};
static const struct rsd_transposer transposers[] = {
    CHANNELS(CHANNEL_TRANSPOSERS) BLOCKS(TRANSPOSER) PIXEL_SQUARES(EVEN_TRANSPOSER)
    RAGGED_CHANNELS(RAGGED_TRANSPOSERS)};
static const struct rsd_shuffler shufflers[] = {SHUFFLERS(SHUFFLER)};
/* clang-format on */

enum { SAVES_XMM_AND_YMM = 0x06 };

const struct rsd_set rsd_set_avx2 = {
    .base = &rsd_set_portable,
    .needs = {.leaf_1_ecx = bit_AVX | bit_FMA | bit_F16C,
              .leaf_7_ebx = bit_AVX2,
              .saved_state = SAVES_XMM_AND_YMM},
    .movers = LIST(movers),
    .transposers = LIST(transposers),
    .shufflers = LIST(shufflers),
    .streamer = &streamer,
    .map_bytes = map_bytes_avx2,
    .halves = &rsd_halves_avx2,
};
