/* Builds an instruction set's kernels from its primitives, and lists them. */
#include "kernels/convert/casts.h"
#include "kernels/convert/codes.h"
#include "kernels/convert/fields.h"
#include "kernels/convert/lookup.h"
#include "kernels/convert/ranges.h"
#include "kernels/convert/swaps.h"
#include "kernels/convert/user_table.h"

/* clang-format off */
/* Between every two types that are their own stand-ins. */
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

/* The other types: to and from their stand-ins, where those would round, and for speed. */
#define MORE_CASTS(each)                                                                           \
    each(u8_to_bool, U8, BOOL)     each(i8_to_bool, I8, BOOL)     each(u16_to_bool, U16, BOOL)     \
    each(i16_to_bool, I16, BOOL)   each(i32_to_bool, I32, BOOL)   each(i64_to_bool, I64, BOOL)     \
    each(f16_to_bool, F16, BOOL)   each(bf16_to_bool, BF16, BOOL) each(f32_to_bool, F32, BOOL)     \
    each(f64_to_bool, F64, BOOL)   each(bool_to_u8, BOOL, U8)     each(bool_to_f32, BOOL, F32)     \
    each(u32_to_i32, U32, I32)   each(u32_to_i64, U32, I64)   each(u32_to_f32, U32, F32)           \
    each(u32_to_f64, U32, F64)   each(u8_to_u32, U8, U32)     each(u16_to_u32, U16, U32)           \
    each(i32_to_u32, I32, U32)   each(i64_to_u32, I64, U32)   each(f32_to_u32, F32, U32)           \
    each(f64_to_u32, F64, U32)   each(u64_to_i64, U64, I64)   each(u64_to_bf16, U64, BF16)         \
    each(u64_to_f32, U64, F32)   each(u64_to_f64, U64, F64)   each(i64_to_u64, I64, U64)           \
    each(f16_to_u64, F16, U64)   each(bf16_to_u64, BF16, U64) each(f32_to_u64, F32, U64)           \
    each(f64_to_u64, F64, U64)                                                                     \
    each(i4_to_i8, I4, I8)   each(i4_to_f32, I4, F32) each(i8_to_i4, I8, I4)                       \
    each(i8_to_u4, I8, U4)                                                                         \
    each(e4m3fn_to_f32, F8_E4M3FN, F32)   each(e5m2_to_f32, F8_E5M2, F32)                          \
    each(e5m2_to_bf16, F8_E5M2, BF16)                                                              \
    each(e4m3fn_to_f16, F8_E4M3FN, F16)   each(e5m2_to_f16, F8_E5M2, F16)                          \
    each(f32_to_e4m3fn, F32, F8_E4M3FN)   each(f32_to_e5m2, F32, F8_E5M2)                          \
    each(f64_to_e4m3fn, F64, F8_E4M3FN)   each(f64_to_e5m2, F64, F8_E5M2)                          \
    each(e2m1_to_f32, F4_E2M1, F32)       each(e8m0_to_f32, F8_E8M0, F32)                          \
    each(f32_to_e2m1, F32, F4_E2M1)       each(f64_to_e2m1, F64, F4_E2M1)                          \
    each(f32_to_e8m0, F32, F8_E8M0)       each(f64_to_e8m0, F64, F8_E8M0)                          \
    each(i32_to_e8m0, I32, F8_E8M0)       each(i64_to_e8m0, I64, F8_E8M0)                          \
    each(u64_to_e8m0, U64, F8_E8M0)

/* Between unsigned types, which serve for the signed ones too. */
#define WRAPPED_CASTS(each)                                                                        \
    each(u16_to_u8_wrapped, U16, U8)   each(u32_to_u8_wrapped, U32, U8)                            \
    each(u32_to_u16_wrapped, U32, U16) each(u64_to_u8_wrapped, U64, U8)                            \
    each(u64_to_u16_wrapped, U64, U16) each(u64_to_u32_wrapped, U64, U32)

/* The first two serve any other pair, before its cast. */
#define TRUNCATED_CASTS(each)                                                                      \
    each(f32_to_f32_truncated, F32, F32) each(f64_to_f64_truncated, F64, F64)                      \
    each(f32_to_u8_truncated, F32, U8)   each(f32_to_i32_truncated, F32, I32)                      \
    each(f64_to_i32_truncated, F64, I32) each(f64_to_i64_truncated, F64, I64)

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

/* The first two serve any other pair, between casts. */
#define DIVIDED_CASTS(each)                                                                        \
    each(f32_to_f32_divided, F32, F32) each(f64_to_f64_divided, F64, F64)                          \
    each(u8_to_f32_divided, U8, F32)   each(i16_to_f32_divided, I16, F32)

/* i32 serves any other integer, and f32 any other float. */
#define QUANTISED_CASTS(each)                                                                      \
    each(f32_to_u4_quantised, F32, U4)     each(f32_to_i4_quantised, F32, I4)                      \
    each(f32_to_u8_quantised, F32, U8)     each(f32_to_i8_quantised, F32, I8)                      \
    each(f32_to_i32_quantised, F32, I32)   each(f32_to_f32_quantised, F32, F32)                    \
    each(f16_to_u8_quantised, F16, U8)     each(f16_to_i8_quantised, F16, I8)                      \
    each(f16_to_i32_quantised, F16, I32)   each(f16_to_f32_quantised, F16, F32)                    \
    each(bf16_to_u8_quantised, BF16, U8)   each(bf16_to_i8_quantised, BF16, I8)                    \
    each(bf16_to_i32_quantised, BF16, I32) each(bf16_to_f32_quantised, BF16, F32)                  \
    each(i32_to_i32_quantised, I32, I32)   each(i32_to_f32_quantised, I32, F32)

/* f32 to f32 serves any other pair, between casts. */
#define DEQUANTISED_CASTS(each)                                                                    \
    each(i32_to_f64_dequantised, I32, F64)                                                         \
    each(f32_to_f32_dequantised, F32, F32)                                                         \
    each(f32_to_bf16_dequantised, F32, BF16)                                                       \
    each(u8_to_f32_dequantised, U8, F32)                                                           \
    each(u8_to_f16_dequantised, U8, F16)                                                           \
    each(u8_to_bf16_dequantised, U8, BF16)                                                         \
    each(i8_to_f32_dequantised, I8, F32)                                                           \
    each(i8_to_f16_dequantised, I8, F16)                                                           \
    each(i8_to_bf16_dequantised, I8, BF16)                                                         \
    each(i4_to_f32_dequantised, I4, F32)                                                           \
    each(i4_to_f16_dequantised, I4, F16)                                                           \
    each(i4_to_bf16_dequantised, I4, BF16)                                                         \
    each(e2m1_to_f32_dequantised, F4_E2M1, F32)                                                    \
    each(e2m1_to_f16_dequantised, F4_E2M1, F16)                                                    \
    each(e2m1_to_bf16_dequantised, F4_E2M1, BF16)                                                  \
    each(e4m3fn_to_f32_dequantised, F8_E4M3FN, F32)                                                \
    each(e4m3fn_to_f16_dequantised, F8_E4M3FN, F16)                                                \
    each(e5m2_to_f32_dequantised, F8_E5M2, F32)                                                    \
    each(e5m2_to_f16_dequantised, F8_E5M2, F16)

/* These try a table first. */
#define LOOKED_UP_CASTS(each) each(e4m3fn_to_bf16, F8_E4M3FN, BF16)
#define LOOKED_UP_DEQUANTISED_CASTS(each)                                                          \
    each(e4m3fn_to_bf16_dequantised, F8_E4M3FN, BF16) each(e5m2_to_bf16_dequantised, F8_E5M2, BF16)
/* clang-format on */

#define TYPED_KERNEL(body, formula, name, from, to)                                                \
    CONVERTER(name)                                                                                \
    {                                                                                              \
        body(out, in, count, factors, WITH_SUFFIX(name, SET), formula, RESTRIDE_##to,              \
             RESTRIDE_##from);                                                                     \
    }
#define CAST_KERNEL(...) TYPED_KERNEL(cast, RSD_CAST, __VA_ARGS__)
#define WRAPPING_KERNEL(...) TYPED_KERNEL(cast, RSD_WRAPPED, __VA_ARGS__)
#define TRUNCATING_KERNEL(...) TYPED_KERNEL(cast, RSD_TRUNCATED, __VA_ARGS__)
#define SCALING_KERNEL(...) TYPED_KERNEL(scale, RSD_SCALED, __VA_ARGS__)
#define DIVIDING_KERNEL(...) TYPED_KERNEL(scale, RSD_DIVIDED, __VA_ARGS__)
#define QUANTISING_KERNEL(...) TYPED_KERNEL(scale, RSD_QUANTISED, __VA_ARGS__)
#define DEQUANTISING_KERNEL(...) TYPED_KERNEL(scale, RSD_DEQUANTISED, __VA_ARGS__)
#define LOOKUP_KERNEL(...) TYPED_KERNEL(cast_by_lookup, RSD_CAST, __VA_ARGS__)
#define DEQUANTISING_LOOKUP_KERNEL(...) TYPED_KERNEL(scale_by_lookup, RSD_DEQUANTISED, __VA_ARGS__)
#define PAIR_ENTRY(name, from, to) [RESTRIDE_##to][RESTRIDE_##from] = WITH_SUFFIX(name, SET),

INLINE i64v relu_whole(i64v x)
{
    return x & (i64v)(x > 0);
}

CASTS(CAST_KERNEL)
MORE_CASTS(CAST_KERNEL)
WRAPPED_CASTS(WRAPPING_KERNEL)
TRUNCATED_CASTS(TRUNCATING_KERNEL)
SCALED_CASTS(SCALING_KERNEL)
DIVIDED_CASTS(DIVIDING_KERNEL)
QUANTISED_CASTS(QUANTISING_KERNEL)
DEQUANTISED_CASTS(DEQUANTISING_KERNEL)
LOOKED_UP_CASTS(LOOKUP_KERNEL)
LOOKED_UP_DEQUANTISED_CASTS(DEQUANTISING_LOOKUP_KERNEL)
MAP_KERNEL(relu_f32, f32v, relu)
MAP_KERNEL(relu_f64, f64v, relu_wide)
MAP_KERNEL(relu_i64, i64v, relu_whole)

const struct rsd_converters WITH_SUFFIX(rsd_converters, SET) = {
    .of = {[RSD_CAST] = {CASTS(PAIR_ENTRY) MORE_CASTS(PAIR_ENTRY) LOOKED_UP_CASTS(PAIR_ENTRY)},
           [RSD_WRAPPED] = {WRAPPED_CASTS(PAIR_ENTRY)},
           [RSD_TRUNCATED] = {TRUNCATED_CASTS(PAIR_ENTRY)},
           [RSD_SCALED] = {SCALED_CASTS(PAIR_ENTRY)},
           [RSD_DIVIDED] = {DIVIDED_CASTS(PAIR_ENTRY)},
           [RSD_QUANTISED] = {QUANTISED_CASTS(PAIR_ENTRY)},
           [RSD_DEQUANTISED] = {DEQUANTISED_CASTS(PAIR_ENTRY)
                                    LOOKED_UP_DEQUANTISED_CASTS(PAIR_ENTRY)}},
#ifdef VEC_HAS_LOOKUP
    .codes_to_bf16 = WITH_SUFFIX(codes_to_bf16_dequantised, SET),
#endif
    .relu = {[RESTRIDE_F32] = WITH_SUFFIX(relu_f32, SET),
             [RESTRIDE_F64] = WITH_SUFFIX(relu_f64, SET),
             [RESTRIDE_I64] = WITH_SUFFIX(relu_i64, SET)},
    .swap = {[2] = WITH_SUFFIX(swap_2b, SET),
             [4] = WITH_SUFFIX(swap_4b, SET),
             [8] = WITH_SUFFIX(swap_8b, SET)},
    .look_up = {[1] = WITH_SUFFIX(look_up_1b, SET),
                [2] = WITH_SUFFIX(look_up_2b, SET),
                [4] = WITH_SUFFIX(look_up_4b, SET),
                [8] = WITH_SUFFIX(look_up_8b, SET)},
    .unpack_fields = {[1] = WITH_SUFFIX(unpack_fields_1b, SET),
                      [2] = WITH_SUFFIX(unpack_fields_2b, SET),
                      [4] = WITH_SUFFIX(unpack_fields_4b, SET)},
    .pack_fields = {[1] = WITH_SUFFIX(pack_fields_1b, SET),
                    [2] = WITH_SUFFIX(pack_fields_2b, SET),
                    [4] = WITH_SUFFIX(pack_fields_4b, SET)},
    .widen_ranges = WITH_SUFFIX(widen_ranges, SET),
};
