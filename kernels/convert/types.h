/* What is known of each element type, and the type that a pair is scaled in. */
#ifndef RSD_KERNELS_CONVERT_TYPES_H
#define RSD_KERNELS_CONVERT_TYPES_H

#include <stdbool.h>

#include <restride/restride.h>

enum { RSD_TYPE_COUNT = RESTRIDE_F4_E2M1 + 1 };

enum rsd_kind { RSD_BOOLEAN, RSD_UNSIGNED, RSD_SIGNED, RSD_FLOAT };

/*
 * In a header, so that the compiler can fold it into each kernel. A kernel sees a 4-bit element in
 * the low half of a byte of its own. A pair of types that has no kernel goes by way of `stand_in`.
 */
static const struct rsd_type {
    const char *name;
    enum rsd_kind kind;
    int bits;
    int digits; /* significant bits */
    restride_type stand_in;
} rsd_types[RSD_TYPE_COUNT] = {
    /* clang-format off */
    [RESTRIDE_U8]        = {"u8",     RSD_UNSIGNED, 8,  8,  RESTRIDE_U8},
    [RESTRIDE_I8]        = {"i8",     RSD_SIGNED,   8,  7,  RESTRIDE_I8},
    [RESTRIDE_U16]       = {"u16",    RSD_UNSIGNED, 16, 16, RESTRIDE_U16},
    [RESTRIDE_I16]       = {"i16",    RSD_SIGNED,   16, 15, RESTRIDE_I16},
    [RESTRIDE_I32]       = {"i32",    RSD_SIGNED,   32, 31, RESTRIDE_I32},
    [RESTRIDE_I64]       = {"i64",    RSD_SIGNED,   64, 63, RESTRIDE_I64},
    [RESTRIDE_F16]       = {"f16",    RSD_FLOAT,    16, 11, RESTRIDE_F16},
    [RESTRIDE_BF16]      = {"bf16",   RSD_FLOAT,    16, 8,  RESTRIDE_BF16},
    [RESTRIDE_F32]       = {"f32",    RSD_FLOAT,    32, 24, RESTRIDE_F32},
    [RESTRIDE_F64]       = {"f64",    RSD_FLOAT,    64, 53, RESTRIDE_F64},
    [RESTRIDE_BOOL]      = {"bool",   RSD_BOOLEAN,  8,  1,  RESTRIDE_U8},
    [RESTRIDE_U32]       = {"u32",    RSD_UNSIGNED, 32, 32, RESTRIDE_I64},
    [RESTRIDE_U64]       = {"u64",    RSD_UNSIGNED, 64, 64, RESTRIDE_I64},
    [RESTRIDE_F8_E4M3FN] = {"e4m3fn", RSD_FLOAT,    8,  4,  RESTRIDE_F32},
    [RESTRIDE_F8_E5M2]   = {"e5m2",   RSD_FLOAT,    8,  3,  RESTRIDE_F32},
    [RESTRIDE_F8_E8M0]   = {"e8m0",   RSD_FLOAT,    8,  1,  RESTRIDE_F32},
    [RESTRIDE_U4]        = {"u4",     RSD_UNSIGNED, 4,  4,  RESTRIDE_I8},
    [RESTRIDE_I4]        = {"i4",     RSD_SIGNED,   4,  3,  RESTRIDE_I8},
    [RESTRIDE_F4_E2M1]   = {"e2m1",   RSD_FLOAT,    4,  2,  RESTRIDE_F32},
    /* clang-format on */
};

/* A kernel drops the code for other types as soon as these are known. Later, that takes long. */
#define RSD_FOLDED static inline __attribute__((always_inline))

RSD_FOLDED int rsd_size_of(restride_type type)
{
    return (rsd_types[type].bits + 7) / 8;
}

RSD_FOLDED bool rsd_is_float(restride_type type)
{
    return rsd_types[type].kind == RSD_FLOAT;
}

RSD_FOLDED bool rsd_is_fp8(restride_type type)
{
    return type == RESTRIDE_F8_E4M3FN || type == RESTRIDE_F8_E5M2;
}

/* Whether every value is also an f32. */
RSD_FOLDED bool rsd_fits_f32(restride_type type)
{
    return rsd_types[type].digits <= rsd_types[RESTRIDE_F32].digits;
}

/* The precision in which scales and functions are computed. */
RSD_FOLDED restride_type rsd_working_type(restride_type to, restride_type from)
{
    return rsd_fits_f32(to) && rsd_fits_f32(from) ? RESTRIDE_F32 : RESTRIDE_F64;
}

#endif
