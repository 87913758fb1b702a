#define SET neon
#include "kernels/neon/vec.h"

#define SLEEF_F32(name, accuracy, x) Sleef_finz_##name##f4_##accuracy##advsimd(x)
#define SLEEF_F64(name, accuracy, x) Sleef_finz_##name##d2_##accuracy##advsimd(x)

#include "kernels/convert/sleef.h"

INLINE bool vec_any_below(f32v x, float limit)
{
    return vmaxvq_u32((uint32x4_t)(x < limit));
}

INLINE f32v vec_at_least(f32v x, float low)
{
    return vmaxq_f32(x, splat(low));
}

INLINE f32v vec_at_most(f32v x, float high)
{
    return vminq_f32(x, splat(high));
}

INLINE f32v vec_multiply_add(f32v a, f32v b, f32v c)
{
    return vfmaq_f32(c, a, b);
}
