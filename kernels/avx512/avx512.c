#define SET avx512
#include "kernels/avx512/vec.h"

#include <cpuid.h>

#include "kernels/avx512/channels.h"
#include "kernels/body/channels.h"
#include "kernels/body/halves.h"
#include "kernels/body/map.h"
#include "kernels/body/move.h"
#include "kernels/body/shuffle.h"
#include "kernels/body/stream.h"
#include "kernels/body/transpose.h"

/* clang-format off */
#define EVEN_BLOCKS(each)                                                                          \
    each(transpose_3b_pixels_square, SQUARE, 3,  16, 16, LOOKED_UP)                                \
    each(transpose_6b_pixels_square, SQUARE, 6,  8,  8,  LOOKED_UP)                                \
    PIXEL_SQUARES(each)
#define BLOCKS(each)                                                                               \
    each(transpose_12b_square,       SQUARE, 12, 4,  4,  PLAIN_CELLS)                              \
    SQUARE_BLOCKS(each) TALL_BLOCKS(each) WIDE_BLOCKS(each)

VECTOR_MOVERS(MOVE_KERNEL)
BLOCKS(TRANSPOSE_KERNELS)
EVEN_BLOCKS(EVEN_KERNEL)
BYTE_CHANNELS(CHANNEL_KERNELS)
WORD_CHANNELS(CHANNEL_KERNELS)
PERMUTERS(SHUFFLE_KERNELS)

static const struct rsd_mover movers[] = {VECTOR_MOVERS(MOVER)};
static const struct rsd_transposer transposers[] = {
    BYTE_CHANNELS(CHANNEL_TRANSPOSERS) WORD_CHANNELS(CHANNEL_TRANSPOSERS) BLOCKS(TRANSPOSER)
    EVEN_BLOCKS(EVEN_TRANSPOSER)};
static const struct rsd_shuffler shufflers[] = {PERMUTERS(SHUFFLER)};
/* clang-format on */

enum { SAVES_MASKS_AND_ZMM = 0xe0 };

const struct rsd_set rsd_set_avx512 = {
    .base = &rsd_set_avx2,
    .needs = {.leaf_7_ebx = bit_AVX512F | bit_AVX512BW | (uint32_t)bit_AVX512VL | bit_AVX512DQ,
              .saved_state = SAVES_MASKS_AND_ZMM},
    .movers = LIST(movers),
    .transposers = LIST(transposers),
    .shufflers = LIST(shufflers),
    .streamer = &streamer,
    .map_bytes = map_bytes_avx512,
    .halves = &rsd_halves_avx512,
};
