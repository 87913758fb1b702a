/*
 * One body for every kernel that casts or scales. It loads a batch as the `carrier`, a type that
 * loses nothing that counts, scales it there, and brings it down to the destination's type with one
 * rounding. The types are constants, so a kernel keeps only its own instructions.
 */
#ifndef RSD_KERNELS_CONVERT_CASTS_H
#define RSD_KERNELS_CONVERT_CASTS_H

#include "kernels/convert/batch.h"

/* ---- What an instruction set's convert.c supplies. Sizes are those of one element. ---- */

/* Vector `index` of a batch of integers of `size` bytes, from narrower ones in memory. A batch has
 * at least BATCH_BYTES once it is widened. */
INLINE vec vec_load_widened(const char *batch, int index, int from_size, bool is_signed, int size);

/* Integers of 1 or 2 bytes become signed or unsigned, with saturation. */
INLINE vec vec_change_sign(vec v, int size, bool to_signed);

/* One vector from from_size / size vectors of signed integers, with saturation: from 2 bytes to 1,
 * from 4 to 2 or 1, and from 8 to 4 with a sign. */
INLINE vec vec_narrow(const vec *v, int from_size, int size, bool is_signed);

/* A NaN becomes quiet, and keeps its sign and the top of its payload. */
INLINE f32v vec_load_f16(const char *from);
INLINE void vec_store_f16(char *to, f32v x);
INLINE f64v vec_f32_to_f64(f32v x, int half);
INLINE f32v vec_f64_to_f32(f64v first, f64v second);

INLINE f64v vec_i64_to_f64(i64v x);
INLINE i64v vec_f64_to_i64(f64v x); /* saturated, and 0 for a NaN */

/* These round to the nearest too. A misfit, which is a NaN or out of range, may give INT32_MIN
 * instead of the right answer. vec_any_misfit() tells from the results whether that may be so. */
INLINE i32v vec_f32_to_i32(f32v x);
INLINE i32v vec_f64_to_i32(f64v first, f64v second);
INLINE bool vec_any_misfit(const vec *rounded, int count);

INLINE bool vec_any_nan(f32v a, f32v b);

/* ---- Loading vector `index` of a batch ---- */

INLINE int size_of(restride_type type)
{
    return rsd_types[type].size;
}

/* `type` is no narrower than `from`, so only a change of sign can saturate. */
INLINE vec load_integers(restride_type type, const char *in, restride_type from, int index)
{
    const int size = size_of(type);
    const bool had_sign = rsd_types[from].is_signed, has_sign = rsd_types[type].is_signed;
    const vec v = size == size_of(from)
                      ? vec_load(in + index * VEC_BYTES)
                      : vec_load_widened(in, index, size_of(from), had_sign, size);

    if (had_sign == has_sign || (has_sign && size > size_of(from)))
        return v;
    return vec_change_sign(v, size, has_sign);
}

INLINE f32v load_f32(const char *in, restride_type from, int index)
{
    if (from == RESTRIDE_F32)
        return (f32v)vec_load(in + index * VEC_BYTES);
    if (from == RESTRIDE_F16)
        return vec_load_f16(in + index * VEC_BYTES / 2);
    if (from == RESTRIDE_BF16)
        return (f32v)((u32v)vec_load_widened(in, index, 2, false, 4) << 16);
    return CONVERT(f32v, (i32v)load_integers(RESTRIDE_I32, in, from, index));
}

/* Rounds to odd: clears the low `bits` bits, and sets the next if any was set. That keeps which
 * side of a tie the value is on, for any later rounding that drops two more bits. */
INLINE u64v round_to_odd(u64v x, int bits)
{
    const uint64_t low = (UINT64_C(1) << bits) - 1;
    return (x | ((x & low) + low)) & ~low;
}

/* Leaves at most the 53 bits of an f64. */
INLINE i64v round_large_to_odd(i64v x)
{
    const i64v fits = (i64v)(((u64v)x + (UINT64_C(1) << 53)) >> 54 == 0);
    return choose_i64(fits, x, (i64v)round_to_odd((u64v)x, 64 - 53));
}

INLINE f64v load_f64(const char *in, restride_type from, int index, bool rounds_again)
{
    if (from == RESTRIDE_F64)
        return (f64v)vec_load(in + index * VEC_BYTES);
    if (rsd_types[from].is_float)
        return vec_f32_to_f64(load_f32(in, from, index / 2), index % 2);

    const i64v x = (i64v)load_integers(RESTRIDE_I64, in, from, index);
    if (from == RESTRIDE_I64)
        return vec_i64_to_f64(rounds_again ? round_large_to_odd(x) : x);
    return (f64v)(x + (i64v)splat_f64(WHOLE_F64)) - WHOLE_F64;
}

/* ---- Storing a batch of `count` vectors ---- */

INLINE void store_vectors(char *out, const vec *v, int count)
{
    UNROLLED
    for (int k = 0; k < count; k++)
        vec_store(out + k * VEC_BYTES, v[k]);
}

INLINE void store_integers(char *out, restride_type to, vec *v, int size, int count)
{
    if (size == sizeof(int64_t) && to != RESTRIDE_I64) {
        size /= 2, count /= 2;
        UNROLLED
        for (int k = 0; k < count; k++)
            v[k] = vec_narrow(v + 2 * k, sizeof(int64_t), size, true);
    }
    if (size > size_of(to)) {
        const int ratio = size / size_of(to);
        count /= ratio;
        UNROLLED
        for (int k = 0; k < count; k++)
            v[k] = vec_narrow(v + k * ratio, size, size_of(to), rsd_types[to].is_signed);
    }
    store_vectors(out, v, count);
}

/* `x` need only have the sign of what was rounded, or be a NaN where that was. */
INLINE i32v mend_misfits(i32v rounded, f32v x)
{
    return (rounded ^ ((rounded < 0) & (x > 0))) & ~is_nan(x);
}

/* From f32 or f64 to `count` vectors of i32. Clamping first would cost as much as all the rest, and
 * data seldom needs it. */
INLINE void round_to_i32(vec *rounded, const vec *v, restride_type carrier, int count)
{
    const bool is_wide = carrier == RESTRIDE_F64;

    UNROLLED
    for (int k = 0; k < count; k++)
        rounded[k] = (vec)(is_wide ? vec_f64_to_i32((f64v)v[2 * k], (f64v)v[2 * k + 1])
                                   : vec_f32_to_i32((f32v)v[k]));
    if (__builtin_expect(vec_any_misfit(rounded, count), 0)) {
        UNROLLED
        for (int k = 0; k < count; k++)
            rounded[k] = (vec)mend_misfits(
                (i32v)rounded[k],
                is_wide ? vec_f64_to_f32((f64v)v[2 * k], (f64v)v[2 * k + 1]) : (f32v)v[k]);
    }
}

INLINE void store_rounded(char *out, restride_type to, vec *v, restride_type carrier, int count)
{
    if (to == RESTRIDE_I64) {
        UNROLLED
        for (int k = 0; k < count; k++)
            vec_store(out + k * VEC_BYTES, (vec)vec_f64_to_i64((f64v)v[k]));
    } else {
        vec rounded[BATCH_VECTORS];
        count = count * size_of(RESTRIDE_I32) / size_of(carrier);
        round_to_i32(rounded, v, carrier, count);
        store_integers(out, to, rounded, size_of(RESTRIDE_I32), count);
    }
}

INLINE vec round_to_bf16(f32v x)
{
    const u32v bits = (u32v)x;
    return (vec)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Rounding would turn some NaNs into infinities or zeros. */
INLINE f32v shorten_nan(f32v x)
{
    return choose(is_nan(x), (f32v)(((u32v)x | 0x400000) & 0xffff0000), x);
}

INLINE void store_bf16(char *out, f32v first, f32v second)
{
    if (__builtin_expect(vec_any_nan(first, second), 0)) {
        first = shorten_nan(first);
        second = shorten_nan(second);
    }
    const vec rounded[] = {round_to_bf16(first), round_to_bf16(second)};
    vec_store(out, vec_narrow(rounded, 4, 2, false));
}

INLINE void store_floats(char *out, restride_type to, vec *v, restride_type carrier, int count)
{
    if (carrier == RESTRIDE_F64 && to != RESTRIDE_F64) {
        /* 16 significant bits: enough for f16, and exact as an f32 down to half the least bf16. */
        const int dropped = to == RESTRIDE_F32 ? 0 : 53 - 16;
        count /= 2;
        UNROLLED
        for (int k = 0; k < count; k++)
            v[k] = (vec)vec_f64_to_f32((f64v)round_to_odd((u64v)v[2 * k], dropped),
                                       (f64v)round_to_odd((u64v)v[2 * k + 1], dropped));
    }
    if (to == RESTRIDE_F16) {
        UNROLLED
        for (int k = 0; k < count; k++)
            vec_store_f16(out + k * VEC_BYTES / 2, (f32v)v[k]);
    } else if (to == RESTRIDE_BF16) {
        UNROLLED
        for (int k = 0; k < count; k += 2)
            store_bf16(out + k * VEC_BYTES / 2, (f32v)v[k], (f32v)v[k + 1]);
    } else {
        store_vectors(out, v, count);
    }
}

/* ---- A run ---- */

INLINE restride_type cast_carrier(restride_type to, restride_type from)
{
    if (!rsd_types[to].is_float && !rsd_types[from].is_float) /* narrowing takes signed ones */
        return size_of(to) >= size_of(from) ? to : from == RESTRIDE_U16 ? RESTRIDE_I16 : from;
    if (size_of(to) == sizeof(double))
        return RESTRIDE_F64;
    return rsd_types[from].fits_f32 || (from == RESTRIDE_I32 && to == RESTRIDE_F32) ? RESTRIDE_F32
                                                                                    : RESTRIDE_F64;
}

/* At least BATCH_BYTES of the carrier, a vector of f32, and what fills a vector that is packed. */
INLINE struct batch batch_of(restride_type to, restride_type from, restride_type carrier)
{
    const bool is_packed = size_of(to) < size_of(RESTRIDE_F32) && to != RESTRIDE_F16;
    const int least = BATCH_BYTES / size_of(carrier);
    const int whole = is_packed ? VEC_BYTES / size_of(to) : FLOATS_PER_VECTOR;

    return (struct batch){least > whole ? least : whole, rsd_types[to].size, rsd_types[from].size};
}

enum factor_kind { ONE_SCALE, ONE_SCALE_AND_BIAS, TABLES };

/* The product is rounded before the sum, since not every instruction set can fuse them. */
INLINE vec apply_factors(vec x, vec scale, vec bias, restride_type carrier, enum factor_kind kind)
{
    if (carrier == RESTRIDE_F32) {
        const f32v product = (f32v)x * (f32v)scale;
        return (vec)(kind == ONE_SCALE ? product : product + (f32v)bias);
    }
    const f64v product = (f64v)x * (f64v)scale;
    return (vec)(kind == ONE_SCALE ? product : product + (f64v)bias);
}

INLINE vec repeat_factor(const void *factor, restride_type carrier)
{
    return carrier == RESTRIDE_F32 ? (vec)splat(*(const float *)factor)
                                   : (vec)splat_f64(*(const double *)factor);
}

INLINE vec load_carried(const char *in, int index, restride_type from, restride_type carrier,
                        bool rounds_again)
{
    if (carrier == RESTRIDE_F32)
        return (vec)load_f32(in, from, index);
    if (carrier == RESTRIDE_F64)
        return (vec)load_f64(in, from, index, rounds_again);
    return load_integers(carrier, in, from, index);
}

INLINE void store_carried(char *out, restride_type to, vec *v, restride_type carrier, int count)
{
    if (!rsd_types[carrier].is_float)
        store_integers(out, to, v, size_of(carrier), count);
    else if (!rsd_types[to].is_float)
        store_rounded(out, to, v, carrier, count);
    else
        store_floats(out, to, v, carrier, count);
}

INLINE void cast(char *out, const char *in, int64_t count, const struct rsd_factors *factors,
                 rsd_converter *self, restride_type to, restride_type from)
{
    const restride_type carrier = cast_carrier(to, from);
    const struct batch batch = batch_of(to, from, carrier);
    const int vectors = batch.length * size_of(carrier) / VEC_BYTES;
    struct cursor at = first_batch(out, in, count, batch);

    if (run_if_ragged(out, in, count, factors, self, batch))
        return;
    do {
        vec v[BATCH_VECTORS];
        UNROLLED
        for (int k = 0; k < vectors; k++)
            v[k] = load_carried(at.in, k, from, carrier, to != carrier);
        store_carried(at.out, to, v, carrier, vectors);
    } while (next_batch(&at, batch));
}

INLINE void scale_batches(char *out, const char *in, int64_t count, struct rsd_factors factors,
                          restride_type to, restride_type from, enum factor_kind kind)
{
    const restride_type carrier = rsd_working_type(to, from);
    const struct batch batch = batch_of(to, from, carrier);
    const int vectors = batch.length * size_of(carrier) / VEC_BYTES;
    vec scale = repeat_factor(factors.scales, carrier);
    vec bias = repeat_factor(factors.biases, carrier);
    struct cursor at = first_batch(out, in, count, batch);
    int64_t entry = factors.start, distance = 0;

    do {
        vec v[BATCH_VECTORS];
        entry += distance;
        entry -= entry >= factors.cycle ? factors.cycle : 0;
        UNROLLED
        for (int k = 0; k < vectors; k++) {
            if (kind == TABLES) {
                const int64_t offset = entry * size_of(carrier) + k * VEC_BYTES;
                scale = vec_load((const char *)factors.scales + offset);
                bias = vec_load((const char *)factors.biases + offset);
            }
            v[k] = apply_factors(load_carried(at.in, k, from, carrier, false), scale, bias, carrier,
                                 kind);
        }
        store_carried(at.out, to, v, carrier, vectors);
    } while ((distance = next_batch(&at, batch)));
}

/* An integer has no sign of zero for the sum to change. Only a loop that packs f32 is busy enough
 * to gain from leaving it out. */
INLINE bool skips_bias(const struct rsd_factors *factors, restride_type to, restride_type from)
{
    return !rsd_types[to].is_float && rsd_working_type(to, from) == RESTRIDE_F32 &&
           *(const float *)factors->biases == 0;
}

INLINE void scale(char *out, const char *in, int64_t count, const struct rsd_factors *factors,
                  rsd_converter *self, restride_type to, restride_type from)
{
    const struct batch batch = batch_of(to, from, rsd_working_type(to, from));

    if (run_if_ragged(out, in, count, factors, self, batch))
        return;
    if (factors->cycle)
        scale_batches(out, in, count, *factors, to, from, TABLES);
    else if (skips_bias(factors, to, from))
        scale_batches(out, in, count, *factors, to, from, ONE_SCALE);
    else
        scale_batches(out, in, count, *factors, to, from, ONE_SCALE_AND_BIAS);
}

#endif
