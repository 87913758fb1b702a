/* Builds every kernel from the including file's primitives, into the table named TABLE. */
#include "kernels/convert/casts.h"
#include "kernels/convert/functions.h"

const struct rsd_convert_kernels TABLE = {
    .cast[RESTRIDE_U8][RESTRIDE_F32] = f32_to_u8,
    .cast[RESTRIDE_I8][RESTRIDE_F32] = f32_to_i8,
    .cast[RESTRIDE_U16][RESTRIDE_F32] = f32_to_u16,
    .cast[RESTRIDE_I16][RESTRIDE_F32] = f32_to_i16,
    .cast[RESTRIDE_F16][RESTRIDE_F32] = f32_to_f16,
    .cast[RESTRIDE_BF16][RESTRIDE_F32] = f32_to_bf16,
    .cast[RESTRIDE_F32][RESTRIDE_U8] = u8_to_f32,
    .cast[RESTRIDE_F32][RESTRIDE_I8] = i8_to_f32,
    .cast[RESTRIDE_F32][RESTRIDE_U16] = u16_to_f32,
    .cast[RESTRIDE_F32][RESTRIDE_I16] = i16_to_f32,
    .cast[RESTRIDE_F32][RESTRIDE_F16] = f16_to_f32,
    .cast[RESTRIDE_F32][RESTRIDE_BF16] = bf16_to_f32,
    .cast[RESTRIDE_F32][RESTRIDE_F64] = f64_to_f32,
    .cast[RESTRIDE_F32][RESTRIDE_I32] = i32_to_f32,
    .cast[RESTRIDE_F64][RESTRIDE_F32] = f32_to_f64,
    .cast[RESTRIDE_F64][RESTRIDE_I32] = i32_to_f64,
    .cast[RESTRIDE_F64][RESTRIDE_I64] = i64_to_f64,
    .cast[RESTRIDE_I32][RESTRIDE_F32] = f32_to_i32,
    .cast[RESTRIDE_I32][RESTRIDE_F64] = f64_to_i32,
    .cast[RESTRIDE_I32][RESTRIDE_I64] = i64_to_i32,
    .cast[RESTRIDE_I64][RESTRIDE_F64] = f64_to_i64,
    .cast[RESTRIDE_I64][RESTRIDE_I32] = i32_to_i64,

    .i64_to_sticky_f64 = i64_to_sticky_f64,
    .f64_to_sticky_f32 = f64_to_sticky_f32,
    .f64_to_whole_f32 = f64_to_whole_f32,

    .scale[RESTRIDE_U8] = scale_u8,
    .scale[RESTRIDE_I8] = scale_i8,
    .scale[RESTRIDE_U16] = scale_u16,
    .scale[RESTRIDE_I16] = scale_i16,
    .scale[RESTRIDE_F16] = scale_f16,
    .scale[RESTRIDE_BF16] = scale_bf16,
    .scale[RESTRIDE_F32] = scale_f32,
    .scale[RESTRIDE_F64] = scale_f64,

    .function_f32[RESTRIDE_RELU] = relu_f32,
    .function_f64[RESTRIDE_RELU] = relu_f64,
    .relu_i64 = relu_i64,

#ifdef HAVE_SLEEF
    .function_f32[RESTRIDE_EXP] = exp_f32,
    .function_f32[RESTRIDE_LOG] = log_f32,
    .function_f32[RESTRIDE_TANH] = tanh_f32,
    .function_f32[RESTRIDE_SIGMOID] = sigmoid_f32,
    .function_f32[RESTRIDE_SILU] = silu_f32,
    .function_f32[RESTRIDE_GELU] = gelu_f32,
    .function_f32[RESTRIDE_SIN] = sin_f32,
    .function_f32[RESTRIDE_COS] = cos_f32,
    .function_f64[RESTRIDE_EXP] = exp_f64,
    .function_f64[RESTRIDE_LOG] = log_f64,
    .function_f64[RESTRIDE_TANH] = tanh_f64,
    .function_f64[RESTRIDE_SIGMOID] = sigmoid_f64,
    .function_f64[RESTRIDE_SILU] = silu_f64,
    .function_f64[RESTRIDE_GELU] = gelu_f64,
    .function_f64[RESTRIDE_SIN] = sin_f64,
    .function_f64[RESTRIDE_COS] = cos_f64,
#endif
};
