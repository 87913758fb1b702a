#define SET neon
#include "kernels/neon/vec.h"

#include "kernels/neon/channels.h"

#include "kernels/body/channels.h"
#include "kernels/body/halves.h"
#include "kernels/body/map.h"
#include "kernels/body/shuffle.h"
#include "kernels/body/stream.h"
#include "kernels/body/transpose.h"

#include "kernels/body/ragged.h"

/* The portable moves and blocks compile to NEON as they are. With 32 registers, lines fit too. */
/* clang-format off */
#define BLOCKS(each) LINE_BLOCKS(each) RUN_BLOCKS(each) SQUARE_BLOCKS(each) PIXEL_BLOCKS(each)
#define CHANNELS(each) BYTE_CHANNELS(each) WORD_CHANNELS(each) EIGHT_CHANNELS(each)
#define SHUFFLERS(each)                                                                            \
    LANE_SHUFFLERS(each)                                                                           \
    each(shuffle_tbl2, EVERY_COUNT, 32, 1, PLAIN, 4)                                               \
    each(shuffle_tbl3, FEW_COUNTS,  48, 1, PLAIN, 7)                                               \
    each(shuffle_tbl4, FEW_COUNTS,  64, 1, PLAIN, 9)

BLOCKS(TRANSPOSE_KERNELS)
PIXEL_SQUARES(EVEN_KERNEL)
CHANNELS(CHANNEL_KERNELS)
RAGGED_CHANNELS(RAGGED_KERNELS)
SHUFFLERS(SHUFFLE_KERNELS)

static const struct rsd_transposer transposers[] = {
    CHANNELS(CHANNEL_TRANSPOSERS) BLOCKS(TRANSPOSER) PIXEL_SQUARES(EVEN_TRANSPOSER)
    RAGGED_CHANNELS(RAGGED_TRANSPOSERS)};
static const struct rsd_shuffler shufflers[] = {SHUFFLERS(SHUFFLER)};
/* clang-format on */

const struct rsd_set rsd_set_neon = {
    .base = &rsd_set_portable,
    .transposers = LIST(transposers),
    .shufflers = LIST(shufflers),
    .streamer = &streamer,
    .map_bytes = map_bytes_neon,
    .halves = &rsd_halves_neon,
};
