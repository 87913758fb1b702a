/* Builds an instruction set's kernels from its primitives, and lists them. */
#include "kernels/convert/casts.h"

/* clang-format off */
#define CASTS(each)                                                                                \
    each(u8_to_i8, U8, I8)       each(u8_to_u16, U8, U16)     each(u8_to_i16, U8, I16)             \
    each(u8_to_i32, U8, I32)     each(u8_to_i64, U8, I64)     each(u8_to_f16, U8, F16)             \
    each(u8_to_bf16, U8, BF16)   each(u8_to_f32, U8, F32)     each(u8_to_f64, U8, F64)             \
    each(i8_to_u8, I8, U8)       each(i8_to_u16, I8, U16)     each(i8_to_i16, I8, I16)             \
    each(i8_to_i32, I8, I32)     each(i8_to_i64, I8, I64)     each(i8_to_f16, I8, F16)             \
    each(i8_to_bf16, I8, BF16)   each(i8_to_f32, I8, F32)     each(i8_to_f64, I8, F64)             \
    each(u16_to_u8, U16, U8)     each(u16_to_i8, U16, I8)     each(u16_to_i16, U16, I16)           \
    each(u16_to_i32, U16, I32)   each(u16_to_i64, U16, I64)   each(u16_to_f16, U16, F16)           \
    each(u16_to_bf16, U16, BF16) each(u16_to_f32, U16, F32)   each(u16_to_f64, U16, F64)           \
    each(i16_to_u8, I16, U8)     each(i16_to_i8, I16, I8)     each(i16_to_u16, I16, U16)           \
    each(i16_to_i32, I16, I32)   each(i16_to_i64, I16, I64)   each(i16_to_f16, I16, F16)           \
    each(i16_to_bf16, I16, BF16) each(i16_to_f32, I16, F32)   each(i16_to_f64, I16, F64)           \
    each(i32_to_u8, I32, U8)     each(i32_to_i8, I32, I8)     each(i32_to_u16, I32, U16)           \
    each(i32_to_i16, I32, I16)   each(i32_to_i64, I32, I64)   each(i32_to_f16, I32, F16)           \
    each(i32_to_bf16, I32, BF16) each(i32_to_f32, I32, F32)   each(i32_to_f64, I32, F64)           \
    each(i64_to_u8, I64, U8)     each(i64_to_i8, I64, I8)     each(i64_to_u16, I64, U16)           \
    each(i64_to_i16, I64, I16)   each(i64_to_i32, I64, I32)   each(i64_to_f16, I64, F16)           \
    each(i64_to_bf16, I64, BF16) each(i64_to_f32, I64, F32)   each(i64_to_f64, I64, F64)           \
    each(f16_to_u8, F16, U8)     each(f16_to_i8, F16, I8)     each(f16_to_u16, F16, U16)           \
    each(f16_to_i16, F16, I16)   each(f16_to_i32, F16, I32)   each(f16_to_i64, F16, I64)           \
    each(f16_to_bf16, F16, BF16) each(f16_to_f32, F16, F32)   each(f16_to_f64, F16, F64)           \
    each(bf16_to_u8, BF16, U8)   each(bf16_to_i8, BF16, I8)   each(bf16_to_u16, BF16, U16)         \
    each(bf16_to_i16, BF16, I16) each(bf16_to_i32, BF16, I32) each(bf16_to_i64, BF16, I64)         \
    each(bf16_to_f16, BF16, F16) each(bf16_to_f32, BF16, F32) each(bf16_to_f64, BF16, F64)         \
    each(f32_to_u8, F32, U8)     each(f32_to_i8, F32, I8)     each(f32_to_u16, F32, U16)           \
    each(f32_to_i16, F32, I16)   each(f32_to_i32, F32, I32)   each(f32_to_i64, F32, I64)           \
    each(f32_to_f16, F32, F16)   each(f32_to_bf16, F32, BF16) each(f32_to_f64, F32, F64)           \
    each(f64_to_u8, F64, U8)     each(f64_to_i8, F64, I8)     each(f64_to_u16, F64, U16)           \
    each(f64_to_i16, F64, I16)   each(f64_to_i32, F64, I32)   each(f64_to_i64, F64, I64)           \
    each(f64_to_f16, F64, F16)   each(f64_to_bf16, F64, BF16) each(f64_to_f32, F64, F32)

/* Into both working types, out of them, and between bytes and floats of 16 bits. */
#define SCALED_CASTS(each)                                                                         \
    each(u8_to_f32_scaled, U8, F32)     each(i8_to_f32_scaled, I8, F32)                            \
    each(u16_to_f32_scaled, U16, F32)   each(i16_to_f32_scaled, I16, F32)                          \
    each(i32_to_f32_scaled, I32, F32)   each(i64_to_f32_scaled, I64, F32)                          \
    each(f16_to_f32_scaled, F16, F32)   each(bf16_to_f32_scaled, BF16, F32)                        \
    each(f32_to_f32_scaled, F32, F32)   each(f64_to_f32_scaled, F64, F32)                          \
    each(u8_to_f64_scaled, U8, F64)     each(i8_to_f64_scaled, I8, F64)                            \
    each(u16_to_f64_scaled, U16, F64)   each(i16_to_f64_scaled, I16, F64)                          \
    each(i32_to_f64_scaled, I32, F64)   each(i64_to_f64_scaled, I64, F64)                          \
    each(f16_to_f64_scaled, F16, F64)   each(bf16_to_f64_scaled, BF16, F64)                        \
    each(f32_to_f64_scaled, F32, F64)   each(f64_to_f64_scaled, F64, F64)                          \
    each(f32_to_u8_scaled, F32, U8)     each(f32_to_i8_scaled, F32, I8)                            \
    each(f32_to_u16_scaled, F32, U16)   each(f32_to_i16_scaled, F32, I16)                          \
    each(f32_to_i32_scaled, F32, I32)   each(f32_to_i64_scaled, F32, I64)                          \
    each(f32_to_f16_scaled, F32, F16)   each(f32_to_bf16_scaled, F32, BF16)                        \
    each(f64_to_u8_scaled, F64, U8)     each(f64_to_i8_scaled, F64, I8)                            \
    each(f64_to_u16_scaled, F64, U16)   each(f64_to_i16_scaled, F64, I16)                          \
    each(f64_to_i32_scaled, F64, I32)   each(f64_to_i64_scaled, F64, I64)                          \
    each(u8_to_f16_scaled, U8, F16)     each(u8_to_bf16_scaled, U8, BF16)                          \
    each(i8_to_f16_scaled, I8, F16)     each(i8_to_bf16_scaled, I8, BF16)                          \
    each(f16_to_u8_scaled, F16, U8)     each(f16_to_i8_scaled, F16, I8)                            \
    each(bf16_to_u8_scaled, BF16, U8)   each(bf16_to_i8_scaled, BF16, I8)
/* clang-format on */

#define TYPED_KERNEL(body, name, from, to)                                                         \
    CONVERTER(name)                                                                                \
    {                                                                                              \
        body(out, in, count, factors, WITH_SUFFIX(name, SET), RESTRIDE_##to, RESTRIDE_##from);     \
    }
#define CAST_KERNEL(name, from, to) TYPED_KERNEL(cast, name, from, to)
#define SCALING_KERNEL(name, from, to) TYPED_KERNEL(scale, name, from, to)
#define PAIR_ENTRY(name, from, to) [RESTRIDE_##to][RESTRIDE_##from] = WITH_SUFFIX(name, SET),

INLINE i64v relu_whole(i64v x)
{
    return x & (i64v)(x > 0);
}

CASTS(CAST_KERNEL)
SCALED_CASTS(SCALING_KERNEL)
MAP_KERNEL(relu_f32, f32v, relu)
MAP_KERNEL(relu_f64, f64v, relu_wide)
MAP_KERNEL(relu_i64, i64v, relu_whole)

const struct rsd_converters WITH_SUFFIX(rsd_converters, SET) = {
    .cast = {CASTS(PAIR_ENTRY)},
    .scale = {SCALED_CASTS(PAIR_ENTRY)},
    .relu = {[RESTRIDE_F32] = WITH_SUFFIX(relu_f32, SET),
             [RESTRIDE_F64] = WITH_SUFFIX(relu_f64, SET),
             [RESTRIDE_I64] = WITH_SUFFIX(relu_i64, SET)},
};
