#define SET avx512
#include "kernels/avx512/vec.h"

#define SLEEF_F32(name, accuracy, x) Sleef_finz_##name##f16_##accuracy##avx512f(x)
#define SLEEF_F64(name, accuracy, x) Sleef_finz_##name##d8_##accuracy##avx512f(x)

#include "kernels/convert/sleef.h"

INLINE bool vec_any_below(f32v x, float limit)
{
    return _mm512_cmplt_ps_mask(x, splat(limit));
}

INLINE f32v vec_at_least(f32v x, float low)
{
    return _mm512_max_ps(splat(low), x);
}

INLINE f32v vec_at_most(f32v x, float high)
{
    return _mm512_min_ps(splat(high), x);
}

INLINE f32v vec_multiply_add(f32v a, f32v b, f32v c)
{
    return _mm512_fmadd_ps(a, b, c);
}
