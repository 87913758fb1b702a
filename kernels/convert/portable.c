/* Conversion with no intrinsics. The compiler maps the vectors to whatever the target has. */
#define VECTOR_BYTES 16
#include "kernels/convert/vectors.h"

typedef uint8_t u8_lanes __attribute__((vector_size(LANES)));
typedef int8_t i8_lanes __attribute__((vector_size(LANES)));
typedef uint16_t u16_lanes __attribute__((vector_size(2 * LANES)));
typedef int16_t i16_lanes __attribute__((vector_size(2 * LANES)));

static inline i32v load_u8(const void *in)
{
    return CONVERT(i32v, CONVERT(u16_lanes, LOAD(u8_lanes, in)));
}

static inline i32v load_i8(const void *in)
{
    return CONVERT(i32v, CONVERT(i16_lanes, LOAD(i8_lanes, in)));
}

static inline i32v load_u16(const void *in)
{
    return CONVERT(i32v, LOAD(u16_lanes, in));
}

static inline i32v load_i16(const void *in)
{
    return CONVERT(i32v, LOAD(i16_lanes, in));
}

static inline f64v widen_f32(f32h x)
{
    return CONVERT(f64v, x);
}

static inline f64v widen_i32(i32h x)
{
    return CONVERT(f64v, x);
}

static inline void store_8(void *out, u32v first, u32v second)
{
    STORE(u8_lanes, out, CONVERT(u8_lanes, first));
    STORE(u8_lanes, (char *)out + sizeof(u8_lanes), CONVERT(u8_lanes, second));
}

static inline void store_16(void *out, u32v first, u32v second)
{
    STORE(u16_lanes, out, CONVERT(u16_lanes, first));
    STORE(u16_lanes, (char *)out + sizeof(u16_lanes), CONVERT(u16_lanes, second));
}

/* The exponent biases of f32 and f16 differ by this much, in f32 bits. */
enum { REBIAS = (127 - 15) << 23 };

static inline f32v load_f16(const void *in)
{
    const i32v half = load_u16(in), size = half & 0x7fff;
    const u32v shifted = (u32v)size << 13;
    const u32v subnormal = (u32v)(CONVERT(f32v, size) * 0x1p-24F);
    const u32v special = shifted | 0x7f800000 | ((u32v)(size > 0x7c00) & 0x400000);

    u32v bits = choose_bits(size < 0x400, subnormal, shifted + REBIAS);
    bits = choose_bits(size >= 0x7c00, special, bits);
    return (f32v)(bits | ((u32v)half & 0x8000) << 16);
}

static inline void store_f16(void *out, f32v x)
{
    const f32v size = at_most(magnitude(x), 0x1p16F);
    const u32v bits = (u32v)size;
    const u32v normal = (bits - REBIAS + 0xfff + (bits >> 13 & 1)) >> 13;
    /* Floats just above 1/2 are as far apart as subnormal halves. */
    const u32v subnormal = (u32v)(size + 0.5F) & 0x7ff;

    u32v half = choose_bits(size < 0x1p-14F, subnormal, normal);
    half = choose_bits(is_nan(x), 0x7e00 | (bits >> 13 & 0x3ff), half);
    STORE(u16_lanes, out, CONVERT(u16_lanes, half | ((u32v)x >> 16 & 0x8000)));
}

static inline bool any(i32v mask)
{
    return ((u64v)mask)[0] | ((u64v)mask)[1];
}

static inline bool any_nan(f32v a, f32v b)
{
    return any(is_nan(a) | is_nan(b));
}

static inline bool any_below(f32v x, float limit)
{
    return any(x < limit);
}

static inline f32v at_least(f32v x, float low)
{
    return choose(x < low, splat(low), x);
}

static inline f32v at_most(f32v x, float high)
{
    return choose(x > high, splat(high), x);
}

static inline f32v multiply_add(f32v a, f32v b, f32v c)
{
    for (int k = 0; k < LANES; k++)
        c[k] = (float)((double)a[k] * b[k] + c[k]);
    return c;
}

#ifdef HAVE_SLEEF

/* Under Clang, SLEEF's functions return const values, so their type is borrowed. */
static inline f32v each_f32(__typeof__(Sleef_expf1_u10purec) *function, f32v x)
{
    return (f32v){function(x[0]), function(x[1]), function(x[2]), function(x[3])};
}

static inline f64v each_f64(__typeof__(Sleef_expd1_u10purec) *function, f64v x)
{
    return (f64v){function(x[0]), function(x[1])};
}

/* The purec family runs on every CPU. */
#define SLEEF_F32(name, accuracy, x) each_f32(Sleef_##name##f1_##accuracy##purec, x)
#define SLEEF_F64(name, accuracy, x) each_f64(Sleef_##name##d1_##accuracy##purec, x)

#endif

#define TABLE rsd_convert_portable
#include "kernels/convert/table.h"
