/* Kernels that only rearrange bits: byte orders, and the halves of bytes. */
#ifndef RSD_KERNELS_CONVERT_BITS_H
#define RSD_KERNELS_CONVERT_BITS_H

#include "kernels/convert/primitives.h"

enum { IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

INLINE vec swap_bytes(vec v, int size)
{
#ifdef VEC_HAS_LOOKUP
    const lane in_order = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

    return vec_lookup(v, vec_repeat_lane(in_order ^ (uint8_t)(size - 1)));
#else
    v = (vec)((u16v)v << 8 | (u16v)v >> 8);
    if (size >= 4)
        v = (vec)((u32v)v << 16 | (u32v)v >> 16);
    return size == 8 ? (vec)((u64v)v << 32 | (u64v)v >> 32) : v;
#endif
}

#define SWAP_2B(v) swap_bytes((vec)(v), 2)
#define SWAP_4B(v) swap_bytes((vec)(v), 4)
#define SWAP_8B(v) swap_bytes((vec)(v), 8)

MAP_KERNEL(swap_2b, u16v, SWAP_2B)
MAP_KERNEL(swap_4b, u32v, SWAP_4B)
MAP_KERNEL(swap_8b, u64v, SWAP_8B)

/* In these two, an element is a pair: one byte when it is packed, and two when it is not. */
CONVERTER(unpack_pairs)
{
    enum { VECTORS = BATCH_BYTES / VEC_BYTES };
    const struct batch batch = {BATCH_BYTES / 2, 2, 1};
    struct cursor at = first_batch(out, in, count, batch);

    if (run_if_ragged(out, in, count, factors, WITH_SUFFIX(unpack_pairs, SET), batch))
        return;
    do {
        UNROLLED
        for (int k = 0; k < VECTORS; k++) {
            const u16v pairs = (u16v)vec_load_widened(at.in, k, 1, false, 2);
            const u16v spread = IS_BIG_ENDIAN ? pairs << 8 | pairs >> 4 : pairs | pairs << 4;
            vec_store(at.out + k * VEC_BYTES, (vec)(spread & 0x0f0f));
        }
    } while (next_batch(&at, batch));
}

static void WITH_SUFFIX(unpack_apart, SET)(char *out, const char *in, int64_t runs, int64_t length)
{
    for (int64_t at = 0; at < runs * length; at += RSD_LANE) {
        const lane_u16 bytes = (lane_u16)lane_load(in + at, RSD_LANE);
        char *const to = out + at + (at & -length);
        lane_store_piece(to, (lane)(bytes & 0x0f0f), 0, RSD_LANE);
        lane_store_piece(to + length, (lane)(bytes >> 4 & 0x0f0f), 0, RSD_LANE);
    }
}

INLINE vec join_halves_of_bytes(const char *in)
{
    const u16v halves = (u16v)vec_load(in) & 0x0f0f;

    return (vec)((IS_BIG_ENDIAN ? halves >> 8 | halves << 4 : halves | halves >> 4) & 0xff);
}

CONVERTER(pack_pairs)
{
    const struct batch batch = {VEC_BYTES, 1, 2};
    struct cursor at = first_batch(out, in, count, batch);

    if (run_if_ragged(out, in, count, factors, WITH_SUFFIX(pack_pairs, SET), batch))
        return;
    do {
        const vec pairs[] = {join_halves_of_bytes(at.in), join_halves_of_bytes(at.in + VEC_BYTES)};
        vec_store(at.out, vec_narrow(pairs, 2, 1, false));
    } while (next_batch(&at, batch));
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
        u16v a = (u16v)vec_load(first + at), b = (u16v)vec_load(second + at);
        CROSS_HALVES(a, b, 0x0f0f);
        vec_store(first + at, (vec)a);
        vec_store(second + at, (vec)b);
    }
    for (; at < count; at++)
        CROSS_HALVES(((uint8_t *)first)[at], ((uint8_t *)second)[at], 0x0f);
}

#endif
