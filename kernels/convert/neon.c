/* Conversion with NEON. */
#include <arm_neon.h>

#define VECTOR_BYTES 16
#include "kernels/convert/vectors.h"

static inline uint16x8_t pack_16(u32v first, u32v second)
{
    return vuzp1q_u16((uint16x8_t)first, (uint16x8_t)second);
}

static inline i32v load_u8(const void *in)
{
    return (i32v)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(LOAD(uint32_t, in)))));
}

static inline i32v load_i8(const void *in)
{
    return (i32v)vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(LOAD(uint32_t, in)))));
}

static inline i32v load_u16(const void *in)
{
    return (i32v)vmovl_u16(LOAD(uint16x4_t, in));
}

static inline i32v load_i16(const void *in)
{
    return (i32v)vmovl_s16(LOAD(int16x4_t, in));
}

static inline f64v widen_f32(f32h x)
{
    return vcvt_f64_f32(x);
}

static inline f64v widen_i32(i32h x)
{
    return vcvtq_f64_s64(vmovl_s32(x));
}

static inline void store_8(void *out, u32v first, u32v second)
{
    vst1_u8(out, vmovn_u16(pack_16(first, second)));
}

static inline void store_16(void *out, u32v first, u32v second)
{
    STORE(uint16x8_t, out, pack_16(first, second));
}

static inline f32v load_f16(const void *in)
{
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(in)));
}

static inline void store_f16(void *out, f32v x)
{
    vst1_u8(out, vreinterpret_u8_f16(vcvt_f16_f32(x)));
}

static inline bool any_nan(f32v a, f32v b)
{
    return vmaxvq_u32((uint32x4_t)is_nan(vmaxq_f32(a, b)));
}

static inline bool any_below(f32v x, float limit)
{
    return vmaxvq_u32((uint32x4_t)(x < limit));
}

static inline f32v at_least(f32v x, float low)
{
    return vmaxq_f32(x, splat(low));
}

static inline f32v at_most(f32v x, float high)
{
    return vminq_f32(x, splat(high));
}

static inline f32v multiply_add(f32v a, f32v b, f32v c)
{
    return vfmaq_f32(c, a, b);
}

#define SLEEF_F32(name, accuracy, x) Sleef_finz_##name##f4_##accuracy##advsimd(x)
#define SLEEF_F64(name, accuracy, x) Sleef_finz_##name##d2_##accuracy##advsimd(x)

#define TABLE rsd_convert_neon
#include "kernels/convert/table.h"
