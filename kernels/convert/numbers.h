/* An instruction set's `vec` seen as numbers, and what the compiler's operators can do with them.
 * Include it after the set's vec.h. */
#ifndef RSD_KERNELS_CONVERT_NUMBERS_H
#define RSD_KERNELS_CONVERT_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

/* tools/check-float-flags.sh knows the flags. This catches a compiler's own defaults. */
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || __FLT_EVAL_METHOD__ == 2
#error "conversion needs IEEE arithmetic in the precision of each type"
#endif

enum { FLOATS_PER_VECTOR = VEC_BYTES / sizeof(float) };

typedef int8_t i8v __attribute__((vector_size(VEC_BYTES)));
typedef int16_t i16v __attribute__((vector_size(VEC_BYTES)));
typedef uint16_t u16v __attribute__((vector_size(VEC_BYTES)));
typedef int32_t i32v __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t u32v __attribute__((vector_size(VEC_BYTES)));
typedef int64_t i64v __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t u64v __attribute__((vector_size(VEC_BYTES)));
typedef float f32v __attribute__((vector_size(VEC_BYTES)));
typedef double f64v __attribute__((vector_size(VEC_BYTES)));

#define CONVERT(type, vector) __builtin_convertvector(vector, type)

INLINE f32v splat(float x)
{
    return x - (f32v){0};
}

INLINE f64v splat_f64(double x)
{
    return x - (f64v){0};
}

/* A mask is the result of a comparison. */
INLINE u32v choose_bits(i32v mask, u32v yes, u32v no)
{
    return ((u32v)mask & yes) | (~(u32v)mask & no);
}

INLINE f32v choose(i32v mask, f32v yes, f32v no)
{
    return (f32v)choose_bits(mask, (u32v)yes, (u32v)no);
}

INLINE i64v choose_i64(i64v mask, i64v yes, i64v no)
{
    return (mask & yes) | (~mask & no);
}

INLINE f64v choose_f64(i64v mask, f64v yes, f64v no)
{
    return (f64v)choose_i64(mask, (i64v)yes, (i64v)no);
}

INLINE f32v magnitude(f32v x)
{
    return (f32v)((i32v)x & INT32_MAX);
}

INLINE f64v magnitude_f64(f64v x)
{
    return (f64v)((i64v)x & INT64_MAX);
}

INLINE i32v is_nan(f32v x)
{
    return x != x; /* NOLINT(misc-redundant-expression) */
}

INLINE i64v is_nan_f64(f64v x)
{
    return (i64v)(x != x); /* NOLINT(misc-redundant-expression) */
}

/* A NaN stays one, in these three. */
INLINE f64v clamp_f64(f64v x, double low, double high)
{
    x = choose_f64((i64v)(x < low), splat_f64(low), x);
    return choose_f64((i64v)(x > high), splat_f64(high), x);
}

INLINE f32v relu(f32v x)
{
    return choose(x <= 0, splat(0), x);
}

INLINE f64v relu_wide(f64v x)
{
    return choose_f64((i64v)(x <= 0), splat_f64(0), x);
}

/* Doubles near this one are 1 apart, and the low bits of each count how far it is from here. So a
 * sum with it rounds to an integer, and turns a double into one or back. */
#define WHOLE_F64 0x1.8p52
/* Near this one, the low bits count in units of 2^32. */
#define HIGH_HALF_F64 (WHOLE_F64 * 0x1p32)

/* Each half goes through the low bits of a double. Only the last sum rounds. */
INLINE f64v to_f64_by_halves(u64v x, bool is_signed)
{
    /* The offset makes the high half unsigned. */
    const double high_zero = HIGH_HALF_F64 + (is_signed ? 0x1p63 : 0);
    const f64v high = (f64v)(x >> 32 ^ (u64v)splat_f64(high_zero));
    const f64v low = (f64v)((x & UINT32_MAX) | (u64v)splat_f64(WHOLE_F64));

    return (high - (high_zero + WHOLE_F64)) + low;
}

#endif
