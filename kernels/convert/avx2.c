/* Conversion with AVX2, FMA and F16C. */
#include <immintrin.h>

#define VECTOR_BYTES 32
#include "kernels/convert/vectors.h"

static inline __m256i pack_16(u32v first, u32v second)
{
    return _mm256_permute4x64_epi64(_mm256_packus_epi32((__m256i)first, (__m256i)second), 0xd8);
}

static inline i32v load_u8(const void *in)
{
    return (i32v)_mm256_cvtepu8_epi32(_mm_loadl_epi64(in));
}

static inline i32v load_i8(const void *in)
{
    return (i32v)_mm256_cvtepi8_epi32(_mm_loadl_epi64(in));
}

static inline i32v load_u16(const void *in)
{
    return (i32v)_mm256_cvtepu16_epi32(_mm_loadu_si128(in));
}

static inline i32v load_i16(const void *in)
{
    return (i32v)_mm256_cvtepi16_epi32(_mm_loadu_si128(in));
}

static inline f64v widen_f32(f32h x)
{
    return _mm256_cvtps_pd(x);
}

static inline f64v widen_i32(i32h x)
{
    return _mm256_cvtepi32_pd((__m128i)x);
}

static inline void store_8(void *out, u32v first, u32v second)
{
    const __m256i words = pack_16(first, second);
    _mm_storeu_si128(
        out, _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1)));
}

static inline void store_16(void *out, u32v first, u32v second)
{
    _mm256_storeu_si256(out, pack_16(first, second));
}

static inline f32v load_f16(const void *in)
{
    return _mm256_cvtph_ps(_mm_loadu_si128(in));
}

static inline void store_f16(void *out, f32v x)
{
    _mm_storeu_si128(out, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

static inline bool any_nan(f32v a, f32v b)
{
    return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_UNORD_Q));
}

static inline bool any_below(f32v x, float limit)
{
    return _mm256_movemask_ps((__m256)(x < limit));
}

static inline f32v at_least(f32v x, float low)
{
    return _mm256_max_ps(splat(low), x);
}

static inline f32v at_most(f32v x, float high)
{
    return _mm256_min_ps(splat(high), x);
}

static inline f32v multiply_add(f32v a, f32v b, f32v c)
{
    return _mm256_fmadd_ps(a, b, c);
}

#define SLEEF_F32(name, accuracy, x) Sleef_finz_##name##f8_##accuracy##avx2(x)
#define SLEEF_F64(name, accuracy, x) Sleef_finz_##name##d4_##accuracy##avx2(x)

#define TABLE rsd_convert_avx2
#include "kernels/convert/table.h"
