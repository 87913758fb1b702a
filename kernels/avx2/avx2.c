#define SET avx2
#define HAS_OWN_BLOCK
#include "kernels/avx2/vec.h"

#include <cpuid.h>

#include "kernels/avx2/channels.h"
#include "kernels/body/channels.h"
#include "kernels/body/map.h"
#include "kernels/body/move.h"
#include "kernels/body/shuffle.h"
#include "kernels/body/stream.h"
#include "kernels/body/transpose.h"

#include "kernels/body/ragged.h"

/* Cells of 3 and 6 bytes, as two tall blocks of 12 bytes a row. The second is loaded from 4 bytes
 * before it, so that neither reads past the row's 24. */
INLINE void own_block(struct block b, int cell)
{
    const int side = RSD_LANE / PADDED(cell);

    UNROLLED
    for (int half = 0; half < 2; half++) {
        const vec padding = vec_repeat_lane(padding_indices(cell) + (uint8_t)(4 * half));
        struct starts upper = b.rows, lower = starts_from(b.rows, side);
        vec v[4];
        UNROLLED
        for (int i = 0; i < side; i++) {
            const lane lanes[] = {lane_load(start_of(&upper, i) + 8L * half, RSD_LANE),
                                  lane_load(start_of(&lower, i) + 8L * half, RSD_LANE)};
            v[i] = vec_lookup(vec_from_lanes(lanes), padding);
        }
        transpose_in_lanes(v, side, side, PADDED(cell));
        UNROLLED
        for (int j = 0; j < side; j++)
            store_cells(start_of(&b.columns, half * side + j), v[j], cell);
    }
}

/* clang-format off */
#define BLOCKS(each)                                                                               \
    LINE_BLOCKS(each) TALL_BLOCKS(each) WIDE_BLOCKS(each) NARROW_BLOCKS(each)                      \
    BAND_BLOCKS(each)                                                                              \
    each(transpose_3b, OWN, 3, 8, 8)                                                               \
    each(transpose_6b, OWN, 6, 4, 4)
#define CHANNELS(each) BYTE_CHANNELS(each) WORD_CHANNELS(each) EIGHT_CHANNELS(each)
#define SHUFFLERS(each) LANE_SHUFFLERS(each) each(shuffle_vpermd, EVERY_COUNT, 32, 4, PLAIN, 7)

VECTOR_MOVERS(MOVE_KERNEL)
BLOCKS(TRANSPOSE_KERNELS)
CHANNELS(CHANNEL_KERNELS)
RAGGED_CHANNELS(RAGGED_KERNELS)
SHUFFLERS(SHUFFLE_KERNELS)

static const struct rsd_mover movers[] = {VECTOR_MOVERS(MOVER)};
static const struct rsd_transposer transposers[] = {
    CHANNELS(CHANNEL_TRANSPOSERS) BLOCKS(TRANSPOSER) RAGGED_CHANNELS(RAGGED_TRANSPOSERS)};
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
    .converters = &rsd_converters_avx2,
};
