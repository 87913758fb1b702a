/* Storing a batch of `count` vectors as another type, with one rounding. */
#ifndef RSD_KERNELS_CONVERT_STORES_H
#define RSD_KERNELS_CONVERT_STORES_H

#include "kernels/convert/loads.h"

/* What a store knows of its values, and what it is asked for. */
struct narrowing {
    bool is_exact;  /* they need no rounding */
    bool saturates; /* fp8 */
};

INLINE void store_vectors(char *out, const vec *v, int count)
{
    UNROLLED
    for (int k = 0; k < count; k++)
        vec_store(out + k * VEC_BYTES, v[k]);
}

/* From i8. */
INLINE vec clamp_to_4_bits(vec v, bool is_signed)
{
    const i8v least = (i8v){0} - (int8_t)(is_signed ? 8 : 0), most = least + 15;

    return vec_min(vec_max(v, (vec)least, 1), (vec)most, 1);
}

INLINE vec clamp_to_u32(vec v)
{
    const u64v x = (u64v)change_sign(v, 8, false);

    return (vec)(x | (u64v)(x >> 32 != 0));
}

/* From signed integers of `size` bytes, or from ones of the destination's own type. */
INLINE void store_integers(char *out, restride_type to, vec *v, int size, int count)
{
    const int to_size = rsd_size_of(to);

    if (size == 8 && to_size < 8) {
        size /= 2, count /= 2;
        UNROLLED
        for (int k = 0; k < count; k++)
            v[k] = to == RESTRIDE_U32
                       ? vec_low_words(clamp_to_u32(v[2 * k]), clamp_to_u32(v[2 * k + 1]))
                       : vec_narrow(v + 2 * k, 8, size, true);
    }
    if (size > to_size) {
        const int ratio = size / to_size;
        count /= ratio;
        UNROLLED
        for (int k = 0; k < count; k++)
            v[k] = vec_narrow(v + k * ratio, size, to_size,
                              is_signed_integer(to) || rsd_types[to].bits == 4);
    }
    if (rsd_types[to].bits == 4) {
        UNROLLED
        for (int k = 0; k < count; k++)
            v[k] = clamp_to_4_bits(v[k], is_signed_integer(to));
    }
    store_vectors(out, v, count);
}

/* `x` need only have the sign of what was rounded, or be a NaN where that was. */
INLINE i32v mend_misfits(i32v rounded, f32v x)
{
    return (rounded ^ ((rounded < 0) & (x > 0))) & ~is_nan(x);
}

/* From f32 or f64 to `count` vectors of i32. Clamping first would cost as much as all the rest, and
 * data seldom needs it. */
INLINE void round_to_i32(vec *v, restride_type carrier, int count)
{
    const bool is_wide = carrier == RESTRIDE_F64;
    vec rounded[BATCH_VECTORS];

    UNROLLED
    for (int k = 0; k < count; k++)
        rounded[k] = (vec)(is_wide ? vec_f64_to_i32((f64v)v[2 * k], (f64v)v[2 * k + 1])
                                   : vec_f32_to_i32((f32v)v[k]));
    if (__builtin_expect(vec_any_misfit(rounded, count), 0)) {
        UNROLLED
        for (int k = 0; k < count; k++)
            rounded[k] = (vec)mend_misfits(
                (i32v)rounded[k],
                is_wide ? vec_f64_to_f32((f64v)v[2 * k], (f64v)v[2 * k + 1]) : (f32v)v[k]);
    }
    UNROLLED
    for (int k = 0; k < count; k++)
        v[k] = rounded[k];
}

/* A NaN is not above 0, and so gives 0. */
INLINE f64v at_least_zero(f64v x)
{
    return (f64v)((i64v)x & (i64v)(x > 0));
}

/* The result is the low half of each lane. */
INLINE vec round_to_u32(f64v x)
{
    return (vec)((u64v)(at_least_zero(x) + WHOLE_F64) | (u64v)(x > UINT32_MAX));
}

INLINE vec round_to_u64(f64v x)
{
    const i64v is_high = (i64v)(x >= 0x1p63);

    return (vec)(vec_f64_to_i64(at_least_zero(x) - (f64v)(is_high & (i64v)splat_f64(0x1p63))) |
                 (is_high & INT64_MIN));
}

/* From f64 to the integers that an i32 does not hold. */
INLINE void store_large_integers(char *out, restride_type to, const vec *v, int count)
{
    if (to == RESTRIDE_U32) {
        UNROLLED
        for (int k = 0; k < count; k += 2)
            vec_store(out + k * VEC_BYTES / 2,
                      vec_low_words(round_to_u32((f64v)v[k]), round_to_u32((f64v)v[k + 1])));
        return;
    }
    UNROLLED
    for (int k = 0; k < count; k++)
        vec_store(out + k * VEC_BYTES,
                  to == RESTRIDE_I64 ? (vec)vec_f64_to_i64((f64v)v[k]) : round_to_u64((f64v)v[k]));
}

/* The result is the high half of each lane. */
INLINE u32v round_to_bf16(f32v x)
{
    const u32v bits = (u32v)x;
    return bits + 0x7fff + (bits >> 16 & 1);
}

/* Rounding would turn some NaNs into infinities or zeros. */
INLINE f32v shorten_nan(f32v x)
{
    return choose(is_nan(x), (f32v)(((u32v)x | 0x400000) & 0xffff0000), x);
}

INLINE void store_bf16(char *out, f32v first, f32v second, bool is_exact)
{
    if (!is_exact && __builtin_expect(vec_any_nan(first, second), 0)) {
        first = shorten_nan(first);
        second = shorten_nan(second);
    }
    const vec halves[] = {(vec)((is_exact ? (u32v)first : round_to_bf16(first)) >> 16),
                          (vec)((is_exact ? (u32v)second : round_to_bf16(second)) >> 16)};
    vec_store(out, vec_narrow(halves, 4, 2, false));
}

/* Four vectors of f32 become the least powers of two that are no smaller, so that a block of
 * elements which is divided by one does not overflow. */
INLINE vec narrow_to_e8m0(const vec *v, bool saturates)
{
    enum { LEAST = 0x400000, NAN_CODE = 0xff }; /* 2^-127 is a subnormal f32 */
    const vec highest = (vec)((i32v){0} + (NAN_CODE - saturates));
    vec codes[4];

    UNROLLED
    for (int k = 0; k < 4; k++) {
        const i32v bits = (i32v)magnitude((f32v)v[k]);
        const u32v raised = ((u32v)bits + ((1U << F32_FRACTION_BITS) - 1)) >> F32_FRACTION_BITS;
        codes[k] = vec_min((vec)((i32v)raised & (bits > LEAST)), highest, 4) |
                   (vec)(is_nan((f32v)v[k]) & NAN_CODE);
    }
    return vec_narrow(codes, 4, 1, false);
}

INLINE void store_floats(char *out, restride_type to, vec *v, restride_type carrier, int count,
                         struct narrowing narrowing)
{
    if (carrier == RESTRIDE_F64 && to != RESTRIDE_F64) {
        /* 16 significant bits: enough for f16, and exact as an f32 down to half the least bf16. */
        const int dropped = to == RESTRIDE_F32 ? 0 : 53 - 16;
        count /= 2;
        UNROLLED
        for (int k = 0; k < count; k++)
            v[k] = (vec)vec_f64_to_f32((f64v)round_to_odd((u64v)v[2 * k], dropped),
                                       (f64v)round_to_odd((u64v)v[2 * k + 1], dropped));
    }
    if (to == RESTRIDE_F16) {
        UNROLLED
        for (int k = 0; k < count; k++)
            vec_store_f16(out + k * VEC_BYTES / 2, (f32v)v[k]);
    } else if (to == RESTRIDE_BF16) {
        UNROLLED
        for (int k = 0; k < count; k += 2)
            store_bf16(out + k * VEC_BYTES / 2, (f32v)v[k], (f32v)v[k + 1], narrowing.is_exact);
    } else if (to == RESTRIDE_F8_E8M0) {
        UNROLLED
        for (int k = 0; k < count; k += 4)
            vec_store(out + k * VEC_BYTES / 4, narrow_to_e8m0(v + k, narrowing.saturates));
    } else if (is_small_float(to)) {
        UNROLLED
        for (int k = 0; k < count; k += 4)
            vec_store(out + k * VEC_BYTES / 4,
                      narrow_to_small_floats(v + k, to, narrowing.saturates));
    } else {
        store_vectors(out, v, count);
    }
}

INLINE void store_carried(char *out, restride_type to, vec *v, restride_type carrier, int count,
                          struct narrowing narrowing)
{
    int size = rsd_size_of(carrier);

    if (rsd_is_float(to)) {
        store_floats(out, to, v, carrier, count, narrowing);
    } else if (rsd_is_float(carrier) && (rsd_types[to].bits == 64 || to == RESTRIDE_U32)) {
        store_large_integers(out, to, v, count);
    } else {
        if (rsd_is_float(carrier)) {
            count = count * (int)sizeof(int32_t) / size;
            size = sizeof(int32_t);
            round_to_i32(v, carrier, count);
        }
        store_integers(out, to, v, size, count);
    }
}

#endif
