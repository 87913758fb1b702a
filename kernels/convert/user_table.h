/* Each byte is the index of an entry in a caller's table. */
#ifndef RSD_KERNELS_CONVERT_USER_TABLE_H
#define RSD_KERNELS_CONVERT_USER_TABLE_H

#include "kernels/convert/primitives.h"

#ifdef VEC_HAS_LOOKUP

/* Each of 16 lanes is looked up by the low half of an index, and the high half picks among them. */
INLINE vec look_up_byte(vec indices, const char *table)
{
    const vec low = (vec)((i8v)indices & 0x0f);
    vec found[RSD_LANE];

    UNROLLED
    for (int k = 0; k < RSD_LANE; k++) {
        found[k] = vec_lookup(vec_repeat_lane(lane_load(table + k * RSD_LANE, RSD_LANE)), low);
        UNROLLED
        for (int bit = 0; bit < 4; bit++)
            if ((k + 1) % (2 << bit) == 0)
                found[k] = vec_choose_by_sign((vec)((u16v)indices << (3 - bit)), found[k],
                                              found[k - (1 << bit)]);
    }
    return found[RSD_LANE - 1];
}

/* Byte `b` of the first 16 entries. */
INLINE vec plane_of(const char *table, int b, int size)
{
    const lane in_order = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const lane places = in_order * (uint8_t)size + (uint8_t)b;
    vec plane = {0};

    UNROLLED
    for (int k = 0; k < size; k++)
        plane |= vec_lookup(vec_repeat_lane(lane_load(table + k * RSD_LANE, RSD_LANE)),
                            vec_repeat_lane((places & 15) | (lane)(places >> 4 != (uint8_t)k)));
    return plane;
}

/* Each byte of the entries is looked up by itself, and interleaves put them together. */
INLINE void look_up_in_planes(char *out, vec indices, const vec *planes, int size)
{
    vec v[sizeof(double)];

    if (size > 1)
        indices = vec_order_for_zips(indices);
    UNROLLED
    for (int b = 0; b < size; b++)
        v[b] = vec_lookup(planes[b], indices);
    if (size == 1) {
        vec_store(out, v[0]);
        return;
    }

    vec pairs[2][sizeof(double) / 2];
    UNROLLED
    for (int p = 0; p < size / 2; p++) {
        pairs[0][p] = vec_zip_low(v[2 * p], v[2 * p + 1], 1);
        pairs[1][p] = vec_zip_high(v[2 * p], v[2 * p + 1], 1);
    }
    UNROLLED
    for (int half = 0; half < 2; half++) {
        if (size == 4) {
            const vec low = vec_order_for_zips(pairs[half][0]);
            const vec high = vec_order_for_zips(pairs[half][1]);
            vec_store(out + 2 * half * VEC_BYTES, vec_zip_low(low, high, 2));
            vec_store(out + (2 * half + 1) * VEC_BYTES, vec_zip_high(low, high, 2));
        } else {
            vec_store(out + half * VEC_BYTES, pairs[half][0]);
        }
    }
}

#endif

INLINE void look_up_entries(char *out, const char *in, int64_t count,
                            const struct rsd_factors *factors, rsd_converter *self, int size)
{
    const char *const table = factors->table;

#ifdef VEC_HAS_LOOKUP
    const struct batch batch = {VEC_BYTES, (int16_t)size, 1};
    const bool is_short = factors->table_length <= RSD_LANE && size <= 4;
    struct cursor at = first_batch(out, in, count, batch);
    vec planes[sizeof(double)];

    if ((is_short || size == 1) && run_if_ragged(out, in, count, factors, self, batch))
        return;
    if (is_short) {
        UNROLLED
        for (int b = 0; b < size; b++)
            planes[b] = plane_of(table, b, size);
        do
            look_up_in_planes(at.out, vec_load(at.in), planes, size);
        while (next_batch(&at, batch));
        return;
    }
    if (size == 1) {
        do
            vec_store(at.out, look_up_byte(vec_load(at.in), table));
        while (next_batch(&at, batch));
        return;
    }
#endif
    /* A gather instruction is no faster. */
    (void)self;
    PARTLY_UNROLLED
    for (int64_t k = 0; k < count; k++)
        memcpy(out + k * size, table + (ptrdiff_t)(uint8_t)in[k] * size, (size_t)size);
}

#define TABLE_KERNEL(name, size)                                                                   \
    CONVERTER(name)                                                                                \
    {                                                                                              \
        look_up_entries(out, in, count, factors, WITH_SUFFIX(name, SET), size);                    \
    }

TABLE_KERNEL(look_up_1b, 1)
TABLE_KERNEL(look_up_2b, 2)
TABLE_KERNEL(look_up_4b, 4)
TABLE_KERNEL(look_up_8b, 8)

#endif
