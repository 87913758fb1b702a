/*
 * Vectors of VECTOR_BYTES bytes, and what the compiler can do with them on any instruction set.
 *
 * An instruction set's file includes this one, defines the primitives that are declared below, and
 * includes table.h. With SLEEF it also defines SLEEF_F32 and SLEEF_F64 (name, accuracy, vector).
 */
#ifndef RSD_KERNELS_CONVERT_VECTORS_H
#define RSD_KERNELS_CONVERT_VECTORS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef HAVE_SLEEF
/* Outside the system's directories, this header draws hundreds of warnings. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#include <sleef.h>
#pragma GCC diagnostic pop
#endif

/* tools/check-float-flags.sh knows the flags. This catches a compiler's own defaults. */
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || __FLT_EVAL_METHOD__ == 2
#error "conversion needs IEEE arithmetic in the precision of each type"
#endif

enum { LANES = VECTOR_BYTES / 4, PAIR_LANES = 2 * LANES };

typedef float f32v __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t i32v __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t u32v __attribute__((vector_size(VECTOR_BYTES)));
typedef double f64v __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t i64v __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64v __attribute__((vector_size(VECTOR_BYTES)));
/* As many lanes as an f64v. */
typedef float f32h __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef int32_t i32h __attribute__((vector_size(VECTOR_BYTES / 2)));

/* At any alignment. */
#define LOAD(type, in) (*(type *)memcpy(&(type){0}, in, sizeof(type)))
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define STORE(type, out, value) memcpy(out, (type[]){value}, sizeof(type))

#define CONVERT(type, vector) __builtin_convertvector(vector, type)

/* ---- Primitives ---- */

static inline i32v load_u8(const void *in);
static inline i32v load_i8(const void *in);
static inline i32v load_u16(const void *in);
static inline i32v load_i16(const void *in);
static inline f64v widen_f32(f32h x);
static inline f64v widen_i32(i32h x);

/* Two vectors, whose lanes fit 8 or 16 bits. */
static inline void store_8(void *out, u32v first, u32v second);
static inline void store_16(void *out, u32v first, u32v second);

/* A NaN becomes quiet, and keeps its sign and the top of its payload. */
static inline f32v load_f16(const void *in);
static inline void store_f16(void *out, f32v x);

static inline bool any_nan(f32v a, f32v b);
static inline bool any_below(f32v x, float limit);

/* A NaN in x stays one. */
static inline f32v at_least(f32v x, float low);
static inline f32v at_most(f32v x, float high);

/* a * b + c, where the product is not rounded. */
static inline f32v multiply_add(f32v a, f32v b, f32v c);

/* ---- Built on the compiler's operators. A mask is the result of a comparison. ---- */

static inline f32v splat(float x)
{
    return x - (f32v){0};
}

static inline f64v splat_f64(double x)
{
    return x - (f64v){0};
}

static inline u32v choose_bits(i32v mask, u32v yes, u32v no)
{
    return ((u32v)mask & yes) | (~(u32v)mask & no);
}

static inline f32v choose(i32v mask, f32v yes, f32v no)
{
    return (f32v)choose_bits(mask, (u32v)yes, (u32v)no);
}

static inline i64v choose_i64(i64v mask, i64v yes, i64v no)
{
    return (mask & yes) | (~mask & no);
}

static inline f64v choose_f64(i64v mask, f64v yes, f64v no)
{
    return (f64v)choose_i64(mask, (i64v)yes, (i64v)no);
}

static inline f32v magnitude(f32v x)
{
    return (f32v)((i32v)x & INT32_MAX);
}

static inline f64v magnitude_f64(f64v x)
{
    return (f64v)((i64v)x & INT64_MAX);
}

static inline i32v is_nan(f32v x)
{
    return x != x; /* NOLINT(misc-redundant-expression) */
}

static inline i64v is_nan_f64(f64v x)
{
    return (i64v)(x != x); /* NOLINT(misc-redundant-expression) */
}

/* A NaN in x stays one. */
static inline f64v clamp_f64(f64v x, double low, double high)
{
    x = choose_f64((i64v)(x < low), splat_f64(low), x);
    return choose_f64((i64v)(x > high), splat_f64(high), x);
}

#endif
