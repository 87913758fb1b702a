/* Conversion with AVX-512. */
#include <immintrin.h>

#define VECTOR_BYTES 64
#include "kernels/convert/vectors.h"

static inline __m512i pack_16(u32v first, u32v second)
{
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                    _mm512_packus_epi32((__m512i)first, (__m512i)second));
}

static inline i32v load_u8(const void *in)
{
    return (i32v)_mm512_cvtepu8_epi32(_mm_loadu_si128(in));
}

static inline i32v load_i8(const void *in)
{
    return (i32v)_mm512_cvtepi8_epi32(_mm_loadu_si128(in));
}

static inline i32v load_u16(const void *in)
{
    return (i32v)_mm512_cvtepu16_epi32(_mm256_loadu_si256(in));
}

static inline i32v load_i16(const void *in)
{
    return (i32v)_mm512_cvtepi16_epi32(_mm256_loadu_si256(in));
}

static inline f64v widen_f32(f32h x)
{
    return _mm512_cvtps_pd(x);
}

static inline f64v widen_i32(i32h x)
{
    return _mm512_cvtepi32_pd((__m256i)x);
}

static inline void store_8(void *out, u32v first, u32v second)
{
    _mm256_storeu_si256(out, _mm512_cvtepi16_epi8(pack_16(first, second)));
}

static inline void store_16(void *out, u32v first, u32v second)
{
    _mm512_storeu_si512(out, pack_16(first, second));
}

static inline f32v load_f16(const void *in)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256(in));
}

static inline void store_f16(void *out, f32v x)
{
    _mm256_storeu_si256(out, _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT));
}

static inline bool any_nan(f32v a, f32v b)
{
    return _mm512_cmpunord_ps_mask(a, b);
}

static inline bool any_below(f32v x, float limit)
{
    return _mm512_cmplt_ps_mask(x, splat(limit));
}

static inline f32v at_least(f32v x, float low)
{
    return _mm512_max_ps(splat(low), x);
}

static inline f32v at_most(f32v x, float high)
{
    return _mm512_min_ps(splat(high), x);
}

static inline f32v multiply_add(f32v a, f32v b, f32v c)
{
    return _mm512_fmadd_ps(a, b, c);
}

#define SLEEF_F32(name, accuracy, x) Sleef_finz_##name##f16_##accuracy##avx512f(x)
#define SLEEF_F64(name, accuracy, x) Sleef_finz_##name##d8_##accuracy##avx512f(x)

#define TABLE rsd_convert_avx512
#include "kernels/convert/table.h"
