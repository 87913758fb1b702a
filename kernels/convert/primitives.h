/* What an instruction set's convert.c supplies. Sizes are those of one element. */
#ifndef RSD_KERNELS_CONVERT_PRIMITIVES_H
#define RSD_KERNELS_CONVERT_PRIMITIVES_H

#include "kernels/convert/batch.h"

/* Vector `index` of a batch of integers of `size` bytes, from narrower ones in memory. A batch has
 * at least BATCH_BYTES once it is widened. */
INLINE vec vec_load_widened(const char *batch, int index, int from_size, bool is_signed, int size);

/* Integers of 1 or 2 bytes become signed or unsigned, with saturation. */
INLINE vec vec_change_sign(vec v, int size, bool to_signed);

/* Of signed integers of 1, 2 or 4 bytes. */
INLINE vec vec_min(vec a, vec b, int size);
INLINE vec vec_max(vec a, vec b, int size);

/* One vector from from_size / size vectors of signed integers, with saturation: from 2 bytes to 1,
 * from 4 to 2 or 1, and from 8 to 4 with a sign. */
INLINE vec vec_narrow(const vec *v, int from_size, int size, bool is_signed);

/* The low half of each 64-bit integer. */
INLINE vec vec_low_words(vec first, vec second);

/* A NaN becomes quiet, and keeps its sign and the top of its payload. */
INLINE f32v vec_load_f16(const char *from);
INLINE void vec_store_f16(char *to, f32v x);
INLINE f32v vec_f16_to_f32(vec x, int half);
INLINE f64v vec_f32_to_f64(f32v x, int half);
INLINE f32v vec_f64_to_f32(f64v first, f64v second);

INLINE f64v vec_i64_to_f64(i64v x);
INLINE i64v vec_f64_to_i64(f64v x); /* saturated, and 0 for a NaN */

/* These round to the nearest too. A misfit, which is a NaN or out of range, may give INT32_MIN
 * instead of the right answer. vec_any_misfit() tells from the results whether that may be so. */
INLINE i32v vec_f32_to_i32(f32v x);
INLINE i32v vec_f64_to_i32(f64v first, f64v second);
INLINE bool vec_any_misfit(const vec *rounded, int count);

/* Rounds floats of 4 or 8 bytes toward zero. */
INLINE vec vec_truncate(vec x, int size);

INLINE bool vec_any_nan(f32v a, f32v b);

#ifdef VEC_HAS_LOOKUP
INLINE bool vec_any_set(vec mask);
/* Each byte from `negative` where that of `signs` is, and else from `other`. */
INLINE vec vec_choose_by_sign(vec signs, vec negative, vec other);
/* Each two integers of 1 or 2 bytes are multiplied by their factors, and their sum takes their
 * place. None has its top bit set, but a factor of 1 byte may be 128. */
INLINE vec vec_add_products(vec v, vec factors, int size);
/* Orders the bytes so that vec_zip_low() takes the first half of them, and vec_zip_high() the rest.
 */
INLINE vec vec_order_for_zips(vec v);
#endif

#endif
