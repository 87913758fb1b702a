/*
 * The bodies of the kernels that cast or scale. Each loads a batch as the `carrier`, a type that
 * loses nothing that counts, computes there, and brings it down to the destination's type with one
 * rounding. The types are constants, so a kernel keeps only its own instructions. As members of a
 * struct they would be folded later, and take far longer to compile.
 */
#ifndef RSD_KERNELS_CONVERT_CASTS_H
#define RSD_KERNELS_CONVERT_CASTS_H

#include "kernels/convert/stores.h"

INLINE restride_type signed_type(int size)
{
    return size == 1   ? RESTRIDE_I8
           : size == 2 ? RESTRIDE_I16
           : size == 4 ? RESTRIDE_I32
                       : RESTRIDE_I64;
}

/* Whether it looks at the source's bits alone, and not at their value. */
INLINE bool takes_bits(enum rsd_formula formula, restride_type to)
{
    return formula == RSD_WRAPPED || to == RESTRIDE_BOOL;
}

INLINE restride_type carrier_of(enum rsd_formula formula, restride_type to, restride_type from)
{
    if (formula == RSD_QUANTISED || formula == RSD_DEQUANTISED)
        return from == RESTRIDE_I32 ? RESTRIDE_F64 : RESTRIDE_F32;
    if (formula == RSD_SCALED || formula == RSD_DIVIDED)
        return rsd_working_type(to, from);
    if (takes_bits(formula, to) ||
        (!rsd_is_float(to) && !rsd_is_float(from))) /* only signed ones narrow */
        return rsd_types[to].bits >= rsd_types[from].bits && !takes_bits(formula, to)
                   ? to
                   : signed_type(rsd_size_of(from));
    if (rsd_types[to].bits == 64 || to == RESTRIDE_U32)
        return RESTRIDE_F64;
    return rsd_fits_f32(from) || (from == RESTRIDE_I32 && to == RESTRIDE_F32) ? RESTRIDE_F32
                                                                              : RESTRIDE_F64;
}

/* At least BATCH_BYTES of the carrier, a vector of f32, what fills a vector that is packed, and a
 * vector of the f16 that a small float passes through. */
INLINE struct batch batch_of(restride_type to, restride_type from, restride_type carrier)
{
    const int out_size = rsd_size_of(to);
    const int least = BATCH_BYTES / rsd_size_of(carrier);
    const int whole = out_size < 4 && to != RESTRIDE_F16 ? VEC_BYTES / out_size
                      : is_small_float(from)             ? VEC_BYTES / 2
                                                         : FLOATS_PER_VECTOR;

    return (struct batch){least > whole ? least : whole, (int16_t)out_size,
                          (int16_t)rsd_size_of(from)};
}

/* ---- Without factors ---- */

/* The low `bits` bits of each integer. */
INLINE vec low_bits(vec v, int size, int bits)
{
    const uint64_t mask = UINT64_MAX >> (64 - bits);

    return size == 2   ? (vec)((u16v)v & (uint16_t)mask)
           : size == 4 ? (vec)((u32v)v & (uint32_t)mask)
                       : (vec)((u64v)v & mask);
}

INLINE vec load_for_cast(const char *in, int index, enum rsd_formula formula, restride_type to,
                         restride_type from, restride_type carrier)
{
    const int size = rsd_size_of(carrier);
    const vec v =
        load_carried(in, index, takes_bits(formula, to) ? carrier : from, carrier, to != carrier);

    if (formula == RSD_WRAPPED)
        return low_bits(v, size, rsd_types[to].bits);
    if (to == RESTRIDE_BOOL)
        return to_truths(rsd_is_float(from) ? low_bits(v, size, 8 * size - 1) : v, size);
    return formula == RSD_TRUNCATED ? vec_truncate(v, size) : v;
}

INLINE void cast(char *out, const char *in, int64_t count, const struct rsd_factors *factors,
                 rsd_converter *self, enum rsd_formula formula, restride_type to,
                 restride_type from)
{
    const restride_type carrier = carrier_of(formula, to, from);
    const struct batch batch = batch_of(to, from, carrier);
    const int vectors = batch.length * rsd_size_of(carrier) / VEC_BYTES;
    const bool saturates = (rsd_is_fp8(to) || to == RESTRIDE_F8_E8M0) && factors->saturates;
    const struct narrowing narrowing = {rsd_types[from].digits <= rsd_types[to].digits, saturates};
    struct cursor at = first_batch(out, in, count, batch);

    if (run_if_ragged(out, in, count, factors, self, batch))
        return;
    do {
        vec v[BATCH_VECTORS];
        UNROLLED
        for (int k = 0; k < vectors; k++)
            v[k] = load_for_cast(at.in, k, formula, to, from, carrier);
        store_carried(at.out, to, v, carrier, vectors, narrowing);
    } while (next_batch(&at, batch));
}

/* ---- With factors ---- */

enum factor_kind { ONE_SCALE, TABLES, BLOCKS };

/* ONNX divides in the precision that both operands share. */
INLINE f32v round_quotient(f32v x, restride_type precision)
{
    char halves[VEC_BYTES / 2];

    if (precision == RESTRIDE_BF16)
        return (f32v)(round_to_bf16(shorten_nan(x)) & 0xffff0000);
    if (precision == RESTRIDE_F32)
        return x;
    vec_store_f16(halves, x);
    return vec_load_f16(halves);
}

/* A sum with this one rounds to an integer. It is off only for what saturates anyway. */
#define WHOLE_F32 0x1.8p23F

/* Each operation is rounded, since not every instruction set can fuse them. A bias comes later. */
INLINE f32v compute_f32(f32v x, f32v scale, f32v zero_point, enum rsd_formula formula,
                        restride_type to, restride_type from)
{
    if (formula == RSD_DEQUANTISED)
        return (rsd_is_fp8(from) ? x : x - zero_point) * scale;
    if (formula == RSD_QUANTISED) {
        x = round_quotient(x / scale, from);
        return rsd_is_float(to) ? x + zero_point : (x + WHOLE_F32) + (zero_point - WHOLE_F32);
    }
    return formula == RSD_DIVIDED ? x / scale : x * scale;
}

/* For the last two formulas, `bias` is the zero point. */
INLINE f64v compute_f64(f64v x, f64v scale, f64v bias, enum rsd_formula formula, restride_type to)
{
    if (formula == RSD_DEQUANTISED)
        return (x - bias) * scale;
    if (formula == RSD_QUANTISED && !rsd_is_float(to))
        return (x / scale + WHOLE_F64) + (bias - WHOLE_F64);
    return (formula == RSD_SCALED ? x * scale : x / scale) + bias;
}

/* ONNX rounds an i32 to f32 before it subtracts the zero point. */
INLINE vec load_for_formula(const char *in, int index, enum rsd_formula formula, restride_type from,
                            restride_type carrier)
{
    if (formula == RSD_DEQUANTISED && from == RESTRIDE_I32)
        return (vec)vec_f32_to_f64(CONVERT(f32v, (i32v)vec_load(in + index / 2 * VEC_BYTES)),
                                   index % 2);
    return load_carried(in, index, from, carrier, false);
}

INLINE restride_type type_of_scales(enum rsd_formula formula, restride_type carrier)
{
    return formula == RSD_QUANTISED || formula == RSD_DEQUANTISED ? RESTRIDE_F32 : carrier;
}

/* The factors of vector `index` of the batch that begins at `place`. */
INLINE vec load_factors(const void *factors, int64_t place, int index, int shift,
                        restride_type type, restride_type carrier, enum factor_kind kind)
{
    const char *const table = moved(factors, place * rsd_size_of(type));

    if (kind == TABLES && type == RESTRIDE_I32)
        return (vec)small_to_f64(vec_load_widened(table, index, 4, true, 8));
    if (kind == TABLES && type != carrier)
        return (vec)vec_f32_to_f64((f32v)vec_load(table + index / 2 * VEC_BYTES), index % 2);
    if (kind == TABLES)
        return vec_load(table + index * VEC_BYTES);

    const int lanes = VEC_BYTES / rsd_size_of(carrier);
    const int64_t entry =
        kind == BLOCKS ? (place + (index * lanes & -RSD_LEAST_BLOCK)) >> shift : 0;
    if (carrier == RESTRIDE_F32)
        return (vec)splat(((const float *)factors)[entry]);
    if (type == RESTRIDE_I32) {
        int32_t whole;
        memcpy(&whole, (const int32_t *)factors + entry, sizeof whole);
        return (vec)splat_f64(whole);
    }
    return (vec)splat_f64(type == RESTRIDE_F32 ? (double)((const float *)factors)[entry]
                                               : ((const double *)factors)[entry]);
}

/* For f32. An integer has no sign of zero for the sum to change, and its loop is busy enough to
 * gain from leaving that out. */
INLINE bool adds_biases(const void *biases, enum rsd_formula formula, restride_type to,
                        enum factor_kind kind)
{
    if (formula == RSD_QUANTISED || formula == RSD_DEQUANTISED)
        return formula == RSD_DEQUANTISED && biases;

    uint32_t bits; /* a comparison of floats would take two branches in each batch */
    memcpy(&bits, biases, sizeof bits);
    return kind == TABLES || rsd_is_float(to) || bits << 1 != 0;
}

INLINE void scale_batches(char *out, const char *in, int64_t count, struct rsd_factors factors,
                          enum rsd_formula formula, restride_type to, restride_type from,
                          restride_type carrier, struct batch batch, enum factor_kind kind)
{
    const int vectors = batch.length * rsd_size_of(carrier) / VEC_BYTES;
    const restride_type scale_type = type_of_scales(formula, carrier);
    const restride_type bias_type =
        formula == RSD_DEQUANTISED && from == RESTRIDE_I32 ? from : scale_type;
    const void *const biases = formula == RSD_QUANTISED || formula == RSD_DEQUANTISED
                                   ? factors.zero_points
                                   : factors.biases;
    const bool has_biases =
        carrier == RESTRIDE_F32 && adds_biases(factors.biases, formula, to, kind);
    vec scale = load_factors(factors.scales, 0, 0, 0, scale_type, carrier, ONE_SCALE);
    vec bias = load_factors(biases, 0, 0, 0, bias_type, carrier, ONE_SCALE);
    struct cursor at = first_batch(out, in, count, batch);
    int64_t place = factors.start, distance = 0;

    do {
        vec v[BATCH_VECTORS];
        place += distance;
        place -= kind == TABLES && place >= factors.cycle ? factors.cycle : 0;
        UNROLLED
        for (int k = 0; k < vectors; k++) {
            if (kind == TABLES || kind == BLOCKS) {
                scale = load_factors(factors.scales, place, k, factors.shift, scale_type, carrier,
                                     kind);
                bias = load_factors(biases, place, k, factors.shift, bias_type, carrier, kind);
            }
            const vec x = load_for_formula(at.in, k, formula, from, carrier);
            v[k] = carrier == RESTRIDE_F32
                       ? (vec)compute_f32((f32v)x, (f32v)scale, (f32v)bias, formula, to, from)
                       : (vec)compute_f64((f64v)x, (f64v)scale, (f64v)bias, formula, to);
        }
        if (has_biases) {
            UNROLLED
            for (int k = 0; k < vectors; k++)
                v[k] = (vec)((f32v)v[k] +
                             (f32v)(kind == ONE_SCALE
                                        ? bias
                                        : load_factors(factors.biases, place, k, factors.shift,
                                                       RESTRIDE_F32, RESTRIDE_F32, kind)));
        }
        store_carried(at.out, to, v, carrier, vectors, (struct narrowing){0});
    } while ((distance = next_batch(&at, batch)));
}

INLINE void scale(char *out, const char *in, int64_t count, const struct rsd_factors *factors,
                  rsd_converter *self, enum rsd_formula formula, restride_type to,
                  restride_type from)
{
    const restride_type carrier = carrier_of(formula, to, from);
    const struct batch batch = batch_of(to, from, carrier);
    const bool has_blocks = formula == RSD_QUANTISED || formula == RSD_DEQUANTISED;

    if (run_if_ragged(out, in, count, factors, self, batch))
        return;
    if (factors->cycle)
        scale_batches(out, in, count, *factors, formula, to, from, carrier, batch, TABLES);
    else
        scale_batches(out, in, count, *factors, formula, to, from, carrier, batch,
                      has_blocks ? BLOCKS : ONE_SCALE);
}

#endif
