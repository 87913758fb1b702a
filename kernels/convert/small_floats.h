/* The floats of 8 and 4 bits that have a sign. An element's bits are its *code*. */
#ifndef RSD_KERNELS_CONVERT_SMALL_FLOATS_H
#define RSD_KERNELS_CONVERT_SMALL_FLOATS_H

#include "kernels/convert/primitives.h"

enum { F16_BIAS = 15, F32_BIAS = 127, F32_FRACTION_BITS = 23 };

INLINE bool is_small_float(restride_type type)
{
    return rsd_is_fp8(type) || type == RESTRIDE_F4_E2M1;
}

INLINE int bias_of(restride_type type)
{
    return (1 << (rsd_types[type].bits - rsd_types[type].digits - 1)) - 1;
}

/* Each field goes to its place in an f16, where subnormals cost no more than other numbers. */
INLINE vec load_fields_as_f16(const char *in, restride_type from, int index)
{
    const u16v codes = (u16v)vec_load_widened(in, index, 1, from == RESTRIDE_F8_E4M3FN, 2);

    if (from == RESTRIDE_F8_E5M2)
        return (vec)(codes << 8);
    if (from == RESTRIDE_F4_E2M1)
        return (vec)((u16v)((i16v)(codes << 12) >> 3) & 0x8e00);

    /* Bit 14 holds a copy of the sign. It must be set only in a NaN, which alone carries into it.
     */
    const u16v fields = codes << 7;
    return (vec)(fields ^ ((fields + 0x80) & 0x4000));
}

INLINE f32v load_small_float(const char *in, restride_type from, int index)
{
    const f32v x = vec_f16_to_f32(load_fields_as_f16(in, from, index / 2), index % 2);

    return bias_of(from) == F16_BIAS ? x : x * (float)(1 << (F16_BIAS - bias_of(from)));
}

/* The code of the nearest number to |x|, if exponents went on for ever. */
INLINE i32v nearest_code(f32v x, restride_type to)
{
    const int dropped = F32_FRACTION_BITS + 1 - rsd_types[to].digits;
    const uint32_t rebias = (uint32_t)(F32_BIAS - bias_of(to)) << F32_FRACTION_BITS;
    const uint32_t least_normal = rebias + (1U << F32_FRACTION_BITS);
    const u32v bits = (u32v)magnitude(x);
    const u32v normal =
        (bits + ((1U << (dropped - 1)) - 1 - rebias) + (bits >> dropped & 1)) >> dropped;
    /* Floats just above this one are as far apart as the type's subnormals. */
    const u32v anchor = (u32v){0} + least_normal + ((uint32_t)dropped << F32_FRACTION_BITS);
    const u32v subnormal = (u32v)((f32v)bits + (f32v)anchor) - anchor;

    return (i32v)choose_bits((i32v)bits < (int32_t)least_normal, subnormal, normal);
}

/* What overflow gives. In fp8, the code after the largest number is NaN or infinity. */
INLINE int32_t highest_code(restride_type to, bool saturates)
{
    if (to == RESTRIDE_F4_E2M1)
        return 7;
    return (to == RESTRIDE_F8_E4M3FN ? 0x7f : 0x7c) - saturates;
}

/* e2m1 has no NaN. As in ONNX's tests, one becomes the zero of the other sign. */
INLINE u32v mend_nan_codes(u32v codes, f32v x, restride_type to)
{
    const u32v mended = to == RESTRIDE_F8_E4M3FN ? codes | 0x7f
                        : to == RESTRIDE_F8_E5M2 ? (codes & 0x80) | 0x7e | ((u32v)x >> 21 & 1)
                                                 : ~codes & 8;

    return choose_bits(is_nan(x), mended, codes);
}

/* Four vectors of f32 become one of codes. */
INLINE vec narrow_to_small_floats(const vec *v, restride_type to, bool saturates)
{
    const int bits = rsd_types[to].bits;
    const i32v highest = (i32v){0} + highest_code(to, saturates);
    vec codes[4];

    UNROLLED
    for (int k = 0; k < 4; k++) {
        const i32v code = nearest_code((f32v)v[k], to);
        codes[k] = (vec)(choose_bits(code < highest, (u32v)code, (u32v)highest) |
                         ((u32v)v[k] >> (32 - bits) & 1U << (bits - 1)));
    }
    if (__builtin_expect(vec_any_nan((f32v)v[0], (f32v)v[1]) || vec_any_nan((f32v)v[2], (f32v)v[3]),
                         0)) {
        UNROLLED
        for (int k = 0; k < 4; k++)
            codes[k] = (vec)mend_nan_codes((u32v)codes[k], (f32v)v[k], to);
    }
    return vec_narrow(codes, 4, 1, false);
}

#endif
