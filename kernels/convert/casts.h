/* Kernels that change the type, and those that scale on the way. */
#ifndef RSD_KERNELS_CONVERT_CASTS_H
#define RSD_KERNELS_CONVERT_CASTS_H

#include "kernels/convert/loop.h"

/* ---- Up to f32, which holds every value of the narrow types ---- */

static inline f32v load_bf16(const void *in)
{
    return (f32v)((u32v)load_u16(in) << 16);
}

/* The product is rounded before the sum, since not every instruction set can fuse them. */
#define SCALING_KERNEL(name, out_type, in_type, vector_type, vector)                               \
    DEFINE_KERNEL(                                                                                 \
        name, run_scaling, out_type, in_type, sizeof(vector_type) / sizeof(out_type),              \
        STORE(vector_type, out, LOAD(vector_type, scales) * (vector) + LOAD(vector_type, biases)))

#define WIDENING_KERNELS(cast_name, scaling_name, in_type, vector)                                 \
    MAP_KERNEL(cast_name, float, in_type, f32v, vector)                                            \
    SCALING_KERNEL(scaling_name, float, in_type, f32v, vector)

WIDENING_KERNELS(u8_to_f32, scale_u8, uint8_t, CONVERT(f32v, load_u8(in)))
WIDENING_KERNELS(i8_to_f32, scale_i8, int8_t, CONVERT(f32v, load_i8(in)))
WIDENING_KERNELS(u16_to_f32, scale_u16, uint16_t, CONVERT(f32v, load_u16(in)))
WIDENING_KERNELS(i16_to_f32, scale_i16, int16_t, CONVERT(f32v, load_i16(in)))
WIDENING_KERNELS(f16_to_f32, scale_f16, uint16_t, load_f16(in))
WIDENING_KERNELS(bf16_to_f32, scale_bf16, uint16_t, load_bf16(in))
SCALING_KERNEL(scale_f32, float, float, f32v, LOAD(f32v, in))
SCALING_KERNEL(scale_f64, double, double, f64v, LOAD(f64v, in))

/* ---- Down from f32 ---- */

static inline f32v nan_to_zero(f32v x)
{
    return choose(is_nan(x), splat(0), x);
}

/* Floats near 1.5 * 2^23 are 1 apart, so a sum with it rounds, and holds the integer in its low
 * bits. */
static inline u32v saturate_narrow(f32v x, int low, int high)
{
    x = at_most(at_least(nan_to_zero(x), (float)low), (float)high);
    return (u32v)(x + 0x1.8p23F) & (uint32_t)(high - low);
}

#define SATURATING_KERNEL(name, out_type, store, low, high)                                        \
    DEFINE_KERNEL(name, run_plain, out_type, float, PAIR_LANES,                                    \
                  store(out, saturate_narrow(LOAD(f32v, in), low, high),                           \
                        saturate_narrow(LOAD(f32v, (const char *)in + VECTOR_BYTES), low, high)))

SATURATING_KERNEL(f32_to_u8, uint8_t, store_8, 0, UINT8_MAX)
SATURATING_KERNEL(f32_to_i8, int8_t, store_8, INT8_MIN, INT8_MAX)
SATURATING_KERNEL(f32_to_u16, uint16_t, store_16, 0, UINT16_MAX)
SATURATING_KERNEL(f32_to_i16, int16_t, store_16, INT16_MIN, INT16_MAX)

static inline u32v round_to_bf16(f32v x)
{
    const u32v bits = (u32v)x;
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* Rounding would turn some NaNs into infinities or zeros. */
static inline f32v shorten_nan(f32v x)
{
    return choose(is_nan(x), (f32v)(((u32v)x | 0x400000) & 0xffff0000), x);
}

static inline void narrow_to_bf16(void *out, const char *in)
{
    f32v first = LOAD(f32v, in), second = LOAD(f32v, in + VECTOR_BYTES);

    if (__builtin_expect(any_nan(first, second), 0)) {
        first = shorten_nan(first);
        second = shorten_nan(second);
    }
    store_16(out, round_to_bf16(first), round_to_bf16(second));
}

DEFINE_KERNEL(f32_to_bf16, run_plain, uint16_t, float, PAIR_LANES, narrow_to_bf16(out, in))
DEFINE_KERNEL(f32_to_f16, run_plain, uint16_t, float, LANES, store_f16(out, LOAD(f32v, in)))

/* ---- Floats to wide integers ---- */

/* To the nearest integer, ties to even. From 2^23 or 2^52 on, every value is one. */
static inline f32v round_f32(f32v x)
{
    const f32v size = magnitude(x), whole = (size + 0x1p23F) - 0x1p23F;
    return choose(size < 0x1p23F, (f32v)((i32v)whole | ((i32v)x & INT32_MIN)), x);
}

static inline f64v round_f64(f64v x)
{
    const f64v size = magnitude_f64(x), whole = (size + 0x1p52) - 0x1p52;
    return choose_f64((i64v)(size < 0x1p52), (f64v)((i64v)whole | ((i64v)x & INT64_MIN)), x);
}

static inline f64v nan_to_zero_f64(f64v x)
{
    return choose_f64(is_nan_f64(x), splat_f64(0), x);
}

/* The largest integer is no float, so it is made by filling in the bits of the one below. */
static inline i32v saturate_f32_to_i32(f32v x)
{
    const f32v within = at_most(at_least(nan_to_zero(x), -0x1p31F), 0x1.fffffep30F);
    return CONVERT(i32v, round_f32(within)) | ((x >= 0x1p31F) & INT32_MAX);
}

static inline i64v saturate_f64_to_i64(f64v x)
{
    const f64v within = clamp_f64(nan_to_zero_f64(x), -0x1p63, 0x1.fffffffffffffp62);
    return CONVERT(i64v, round_f64(within)) | ((i64v)(x >= 0x1p63) & INT64_MAX);
}

static inline i32h saturate_f64_to_i32(f64v x)
{
    const f64v within = clamp_f64(nan_to_zero_f64(x), INT32_MIN, INT32_MAX);
    return CONVERT(i32h, (within + 0x1.8p52) - 0x1.8p52);
}

MAP_KERNEL(f32_to_i32, int32_t, float, i32v, saturate_f32_to_i32(LOAD(f32v, in)))
MAP_KERNEL(f64_to_i32, int32_t, double, i32h, saturate_f64_to_i32(LOAD(f64v, in)))
MAP_KERNEL(f64_to_i64, int64_t, double, i64v, saturate_f64_to_i64(LOAD(f64v, in)))

/* ---- Among the wide types ---- */

static inline i32h saturate_i64_to_i32(i64v x)
{
    x = choose_i64((i64v)(x < INT32_MIN), (i64v){0} + INT32_MIN, x);
    return CONVERT(i32h, choose_i64((i64v)(x > INT32_MAX), (i64v){0} + INT32_MAX, x));
}

MAP_KERNEL(i32_to_f32, float, int32_t, f32v, CONVERT(f32v, LOAD(i32v, in)))
MAP_KERNEL(i32_to_f64, double, int32_t, f64v, widen_i32(LOAD(i32h, in)))
MAP_KERNEL(i32_to_i64, int64_t, int32_t, i64v, CONVERT(i64v, LOAD(i32h, in)))
MAP_KERNEL(i64_to_i32, int32_t, int64_t, i32h, saturate_i64_to_i32(LOAD(i64v, in)))
MAP_KERNEL(i64_to_f64, double, int64_t, f64v, CONVERT(f64v, LOAD(i64v, in)))
MAP_KERNEL(f32_to_f64, double, float, f64v, widen_f32(LOAD(f32h, in)))
MAP_KERNEL(f64_to_f32, float, double, f32h, CONVERT(f32h, LOAD(f64v, in)))

/* ---- Narrowing in two steps with one rounding ---- */

/* Rounds to odd: clears the low `bits` bits, and sets the next if any was set. That keeps which
 * side of a tie the value is on, for any later rounding that drops two more bits. */
static inline u64v make_sticky(u64v x, int bits)
{
    const uint64_t low = (UINT64_C(1) << bits) - 1;
    return (x | ((x & low) + low)) & ~low;
}

static inline f64v sticky_f64(i64v x)
{
    const i64v fits = (i64v)((u64v)x + (UINT64_C(1) << 53) < UINT64_C(1) << 54);
    return CONVERT(f64v, choose_i64(fits, x, (i64v)make_sticky((u64v)x, 11)));
}

/* 16 significant bits: enough for f16, and exact as an f32 down to half the least bf16. */
static inline f32h sticky_f32(u64v bits)
{
    return CONVERT(f32h, (f64v)make_sticky(bits, 53 - 16));
}

MAP_KERNEL(i64_to_sticky_f64, double, int64_t, f64v, sticky_f64(LOAD(i64v, in)))
MAP_KERNEL(f64_to_sticky_f32, float, double, f32h, sticky_f32(LOAD(u64v, in)))
MAP_KERNEL(f64_to_whole_f32, float, double, f32h, CONVERT(f32h, round_f64(LOAD(f64v, in))))

#endif
