#include <arm_neon.h>

#include "kernels/body/lane.h"

typedef uint8x16_t vec;
#define VEC_STREAM_BYTES 32
#define VEC_PERMUTE_GRANULE 1
#define VEC_HAS_LOOKUP
enum { VEC_REGISTERS = 32, VEC_ACCESS_COST = 2, VEC_ZIP_COST = 2 };

#include "kernels/body/one_lane.h"

/* STNP has no intrinsic. */
INLINE void vec_stream(char *to, const vec *v)
{
    __asm__("stnp %q2, %q3, [%1]"
            : "=m"(*(char(*)[VEC_STREAM_BYTES])to)
            : "r"(to), "w"(v[0]), "w"(v[1]));
}

/* STNP is ordered like any other store. */
INLINE void vec_stream_fence(void)
{
}

INLINE vec vec_zip_low(vec a, vec b, int cell)
{
    return cell == 1   ? vzip1q_u8(a, b)
           : cell == 2 ? (vec)vzip1q_u16((uint16x8_t)a, (uint16x8_t)b)
           : cell == 4 ? (vec)vzip1q_u32((uint32x4_t)a, (uint32x4_t)b)
                       : (vec)vzip1q_u64((uint64x2_t)a, (uint64x2_t)b);
}

INLINE vec vec_zip_high(vec a, vec b, int cell)
{
    return cell == 1   ? vzip2q_u8(a, b)
           : cell == 2 ? (vec)vzip2q_u16((uint16x8_t)a, (uint16x8_t)b)
           : cell == 4 ? (vec)vzip2q_u32((uint32x4_t)a, (uint32x4_t)b)
                       : (vec)vzip2q_u64((uint64x2_t)a, (uint64x2_t)b);
}

INLINE vec vec_lookup(vec table, vec indices)
{
    return vqtbl1q_u8(table, indices);
}

/* A lookup in 2 to 4 registers. It gives 0 for RSD_NO_BYTE. */
INLINE vec vec_permute(vec into, bool is_first, const char *from, int size, const uint64_t *loaded,
                       vec indices)
{
    const uint8_t *const table = (const uint8_t *)from;
    const vec picked = size == 32   ? vqtbl2q_u8(vld1q_u8_x2(table), indices)
                       : size == 48 ? vqtbl3q_u8(vld1q_u8_x3(table), indices)
                                    : vqtbl4q_u8(vld1q_u8_x4(table), indices);

    (void)loaded;
    return is_first ? picked : into | picked;
}

INLINE void vec_store_twelves(char *to, vec v)
{
    lane_store_piece(to, (lane)v, 0, 8);
    lane_store_piece(to + 8, (lane)v, 2, 4);
}
