#define SET portable
#include "kernels/portable/vec.h"

/* The purec family runs on every CPU, and takes one element at a time. */
#define EACH_F32(function, x)                                                                      \
    ((f32v){function((x)[0]), function((x)[1]), function((x)[2]), function((x)[3])})
#define EACH_F64(function, x) ((f64v){function((x)[0]), function((x)[1])})
#define SLEEF_F32(name, accuracy, x) EACH_F32(Sleef_##name##f1_##accuracy##purec, x)
#define SLEEF_F64(name, accuracy, x) EACH_F64(Sleef_##name##d1_##accuracy##purec, x)

#include "kernels/convert/sleef.h"

INLINE bool vec_any_below(f32v x, float limit)
{
    const u64v below = (u64v)(x < limit);
    return below[0] | below[1];
}

INLINE f32v vec_at_least(f32v x, float low)
{
    return choose(x < low, splat(low), x);
}

INLINE f32v vec_at_most(f32v x, float high)
{
    return choose(x > high, splat(high), x);
}

INLINE f32v vec_multiply_add(f32v a, f32v b, f32v c)
{
    for (int k = 0; k < FLOATS_PER_VECTOR; k++)
        c[k] = (float)((double)a[k] * b[k] + c[k]);
    return c;
}
