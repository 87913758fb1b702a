/* What is known of each element type, and the type that a pair is scaled in. */
#ifndef RSD_KERNELS_CONVERT_TYPES_H
#define RSD_KERNELS_CONVERT_TYPES_H

#include <stdbool.h>

#include <restride/restride.h>

enum { RSD_TYPE_COUNT = RESTRIDE_F64 + 1 };

/* In a header, so that the compiler can fold it into each kernel. */
static const struct {
    unsigned char size;
    bool is_float, is_signed;
    bool fits_f32; /* every value is also an f32 */
} rsd_types[RSD_TYPE_COUNT] = {
    [RESTRIDE_U8] = {.size = 1, .fits_f32 = true},
    [RESTRIDE_I8] = {.size = 1, .is_signed = true, .fits_f32 = true},
    [RESTRIDE_U16] = {.size = 2, .fits_f32 = true},
    [RESTRIDE_I16] = {.size = 2, .is_signed = true, .fits_f32 = true},
    [RESTRIDE_I32] = {.size = 4, .is_signed = true},
    [RESTRIDE_I64] = {.size = 8, .is_signed = true},
    [RESTRIDE_F16] = {.size = 2, .is_float = true, .is_signed = true, .fits_f32 = true},
    [RESTRIDE_BF16] = {.size = 2, .is_float = true, .is_signed = true, .fits_f32 = true},
    [RESTRIDE_F32] = {.size = 4, .is_float = true, .is_signed = true, .fits_f32 = true},
    [RESTRIDE_F64] = {.size = 8, .is_float = true, .is_signed = true},
};

/* The precision in which scales and functions are computed. */
static inline restride_type rsd_working_type(restride_type to, restride_type from)
{
    return rsd_types[to].fits_f32 && rsd_types[from].fits_f32 ? RESTRIDE_F32 : RESTRIDE_F64;
}

#endif
