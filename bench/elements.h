/* One element of any type, as scalar C reads and writes it. Each function folds to a few
 * instructions once its type is a constant. An element's bits are its code. */
#ifndef BENCH_ELEMENTS_H
#define BENCH_ELEMENTS_H

#include <math.h>
#include <string.h>

#include "bench/workloads.h"

#define LOAD(type, from) (*(type *)memcpy(&(type){0}, from, sizeof(type)))
#define STORE(type, to, value) memcpy(to, &(type){(type)(value)}, sizeof(type))

/* An element that is no whole word is a field, and the first has the low bits of the first byte. */
ALWAYS_INLINE uint64_t load_code(const void *data, int64_t index, int bits)
{
    const uint8_t *const from =
        (const uint8_t *)data + (bits % 8 ? index * bits / 8 : index * (bits / 8));
    const int64_t shift = index * bits % 8;
    uint64_t word = 0;

    if (bits == 8 || bits == 16)
        return bits == 8 ? *from : LOAD(uint16_t, from);
    if (bits == 32 || bits == 64)
        return bits == 32 ? LOAD(uint32_t, from) : LOAD(uint64_t, from);
    for (int i = 0; i < shift + bits; i += 8)
        word |= (uint64_t)from[i / 8] << i;
    return word >> shift & ~(UINT64_MAX << bits);
}

ALWAYS_INLINE void store_code(void *data, int64_t index, int bits, uint64_t code)
{
    uint8_t *const to = (uint8_t *)data + (bits % 8 ? index * bits / 8 : index * (bits / 8));
    const int64_t shift = index * bits % 8;
    const uint64_t mask = UINT64_MAX >> (64 - bits) << shift;

    if (bits == 8 || bits == 16)
        bits == 8 ? STORE(uint8_t, to, code) : STORE(uint16_t, to, code);
    else if (bits == 32 || bits == 64)
        bits == 32 ? STORE(uint32_t, to, code) : STORE(uint64_t, to, code);
    else
        for (int i = 0; i < shift + bits; i += 8)
            to[i / 8] = (uint8_t)((to[i / 8] & ~(mask >> i)) | (code << shift & mask) >> i);
}

ALWAYS_INLINE int64_t decode_integer(struct type type, uint64_t code)
{
    return type.kind == SIGNED ? (int64_t)(code << (64 - type.bits)) >> (64 - type.bits)
                               : (int64_t)code;
}

ALWAYS_INLINE uint64_t encode_integer(struct type type, int64_t value)
{
    const int64_t most = (int64_t)(UINT64_MAX >> (64 - type.bits + (type.kind == SIGNED)));

    return (uint64_t)clamp(value, type.kind == SIGNED ? -most - 1 : 0, most);
}

/* Of a float that is narrower than f32, and has a sign. */
ALWAYS_INLINE int exponent_bias(struct type type)
{
    return (1 << (type.bits - type.fraction - 2)) - 1;
}

/* Floats of 8 bits or fewer must be finite. */
ALWAYS_INLINE double decode(struct type type, uint64_t code)
{
    if (type.kind != REAL)
        return (double)decode_integer(type, code);
    if (type.bits == 64)
        return LOAD(double, &code);
    if (type.bits - type.fraction >= 8) /* it has the exponent of f32 */
        return LOAD(float, &(uint32_t){(uint32_t)code << (23 - type.fraction)});

    const uint32_t sign = (uint32_t)code >> (type.bits - 1) << 31;
    const uint32_t size = (uint32_t)code << (33 - type.bits) >> (10 - type.bits + type.fraction);
    const uint32_t bits = sign | size | (type.bits == 16 && size >> 23 == 31 ? 0x7f800000 : 0);
    return LOAD(float, &bits) * ldexpf(1, 127 - exponent_bias(type));
}

/* Drops `count` bits, to nearest even. */
ALWAYS_INLINE uint32_t round_off(uint32_t bits, int count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/* Rounds and saturates. A float of 8 bits or fewer must not overflow. */
ALWAYS_INLINE uint64_t encode(struct type type, double value)
{
    if (type.kind != REAL)
        return encode_integer(type, fabs(value) < 0x1p63 ? (int64_t)rint(value)
                                    : value > 0          ? INT64_MAX
                                                         : (value < 0) * INT64_MIN);
    if (type.bits == 64)
        return LOAD(uint64_t, &value);

    const float single = (float)value, size = fabsf(single);
    const uint32_t bits = LOAD(uint32_t, &single), sign = bits >> 31 << (type.bits - 1);
    if (type.bits - type.fraction >= 8)
        return type.bits == 32 ? bits
               : isnan(single) ? 0x7fc0
                               : round_off(bits, 23 - type.fraction);

    const int bias = exponent_bias(type);
    if (size < ldexpf(1, 1 - bias))
        return sign | (uint32_t)rintf(size * ldexpf(1, bias - 1 + type.fraction));
    if (size < ldexpf(1, bias + 1))
        return sign |
               round_off((bits << 1 >> 1) - ((127U - (uint32_t)bias) << 23), 23 - type.fraction);
    return sign | (isnan(size) ? 0x7e00 : 0x7c00);
}

ALWAYS_INLINE double load(struct type type, const void *data, int64_t index)
{
    return decode(type, load_code(data, index, type.bits));
}

ALWAYS_INLINE void store(struct type type, void *data, int64_t index, double value)
{
    store_code(data, index, type.bits, encode(type, value));
}

#endif
