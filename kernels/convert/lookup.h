/*
 * From fp8 to bf16, whose rounding costs more than all the rest. So only a table of 16 results is
 * computed for each block. It has the two lowest exponents, and the rest of an element's exponent
 * is added to what it finds there.
 */
#ifndef RSD_KERNELS_CONVERT_LOOKUP_H
#define RSD_KERNELS_CONVERT_LOOKUP_H

#include "kernels/convert/casts.h"

#ifdef VEC_HAS_LOOKUP

/* At least the two that make a vector of bf16. */
enum { TABLE_VECTORS = RSD_LANE / FLOATS_PER_VECTOR < 2 ? 2 : RSD_LANE / FLOATS_PER_VECTOR };

struct table {
    vec low_bytes, high_bytes;
};

INLINE struct table make_table(const f32v *values, float scale)
{
    static const lane low_then_high = {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    char results[TABLE_VECTORS * VEC_BYTES / 2];
    vec halves[2];

    UNROLLED
    for (int k = 0; k < TABLE_VECTORS; k += 2)
        store_bf16(results + k * VEC_BYTES / 2, values[k] * scale, values[k + 1] * scale, false);
    UNROLLED
    for (int k = 0; k < 2; k++)
        halves[k] = vec_lookup(vec_repeat_lane(lane_load(results + k * RSD_LANE, RSD_LANE)),
                               vec_repeat_lane(low_then_high));
    return (struct table){vec_zip_low(halves[0], halves[1], 8),
                          vec_zip_high(halves[0], halves[1], 8)};
}

/* A vector of elements. Returns false, with nothing written, if one is no finite number. */
INLINE bool look_up(char *out, const char *in, struct table table, restride_type from)
{
    const int fraction_bits = rsd_types[from].digits - 1;
    const int8_t least_normal = (int8_t)(1 << fraction_bits);
    const i8v codes = (i8v)vec_order_for_zips(vec_load(in)), sizes = codes & INT8_MAX;

    if (__builtin_expect(vec_any_set((vec)(sizes > (int8_t)highest_code(from, true))), 0))
        return false;

    const i8v indices =
        (codes & (int8_t)(least_normal - 1)) | ((sizes >= least_normal) & least_normal);
    const vec signs = (vec)(codes ^ sizes), rest = (vec)(sizes - indices);
    const vec low = vec_lookup(table.low_bytes, (vec)indices);
    const vec high = vec_lookup(table.high_bytes, (vec)indices) ^ signs;
    u16v first = (u16v)vec_zip_low(low, high, 1), second = (u16v)vec_zip_high(low, high, 1);

    first += (u16v)vec_zip_low(rest, (vec){0}, 1) << (7 - fraction_bits);
    second += (u16v)vec_zip_high(rest, (vec){0}, 1) << (7 - fraction_bits);
    vec_store(out, (vec)first);
    vec_store(out + VEC_BYTES, (vec)second);
    return true;
}

/* With such a scale, no fp8 leaves the normal range of bf16. */
INLINE bool is_moderate(float scale)
{
    return __builtin_fabsf(scale) > 0x1p-100F && __builtin_fabsf(scale) < 0x1p100F;
}

/* Dequantises whole vectors for as long as it can, and returns how many elements that was. */
INLINE int64_t look_up_blocks(char *out, const char *in, int64_t count, struct rsd_factors factors,
                              restride_type from)
{
    static const char codes[RSD_LONGEST_BATCH] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
    const int64_t length = INT64_C(1) << factors.shift, whole = count & -VEC_BYTES;
    f32v values[TABLE_VECTORS];
    int64_t done = 0;

    if (factors.cycle || (length | factors.start) % VEC_BYTES != 0 || factors.biases)
        return 0;
    UNROLLED
    for (int k = 0; k < TABLE_VECTORS; k++)
        values[k] = load_f32(codes, from, k);
    for (int64_t block = factors.start >> factors.shift; done < whole; block++) {
        const float scale = ((const float *)factors.scales)[block];
        const int64_t end = (block + 1) * length - factors.start;
        if (!is_moderate(scale))
            break;

        const struct table table = make_table(values, scale);
        do {
            if (!look_up(out + 2 * done, in + done, table, from))
                return done;
            done += VEC_BYTES;
        } while (done < end && done < whole);
    }
    return done;
}

#endif

/* Takes a run that tables serve at least in part, and gives `kernel` the rest. */
INLINE bool run_by_lookup(char *out, const char *in, int64_t count,
                          const struct rsd_factors *factors, rsd_converter *kernel,
                          restride_type from)
{
#ifdef VEC_HAS_LOOKUP
    const int64_t done = look_up_blocks(out, in, count, *factors, from);

    if (done > 0 && done < count) {
        struct rsd_factors later = *factors;
        later.start += done;
        kernel(out + 2 * done, in + done, count - done, &later);
    }
    return done > 0;
#else
    (void)out, (void)in, (void)count, (void)factors, (void)kernel, (void)from;
    return false;
#endif
}

/* These two are bodies of kernels, as cast() and scale() are. */
INLINE void cast_by_lookup(char *out, const char *in, int64_t count,
                           const struct rsd_factors *factors, rsd_converter *self,
                           enum rsd_formula formula, restride_type to, restride_type from)
{
    static const float one = 1;
    static const struct rsd_factors unscaled = {&one, .shift = RSD_ONE_BLOCK};

    if (!run_by_lookup(out, in, count, &unscaled, self, from))
        cast(out, in, count, factors, self, formula, to, from);
}

INLINE void scale_by_lookup(char *out, const char *in, int64_t count,
                            const struct rsd_factors *factors, rsd_converter *self,
                            enum rsd_formula formula, restride_type to, restride_type from)
{
    if (!run_by_lookup(out, in, count, factors, self, from))
        scale(out, in, count, factors, self, formula, to, from);
}

#endif
