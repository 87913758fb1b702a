/* One element of any type, as scalar C reads and writes it. Each folds to a few instructions once
 * its type is a constant. */
#ifndef BENCH_ELEMENTS_H
#define BENCH_ELEMENTS_H

#include <math.h>
#include <string.h>

#include "bench/cast.h"
#include "bench/nest.h"

#define LOAD(type, from) (*(type *)memcpy(&(type){0}, from, sizeof(type)))
#define STORE(type, to, value) memcpy(to, &(type){(type)(value)}, sizeof(type))

ALWAYS_INLINE bool is_integer(restride_type type)
{
    return type <= RESTRIDE_I64;
}

ALWAYS_INLINE int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

ALWAYS_INLINE int64_t load_integer(restride_type type, const char *from)
{
    switch (type) {
    case RESTRIDE_U8:
        return LOAD(uint8_t, from);
    case RESTRIDE_I8:
        return LOAD(int8_t, from);
    case RESTRIDE_U16:
        return LOAD(uint16_t, from);
    case RESTRIDE_I16:
        return LOAD(int16_t, from);
    case RESTRIDE_I32:
        return LOAD(int32_t, from);
    default:
        return LOAD(int64_t, from);
    }
}

ALWAYS_INLINE void store_integer(restride_type type, char *to, int64_t value)
{
    switch (type) {
    case RESTRIDE_U8:
        STORE(uint8_t, to, clamp(value, 0, UINT8_MAX));
        break;
    case RESTRIDE_I8:
        STORE(int8_t, to, clamp(value, INT8_MIN, INT8_MAX));
        break;
    case RESTRIDE_U16:
        STORE(uint16_t, to, clamp(value, 0, UINT16_MAX));
        break;
    case RESTRIDE_I16:
        STORE(int16_t, to, clamp(value, INT16_MIN, INT16_MAX));
        break;
    case RESTRIDE_I32:
        STORE(int32_t, to, clamp(value, INT32_MIN, INT32_MAX));
        break;
    default:
        STORE(int64_t, to, value);
    }
}

ALWAYS_INLINE int64_t round_to_integer(double value)
{
    if (fabs(value) < 0x1p63)
        return (int64_t)rint(value);
    return value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0;
}

ALWAYS_INLINE float float_of(uint32_t bits)
{
    return LOAD(float, &bits);
}

ALWAYS_INLINE uint32_t bits_of(float value)
{
    return LOAD(uint32_t, &value);
}

/* An f16 has 13 fewer bits of fraction than an f32, and 112 less in the bias of its exponent. */
ALWAYS_INLINE float from_f16(uint32_t half)
{
    const uint32_t shifted = (half & 0x7fff) << 13;
    const uint32_t size =
        (half & 0x7fff) < 0x7c00 ? bits_of(float_of(shifted) * 0x1p112F) : shifted | 0x7f800000;

    return float_of(size | (half & 0x8000) << 16);
}

/* Drops `count` bits, to nearest even. */
ALWAYS_INLINE uint32_t round_off(uint32_t bits, int count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

ALWAYS_INLINE uint32_t to_f16(float value)
{
    const uint32_t sign = bits_of(value) >> 16 & 0x8000;
    const float size = fabsf(value);

    if (size < 0x1p-14F)
        return sign | (uint32_t)rintf(size * 0x1p24F);
    if (size < 0x1p16F)
        return sign | round_off(bits_of(size) - (112U << 23), 13);
    return sign | (isnan(size) ? 0x7e00 : 0x7c00);
}

ALWAYS_INLINE double load_real(restride_type type, const char *from)
{
    switch (type) {
    case RESTRIDE_F16:
        return from_f16(LOAD(uint16_t, from));
    case RESTRIDE_BF16:
        return float_of((uint32_t)LOAD(uint16_t, from) << 16);
    case RESTRIDE_F32:
        return LOAD(float, from);
    case RESTRIDE_F64:
        return LOAD(double, from);
    default:
        return (double)load_integer(type, from);
    }
}

ALWAYS_INLINE void store_real(restride_type type, char *to, double value)
{
    switch (type) {
    case RESTRIDE_F16:
        STORE(uint16_t, to, to_f16((float)value));
        break;
    case RESTRIDE_BF16:
        STORE(uint16_t, to, isnan(value) ? 0x7fc0 : round_off(bits_of((float)value), 16));
        break;
    case RESTRIDE_F32:
        STORE(float, to, value);
        break;
    case RESTRIDE_F64:
        STORE(double, to, value);
        break;
    default:
        store_integer(type, to, round_to_integer(value));
    }
}

#endif
