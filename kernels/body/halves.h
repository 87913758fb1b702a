/* The halves of bytes. Include it after vec_load_channels() and vec_store_channels(). */
#include "kernels/body/grid.h"

/* x86 cannot shift single bytes, so these are shifted, and masked. */
typedef uint16_t two_bytes __attribute__((vector_size(VEC_BYTES)));

INLINE void unpack_vector(char *out, const char *in, int64_t at)
{
    const two_bytes pairs = (two_bytes)vec_load(in + at);
    vec halves[] = {(vec)(pairs & 0x0f0f), (vec)(pairs >> 4 & 0x0f0f)};

    vec_store_channels(out + 2 * at, halves, 2, 1);
}

static void WITH_SUFFIX(unpack_pairs, SET)(char *out, const char *in, int64_t pairs)
{
    if (pairs >= VEC_BYTES) {
        for (int64_t at = 0; at < pairs - VEC_BYTES; at += VEC_BYTES)
            unpack_vector(out, in, at);
        unpack_vector(out, in, pairs - VEC_BYTES);
    } else if (VEC_BYTES > RSD_LANE && pairs >= RSD_LANE) {
        rsd_halves_portable.unpack_pairs(out, in, pairs);
    } else {
        for (int64_t k = 0; k < pairs; k++) {
            out[2 * k] = (char)(in[k] & 0x0f);
            out[2 * k + 1] = (char)(in[k] >> 4 & 0x0f);
        }
    }
}

INLINE void pack_vector(char *out, const char *in, int64_t at)
{
    vec halves[2];

    vec_load_channels(halves, in + 2 * at, 2, 1);
    vec_store(out + at,
              (vec)(((two_bytes)halves[0] & 0x0f0f) | ((two_bytes)halves[1] & 0x0f0f) << 4));
}

static void WITH_SUFFIX(pack_pairs, SET)(char *out, const char *in, int64_t pairs)
{
    if (pairs >= VEC_BYTES) {
        for (int64_t at = 0; at < pairs - VEC_BYTES; at += VEC_BYTES)
            pack_vector(out, in, at);
        pack_vector(out, in, pairs - VEC_BYTES);
    } else if (VEC_BYTES > RSD_LANE && pairs >= RSD_LANE) {
        rsd_halves_portable.pack_pairs(out, in, pairs);
    } else {
        for (int64_t k = 0; k < pairs; k++)
            out[k] = (char)((in[2 * k] & 0x0f) | (in[2 * k + 1] & 0x0f) << 4);
    }
}

static void WITH_SUFFIX(unpack_apart, SET)(char *out, const char *in, int64_t runs, int64_t length)
{
    for (int64_t at = 0; at < runs * length; at += RSD_LANE) {
        const lane bytes = lane_load(in + at, RSD_LANE);
        char *const to = out + at + (at & -length);
        lane_store_piece(to, bytes & 0x0f, 0, RSD_LANE);
        lane_store_piece(to + length, bytes >> 4, 0, RSD_LANE);
    }
}

/* `first` and `second` are vectors or bytes. */
#define CROSS_HALVES(first, second, low_halves)                                                    \
    do {                                                                                           \
        const __typeof__(first) differences = ((first) >> 4 ^ (second)) & (low_halves);            \
        (first) ^= (__typeof__(first))(differences << 4);                                          \
        (second) ^= differences;                                                                   \
    } while (0)

static void WITH_SUFFIX(cross_halves, SET)(char *first, char *second, int64_t count)
{
    int64_t at = 0;

    for (; at + VEC_BYTES <= count; at += VEC_BYTES) {
        two_bytes a = (two_bytes)vec_load(first + at), b = (two_bytes)vec_load(second + at);
        CROSS_HALVES(a, b, 0x0f0f);
        vec_store(first + at, (vec)a);
        vec_store(second + at, (vec)b);
    }
    for (; at < count; at++)
        CROSS_HALVES(((uint8_t *)first)[at], ((uint8_t *)second)[at], 0x0f);
}

const struct rsd_half_kernels WITH_SUFFIX(rsd_halves, SET) = {
    WITH_SUFFIX(unpack_pairs, SET), WITH_SUFFIX(pack_pairs, SET), WITH_SUFFIX(unpack_apart, SET),
    WITH_SUFFIX(cross_halves, SET)};
