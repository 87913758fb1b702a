/* Bit fields, one at a time. An integer has 1, 2 or 4 bytes. */
#ifndef RSD_KERNELS_CONVERT_ONE_FIELD_H
#define RSD_KERNELS_CONVERT_ONE_FIELD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Integers of a few bits, which follow each other with no gaps. */
struct rsd_field {
    uint8_t bits;
    bool is_signed;
    bool is_big_endian; /* the first has the high bits of the first byte */
    bool wraps;         /* a store keeps the low bits, and does not saturate */
};

/* Between `count` integers and as many fields, the first of which starts a byte. The bits after the
 * last keep their value. */
typedef void rsd_field_kernel(char *out, const char *in, int64_t count, struct rsd_field field);

/* What a store clamps an integer to. */
struct rsd_field_limits {
    int64_t least, most;
};

static inline struct rsd_field_limits rsd_limits_of(struct rsd_field field, int size)
{
    const int64_t values = INT64_C(1) << (field.wraps ? 8 * size : field.bits);
    const int64_t least = field.is_signed ? -values / 2 : 0;

    return (struct rsd_field_limits){least, least + values - 1};
}

static inline int64_t rsd_extend(uint64_t value, int bits, bool is_signed)
{
    const uint64_t sign = (uint64_t)is_signed << (bits - 1);

    return (int64_t)((value & ((UINT64_C(1) << bits) - 1)) ^ sign) - (int64_t)sign;
}

/* The first field starts `skipped` bits into `in`, which are fewer than 8. */
static inline void rsd_unpack_each(char *out, const char *in, int skipped, int64_t count,
                                   struct rsd_field field, int size)
{
    uint64_t held = 0; /* the last bytes that were read, with the latest at one end */
    int held_bits = -skipped;

    for (int64_t k = 0; k < count; k++) {
        for (; held_bits < field.bits; held_bits += 8)
            held = field.is_big_endian ? held << 8 | (uint8_t)*in++
                                       : held >> 8 | (uint64_t)(uint8_t)*in++ << 56;

        const int shift = field.is_big_endian ? held_bits - field.bits : 64 - held_bits;
        const int64_t value = rsd_extend(held >> shift, field.bits, field.is_signed);
        held_bits -= field.bits;
        if (size == 1)
            out[k] = (char)value;
        else if (size == 2)
            memcpy(out + 2 * k, &(uint16_t){(uint16_t)value}, 2);
        else
            memcpy(out + 4 * k, &(uint32_t){(uint32_t)value}, 4);
    }
}

/* The byte's other bits keep their value. */
static inline void rsd_set_first_bits(char *byte, char from, int count, struct rsd_field field)
{
    const int mask = field.is_big_endian ? 0xff00 >> count : (1 << count) - 1;

    *byte = (char)((*byte & ~mask) | (from & mask));
}

static inline void rsd_pack_each(char *out, const char *in, int64_t count, struct rsd_field field,
                                 int size)
{
    const struct rsd_field_limits limits = rsd_limits_of(field, size);
    uint64_t held = 0; /* its low bits have yet to be written */
    int held_bits = 0;

    for (int64_t k = 0; k < count; k++) {
        uint16_t half = 0;
        uint32_t word = 0;
        memcpy(size == 2 ? (void *)&half : &word, in + size * k, size == 1 ? 0 : (size_t)size);

        int64_t value =
            rsd_extend(size == 1 ? (uint8_t)in[k] : half | word, 8 * size, field.is_signed);
        value = value < limits.least ? limits.least : value > limits.most ? limits.most : value;
        value = rsd_extend((uint64_t)value, field.bits, false);
        held = field.is_big_endian ? held << field.bits | (uint64_t)value
                                   : held | (uint64_t)value << held_bits;
        for (held_bits += field.bits; held_bits >= 8; held_bits -= 8) {
            *out++ = (char)(field.is_big_endian ? held >> (held_bits - 8) : held);
            held >>= field.is_big_endian ? 0 : 8;
        }
    }
    if (held_bits > 0)
        rsd_set_first_bits(out, (char)(field.is_big_endian ? held << (8 - held_bits) : held),
                           held_bits, field);
}

#endif
