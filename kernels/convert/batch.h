/* The one loop that every kernel runs. A batch is the elements that pass through the registers
 * together. A run's end takes the same instructions as the rest, so an element's result cannot
 * depend on where it lies. */
#ifndef RSD_KERNELS_CONVERT_BATCH_H
#define RSD_KERNELS_CONVERT_BATCH_H

#include "kernels/body/grid.h"
#include "kernels/convert/kernels.h"
#include "kernels/convert/numbers.h"

/* The largest batch is the doubles that make one vector of bytes. */
enum { BATCH_VECTORS = sizeof(double) };

/* u8_to_f32 becomes the symbol u8_to_f32_avx2. */
#define CONVERTER(name)                                                                            \
    static void WITH_SUFFIX(name, SET)(char *out, const char *in, int64_t count,                   \
                                       const struct rsd_factors *factors)

struct batch {
    uint8_t length;            /* in elements: a power of two */
    uint8_t out_size, in_size; /* of one element */
};

/* Moves `at` on by a batch, or by less where the last one overlaps the one before it. Returns false
 * after the last. */
INLINE bool next_batch(int64_t *at, int64_t count, struct batch batch)
{
    const int64_t last = count - batch.length;

    *at += batch.length;
    if (__builtin_expect(*at <= last, 1))
        return true;
    if (*at == count)
        return false;
    *at = last;
    return true;
}

/* In place, batches that overlapped would convert some elements twice. */
INLINE bool needs_padding(const char *out, const char *in, int64_t count, struct batch batch)
{
    return count < batch.length ||
           (batch.out_size == batch.in_size && out == in && (count & (batch.length - 1)));
}

#ifdef VEC_HAS_MASKS

/* A mask of the bytes of vector `index` that are among the first `size` of an array. */
INLINE uint64_t bytes_within(int size, int index)
{
    const int rest = size - index * VEC_BYTES;
    return rest >= VEC_BYTES ? UINT64_MAX : (UINT64_C(1) << rest) - 1;
}

INLINE void pad(vec *padded, const char *in, int size)
{
    for (int k = 0; k * VEC_BYTES < size; k++)
        padded[k] = vec_load_masked(in + k * VEC_BYTES, bytes_within(size, k));
}

INLINE void unpad(char *out, const vec *padded, int size)
{
    for (int k = 0; k * VEC_BYTES < size; k++)
        vec_store_masked(out + k * VEC_BYTES, padded[k], bytes_within(size, k));
}

#else

INLINE void pad(vec *padded, const char *in, int size)
{
    memcpy(padded, in, (size_t)size);
}

INLINE void unpad(char *out, const vec *padded, int size)
{
    memcpy(out, padded, (size_t)size);
}

#endif

/* Gives `kernel` the whole batches, and then the rest in a batch that zeros fill up. */
__attribute__((noinline)) static void run_padded(char *out, const char *in, int64_t count,
                                                 const struct rsd_factors *factors,
                                                 rsd_converter *kernel, struct batch batch)
{
    const int rest = (int)(count & (batch.length - 1));
    const int64_t whole = count - rest;
    vec padded_in[BATCH_VECTORS], padded_out[BATCH_VECTORS];
    struct rsd_factors later;

    if (whole) {
        kernel(out, in, whole, factors);
        if (factors->cycle) {
            later = *factors;
            later.start = (later.start + whole) % later.cycle;
            factors = &later;
        }
    }
    UNROLLED
    for (int k = 0; k < BATCH_VECTORS; k++)
        padded_in[k] = (vec){0};
    pad(padded_in, in + whole * batch.in_size, rest * batch.in_size);
    kernel((char *)padded_out, (const char *)padded_in, batch.length, factors);
    unpad(out + whole * batch.out_size, padded_out, rest * batch.out_size);
}

/* Defines a kernel that applies `function` to each vector. */
#define MAP_KERNEL(name, vector_type, function)                                                    \
    CONVERTER(name)                                                                                \
    {                                                                                              \
        enum { SIZE = sizeof((vector_type){0}[0]) };                                               \
        const struct batch batch = {VEC_BYTES / SIZE, SIZE, SIZE};                                 \
        int64_t at = 0;                                                                            \
        if (needs_padding(out, in, count, batch))                                                  \
            run_padded(out, in, count, factors, WITH_SUFFIX(name, SET), batch);                    \
        else                                                                                       \
            do                                                                                     \
                vec_store(out + at * SIZE, (vec)function((vector_type)vec_load(in + at * SIZE)));  \
            while (next_batch(&at, count, batch));                                                 \
    }

#endif
