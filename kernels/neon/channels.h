/* Structure loads and stores split and join up to 4 channels in one instruction. */
#include "kernels/body/interleave.h"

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

INLINE void vec_load_channels(vec *v, const char *from, int channels, int cell)
{
    STRUCTURES(LOAD_STRUCTURE)
    if (channels == 8) {
        UNROLLED
        for (ptrdiff_t c = 0; c < 8; c++)
            v[c] = vec_load(from + c * VEC_BYTES);
        transpose_in_lanes(v, 8, RSD_LANE / cell, cell);
    }
}

INLINE void vec_store_channels(char *to, vec *v, int channels, int cell)
{
    STRUCTURES(STORE_STRUCTURE)
    if (channels == 8) {
        transpose_in_lanes(v, 8, 8, cell);
        UNROLLED
        for (ptrdiff_t c = 0; c < 8; c++)
            vec_store(to + c * VEC_BYTES, v[c]);
    }
}
