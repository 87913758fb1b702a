#include <arm_neon.h>

#include "kernels/body/lane.h"

typedef uint8x16_t vec;
#define VEC_HAS_LOOKUP
enum { VEC_ACCESS_COST = 2, VEC_ZIP_COST = 2 };

#include "kernels/body/one_lane.h"

/* STNP has no intrinsic. */
INLINE void vec_stream_line(char *to, const vec *line)
{
    __asm__("stnp %q2, %q3, [%1]\n\tstnp %q4, %q5, [%1, #32]"
            : "=m"(*(char(*)[RSD_LINE])to)
            : "r"(to), "w"(line[0]), "w"(line[1]), "w"(line[2]), "w"(line[3]));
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

INLINE vec vec_load_twelves(const char *from)
{
    return (vec)lane_load_piece(lane_load(from, 8), 2, from + 8, 4);
}

INLINE void vec_store_twelves(char *to, vec v)
{
    lane_store_piece(to, (lane)v, 0, 8);
    lane_store_piece(to + 8, (lane)v, 2, 4);
}
