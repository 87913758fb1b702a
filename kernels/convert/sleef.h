/* Builds an instruction set's kernels for the functions that SLEEF computes, and lists them.
 * docs/conversion.md has the error bounds. */
#include <math.h>

/* Outside the system's directories, this header draws hundreds of warnings. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#include <sleef.h>
#pragma GCC diagnostic pop

#include "kernels/convert/batch.h"

/* ---- What an instruction set's sleef.c supplies ---- */

/* SLEEF_F32 and SLEEF_F64 (name, accuracy, vector) are macros that call SLEEF. */

INLINE bool vec_any_below(f32v x, float limit);

/* A NaN in x stays one. */
INLINE f32v vec_at_least(f32v x, float low);
INLINE f32v vec_at_most(f32v x, float high);

/* a * b + c, where the product is not rounded. */
INLINE f32v vec_multiply_add(f32v a, f32v b, f32v c);

/* ---- f32 ---- */

/*
 * Sigmoid, silu and gelu take exp(y) from exp2(t), the fastest of SLEEF's exponentials. Rounding
 * t = y / ln 2 costs up to |y| ULP, which a factor of 1 + (y - t ln 2) wins back. Only
 * very negative lanes need it, and usual data runs a fifth faster without it.
 */
#define LOG2_E 0x1.715476p0F
#define LN2_HIGH 0x1.62e43p-1F
#define LN2_LOW (-0x1.05c61p-29F)

INLINE f32v rough_exp_of_minus(f32v x)
{
    return SLEEF_F32(exp2, u35, x * -LOG2_E);
}

/* Sigmoid or silu, given rough_exp_of_minus(x). */
INLINE f32v logistic(f32v x, f32v power, bool times_x)
{
    const float rough_down_to = -11;

    if (__builtin_expect(vec_any_below(x, rough_down_to), 0)) {
        x = vec_at_least(x, -128); /* the power is infinite by then */
        const f32v t = x * -LOG2_E;
        const f32v correction = vec_multiply_add(t, splat(-LN2_LOW), splat(1)) -
                                vec_multiply_add(t, splat(LN2_HIGH), x);
        power = choose(x < rough_down_to, power * correction, power);
    }
    return (times_x ? x : splat(1)) / (1 + power);
}

INLINE f32v sigmoid(f32v x, f32v power)
{
    return logistic(x, power, false);
}

INLINE f32v silu(f32v x, f32v power)
{
    return logistic(x, power, true);
}

/* Coefficients from the highest power down. */
INLINE f32v polynomial(f32v x, const float *coefficients, int count)
{
    f32v sum = splat(coefficients[0]);
#pragma GCC unroll 8
    for (int k = 1; k < count; k++)
        sum = vec_multiply_add(sum, x, splat(coefficients[k]));
    return sum;
}

INLINE f32v rough_bell_curve(f32v x)
{
    return SLEEF_F32(exp2, u35, x * x * (-LOG2_E / 2));
}

/*
 * SLEEF's erf takes ten times as long as its exp2, and 1 + erf cancels for negative x. Instead,
 * with a = |x|, gelu(x) = max(x, 0) - a Q(a), where Q is the tail of the normal distribution. Here
 * Q(a) exp(a^2 / 2) is a minimax rational fit on [0, 14.5], with a relative error of 3.2e-8. Past
 * that range a Q(a) is 0 as an f32.
 */
INLINE f32v gelu(f32v x, f32v power)
{
    static const float above[] = {0.00408560177F, 0.0404418148F, 0.182690158F, 0.43759501F, 0.5F};
    static const float below[] = {0.0102409627F, 0.101379178F, 0.468024999F,
                                  1.200297F,     1.67307484F,  1};
    const float rough_down_to = -4;
    const f32v a = vec_at_most(magnitude(x), 14.5F);
    f32v tail = a * polynomial(a, above, 5) / polynomial(a, below, 6);

    if (__builtin_expect(vec_any_below(x, rough_down_to), 0)) {
        const f32v square = a * a, t = square * (-LOG2_E / 2);
        const f32v error = vec_multiply_add(t, splat(2 * LN2_HIGH), square) +
                           vec_multiply_add(t, splat(2 * LN2_LOW), vec_multiply_add(a, a, -square));
        tail = choose(x < rough_down_to, vec_multiply_add(tail * -0.5F, error, tail), tail);
    }
    return vec_multiply_add(-tail, power, vec_at_least(x, 0));
}

/* The 3.5 ULP variants are about twice as fast as those of 1 ULP. */
#define EXP(x) SLEEF_F32(exp, u10, x)
#define LOG(x) SLEEF_F32(log, u35, x)
#define TANH(x) SLEEF_F32(tanh, u35, x)
#define SIN(x) SLEEF_F32(sin, u35, x)
#define COS(x) SLEEF_F32(cos, u35, x)

MAP_KERNEL(exp_f32, f32v, EXP)
MAP_KERNEL(log_f32, f32v, LOG)
MAP_KERNEL(tanh_f32, f32v, TANH)
MAP_KERNEL(sin_f32, f32v, SIN)
MAP_KERNEL(cos_f32, f32v, COS)

/* Calls to SLEEF overlap better when nothing stands between them, so four go before the rest. */
#define EXPONENTIAL_KERNEL(name, power, finish)                                                    \
    INLINE f32v name##_of(f32v x)                                                                  \
    {                                                                                              \
        return finish(x, power(x));                                                                \
    }                                                                                              \
    MAP_KERNEL(name##_rest, f32v, name##_of)                                                       \
    CONVERTER(name)                                                                                \
    {                                                                                              \
        enum { CALLS = 4, LENGTH = CALLS * FLOATS_PER_VECTOR };                                    \
        for (; count >= LENGTH; count -= LENGTH) {                                                 \
            f32v powers[CALLS];                                                                    \
            UNROLLED                                                                               \
            for (int k = 0; k < CALLS; k++)                                                        \
                powers[k] = power((f32v)vec_load(in + k * VEC_BYTES));                             \
            UNROLLED                                                                               \
            for (int k = 0; k < CALLS; k++, in += VEC_BYTES, out += VEC_BYTES)                     \
                vec_store(out, (vec)finish((f32v)vec_load(in), powers[k]));                        \
        }                                                                                          \
        if (count)                                                                                 \
            WITH_SUFFIX(name##_rest, SET)(out, in, count, factors);                                \
    }

EXPONENTIAL_KERNEL(sigmoid_f32, rough_exp_of_minus, sigmoid)
EXPONENTIAL_KERNEL(silu_f32, rough_exp_of_minus, silu)
EXPONENTIAL_KERNEL(gelu_f32, rough_bell_curve, gelu)

/* ---- f64: whoever asks for it wants accuracy more than speed ---- */

/* Before 3.8, SLEEF overflows 1.8e-6 too early. From there on this takes 2^1024 exp(x - 1024 ln 2).
 */
INLINE f64v exp_wide(f64v x)
{
    const double ln2_high = 0x1.62e42fefa39efp-1, ln2_low = 0x1.abc9e3b39803fp-56;
    const i64v is_huge = (i64v)(x > 709.78271114955742909);
    const f64v reduced = (x - 1024 * ln2_high) - 1024 * ln2_low;
    const f64v root = choose_f64(is_huge, splat_f64(0x1p512), splat_f64(1));
    return SLEEF_F64(exp, u10, choose_f64(is_huge, reduced, x)) * root * root;
}

INLINE f64v sigmoid_wide(f64v x)
{
    const f64v power = SLEEF_F64(exp, u10, -magnitude_f64(x));
    return choose_f64((i64v)(x < 0), power, splat_f64(1)) / (1 + power);
}

/* The clamp keeps -infinity from meeting a factor of 0. */
INLINE f64v silu_wide(f64v x)
{
    return clamp_f64(x, -1000, HUGE_VAL) * sigmoid_wide(x);
}

/* x erfc(z) / 2 for z = -x / sqrt 2. For large z, an error d in z changes erfc by a factor of
 * 1 - 2 z d, so z is computed in two parts whose leading product is exact. */
INLINE f64v gelu_wide(f64v x)
{
    const double root_high = 0x1.6a09e68p-1, root_low = -0x1.80c4336f74d05p-29;
    const f64v y = -clamp_f64(x, -40, 40), y_high = (f64v)((u64v)y >> 27 << 27);
    const f64v z_high = y_high * root_high, z_low = (y - y_high) * root_high + y * root_low;
    const f64v z = z_high + z_low, error = (z_high - z) + z_low;
    const f64v tail = SLEEF_F64(erfc, u15, z);
    return clamp_f64(x, -40, HUGE_VAL) * (0.5 * tail - relu_wide(z) * error * tail);
}

#define LOG_WIDE(x) SLEEF_F64(log, u10, x)
#define TANH_WIDE(x) SLEEF_F64(tanh, u10, x)
#define SIN_WIDE(x) SLEEF_F64(sin, u10, x)
#define COS_WIDE(x) SLEEF_F64(cos, u10, x)

MAP_KERNEL(exp_f64, f64v, exp_wide)
MAP_KERNEL(log_f64, f64v, LOG_WIDE)
MAP_KERNEL(tanh_f64, f64v, TANH_WIDE)
MAP_KERNEL(sigmoid_f64, f64v, sigmoid_wide)
MAP_KERNEL(silu_f64, f64v, silu_wide)
MAP_KERNEL(gelu_f64, f64v, gelu_wide)
MAP_KERNEL(sin_f64, f64v, SIN_WIDE)
MAP_KERNEL(cos_f64, f64v, COS_WIDE)

/* clang-format off */
#define SLEEF_CONVERTERS                                                                           \
    .f32[RESTRIDE_EXP] = WITH_SUFFIX(exp_f32, SET),                                                \
    .f32[RESTRIDE_LOG] = WITH_SUFFIX(log_f32, SET),                                                \
    .f32[RESTRIDE_TANH] = WITH_SUFFIX(tanh_f32, SET),                                              \
    .f32[RESTRIDE_SIGMOID] = WITH_SUFFIX(sigmoid_f32, SET),                                        \
    .f32[RESTRIDE_SILU] = WITH_SUFFIX(silu_f32, SET),                                              \
    .f32[RESTRIDE_GELU] = WITH_SUFFIX(gelu_f32, SET),                                              \
    .f32[RESTRIDE_SIN] = WITH_SUFFIX(sin_f32, SET),                                                \
    .f32[RESTRIDE_COS] = WITH_SUFFIX(cos_f32, SET),                                                \
    .f64[RESTRIDE_EXP] = WITH_SUFFIX(exp_f64, SET),                                                \
    .f64[RESTRIDE_LOG] = WITH_SUFFIX(log_f64, SET),                                                \
    .f64[RESTRIDE_TANH] = WITH_SUFFIX(tanh_f64, SET),                                              \
    .f64[RESTRIDE_SIGMOID] = WITH_SUFFIX(sigmoid_f64, SET),                                        \
    .f64[RESTRIDE_SILU] = WITH_SUFFIX(silu_f64, SET),                                              \
    .f64[RESTRIDE_GELU] = WITH_SUFFIX(gelu_f64, SET),                                              \
    .f64[RESTRIDE_SIN] = WITH_SUFFIX(sin_f64, SET),                                                \
    .f64[RESTRIDE_COS] = WITH_SUFFIX(cos_f64, SET)
/* clang-format on */

const struct rsd_sleef_converters WITH_SUFFIX(rsd_sleef, SET) = {SLEEF_CONVERTERS};
