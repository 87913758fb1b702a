#include <immintrin.h>

#include "kernels/body/lane.h"

typedef __m512i vec;
#define VEC_BYTES 64
#define VEC_HAS_LOOKUP
#define VEC_HAS_MASKS
enum { VEC_ACCESS_COST = 4, VEC_ZIP_COST = 3 };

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

/* Copies `size` bytes, fewer than `width`, through a register of a lane or of a line. */
INLINE void vec_copy_masked(char *to, const char *from, size_t size, size_t width)
{
    const uint64_t bytes = (UINT64_C(1) << size) - 1;
    if (width == RSD_LANE)
        _mm_mask_storeu_epi8(to, (__mmask16)bytes, _mm_maskz_loadu_epi8((__mmask16)bytes, from));
    else
        vec_store_masked(to, vec_load_masked(from, bytes), bytes);
}

INLINE void vec_stream_line(char *to, const vec *line)
{
    _mm512_stream_si512((void *)to, line[0]);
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

/* Permutes across lanes. Without VBMI they move 16-bit words, whose index is half their first
 * byte's. vec_permute_into() keeps `into` where an index is RSD_NO_BYTE. */
#ifdef __AVX512VBMI__
enum { VEC_PERMUTE_GRANULE = 1 };

INLINE vec vec_permute(vec table, vec indices)
{
    return _mm512_permutexvar_epi8(indices, table);
}

INLINE vec vec_permute_two(vec first, vec second, vec indices)
{
    return _mm512_permutex2var_epi8(first, indices, second);
}

INLINE vec vec_permute_into(vec into, vec table, vec indices)
{
    const __mmask64 taken = _mm512_testn_epi8_mask(indices, _mm512_set1_epi8((char)RSD_NO_BYTE));
    return _mm512_mask_permutexvar_epi8(into, taken, indices, table);
}
#else
enum { VEC_PERMUTE_GRANULE = 2 };

INLINE vec vec_permute(vec table, vec indices)
{
    return _mm512_permutexvar_epi16(_mm512_srli_epi16(indices, 1), table);
}

INLINE vec vec_permute_two(vec first, vec second, vec indices)
{
    return _mm512_permutex2var_epi16(first, _mm512_srli_epi16(indices, 1), second);
}

INLINE vec vec_permute_into(vec into, vec table, vec indices)
{
    const __mmask32 taken = _mm512_testn_epi16_mask(indices, _mm512_set1_epi16(RSD_NO_BYTE));
    return _mm512_mask_permutexvar_epi16(into, taken, _mm512_srli_epi16(indices, 1), table);
}
#endif

/* Two windows in one instruction. Joining their indices is hoisted out of any loop. */
INLINE vec vec_permute_pair(vec first, vec first_indices, vec second, vec second_indices)
{
    const vec past_first = second_indices | _mm512_set1_epi8(VEC_BYTES);
    return vec_permute_two(first, second, _mm512_min_epu8(first_indices, past_first));
}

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
