#include "kernels/neon/vec.h"

#include "kernels/body/lane_shufflers.h"
#include "kernels/body/move.h"
#include "kernels/body/stream.h"
#include "kernels/body/transpose.h"

/* Structure loads and stores split and join 2 to 4 channels in one instruction. They are listed as
 * form(channels, bits in a cell, cells in a vector). */
/* clang-format off */
#define STRUCTURES(form)                                                                           \
    form(2, 8, 16) form(3, 8, 16) form(4, 8, 16)                                                   \
    form(2, 16, 8) form(3, 16, 8) form(4, 16, 8)                                                   \
    form(2, 32, 4) form(3, 32, 4) form(4, 32, 4)                                                   \
    form(2, 64, 2) form(3, 64, 2) form(4, 64, 2)
/* clang-format on */

#define STRUCTURE_KERNELS(channels, bits, cells)                                                   \
    INLINE void split_block_##channels##_##bits(struct block b)                                    \
    {                                                                                              \
        const uint##bits##x##cells##x##channels##_t planes =                                       \
            vld##channels##q_u##bits((const void *)(b.src + b.rows[0].src));                       \
        UNROLLED                                                                                   \
        for (int j = 0; j < (channels); j++)                                                       \
            vec_store(b.dst + b.columns[j].dst, (vec)planes.val[j]);                               \
    }                                                                                              \
    INLINE void join_block_##channels##_##bits(struct block b)                                     \
    {                                                                                              \
        uint##bits##x##cells##x##channels##_t planes;                                              \
        UNROLLED                                                                                   \
        for (int i = 0; i < (channels); i++)                                                       \
            planes.val[i] = (uint##bits##x##cells##_t)vec_load(b.src + b.rows[i].src);             \
        vst##channels##q_u##bits((void *)(b.dst + b.columns[0].dst), planes);                      \
    }                                                                                              \
    BLOCK_KERNEL(split_##channels##_##bits, cells, channels, split_block_##channels##_##bits(b))   \
    BLOCK_KERNEL(join_##channels##_##bits, channels, cells, join_block_##channels##_##bits(b))

STRUCTURES(STRUCTURE_KERNELS)

#define STRUCTURE_COST(channels) BLOCK_COST(channels, 1, 0, 0)
#define STRUCTURE_ENTRIES(channels, bits, cells)                                                   \
    {split_##channels##_##bits, (bits) / 8, cells, channels, RSD_PACKED_SRC,                       \
     STRUCTURE_COST(channels)},                                                                    \
        {join_##channels##_##bits, (bits) / 8, channels, cells, RSD_PACKED_DST,                    \
         STRUCTURE_COST(channels)},

void rsd_install_neon(struct rsd_kernels *kernels)
{
    static const struct rsd_transposer structures[] = {STRUCTURES(STRUCTURE_ENTRIES)};

    install_move(kernels);
    install_transposers(kernels);
    rsd_add_transposers(kernels, structures, COUNT_OF(structures));
    install_lane_shufflers(kernels);
    install_stream(kernels);
}
