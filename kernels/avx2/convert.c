#define SET avx2
#include "kernels/avx2/vec.h"

enum { BATCH_BYTES = 2 * VEC_BYTES };

#include "kernels/convert/table.h"

#define WIDEN(from_bits, bits)                                                                     \
    (is_signed ? _mm256_cvtepi##from_bits##_epi##bits(x) : _mm256_cvtepu##from_bits##_epi##bits(x))

INLINE vec vec_load_widened(const char *batch, int index, int from_size, bool is_signed, int size)
{
    const int bytes = VEC_BYTES / size * from_size;
    const char *const from = batch + index * bytes;
    const __m128i x = bytes == 16  ? _mm_loadu_si128((const void *)from)
                      : bytes == 8 ? _mm_loadl_epi64((const void *)from)
                                   : _mm_loadu_si32(from);

    if (from_size == 1)
        return size == 2 ? WIDEN(8, 16) : size == 4 ? WIDEN(8, 32) : WIDEN(8, 64);
    if (from_size == 2)
        return size == 4 ? WIDEN(16, 32) : WIDEN(16, 64);
    return WIDEN(32, 64);
}

INLINE vec vec_min(vec a, vec b, int size)
{
    return size == 1   ? _mm256_min_epi8(a, b)
           : size == 2 ? _mm256_min_epi16(a, b)
                       : _mm256_min_epi32(a, b);
}

INLINE vec vec_max(vec a, vec b, int size)
{
    return size == 1   ? _mm256_max_epi8(a, b)
           : size == 2 ? _mm256_max_epi16(a, b)
                       : _mm256_max_epi32(a, b);
}

INLINE vec vec_choose_by_sign(vec signs, vec negative, vec other)
{
    return _mm256_blendv_epi8(other, negative, signs);
}

INLINE vec vec_change_sign(vec v, int size, bool to_signed)
{
    if (size == 1)
        return to_signed ? _mm256_min_epu8(v, _mm256_set1_epi8(INT8_MAX))
                         : _mm256_max_epi8(v, (vec){0});
    return to_signed ? _mm256_min_epu16(v, _mm256_set1_epi16(INT16_MAX))
                     : _mm256_max_epi16(v, (vec){0});
}

/* Like the pack instructions, it works within each lane. An i64 fits if its high half only extends
 * the sign of its low half. */
INLINE vec pack_i64(vec a, vec b)
{
    enum { EVEN = 0x88, ODD = 0xdd };
    const i32v low = (i32v)_mm256_shuffle_ps((f32v)a, (f32v)b, EVEN);
    const i32v high = (i32v)_mm256_shuffle_ps((f32v)a, (f32v)b, ODD);

    return (vec)_mm256_blendv_ps((f32v)((high < 0) ^ INT32_MAX), (f32v)low,
                                 (f32v)(high == (low < 0)));
}

INLINE vec pack(vec a, vec b, int size, bool is_signed)
{
    if (size == 1)
        return is_signed ? _mm256_packs_epi16(a, b) : _mm256_packus_epi16(a, b);
    if (size == 2)
        return is_signed ? _mm256_packs_epi32(a, b) : _mm256_packus_epi32(a, b);
    return pack_i64(a, b);
}

INLINE vec vec_narrow(const vec *v, int from_size, int size, bool is_signed)
{
    if (from_size == 2 * size)
        return _mm256_permute4x64_epi64(pack(v[0], v[1], size, is_signed), _MM_SHUFFLE(3, 1, 2, 0));

    const vec bytes = pack(pack(v[0], v[1], 2, true), pack(v[2], v[3], 2, true), 1, is_signed);
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

INLINE vec vec_low_words(vec first, vec second)
{
    const f32v words = _mm256_shuffle_ps((f32v)first, (f32v)second, _MM_SHUFFLE(2, 0, 2, 0));

    return _mm256_permute4x64_epi64((vec)words, _MM_SHUFFLE(3, 1, 2, 0));
}

INLINE f32v vec_load_f16(const char *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

INLINE void vec_store_f16(char *to, f32v x)
{
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

INLINE f32v vec_f16_to_f32(vec x, int half)
{
    return _mm256_cvtph_ps((__m128i)vec_lane(x, half));
}

INLINE f64v vec_f32_to_f64(f32v x, int half)
{
    return _mm256_cvtps_pd((__m128)vec_lane((vec)x, half));
}

INLINE f32v vec_f64_to_f32(f64v first, f64v second)
{
    return _mm256_set_m128(_mm256_cvtpd_ps(second), _mm256_cvtpd_ps(first));
}

/* AVX2 converts no i64. */
INLINE f64v vec_i64_to_f64(i64v x)
{
    return to_f64_by_halves((u64v)x, true);
}

INLINE i64v vec_f64_to_i64(f64v x)
{
    const f64v high = x + HIGH_HALF_F64, low = (x - (high - HIGH_HALF_F64)) + WHOLE_F64;
    const i64v rounded = (i64v)(((u64v)high << 32) + (u64v)low - (u64v)splat_f64(WHOLE_F64));
    const f64v is_misfit = _mm256_cmp_pd(magnitude_f64(x), splat_f64(0x1p63), _CMP_NLT_UQ);

    if (__builtin_expect(!_mm256_movemask_pd(is_misfit), 1))
        return rounded;
    return choose_i64((i64v)is_misfit, ((i64v)(x < 0) ^ INT64_MAX) & ~is_nan_f64(x), rounded);
}

INLINE i32v vec_f32_to_i32(f32v x)
{
    return (i32v)_mm256_cvtps_epi32(x);
}

INLINE i32v vec_f64_to_i32(f64v first, f64v second)
{
    return (i32v)_mm256_set_m128i(_mm256_cvtpd_epi32(second), _mm256_cvtpd_epi32(first));
}

INLINE bool vec_any_misfit(const vec *rounded, int count)
{
    vec least = rounded[0];

    /* Four vectors are on their way to bytes. Their first packing halves what there is to check. */
    if (count == 4) {
        least = _mm256_min_epi16(pack(rounded[0], rounded[1], 2, true),
                                 pack(rounded[2], rounded[3], 2, true));
        return _mm256_movemask_epi8((vec)((i16v)least == INT16_MIN));
    }
    UNROLLED
    for (int k = 1; k < count; k++)
        least = _mm256_min_epi32(least, rounded[k]);
    return _mm256_movemask_ps((f32v)((i32v)least == INT32_MIN));
}

INLINE vec vec_truncate(vec x, int size)
{
    return size == 4 ? (vec)_mm256_round_ps((f32v)x, _MM_FROUND_TRUNC)
                     : (vec)_mm256_round_pd((f64v)x, _MM_FROUND_TRUNC);
}

INLINE bool vec_any_nan(f32v a, f32v b)
{
    return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_UNORD_Q));
}

INLINE bool vec_any_set(vec mask)
{
    return _mm256_movemask_epi8(mask);
}

INLINE vec vec_add_products(vec v, vec factors, int size)
{
    return size == 1 ? _mm256_maddubs_epi16(factors, v) : _mm256_madd_epi16(factors, v);
}

INLINE vec vec_order_for_zips(vec v)
{
    return _mm256_permute4x64_epi64(v, _MM_SHUFFLE(3, 1, 2, 0));
}
