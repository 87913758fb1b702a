#include <immintrin.h>

#include "kernels/body/lane.h"

typedef __m256i vec;
#define VEC_BYTES 32
#define VEC_STREAM_BYTES 32
#define VEC_PERMUTE_GRANULE 4
#define VEC_HAS_LOOKUP
#define VEC_CONSTRAINT "+x"
enum { VEC_REGISTERS = 16, VEC_ACCESS_COST = 2, VEC_ZIP_COST = 2 };

INLINE vec vec_load(const char *from)
{
    return _mm256_loadu_si256((const void *)from);
}

INLINE void vec_store(char *to, vec v)
{
    _mm256_storeu_si256((void *)to, v);
}

INLINE void vec_stream(char *to, const vec *v)
{
    _mm256_stream_si256((void *)to, v[0]);
}

INLINE void vec_stream_fence(void)
{
    _mm_sfence();
}

INLINE vec vec_from_lanes(const lane *lanes)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256((__m128i)lanes[0]), (__m128i)lanes[1], 1);
}

INLINE vec vec_repeat_lane(lane repeated)
{
    return _mm256_broadcastsi128_si256((__m128i)repeated);
}

INLINE lane vec_lane(vec v, int index)
{
    return (lane)(index == 0 ? _mm256_castsi256_si128(v) : _mm256_extracti128_si256(v, 1));
}

INLINE void vec_transpose_lanes(vec *v)
{
    const vec low = _mm256_permute2x128_si256(v[0], v[1], 0x20);

    v[1] = _mm256_permute2x128_si256(v[0], v[1], 0x31);
    v[0] = low;
}

INLINE vec vec_zip_low(vec a, vec b, int cell)
{
    return cell == 1   ? _mm256_unpacklo_epi8(a, b)
           : cell == 2 ? _mm256_unpacklo_epi16(a, b)
           : cell == 4 ? _mm256_unpacklo_epi32(a, b)
                       : _mm256_unpacklo_epi64(a, b);
}

INLINE vec vec_zip_high(vec a, vec b, int cell)
{
    return cell == 1   ? _mm256_unpackhi_epi8(a, b)
           : cell == 2 ? _mm256_unpackhi_epi16(a, b)
           : cell == 4 ? _mm256_unpackhi_epi32(a, b)
                       : _mm256_unpackhi_epi64(a, b);
}

INLINE vec vec_lookup(vec table, vec indices)
{
    return _mm256_shuffle_epi8(table, indices);
}

/* A word's index is a quarter of its first byte's, and RSD_NO_BYTE in its last is its sign. */
INLINE vec vec_permute(vec into, bool is_first, const char *from, int size, const uint64_t *loaded,
                       vec indices)
{
    const vec words = _mm256_permutevar8x32_epi32(vec_load(from), _mm256_srli_epi32(indices, 2));

    (void)size, (void)loaded;
    return is_first ? words : (vec)_mm256_blendv_ps((__m256)words, (__m256)into, (__m256)indices);
}

INLINE void vec_store_twelves(char *to, vec v)
{
    const vec packed = _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    lane_store_piece(to, vec_lane(packed, 0), 0, RSD_LANE);
    lane_store_piece(to + RSD_LANE, vec_lane(packed, 1), 0, 8);
}
