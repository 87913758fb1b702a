/*
 * Between bit fields and integers of 1, 2 or 4 bytes. One kernel takes every width and both bit
 * orders: those only change its lookups' indices and its shifts.
 */
#ifndef RSD_KERNELS_CONVERT_FIELDS_H
#define RSD_KERNELS_CONVERT_FIELDS_H

#include "kernels/convert/one_field.h"
#include "kernels/convert/swaps.h"

#ifdef VEC_HAS_LOOKUP

/* Eight fields are whole bytes, and a step's vectors hold at least so many. */
enum { STEP_VECTORS = 2, STEP_LANES = STEP_VECTORS * LANES_PER_VECTOR };

INLINE vec splat_integer(int64_t x, int size)
{
    return size == 1   ? (vec)((i8v){0} + (int8_t)x)
           : size == 2 ? (vec)((i16v){0} + (int16_t)x)
                       : (vec)((i32v){0} + (int32_t)x);
}

INLINE vec bytes_in_order(void)
{
    return vec_repeat_lane((lane){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
}

/* ---- Unpacking: each field goes to the top of a word, and a shift brings it down ---- */

struct unpacking {
    vec upper, lower; /* indices: of the word with a field's top bit, and of the byte below that */
    u16v shifts;      /* to the top; for words of 2 bytes, as factors */
};

/* For vector `index` of a step. Its lanes are loaded from the bytes where their fields start. */
INLINE struct unpacking unpacking_of(struct rsd_field field, int index, int word)
{
    const uint16_t bits = (uint16_t)field.bits, per_lane = (uint16_t)(RSD_LANE / word);
    const i8v in_word = (i8v)bytes_in_order() & (int8_t)(word - 1);
    u16v numbers = {0};

    UNROLLED
    for (int k = 0; k < VEC_BYTES / word; k++)
        numbers[k * word / 2] = (uint16_t)(index * VEC_BYTES / word + k);

    const u16v starts = numbers * bits - ((numbers & (uint16_t)-per_lane) * bits & 0xfff8);
    const u16v tops = field.is_big_endian ? starts : starts + bits - 1;
    const i8v top_bytes = (i8v)vec_lookup((vec)(tops >> 3), (vec)((i8v)bytes_in_order() - in_word));
    const i8v from_top = (int8_t)(word - 1) - in_word;
    const i8v below = top_bytes + (int8_t)(field.is_big_endian ? word : -word);
    const u16v shifts = (field.is_big_endian ? tops : ~tops) & (u16v)splat_integer(7, word);

    /* From a shift, a compiler would make the products shifts too, which AVX2 lacks for 2 bytes. */
    const vec factors = vec_lookup(vec_repeat_lane((lane){1, 2, 4, 8, 16, 32, 64, 128}),
                                   (vec)(shifts | RSD_NO_BYTE << 8));

    return (struct unpacking){
        (vec)(field.is_big_endian ? top_bytes + from_top : top_bytes - from_top),
        (vec)(below | (in_word != 0)), word == 2 ? (u16v)factors : shifts};
}

INLINE vec unpack_words(vec bytes, struct unpacking how, int bits, int size)
{
    const vec upper = vec_lookup(bytes, how.upper), lower = vec_lookup(bytes, how.lower);

    if (size == 1) /* it lies within two bytes */
        return (vec)((i16v)((u16v)upper * how.shifts) >> (16 - bits));
    if (size == 2)
        return (vec)((i16v)((u16v)upper * how.shifts | (u16v)lower * how.shifts >> 8) >>
                     (16 - bits));
    return (vec)((i32v)((u32v)upper << (u32v)how.shifts | (u32v)lower << (u32v)how.shifts >> 8) >>
                 (32 - bits));
}

INLINE void unpack_step(char *out, const char *in, const struct unpacking *how, vec kept, int bits,
                        int size)
{
    const int per_lane = RSD_LANE / (size == 4 ? 4 : 2);
    vec v[STEP_VECTORS];

    UNROLLED
    for (int k = 0; k < STEP_VECTORS; k++) {
        lane lanes[LANES_PER_VECTOR];
        UNROLLED
        for (int l = 0; l < LANES_PER_VECTOR; l++)
            lanes[l] =
                lane_load(in + ((k * LANES_PER_VECTOR + l) * per_lane * bits >> 3), RSD_LANE);
        v[k] = unpack_words(vec_from_lanes(lanes), how[k * (per_lane * LANES_PER_VECTOR < 8)], bits,
                            size) &
               kept;
    }
    vec_store(out, size == 1 ? vec_narrow(v, 2, 1, false) : v[0]);
    if (size > 1)
        vec_store(out + VEC_BYTES, v[1]);
}

INLINE void unpack_fields(char *out, const char *in, int64_t count, struct rsd_field field,
                          int size)
{
    const int word = size == 4 ? 4 : 2, bits = field.bits;
    const int64_t step = STEP_VECTORS * VEC_BYTES / word, step_bytes = step * bits / 8;
    const struct unpacking how[] = {unpacking_of(field, 0, word), unpacking_of(field, 1, word)};
    const vec kept = splat_integer((INT64_C(1) << (field.is_signed ? 8 * size : bits)) - 1, word);
    int64_t bytes = (count * bits + 7) / 8;

    for (; bytes >= step_bytes + RSD_LANE; bytes -= step_bytes, count -= step) {
        unpack_step(out, in, how, kept, bits, size);
        in += step_bytes;
        out += step * size;
    }

    /* The last lanes would reach beyond the run. */
    char padded[2 * (STEP_LANES + 1) * RSD_LANE] = {0}, last[STEP_VECTORS * VEC_BYTES];
    for (in = memcpy(padded, in, (size_t)bytes); count > 0; count -= step) {
        unpack_step(count < step ? last : out, in, how, kept, bits, size);
        if (count < step)
            memcpy(out, last, (size_t)(count * size));
        in += step_bytes;
        out = moved(out, step * size);
    }
}

/* ---- Packing: neighbours are joined until 4 bytes hold one piece, and lookups join those ---- */

struct packing {
    vec flip, least,
        most; /* with its top bit flipped, an unsigned integer clamps as a signed one */
    vec kept;
    vec factors[2]; /* that join neighbours of 1 byte, and of 2 */
    u32v shifts;    /* of each piece, to where it lies within its bytes */
    vec indices[2]; /* for the even pieces, and for the odd ones */
};

/* A lane's four pieces must be whole bytes, each must fit its word once it is shifted, and no byte
 * may have bits of three. */
INLINE bool suits_vectors(int bits, int size)
{
    const int piece = 4 / size * bits;

    return piece % 2 == 0 && piece >= 4 && piece <= 28;
}

INLINE vec joining_factors(struct rsd_field field, int bits, int size)
{
    const int64_t first = field.is_big_endian ? INT64_C(1) << bits : 1;
    const int64_t second = field.is_big_endian ? 1 : INT64_C(1) << bits;

    return splat_integer(first | second << 8 * size, 2 * size);
}

INLINE struct packing packing_of(struct rsd_field field, int size)
{
    const int64_t flip = field.is_signed ? 0 : INT64_C(1) << (8 * size - 1);
    const struct rsd_field_limits limits = rsd_limits_of(field, size);
    const int piece = 4 / size * field.bits;
    struct packing how = {splat_integer(flip, size),
                          splat_integer(limits.least - flip, size),
                          splat_integer(limits.most - flip, size),
                          splat_integer((INT64_C(1) << field.bits) - 1, size),
                          {joining_factors(field, size == 1 ? field.bits : 0, 1),
                           joining_factors(field, piece / 2, 2)},
                          .indices = {~(vec){0}, ~(vec){0}}};
    lane_u32 shifts = {0};

    UNROLLED
    for (int k = 0; k < 4; k++) {
        const int skipped = k * piece % 8;
        const i8v place = (i8v)bytes_in_order() - (int8_t)(k * piece / 8);
        const i8v in_word = place ^ (int8_t)(field.is_big_endian ? 3 : 0);
        shifts[k] = (uint32_t)(field.is_big_endian ? 32 - piece - skipped : skipped);
        how.indices[k % 2] &= (vec)((in_word + (int8_t)(4 * k)) | (place < 0) |
                                    (place >= (int8_t)((skipped + piece + 7) / 8)));
    }
    how.shifts = (u32v)vec_repeat_lane((lane)shifts);
    return how;
}

/* Each lane's fields end up in its first bytes, and its stores spoil the bytes after those. */
INLINE void pack_vector(char *out, const char *in, const struct packing *how, int lane_bytes,
                        int size)
{
    vec v =
        vec_min(vec_max(vec_load(in) ^ how->flip, how->least, size), how->most, size) & how->kept;

    if (size == 1)
        v = vec_add_products(v, how->factors[0], 1);
    if (size <= 2)
        v = vec_add_products(v, how->factors[1], 2);
    v = (vec)((u32v)v << how->shifts);
    v = vec_lookup(v, how->indices[0]) | vec_lookup(v, how->indices[1]);
    UNROLLED
    for (int l = 0; l < LANES_PER_VECTOR; l++)
        lane_store_piece(out + l * lane_bytes, vec_lane(v, l), 0, RSD_LANE);
}

INLINE void copy_whole_fields(char *out, const char *in, int64_t count, struct rsd_field field,
                              int size)
{
    if (size == 1 || !field.is_big_endian)
        memmove(out, in, (size_t)(count * size));
    else
        (size == 2 ? WITH_SUFFIX(swap_2b, SET)
                   : WITH_SUFFIX(swap_4b, SET))(out, in, count, &(struct rsd_factors){0});
}

INLINE void pack_fields(char *out, const char *in, int64_t count, struct rsd_field field, int size)
{
    if (field.bits == 8 * size) {
        copy_whole_fields(out, in, count, field, size);
        return;
    }
    if (!suits_vectors(field.bits, size)) {
        rsd_pack_each(out, in, count, field, size);
        return;
    }

    const int lane_bytes = RSD_LANE / size * field.bits / 8;
    const int64_t step = VEC_BYTES / size, step_bytes = (int64_t)LANES_PER_VECTOR * lane_bytes;
    const struct packing how = packing_of(field, size);
    /* The stores of these stay within the run. */
    const int64_t steps = (count - 8 * RSD_LANE / field.bits - 1) / step;

    PARTLY_UNROLLED
    for (int64_t k = 0; k < steps; k++, count -= step, in += VEC_BYTES, out += step_bytes)
        pack_vector(out, in, &how, lane_bytes, size);

    /* The last ones would not. */
    const int64_t bits = count * field.bits;
    char packed[2 * (VEC_BYTES + RSD_LANE)], padded[VEC_BYTES] = {0};
    for (char *to = packed; count > 0; count -= step, in = moved(in, VEC_BYTES), to += step_bytes)
        pack_vector(to, count < step ? memcpy(padded, in, (size_t)(count * size)) : in, &how,
                    lane_bytes, size);
    memcpy(out, packed, (size_t)bits / 8);
    if (bits % 8)
        rsd_set_first_bits(out + bits / 8, packed[bits / 8], (int)(bits % 8), field);
}

#else

INLINE void unpack_fields(char *out, const char *in, int64_t count, struct rsd_field field,
                          int size)
{
    rsd_unpack_each(out, in, 0, count, field, size);
}

INLINE void pack_fields(char *out, const char *in, int64_t count, struct rsd_field field, int size)
{
    rsd_pack_each(out, in, count, field, size);
}

#endif

#define FIELD_KERNEL(name, body, size)                                                             \
    static void WITH_SUFFIX(name, SET)(char *out, const char *in, int64_t count,                   \
                                       struct rsd_field field)                                     \
    {                                                                                              \
        body(out, in, count, field, size);                                                         \
    }

FIELD_KERNEL(unpack_fields_1b, unpack_fields, 1)
FIELD_KERNEL(unpack_fields_2b, unpack_fields, 2)
FIELD_KERNEL(unpack_fields_4b, unpack_fields, 4)
FIELD_KERNEL(pack_fields_1b, pack_fields, 1)
FIELD_KERNEL(pack_fields_2b, pack_fields, 2)
FIELD_KERNEL(pack_fields_4b, pack_fields, 4)

#endif
