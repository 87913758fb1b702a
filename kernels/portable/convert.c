#define SET portable
#include "kernels/portable/vec.h"

enum { BATCH_BYTES = VEC_BYTES };

#include "kernels/convert/table.h"

enum { IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

typedef uint16_t u16_half __attribute__((vector_size(VEC_BYTES / 2)));
typedef float f32_half __attribute__((vector_size(VEC_BYTES / 2)));

INLINE vec is_negative(vec v, int size)
{
    return size == 1 ? (vec)((i8v)v < 0) : size == 2 ? (vec)((i16v)v < 0) : (vec)((i32v)v < 0);
}

INLINE vec largest_signed(int size)
{
    return size == 1   ? (vec)((i8v){0} + INT8_MAX)
           : size == 2 ? (vec)((i16v){0} + INT16_MAX)
                       : (vec)((i32v){0} + INT32_MAX);
}

/* The low half's integers, at twice their size. */
INLINE vec widen(vec v, int size, bool is_signed)
{
    const vec top = is_signed ? is_negative(v, size) : (vec){0};

    return IS_BIG_ENDIAN ? vec_zip_low(top, v, size) : vec_zip_low(v, top, size);
}

INLINE vec vec_load_widened(const char *batch, int index, int from_size, bool is_signed, int size)
{
    const int bytes = VEC_BYTES / size * from_size;
    vec v = lane_load(batch + index * bytes, bytes);

    UNROLLED
    for (; from_size < size; from_size *= 2)
        v = widen(v, from_size, is_signed);
    return v;
}

INLINE i32v is_less(vec a, vec b, int size)
{
    return size == 1   ? (i32v)((i8v)a < (i8v)b)
           : size == 2 ? (i32v)((i16v)a < (i16v)b)
                       : (i32v)a < (i32v)b;
}

INLINE vec vec_min(vec a, vec b, int size)
{
    return (vec)choose_bits(is_less(a, b, size), (u32v)a, (u32v)b);
}

INLINE vec vec_max(vec a, vec b, int size)
{
    return (vec)choose_bits(is_less(a, b, size), (u32v)b, (u32v)a);
}

INLINE vec vec_change_sign(vec v, int size, bool to_signed)
{
    return to_signed ? (v | is_negative(v, size)) & largest_signed(size)
                     : v & ~is_negative(v, size);
}

/* The low or the high half of each integer of twice `size` bytes. */
INLINE vec halves(vec a, vec b, int size, bool is_high)
{
    if (is_high == IS_BIG_ENDIAN)
        return size == 1
                   ? PICK(lane, a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30)
               : size == 2 ? PICK(lane_u16, a, b, 0, 2, 4, 6, 8, 10, 12, 14)
                           : PICK(lane_u32, a, b, 0, 2, 4, 6);
    return size == 1   ? PICK(lane, a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31)
           : size == 2 ? PICK(lane_u16, a, b, 1, 3, 5, 7, 9, 11, 13, 15)
                       : PICK(lane_u32, a, b, 1, 3, 5, 7);
}

/* An integer fits its low half if its high half only extends that. */
INLINE vec pack(vec a, vec b, int size, bool is_signed)
{
    const vec low = halves(a, b, size, false), high = halves(a, b, size, true);
    const vec extension = is_signed ? is_negative(low, size) : (vec){0};
    const vec fits = size == 1   ? (vec)(high == extension)
                     : size == 2 ? (vec)((i16v)high == (i16v)extension)
                                 : (vec)((i32v)high == (i32v)extension);
    const vec most = is_signed ? largest_signed(size) : ~(vec){0};

    return (vec)choose_bits((i32v)fits, (u32v)low, (u32v)(most ^ is_negative(high, size)));
}

INLINE vec vec_narrow(const vec *v, int from_size, int size, bool is_signed)
{
    if (from_size == 2 * size)
        return pack(v[0], v[1], size, is_signed);
    return pack(pack(v[0], v[1], 2, true), pack(v[2], v[3], 2, true), 1, is_signed);
}

INLINE vec vec_low_words(vec first, vec second)
{
    return halves(first, second, 4, false);
}

/* The exponent biases of f32 and f16 differ by this much, in f32 bits. */
enum { REBIAS = (F32_BIAS - F16_BIAS) << F32_FRACTION_BITS };

INLINE f32v vec_load_f16(const char *from)
{
    const i32v half = (i32v)vec_load_widened(from, 0, 2, false, 4), size = half & 0x7fff;
    const u32v shifted = (u32v)size << 13;
    const u32v subnormal = (u32v)(CONVERT(f32v, size) * 0x1p-24F);
    const u32v special = shifted | 0x7f800000 | ((u32v)(size > 0x7c00) & 0x400000);

    u32v bits = choose_bits(size < 0x400, subnormal, shifted + REBIAS);
    bits = choose_bits(size >= 0x7c00, special, bits);
    return (f32v)(bits | ((u32v)half & 0x8000) << 16);
}

INLINE void vec_store_f16(char *to, f32v x)
{
    const f32v size = choose(magnitude(x) > 0x1p16F, splat(0x1p16F), magnitude(x));
    const u32v bits = (u32v)size;
    const u32v normal = (bits - REBIAS + 0xfff + (bits >> 13 & 1)) >> 13;
    /* Floats just above 1/2 are as far apart as subnormal halves. */
    const u32v subnormal = (u32v)(size + 0.5F) & 0x7ff;

    u32v half = choose_bits(size < 0x1p-14F, subnormal, normal);
    half = choose_bits(is_nan(x), 0x7e00 | (bits >> 13 & 0x3ff), half);
    const u16_half packed = CONVERT(u16_half, half | ((u32v)x >> 16 & 0x8000));
    memcpy(to, &packed, sizeof packed);
}

INLINE f32v vec_f16_to_f32(vec x, int half)
{
    return vec_load_f16((const char *)&x + half * VEC_BYTES / 2);
}

INLINE f64v vec_f32_to_f64(f32v x, int half)
{
    return CONVERT(f64v, ((f32_half){x[2 * half], x[2 * half + 1]}));
}

INLINE f32v vec_f64_to_f32(f64v first, f64v second)
{
    const f32_half low = CONVERT(f32_half, first), high = CONVERT(f32_half, second);
    return (f32v){low[0], low[1], high[0], high[1]};
}

/* On 32-bit x86 a cast would take the x87 unit, which has a rounding mode of its own. */
INLINE f64v vec_i64_to_f64(i64v x)
{
    return to_f64_by_halves((u64v)x, true);
}

/* From 2^52 on, every double is an integer. */
INLINE int64_t round_to_i64(double x)
{
    if (__builtin_fabs(x) < 0x1p52)
        return (int64_t)((x + __builtin_copysign(0x1p52, x)) - __builtin_copysign(0x1p52, x));
    if (__builtin_fabs(x) < 0x1p63)
        return (int64_t)x;
    return x > 0 ? INT64_MAX : x < 0 ? INT64_MIN : 0;
}

INLINE i64v vec_f64_to_i64(f64v x)
{
    return (i64v){round_to_i64(x[0]), round_to_i64(x[1])};
}

/* From 2^23 on, every float is an integer. C leaves the cast of a misfit undefined. */
INLINE i32v vec_f32_to_i32(f32v x)
{
    const f32v size = magnitude(x);
    const f32v offset = (f32v)((size < 0x1p23F) & (((i32v)x & INT32_MIN) | (i32v)splat(0x1p23F)));

    return CONVERT(i32v, choose(size < 0x1p31F, (x + offset) - offset, splat(-0x1p31F)));
}

INLINE i32v vec_f64_to_i32(f64v first, f64v second)
{
    const vec a = (vec)(first + WHOLE_F64), b = (vec)(second + WHOLE_F64);
    const i32v low = (i32v)halves(a, b, 4, false);
    const i32v high = (i32v)halves(a, b, 4, true);
    const int32_t high_of_zero = (int32_t)(((i64v)splat_f64(WHOLE_F64))[0] >> 32);

    return (i32v)choose_bits(high == high_of_zero + (low < 0), (u32v)low,
                             (u32v)((i32v){0} + INT32_MIN));
}

INLINE bool any(i32v mask)
{
    return ((u64v)mask)[0] | ((u64v)mask)[1];
}

INLINE bool vec_any_misfit(const vec *rounded, int count)
{
    i32v is_least = {0};

    UNROLLED
    for (int k = 0; k < count; k++)
        is_least |= (i32v)rounded[k] == INT32_MIN;
    return any(is_least);
}

/* The nearest integer, less 1 if that is further from zero. Large numbers are whole already. */
INLINE vec vec_truncate(vec x, int size)
{
    if (size == 4) {
        const f32v given = magnitude((f32v)x), nearest = (given + 0x1p23F) - 0x1p23F;
        const f32v whole = choose(nearest > given, nearest - 1, nearest);
        return (vec)((i32v)choose(given < 0x1p23F, whole, given) | ((i32v)x & INT32_MIN));
    }
    const f64v given = magnitude_f64((f64v)x), nearest = (given + 0x1p52) - 0x1p52;
    const f64v whole = choose_f64((i64v)(nearest > given), nearest - 1, nearest);
    return (vec)((i64v)choose_f64((i64v)(given < 0x1p52), whole, given) | ((i64v)x & INT64_MIN));
}

INLINE bool vec_any_nan(f32v a, f32v b)
{
    return any(is_nan(a) | is_nan(b));
}
