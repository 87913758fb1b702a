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
    __attribute__((noinline)) static void WITH_SUFFIX(name, SET)(                                  \
        char *out, const char *in, int64_t count, const struct rsd_factors *factors)

struct batch {
    int32_t length;            /* in elements: a power of two */
    int16_t out_size, in_size; /* of one element */
};

/* Where a kernel's loop stands. */
struct cursor {
    char *out;
    const char *in;
    int64_t left; /* the elements after this batch */
};

INLINE struct cursor first_batch(char *out, const char *in, int64_t count, struct batch batch)
{
    return (struct cursor){out, in, count - batch.length};
}

INLINE int64_t move_on(struct cursor *at, int64_t distance, struct batch batch)
{
    at->out += distance * batch.out_size;
    at->in += distance * batch.in_size;
    at->left -= distance;
    return distance;
}

/* Returns how many elements it moved on: fewer than a batch where the last one overlaps the one
 * before it, and 0 after that. */
INLINE int64_t next_batch(struct cursor *at, struct batch batch)
{
    if (__builtin_expect(at->left >= batch.length, 1))
        return move_on(at, batch.length, batch);
    return at->left ? move_on(at, at->left, batch) : 0;
}

#ifdef VEC_HAS_MASKS

/* A mask of the bytes of vector `index` that are among the first `size` of an array. */
INLINE uint64_t bytes_within(int size, int index)
{
    const int rest = size - index * VEC_BYTES;
    return rest >= VEC_BYTES ? UINT64_MAX : (UINT64_C(1) << rest) - 1;
}

INLINE void pad(vec *padded, int padded_size, const char *in, int size)
{
    for (int k = 0; k * VEC_BYTES < padded_size; k++)
        padded[k] = k * VEC_BYTES < size
                        ? vec_load_masked(in + k * VEC_BYTES, bytes_within(size, k))
                        : (vec){0};
}

INLINE void unpad(char *out, const vec *padded, int size)
{
    for (int k = 0; k * VEC_BYTES < size; k++)
        vec_store_masked(out + k * VEC_BYTES, padded[k], bytes_within(size, k));
}

#else

INLINE void pad(vec *padded, int padded_size, const char *in, int size)
{
    UNROLLED
    for (int k = 0; k < BATCH_VECTORS; k++)
        if (k * VEC_BYTES < padded_size)
            padded[k] = (vec){0};
    memcpy(padded, in, (size_t)size);
}

INLINE void unpad(char *out, const vec *padded, int size)
{
    memcpy(out, padded, (size_t)size);
}

#endif

/* Gives `kernel` fewer elements than its batch, which zeros fill up. */
__attribute__((noinline)) static void run_padded(char *out, const char *in, int64_t count,
                                                 const struct rsd_factors *factors,
                                                 rsd_converter *kernel, struct batch batch)
{
    vec padded_in[BATCH_VECTORS], padded_out[BATCH_VECTORS];

    pad(padded_in, batch.length * batch.in_size, in, (int)count * batch.in_size);
    kernel((char *)padded_out, (const char *)padded_in, batch.length, factors);
    unpad(out, padded_out, (int)count * batch.out_size);
}

/* Gives `kernel` the whole batches, and then the rest. */
__attribute__((noinline)) static void run_in_two(char *out, const char *in, int64_t count,
                                                 const struct rsd_factors *factors,
                                                 rsd_converter *kernel, struct batch batch)
{
    const int64_t rest = count & (batch.length - 1), whole = count - rest;
    struct rsd_factors later = *factors;

    later.start = later.cycle ? (later.start + whole) % later.cycle : later.start + whole;
    kernel(out, in, whole, factors);
    kernel(out + whole * batch.out_size, in + whole * batch.in_size, rest, &later);
}

/* Takes the runs that a kernel's loop cannot, and returns false for the others. In place, batches
 * that overlapped would convert some elements twice. */
INLINE bool run_if_ragged(char *out, const char *in, int64_t count,
                          const struct rsd_factors *factors, rsd_converter *kernel,
                          struct batch batch)
{
    if (count < batch.length)
        run_padded(out, in, count, factors, kernel, batch);
    else if (batch.out_size == batch.in_size && out == in && (count & (batch.length - 1)))
        run_in_two(out, in, count, factors, kernel, batch);
    else
        return false;
    return true;
}

/* Defines a kernel that applies `function` to each vector. */
#define MAP_KERNEL(name, vector_type, function)                                                    \
    CONVERTER(name)                                                                                \
    {                                                                                              \
        enum { SIZE = sizeof((vector_type){0}[0]) };                                               \
        const struct batch batch = {VEC_BYTES / SIZE, SIZE, SIZE};                                 \
        struct cursor at = first_batch(out, in, count, batch);                                     \
        if (run_if_ragged(out, in, count, factors, WITH_SUFFIX(name, SET), batch))                 \
            return;                                                                                \
        do                                                                                         \
            vec_store(at.out, (vec)function((vector_type)vec_load(at.in)));                        \
        while (next_batch(&at, batch));                                                            \
    }

#endif
