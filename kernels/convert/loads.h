/* Loading vector `index` of a batch, as a type that loses nothing that counts. */
#ifndef RSD_KERNELS_CONVERT_LOADS_H
#define RSD_KERNELS_CONVERT_LOADS_H

#include "kernels/convert/small_floats.h"

INLINE bool is_signed_integer(restride_type type)
{
    return rsd_types[type].kind == RSD_SIGNED;
}

/* 1 for each integer that is not 0. */
INLINE vec to_truths(vec v, int size)
{
    return size == 1   ? (vec)(((i8v)v != 0) & 1)
           : size == 2 ? (vec)(((i16v)v != 0) & 1)
           : size == 4 ? (vec)(((i32v)v != 0) & 1)
                       : (vec)(((i64v)v != 0) & 1);
}

INLINE vec change_sign(vec v, int size, bool to_signed)
{
    if (size < 4)
        return vec_change_sign(v, size, to_signed);

    const vec has_top_bit = size == 4 ? (vec)((i32v)v < 0) : (vec)((i64v)v < 0);
    if (!to_signed)
        return v & ~has_top_bit;
    return (v | has_top_bit) &
           (size == 4 ? (vec)((i32v){0} + INT32_MAX) : (vec)((i64v){0} + INT64_MAX));
}

/* `type` is no narrower than `from`, so only a change of sign can saturate. */
INLINE vec load_integers(restride_type type, const char *in, restride_type from, int index)
{
    const int size = rsd_size_of(type), from_size = rsd_size_of(from);
    const bool had_sign = is_signed_integer(from), has_sign = is_signed_integer(type);
    const vec v = size == from_size ? vec_load(in + index * VEC_BYTES)
                                    : vec_load_widened(in, index, from_size, had_sign, size);

    if (from == RESTRIDE_BOOL)
        return to_truths(v, size);
    if (from == RESTRIDE_I4) /* to i8 or i32 */
        return size == 1 ? (vec)(((i8v)v ^ 8) - 8) : (vec)(((i32v)v ^ 8) - 8);
    if (had_sign == has_sign || (has_sign && size > from_size))
        return v;
    return change_sign(v, size, has_sign);
}

/* At both ends of the exponents the top bit of the fraction is set: 2^-127, and a quiet NaN. */
INLINE f32v load_e8m0(const char *in, int index)
{
    const i32v code = (i32v)vec_load_widened(in, index, 1, false, 4);

    return (f32v)(code << F32_FRACTION_BITS | (((code == 0) | (code == 0xff)) & 0x400000));
}

/* From a float that is no wider. */
INLINE f32v load_f32(const char *in, restride_type from, int index)
{
    if (from == RESTRIDE_F32)
        return (f32v)vec_load(in + index * VEC_BYTES);
    if (from == RESTRIDE_F16)
        return vec_load_f16(in + index * VEC_BYTES / 2);
    if (from == RESTRIDE_BF16)
        return (f32v)((u32v)vec_load_widened(in, index, 2, false, 4) << 16);
    return from == RESTRIDE_F8_E8M0 ? load_e8m0(in, index) : load_small_float(in, from, index);
}

/* Rounds to odd: clears the low `bits` bits, and sets the next if any was set. That keeps which
 * side of a tie the value is on, for any later rounding that drops two more bits. */
INLINE u64v round_to_odd(u64v x, int bits)
{
    const uint64_t low = (UINT64_C(1) << bits) - 1;
    return (x | ((x & low) + low)) & ~low;
}

/* Leaves at most the 53 bits of an f64. */
INLINE u64v round_large_to_odd(u64v x, bool is_signed)
{
    const i64v fits = (i64v)((is_signed ? (x + (UINT64_C(1) << 53)) >> 54 : x >> 53) == 0);
    return (u64v)choose_i64(fits, (i64v)x, (i64v)round_to_odd(x, 64 - 53));
}

/* From i64 of up to 51 bits. */
INLINE f64v small_to_f64(vec x)
{
    return (f64v)((i64v)x + (i64v)splat_f64(WHOLE_F64)) - WHOLE_F64;
}

INLINE f64v large_to_f64(u64v x, bool is_signed, bool rounds_again)
{
    if (rounds_again)
        x = round_large_to_odd(x, is_signed);
    return is_signed ? vec_i64_to_f64((i64v)x) : to_f64_by_halves(x, false);
}

/* Each way has one call here, since every kernel is first given a copy of them all. */
INLINE vec load_carried(const char *in, int index, restride_type from, restride_type carrier,
                        bool rounds_again)
{
    const bool is_wide = carrier == RESTRIDE_F64;

    if (is_wide && rsd_types[from].bits == 64) {
        const vec v = vec_load(in + index * VEC_BYTES);
        return from == carrier ? v : (vec)large_to_f64((u64v)v, from == RESTRIDE_I64, rounds_again);
    }
    if (rsd_is_float(from)) {
        const f32v x = load_f32(in, from, is_wide ? index / 2 : index);
        return is_wide ? (vec)vec_f32_to_f64(x, index % 2) : (vec)x;
    }

    const vec v = load_integers(is_wide                   ? RESTRIDE_I64
                                : carrier == RESTRIDE_F32 ? RESTRIDE_I32
                                                          : carrier,
                                in, from, index);
    return is_wide                   ? (vec)small_to_f64(v)
           : carrier == RESTRIDE_F32 ? (vec)CONVERT(f32v, (i32v)v)
                                     : v;
}

#endif
