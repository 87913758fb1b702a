/*
 * From codes of 4 bits to bf16. A table says what each code stands for, so one kernel serves every
 * such type. Only 16 results are computed for a block, and its elements look theirs up. Each lane
 * works on a block of its own.
 */
#ifndef RSD_KERNELS_CONVERT_CODES_H
#define RSD_KERNELS_CONVERT_CODES_H

#include "kernels/convert/stores.h"

#ifdef VEC_HAS_LOOKUP

typedef float lane_f32 __attribute__((vector_size(RSD_LANE)));

enum { QUARTERS = RSD_CODES * sizeof(float) / RSD_LANE };

struct code_results {
    vec low_bytes, high_bytes;
};

/* Lane `l` is filled with the factor of block `first + l * step`. */
INLINE f32v factors_of_lanes(const float *factors, int64_t first, int step)
{
    lane lanes[LANES_PER_VECTOR];

    UNROLLED
    for (int l = 0; l < LANES_PER_VECTOR; l++)
        lanes[l] = (lane)(factors[first + l * step] - (lane_f32){0});
    return (f32v)vec_from_lanes(lanes);
}

/* A result that is a NaN has the payload of an operand, or none. So once those are short, rounding
 * leaves it as it is. */
INLINE f32v with_short_nans(f32v x)
{
    return __builtin_expect(vec_any_nan(x, x), 0) ? shorten_nan(x) : x;
}

/* If there is one zero point, the values are already less that. */
INLINE struct code_results results_of(const f32v *values, const struct rsd_factors *factors,
                                      int64_t first, int step)
{
    static const lane planes = {2, 6, 10, 14, 3, 7, 11, 15};
    const f32v scale = with_short_nans(factors_of_lanes(factors->scales, first, step));
    f32v x[QUARTERS];
    vec v[QUARTERS];

    if (factors->has_one_zero_point) {
        UNROLLED
        for (int q = 0; q < QUARTERS; q++)
            x[q] = values[q] * scale;
    } else {
        const f32v zero_point = factors_of_lanes(factors->zero_points, first, step);
        UNROLLED
        for (int q = 0; q < QUARTERS; q++)
            x[q] = (values[q] - zero_point) * scale;
    }
    if (factors->biases) {
        const f32v bias = with_short_nans(factors_of_lanes(factors->biases, first, step));
        UNROLLED
        for (int q = 0; q < QUARTERS; q++)
            x[q] += bias;
    }
    UNROLLED
    for (int q = 0; q < QUARTERS; q++)
        v[q] = vec_lookup((vec)round_to_bf16(x[q]), vec_repeat_lane(planes));

    const vec halves[] = {vec_zip_low(v[0], v[1], 4), vec_zip_low(v[2], v[3], 4)};
    return (struct code_results){vec_zip_low(halves[0], halves[1], 8),
                                 vec_zip_high(halves[0], halves[1], 8)};
}

/* Lane `l` takes the 16 elements from `l * pitch` on. */
INLINE void look_up_codes(char *out, const char *in, int64_t pitch, struct code_results results)
{
    lane codes[LANES_PER_VECTOR];

    UNROLLED
    for (int l = 0; l < LANES_PER_VECTOR; l++)
        codes[l] = lane_load(in + l * pitch, RSD_LANE);

    const vec low = vec_lookup(results.low_bytes, vec_from_lanes(codes));
    const vec high = vec_lookup(results.high_bytes, vec_from_lanes(codes));
    const vec first = vec_zip_low(low, high, 1), second = vec_zip_high(low, high, 1);

    UNROLLED
    for (int l = 0; l < LANES_PER_VECTOR; l++) {
        lane_store_piece(out + 2 * l * pitch, vec_lane(first, l), 0, RSD_LANE);
        lane_store_piece(out + 2 * l * pitch + RSD_LANE, vec_lane(second, l), 0, RSD_LANE);
    }
}

/* All lanes have the results of this block. */
INLINE void look_up_block(char *out, const char *in, int64_t count, struct code_results results)
{
    const lane low = vec_lane(results.low_bytes, 0), high = vec_lane(results.high_bytes, 0);
    int64_t done = 0;

    for (; done + VEC_BYTES <= count; done += VEC_BYTES)
        look_up_codes(out + 2 * done, in + done, RSD_LANE, results);
    for (; done + RSD_LANE <= count; done += RSD_LANE)
        look_up_codes(out + 2 * done, in + done, 0, results);
    for (; done < count; done++) {
        out[2 * done] = (char)low[(uint8_t)in[done]];
        out[2 * done + 1] = (char)high[(uint8_t)in[done]];
    }
}

CONVERTER(codes_to_bf16_dequantised)
{
    const struct rsd_factors held = *factors; /* where no store can alias them */
    const int64_t length = INT64_C(1) << held.shift;
    const float zero_point = held.has_one_zero_point ? *(const float *)held.zero_points : 0;
    f32v values[QUARTERS];
    int64_t block = 0, at = 0;

    UNROLLED
    for (int q = 0; q < QUARTERS; q++)
        values[q] = with_short_nans((f32v)vec_repeat_lane(
                        lane_load((const char *)held.table + q * RSD_LANE, RSD_LANE))) -
                    zero_point;

    for (; block + LANES_PER_VECTOR <= count >> held.shift; block += LANES_PER_VECTOR) {
        const struct code_results results = results_of(values, &held, block, 1);
        const int64_t end = at + length;
        do
            look_up_codes(out + 2 * at, in + at, length, results);
        while ((at += RSD_LANE) < end);
        at += (LANES_PER_VECTOR - 1) * length;
    }
    for (; at < count; at += length, block++)
        look_up_block(out + 2 * at, in + at, count - at < length ? count - at : length,
                      results_of(values, &held, block, 0));
}

#endif

#endif
