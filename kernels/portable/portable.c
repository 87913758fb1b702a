/* The kernels that every build has. Those for small cells serve the other sets too. */
#define SET portable
#include "kernels/portable/vec.h"

#include "kernels/portable/channels.h"

#include "kernels/body/halves.h"
#include "kernels/body/map.h"
#include "kernels/body/move.h"
#include "kernels/body/transpose.h"

/* clang-format off */
#define MOVERS(each)                                                                               \
    each(move_1b,       1, 1,  1, ONE_PIECE)                                                       \
    each(move_2b,       2, 2,  2, ONE_PIECE)                                                       \
    each(move_4b,       4, 4,  4, ONE_PIECE)                                                       \
    each(move_8b,       8, 8,  8, ONE_PIECE)                                                       \
    each(scatter_1b,    1, 1,  1, PART_OF_WORD)                                                    \
    each(move_2_to_4b,  2, 4,  2, TWO_PIECES)                                                      \
    each(move_4_to_8b,  4, 8,  4, TWO_PIECES)                                                      \
    each(move_8_to_16b, 8, 16, 8, TWO_PIECES)                                                      \
    VECTOR_MOVERS(each)
#define BLOCKS(each) NARROW_BLOCKS(each) TALL_BLOCKS(each)
/* clang-format on */

MOVERS(MOVE_KERNEL)
KERNEL(move_by_memcpy, move, 0, LIBRARY_CALL)
BLOCKS(TRANSPOSE_KERNELS)

static const struct rsd_mover movers[] = {
    /* It takes every cell, so some mover always does. The C library has the widest vectors. */
    {.kernel = NAMED(move_by_memcpy),
     .least_cell = 1,
     .most_cell = INT64_MAX,
     .piece = 32,
     .cell_cost = 64,
     .piece_cost = 5},
    MOVERS(MOVER)};
static const struct rsd_transposer transposers[] = {BLOCKS(TRANSPOSER)};

const struct rsd_set rsd_set_portable = {
    .movers = LIST(movers),
    .transposers = LIST(transposers),
    .map_bytes = map_bytes_portable,
    .halves = &rsd_halves_portable,
};
