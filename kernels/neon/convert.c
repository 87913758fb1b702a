#define SET neon
#include "kernels/neon/vec.h"

enum { BATCH_BYTES = 4 * VEC_BYTES };

#include "kernels/convert/table.h"

#define WIDEN(suffix, type)                                                                        \
    (half ? (vec)vmovl_high_##suffix((type)v) : (vec)vmovl_##suffix(vget_low_##suffix((type)v)))

/* One half's integers, at twice their size. */
INLINE vec widen(vec v, int half, int size, bool is_signed)
{
    if (size == 1)
        return is_signed ? WIDEN(s8, int8x16_t) : WIDEN(u8, uint8x16_t);
    if (size == 2)
        return is_signed ? WIDEN(s16, int16x8_t) : WIDEN(u16, uint16x8_t);
    return is_signed ? WIDEN(s32, int32x4_t) : WIDEN(u32, uint32x4_t);
}

/* Neighbours share their load and their first widenings, which the compiler does once. */
INLINE vec vec_load_widened(const char *batch, int index, int from_size, bool is_signed, int size)
{
    const int ratio = size / from_size;
    const int bytes = BATCH_BYTES / ratio < VEC_BYTES ? BATCH_BYTES / ratio : VEC_BYTES;
    vec v = (vec)lane_load(batch + index / ratio * VEC_BYTES, bytes);

    UNROLLED
    for (int shared = ratio / 2; shared > 0; shared /= 2)
        v = widen(v, index / shared % 2, size / 2 / shared, is_signed);
    return v;
}

INLINE vec vec_min(vec a, vec b, int size)
{
    return size == 1   ? (vec)vminq_s8((int8x16_t)a, (int8x16_t)b)
           : size == 2 ? (vec)vminq_s16((int16x8_t)a, (int16x8_t)b)
                       : (vec)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE vec vec_max(vec a, vec b, int size)
{
    return size == 1   ? (vec)vmaxq_s8((int8x16_t)a, (int8x16_t)b)
           : size == 2 ? (vec)vmaxq_s16((int16x8_t)a, (int16x8_t)b)
                       : (vec)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE vec vec_choose_by_sign(vec signs, vec negative, vec other)
{
    return vbslq_u8(vcltzq_s8((int8x16_t)signs), negative, other);
}

INLINE vec vec_change_sign(vec v, int size, bool to_signed)
{
    if (size == 1)
        return to_signed ? vminq_u8(v, vdupq_n_u8(INT8_MAX))
                         : (vec)vmaxq_s8((int8x16_t)v, vdupq_n_s8(0));
    return to_signed ? (vec)vminq_u16((uint16x8_t)v, vdupq_n_u16(INT16_MAX))
                     : (vec)vmaxq_s16((int16x8_t)v, vdupq_n_s16(0));
}

INLINE vec pack(vec a, vec b, int size, bool is_signed)
{
    if (size == 1)
        return is_signed ? (vec)vqmovn_high_s16(vqmovn_s16((int16x8_t)a), (int16x8_t)b)
                         : vqmovun_high_s16(vqmovun_s16((int16x8_t)a), (int16x8_t)b);
    if (size == 2)
        return is_signed ? (vec)vqmovn_high_s32(vqmovn_s32((int32x4_t)a), (int32x4_t)b)
                         : (vec)vqmovun_high_s32(vqmovun_s32((int32x4_t)a), (int32x4_t)b);
    return (vec)vqmovn_high_s64(vqmovn_s64((int64x2_t)a), (int64x2_t)b);
}

INLINE vec vec_narrow(const vec *v, int from_size, int size, bool is_signed)
{
    if (from_size == 2 * size)
        return pack(v[0], v[1], size, is_signed);
    return pack(pack(v[0], v[1], 2, true), pack(v[2], v[3], 2, true), 1, is_signed);
}

INLINE vec vec_low_words(vec first, vec second)
{
    return (vec)vuzp1q_u32((uint32x4_t)first, (uint32x4_t)second);
}

INLINE f32v vec_load_f16(const char *from)
{
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8((const uint8_t *)from)));
}

INLINE void vec_store_f16(char *to, f32v x)
{
    vst1_u8((uint8_t *)to, vreinterpret_u8_f16(vcvt_f16_f32(x)));
}

INLINE f32v vec_f16_to_f32(vec x, int half)
{
    f32v wide =
        half ? vcvt_high_f32_f16((float16x8_t)x) : vcvt_f32_f16(vget_low_f16((float16x8_t)x));

    /* Otherwise GCC drops a round trip to f16, which must quiet a NaN. */
    __asm__("" : "+w"(wide));
    return wide;
}

INLINE f64v vec_f32_to_f64(f32v x, int half)
{
    return half ? vcvt_high_f64_f32(x) : vcvt_f64_f32(vget_low_f32(x));
}

INLINE f32v vec_f64_to_f32(f64v first, f64v second)
{
    return vcvt_high_f32_f64(vcvt_f32_f64(first), second);
}

INLINE f64v vec_i64_to_f64(i64v x)
{
    return vcvtq_f64_s64(x);
}

/* FCVTNS saturates, and gives 0 for a NaN, so nothing is left to mend. */
INLINE i64v vec_f64_to_i64(f64v x)
{
    return vcvtnq_s64_f64(x);
}

INLINE i32v vec_f32_to_i32(f32v x)
{
    return vcvtnq_s32_f32(x);
}

INLINE i32v vec_f64_to_i32(f64v first, f64v second)
{
    return (i32v)pack((vec)vec_f64_to_i64(first), (vec)vec_f64_to_i64(second), 4, true);
}

INLINE bool vec_any_misfit(const vec *rounded, int count)
{
    (void)rounded, (void)count;
    return false;
}

INLINE vec vec_truncate(vec x, int size)
{
    return size == 4 ? (vec)vrndq_f32((f32v)x) : (vec)vrndq_f64((f64v)x);
}

INLINE bool vec_any_nan(f32v a, f32v b)
{
    return vmaxvq_u32((uint32x4_t)is_nan(vmaxq_f32(a, b)));
}

INLINE bool vec_any_set(vec mask)
{
    return vmaxvq_u32((uint32x4_t)mask);
}

INLINE vec vec_add_products(vec v, vec factors, int size)
{
    const uint16x8_t words = (uint16x8_t)v, word_factors = (uint16x8_t)factors;

    if (size == 1)
        return (vec)vpaddq_u16(vmull_u8(vget_low_u8(v), vget_low_u8(factors)),
                               vmull_high_u8(v, factors));
    return (vec)vpaddq_u32(vmull_u16(vget_low_u16(words), vget_low_u16(word_factors)),
                           vmull_high_u16(words, word_factors));
}

INLINE vec vec_order_for_zips(vec v)
{
    return v;
}
