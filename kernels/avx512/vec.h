#include <immintrin.h>

#include "kernels/body/lane.h"

typedef __m512i vec;
#define VEC_BYTES 64
#define VEC_STREAM_BYTES 64
#define VEC_HAS_LOOKUP
#define VEC_HAS_MASKS
enum { VEC_REGISTERS = 32, VEC_ACCESS_COST = 4, VEC_ZIP_COST = 3 };

INLINE vec vec_load(const char *from)
{
    return _mm512_loadu_si512(from);
}

INLINE void vec_store(char *to, vec v)
{
    _mm512_storeu_si512(to, v);
}

INLINE vec vec_load_masked(const char *from, uint64_t bytes)
{
    return _mm512_maskz_loadu_epi8(bytes, from);
}

INLINE void vec_store_masked(char *to, vec v, uint64_t bytes)
{
    _mm512_mask_storeu_epi8(to, bytes, v);
}

INLINE void vec_stream(char *to, const vec *v)
{
    _mm512_stream_si512((void *)to, v[0]);
}

INLINE void vec_stream_fence(void)
{
    _mm_sfence();
}

INLINE vec vec_from_lanes(const lane *lanes)
{
    vec v = _mm512_castsi128_si512((__m128i)lanes[0]);
    v = _mm512_inserti32x4(v, (__m128i)lanes[1], 1);
    v = _mm512_inserti32x4(v, (__m128i)lanes[2], 2);
    return _mm512_inserti32x4(v, (__m128i)lanes[3], 3);
}

INLINE vec vec_repeat_lane(lane repeated)
{
    return _mm512_broadcast_i32x4((__m128i)repeated);
}

INLINE lane vec_lane(vec v, int index)
{
    return (lane)(index == 0   ? _mm512_castsi512_si128(v)
                  : index == 1 ? _mm512_extracti32x4_epi32(v, 1)
                  : index == 2 ? _mm512_extracti32x4_epi32(v, 2)
                               : _mm512_extracti32x4_epi32(v, 3));
}

INLINE void vec_transpose_lanes(vec *v)
{
    enum { EVEN = 0x88, ODD = 0xdd };
    const vec even_01 = _mm512_shuffle_i32x4(v[0], v[1], EVEN);
    const vec odd_01 = _mm512_shuffle_i32x4(v[0], v[1], ODD);
    const vec even_23 = _mm512_shuffle_i32x4(v[2], v[3], EVEN);
    const vec odd_23 = _mm512_shuffle_i32x4(v[2], v[3], ODD);
    v[0] = _mm512_shuffle_i32x4(even_01, even_23, EVEN);
    v[1] = _mm512_shuffle_i32x4(odd_01, odd_23, EVEN);
    v[2] = _mm512_shuffle_i32x4(even_01, even_23, ODD);
    v[3] = _mm512_shuffle_i32x4(odd_01, odd_23, ODD);
}

INLINE vec vec_zip_low(vec a, vec b, int cell)
{
    return cell == 1   ? _mm512_unpacklo_epi8(a, b)
           : cell == 2 ? _mm512_unpacklo_epi16(a, b)
           : cell == 4 ? _mm512_unpacklo_epi32(a, b)
                       : _mm512_unpacklo_epi64(a, b);
}

INLINE vec vec_zip_high(vec a, vec b, int cell)
{
    return cell == 1   ? _mm512_unpackhi_epi8(a, b)
           : cell == 2 ? _mm512_unpackhi_epi16(a, b)
           : cell == 4 ? _mm512_unpackhi_epi32(a, b)
                       : _mm512_unpackhi_epi64(a, b);
}

INLINE vec vec_lookup(vec table, vec indices)
{
    return _mm512_shuffle_epi8(table, indices);
}

/* The set's file says whether permutes take bytes, since a user's -march may add VBMI to any. */
#ifndef VEC_PERMUTE_GRANULE
#define VEC_PERMUTE_GRANULE 2
#endif

/* Without VBMI it moves 16-bit words, whose index is half their first byte's. */
INLINE vec vec_permute(vec into, bool is_first, const char *from, int size, const uint64_t *loaded,
                       vec indices)
{
    const vec table = loaded ? vec_load_masked(from, *loaded) : vec_load(from);

    (void)size;
#if VEC_PERMUTE_GRANULE == 1
    const __mmask64 taken = _mm512_testn_epi8_mask(indices, _mm512_set1_epi8((char)RSD_NO_BYTE));
    return is_first ? _mm512_permutexvar_epi8(indices, table)
                    : _mm512_mask_permutexvar_epi8(into, taken, indices, table);
#else
    const __mmask32 taken = _mm512_testn_epi16_mask(indices, _mm512_set1_epi16(RSD_NO_BYTE));
    const vec words = _mm512_srli_epi16(indices, 1);
    return is_first ? _mm512_permutexvar_epi16(words, table)
                    : _mm512_mask_permutexvar_epi16(into, taken, words, table);
#endif
}

/* With masks, a shuffle also takes a source shorter than a window, and skips a destination's gaps.
 */
/* clang-format off */
#define PERMUTERS(each)                                                                            \
    each(shuffle_whole,  EVERY_COUNT, VEC_BYTES, VEC_PERMUTE_GRANULE, PLAIN, 6)                    \
    each(shuffle_masked, EVERY_COUNT, VEC_BYTES, VEC_PERMUTE_GRANULE, MASKED, 7)
/* clang-format on */

enum { TWELVE_WORDS = 0x0fff };

INLINE vec vec_load_twelves(const char *from)
{
    const vec spread = _mm512_setr_epi32(0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
    return _mm512_permutexvar_epi32(spread, _mm512_maskz_loadu_epi32(TWELVE_WORDS, from));
}

INLINE void vec_store_twelves(char *to, vec v)
{
    const vec pack = _mm512_setr_epi32(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    _mm512_mask_storeu_epi32(to, TWELVE_WORDS, _mm512_permutexvar_epi32(pack, v));
}
