/* Kernels that apply a function. docs/conversion.md has the error bounds. */
#ifndef RSD_KERNELS_CONVERT_FUNCTIONS_H
#define RSD_KERNELS_CONVERT_FUNCTIONS_H

#include <math.h>

#include "kernels/convert/loop.h"

#define F32_KERNEL(name, vector) MAP_KERNEL(name, float, float, f32v, vector)
#define F64_KERNEL(name, vector) MAP_KERNEL(name, double, double, f64v, vector)

static inline f32v relu(f32v x)
{
    return choose(x <= 0, splat(0), x);
}

static inline f64v relu_wide(f64v x)
{
    return choose_f64((i64v)(x <= 0), splat_f64(0), x);
}

static inline i64v relu_whole(i64v x)
{
    return x & (i64v)(x > 0);
}

F32_KERNEL(relu_f32, relu(LOAD(f32v, in)))
F64_KERNEL(relu_f64, relu_wide(LOAD(f64v, in)))
MAP_KERNEL(relu_i64, int64_t, int64_t, i64v, relu_whole(LOAD(i64v, in)))

#ifdef HAVE_SLEEF

/* ---- f32 ---- */

/*
 * Sigmoid, silu and gelu take exp(y) from exp2(t), the fastest of SLEEF's exponentials. Rounding
 * t = y / ln 2 costs up to |y| ULP, which a factor of 1 + (y - t ln 2) wins back. Only
 * very negative lanes need it, and usual data runs a fifth faster without it.
 */
#define LOG2_E 0x1.715476p0F
#define LN2_HIGH 0x1.62e43p-1F
#define LN2_LOW (-0x1.05c61p-29F)

static inline f32v rough_exp_of_minus(f32v x)
{
    return SLEEF_F32(exp2, u35, x * -LOG2_E);
}

/* Sigmoid or silu, given rough_exp_of_minus(x). */
static inline f32v logistic(f32v x, f32v power, bool times_x)
{
    const float rough_down_to = -11;

    if (__builtin_expect(any_below(x, rough_down_to), 0)) {
        x = at_least(x, -128); /* the power is infinite by then */
        const f32v t = x * -LOG2_E;
        const f32v correction =
            multiply_add(t, splat(-LN2_LOW), splat(1)) - multiply_add(t, splat(LN2_HIGH), x);
        power = choose(x < rough_down_to, power * correction, power);
    }
    return (times_x ? x : splat(1)) / (1 + power);
}

static inline f32v sigmoid(f32v x, f32v power)
{
    return logistic(x, power, false);
}

static inline f32v silu(f32v x, f32v power)
{
    return logistic(x, power, true);
}

/* Coefficients from the highest power down. */
static inline f32v polynomial(f32v x, const float *coefficients, int count)
{
    f32v sum = splat(coefficients[0]);
#pragma GCC unroll 8
    for (int k = 1; k < count; k++)
        sum = multiply_add(sum, x, splat(coefficients[k]));
    return sum;
}

static inline f32v rough_bell_curve(f32v x)
{
    return SLEEF_F32(exp2, u35, x * x * (-LOG2_E / 2));
}

/*
 * SLEEF's erf takes ten times as long as its exp2, and 1 + erf cancels for negative x. Instead,
 * with a = |x|, gelu(x) = max(x, 0) - a Q(a), where Q is the tail of the normal distribution. Here
 * Q(a) exp(a^2 / 2) is a minimax rational fit on [0, 14.5], with a relative error of 3.2e-8. Past
 * that range a Q(a) is 0 as an f32.
 */
static inline f32v gelu(f32v x, f32v power)
{
    static const float above[] = {0.00408560177F, 0.0404418148F, 0.182690158F, 0.43759501F, 0.5F};
    static const float below[] = {0.0102409627F, 0.101379178F, 0.468024999F,
                                  1.200297F,     1.67307484F,  1};
    const float rough_down_to = -4;
    const f32v a = at_most(magnitude(x), 14.5F);
    f32v tail = a * polynomial(a, above, 5) / polynomial(a, below, 6);

    if (__builtin_expect(any_below(x, rough_down_to), 0)) {
        const f32v square = a * a, t = square * (-LOG2_E / 2);
        const f32v error = multiply_add(t, splat(2 * LN2_HIGH), square) +
                           multiply_add(t, splat(2 * LN2_LOW), multiply_add(a, a, -square));
        tail = choose(x < rough_down_to, multiply_add(tail * -0.5F, error, tail), tail);
    }
    return multiply_add(-tail, power, at_least(x, 0));
}

/* The 3.5 ULP variants are about twice as fast as those of 1 ULP. */
F32_KERNEL(exp_f32, SLEEF_F32(exp, u10, LOAD(f32v, in)))
F32_KERNEL(log_f32, SLEEF_F32(log, u35, LOAD(f32v, in)))
F32_KERNEL(tanh_f32, SLEEF_F32(tanh, u35, LOAD(f32v, in)))
F32_KERNEL(sin_f32, SLEEF_F32(sin, u35, LOAD(f32v, in)))
F32_KERNEL(cos_f32, SLEEF_F32(cos, u35, LOAD(f32v, in)))

/* Calls to SLEEF overlap better when nothing stands between them, so they go in batches. */
ALWAYS_INLINE void run_batches(f32v (*power)(f32v), f32v (*finish)(f32v, f32v),
                               rsd_convert_kernel *rest, char *out, const char *in, int64_t count)
{
    enum { BATCH = 4, BATCH_LANES = BATCH * LANES };

    for (; count >= BATCH_LANES; count -= BATCH_LANES) {
        f32v powers[BATCH];
#pragma GCC unroll 4
        for (size_t k = 0; k < BATCH; k++)
            powers[k] = power(LOAD(f32v, in + k * VECTOR_BYTES));
#pragma GCC unroll 4
        for (size_t k = 0; k < BATCH; k++, in += VECTOR_BYTES, out += VECTOR_BYTES)
            STORE(f32v, out, finish(LOAD(f32v, in), powers[k]));
    }
    if (count)
        rest(out, in, count, NULL);
}

#define BATCHED_KERNEL(name, power, finish)                                                        \
    F32_KERNEL(name##_rest, finish(LOAD(f32v, in), power(LOAD(f32v, in))))                         \
    __attribute__((flatten)) static void name(void *out, const void *in, int64_t count,            \
                                              const struct rsd_factors *factors)                   \
    {                                                                                              \
        (void)factors;                                                                             \
        run_batches(power, finish, name##_rest, out, in, count);                                   \
    }

BATCHED_KERNEL(sigmoid_f32, rough_exp_of_minus, sigmoid)
BATCHED_KERNEL(silu_f32, rough_exp_of_minus, silu)
BATCHED_KERNEL(gelu_f32, rough_bell_curve, gelu)

/* ---- f64: whoever asks for it wants accuracy more than speed ---- */

/* Before 3.8, SLEEF overflows 1.8e-6 too early. From there on this takes 2^1024 exp(x - 1024 ln 2).
 */
static inline f64v exp_wide(f64v x)
{
    const double ln2_high = 0x1.62e42fefa39efp-1, ln2_low = 0x1.abc9e3b39803fp-56;
    const i64v is_huge = (i64v)(x > 709.78271114955742909);
    const f64v reduced = (x - 1024 * ln2_high) - 1024 * ln2_low;
    const f64v root = choose_f64(is_huge, splat_f64(0x1p512), splat_f64(1));
    return SLEEF_F64(exp, u10, choose_f64(is_huge, reduced, x)) * root * root;
}

static inline f64v sigmoid_wide(f64v x)
{
    const f64v power = SLEEF_F64(exp, u10, -magnitude_f64(x));
    return choose_f64((i64v)(x < 0), power, splat_f64(1)) / (1 + power);
}

/* The clamp keeps -infinity from meeting a factor of 0. */
static inline f64v silu_wide(f64v x)
{
    return clamp_f64(x, -1000, HUGE_VAL) * sigmoid_wide(x);
}

/* x erfc(z) / 2 for z = -x / sqrt 2. For large z, an error d in z changes erfc by a factor of
 * 1 - 2 z d, so z is computed in two parts whose leading product is exact. */
static inline f64v gelu_wide(f64v x)
{
    const double root_high = 0x1.6a09e68p-1, root_low = -0x1.80c4336f74d05p-29;
    const f64v y = -clamp_f64(x, -40, 40), y_high = (f64v)((u64v)y >> 27 << 27);
    const f64v z_high = y_high * root_high, z_low = (y - y_high) * root_high + y * root_low;
    const f64v z = z_high + z_low, error = (z_high - z) + z_low;
    const f64v tail = SLEEF_F64(erfc, u15, z);
    return clamp_f64(x, -40, HUGE_VAL) * (0.5 * tail - relu_wide(z) * error * tail);
}

F64_KERNEL(exp_f64, exp_wide(LOAD(f64v, in)))
F64_KERNEL(log_f64, SLEEF_F64(log, u10, LOAD(f64v, in)))
F64_KERNEL(tanh_f64, SLEEF_F64(tanh, u10, LOAD(f64v, in)))
F64_KERNEL(sin_f64, SLEEF_F64(sin, u10, LOAD(f64v, in)))
F64_KERNEL(cos_f64, SLEEF_F64(cos, u10, LOAD(f64v, in)))
F64_KERNEL(sigmoid_f64, sigmoid_wide(LOAD(f64v, in)))
F64_KERNEL(silu_f64, silu_wide(LOAD(f64v, in)))
F64_KERNEL(gelu_f64, gelu_wide(LOAD(f64v, in)))

#endif

#endif
