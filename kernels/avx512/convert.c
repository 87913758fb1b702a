#define SET avx512
#include "kernels/avx512/vec.h"

enum { BATCH_BYTES = VEC_BYTES };

#include "kernels/convert/table.h"

#define WIDEN(from_bits, bits, load)                                                               \
    (is_signed ? _mm512_cvtepi##from_bits##_epi##bits(load((const void *)from))                    \
               : _mm512_cvtepu##from_bits##_epi##bits(load((const void *)from)))

INLINE vec vec_load_widened(const char *batch, int index, int from_size, bool is_signed, int size)
{
    const char *const from = batch + index * VEC_BYTES / size * from_size;

    if (from_size == 1)
        return size == 2   ? WIDEN(8, 16, _mm256_loadu_si256)
               : size == 4 ? WIDEN(8, 32, _mm_loadu_si128)
                           : WIDEN(8, 64, _mm_loadl_epi64);
    if (from_size == 2)
        return size == 4 ? WIDEN(16, 32, _mm256_loadu_si256) : WIDEN(16, 64, _mm_loadu_si128);
    return WIDEN(32, 64, _mm256_loadu_si256);
}

INLINE vec vec_min(vec a, vec b, int size)
{
    return size == 1   ? _mm512_min_epi8(a, b)
           : size == 2 ? _mm512_min_epi16(a, b)
                       : _mm512_min_epi32(a, b);
}

INLINE vec vec_max(vec a, vec b, int size)
{
    return size == 1   ? _mm512_max_epi8(a, b)
           : size == 2 ? _mm512_max_epi16(a, b)
                       : _mm512_max_epi32(a, b);
}

INLINE vec vec_choose_by_sign(vec signs, vec negative, vec other)
{
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(signs), other, negative);
}

INLINE vec vec_change_sign(vec v, int size, bool to_signed)
{
    if (size == 1)
        return to_signed ? _mm512_min_epu8(v, _mm512_set1_epi8(INT8_MAX))
                         : _mm512_max_epi8(v, (vec){0});
    return to_signed ? _mm512_min_epu16(v, _mm512_set1_epi16(INT16_MAX))
                     : _mm512_max_epi16(v, (vec){0});
}

INLINE vec join_halves(__m256i first, __m256i second)
{
    return _mm512_inserti64x4(_mm512_castsi256_si512(first), second, 1);
}

/* It works within each lane. */
INLINE vec pack(vec a, vec b, int size, bool is_signed)
{
    if (size == 1)
        return is_signed ? _mm512_packs_epi16(a, b) : _mm512_packus_epi16(a, b);
    return is_signed ? _mm512_packs_epi32(a, b) : _mm512_packus_epi32(a, b);
}

INLINE vec vec_narrow(const vec *v, int from_size, int size, bool is_signed)
{
    if (from_size == 8)
        return join_halves(_mm512_cvtsepi64_epi32(v[0]), _mm512_cvtsepi64_epi32(v[1]));
    if (from_size == 2 * size)
        return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                        pack(v[0], v[1], size, is_signed));

    const vec bytes = pack(pack(v[0], v[1], 2, true), pack(v[2], v[3], 2, true), 1, is_signed);
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
}

INLINE vec vec_low_words(vec first, vec second)
{
    return _mm512_permutex2var_epi32(
        first, _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30),
        second);
}

INLINE f32v vec_load_f16(const char *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

INLINE void vec_store_f16(char *to, f32v x)
{
    _mm256_storeu_si256((void *)to, _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT));
}

INLINE f32v vec_f16_to_f32(vec x, int half)
{
    return _mm512_cvtph_ps(half ? _mm512_extracti64x4_epi64(x, 1) : _mm512_castsi512_si256(x));
}

INLINE f64v vec_f32_to_f64(f32v x, int half)
{
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(x, 1) : _mm512_castps512_ps256(x));
}

INLINE f32v vec_f64_to_f32(f64v first, f64v second)
{
    return (f32v)join_halves((__m256i)_mm512_cvtpd_ps(first), (__m256i)_mm512_cvtpd_ps(second));
}

INLINE f64v vec_i64_to_f64(i64v x)
{
    return _mm512_cvtepi64_pd((vec)x);
}

/* The instruction gives INT64_MIN for all that does not fit. */
INLINE i64v vec_f64_to_i64(f64v x)
{
    const vec rounded = _mm512_maskz_cvtpd_epi64(_mm512_cmpord_pd_mask(x, x), x);

    return (i64v)_mm512_mask_mov_epi64(rounded, _mm512_cmple_pd_mask(splat_f64(0x1p63), x),
                                       _mm512_set1_epi64(INT64_MAX));
}

INLINE i32v vec_f32_to_i32(f32v x)
{
    return (i32v)_mm512_cvtps_epi32(x);
}

INLINE i32v vec_f64_to_i32(f64v first, f64v second)
{
    return (i32v)join_halves(_mm512_cvtpd_epi32(first), _mm512_cvtpd_epi32(second));
}

INLINE bool vec_any_misfit(const vec *rounded, int count)
{
    vec least = rounded[0];

    UNROLLED
    for (int k = 1; k < count; k++)
        least = _mm512_min_epi32(least, rounded[k]);
    return _mm512_cmpeq_epi32_mask(least, _mm512_set1_epi32(INT32_MIN));
}

INLINE vec vec_truncate(vec x, int size)
{
    return size == 4 ? (vec)_mm512_roundscale_ps((f32v)x, _MM_FROUND_TRUNC)
                     : (vec)_mm512_roundscale_pd((f64v)x, _MM_FROUND_TRUNC);
}

INLINE bool vec_any_nan(f32v a, f32v b)
{
    return _mm512_cmpunord_ps_mask(a, b);
}

INLINE bool vec_any_set(vec mask)
{
    return _mm512_movepi8_mask(mask);
}

INLINE vec vec_add_products(vec v, vec factors, int size)
{
    return size == 1 ? _mm512_maddubs_epi16(factors, v) : _mm512_madd_epi16(factors, v);
}

INLINE vec vec_order_for_zips(vec v)
{
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), v);
}
