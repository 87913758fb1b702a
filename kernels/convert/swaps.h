/* Kernels that reverse the bytes of each element. */
#ifndef RSD_KERNELS_CONVERT_SWAPS_H
#define RSD_KERNELS_CONVERT_SWAPS_H

#include "kernels/convert/primitives.h"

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

#endif
