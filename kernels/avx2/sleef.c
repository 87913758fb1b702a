#define SET avx2
#include "kernels/avx2/vec.h"

#define SLEEF_F32(name, accuracy, x) Sleef_finz_##name##f8_##accuracy##avx2(x)
#define SLEEF_F64(name, accuracy, x) Sleef_finz_##name##d4_##accuracy##avx2(x)

#include "kernels/convert/sleef.h"

INLINE bool vec_any_below(f32v x, float limit)
{
    return _mm256_movemask_ps((__m256)(x < limit));
}

INLINE f32v vec_at_least(f32v x, float low)
{
    return _mm256_max_ps(splat(low), x);
}

INLINE f32v vec_at_most(f32v x, float high)
{
    return _mm256_min_ps(splat(high), x);
}

INLINE f32v vec_multiply_add(f32v a, f32v b, f32v c)
{
    return _mm256_fmadd_ps(a, b, c);
}
