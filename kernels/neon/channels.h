/* Structure loads and stores split and join channels in one instruction. */

#define CHANNEL_CELLS(each) each(1) each(2) each(4) each(8)

#define LOAD_STRUCTURE(count, bits, cells)                                                         \
    if (channels == (count) && 8 * cell == (bits)) {                                               \
        const uint##bits##x##cells##x##count##_t planes =                                          \
            vld##count##q_u##bits((const void *)from);                                             \
        UNROLLED                                                                                   \
        for (int c = 0; c < (count); c++)                                                          \
            v[c] = (vec)planes.val[c];                                                             \
    }

#define STORE_STRUCTURE(count, bits, cells)                                                        \
    if (channels == (count) && 8 * cell == (bits)) {                                               \
        uint##bits##x##cells##x##count##_t planes;                                                 \
        UNROLLED                                                                                   \
        for (int c = 0; c < (count); c++)                                                          \
            planes.val[c] = (uint##bits##x##cells##_t)v[c];                                        \
        vst##count##q_u##bits((void *)to, planes);                                                 \
    }

/* clang-format off */
#define STRUCTURES(each)                                                                           \
    each(2, 8, 16) each(2, 16, 8) each(2, 32, 4) each(2, 64, 2)                                    \
    each(3, 8, 16) each(3, 16, 8) each(3, 32, 4) each(3, 64, 2)                                    \
    each(4, 8, 16) each(4, 16, 8) each(4, 32, 4) each(4, 64, 2)
/* clang-format on */

INLINE void vec_load_channels(vec *v, const char *from, int channels,
                              int cell){STRUCTURES(LOAD_STRUCTURE)}

INLINE void vec_store_channels(char *to, const vec *v, int channels, int cell)
{
    STRUCTURES(STORE_STRUCTURE)
}

#include "kernels/body/channels.h"
