/*
 * restride: reshape, collapse, copy and convert strided tensors.
 *
 * This header states each function's contract. The manual, which starts at api.md, has examples.
 *
 * These rules hold for every function:
 *  - A call that fails returns a status and sets restride_last_error(). It changes neither `*out`
 *    nor any element, and leaks nothing.
 *  - `out` is only written, so it may be uninitialised. If it owns memory, release it first.
 *  - `out` may also be `src` itself. Then a view keeps the allocation. A copy releases the
 *    source's allocation, which invalidates every view of it.
 *  - NULL `options` are the defaults.
 *  - It may be called from many threads at once, inside an OpenMP region, and after fork(), but not
 *    from a signal handler.
 */
#ifndef RESTRIDE_RESTRIDE_H
#define RESTRIDE_RESTRIDE_H

#include <stddef.h>
#include <stdint.h>

#define RESTRIDE_VERSION "1.2.0"
#define RESTRIDE_VERSION_MAJOR 1
#define RESTRIDE_VERSION_MINOR 2
#define RESTRIDE_VERSION_PATCH 0

#define RESTRIDE_MAX_RANK 64

/* The elem_size of packed 4-bit elements. Sizes, strides and offset count elements, and the even
 * element of a byte is its low half. The other half of a byte that is written keeps its value, even
 * while another thread writes that. */
#define RESTRIDE_HALF_BYTE ((size_t)-1)

#if defined(__GNUC__)
#define RESTRIDE_API __attribute__((visibility("default")))
#define RESTRIDE_PRINTF __attribute__((__cold__, __format__(__printf__, 1, 2)))
#else
#define RESTRIDE_API
#define RESTRIDE_PRINTF
#endif

/* Keeps GCC from warning that a buffer which is only described is not yet initialised. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define RESTRIDE_NOT_READ(argument) __attribute__((access(none, argument)))
#else
#define RESTRIDE_NOT_READ(argument)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct restride_allocation restride_allocation;
typedef struct restride_options restride_options;
typedef struct restride_plan restride_plan;
typedef struct restride_transform restride_transform;

/*
 * Element i is at (char *)data + (offset + sum(i[k] * strides[k])) * elem_size.
 *
 * `data` may have any alignment. Rank 0 is one element, and a size of 0 makes the tensor empty.
 * The stride of a dimension of size 1 may hold anything, and so may the strides and `data` of an
 * empty tensor.
 *
 * A tensor with an `allocation` owns its memory, and any other borrows it. Nothing is reference
 * counted: after assigning the struct, release only one of the two.
 */
typedef struct restride_tensor {
    void *data;
    restride_allocation *allocation;    /* set by the library alone; NULL = borrowed */
    int64_t offset;                     /* in elements */
    size_t elem_size;                   /* any positive number of bytes, or RESTRIDE_HALF_BYTE */
    int rank;                           /* entries past it are never read */
    int64_t sizes[RESTRIDE_MAX_RANK];   /* outermost first */
    int64_t strides[RESTRIDE_MAX_RANK]; /* in elements: any sign, any order */
} restride_tensor;

typedef enum {
    RESTRIDE_OK = 0,
    RESTRIDE_ERR_ARGUMENT = 1,   /* NULL, bad rank, negative size, malformed groups or text */
    RESTRIDE_ERR_SHAPE = 2,      /* sizes, element sizes or element counts disagree */
    RESTRIDE_ERR_OVERFLOW = 3,   /* a size, stride or address does not fit */
    RESTRIDE_ERR_NEEDS_COPY = 4, /* no view exists, and the mode forbids a copy */
    RESTRIDE_ERR_OVERLAP = 5,    /* memory is shared where the call does not allow it */
    RESTRIDE_ERR_NO_MEMORY = 6,  /* an allocation failed */
    RESTRIDE_ERR_UNSUPPORTED = 7 /* the library cannot do this, or was built without it */
} restride_status;

/* Whether a reshape gives a view or a fresh copy. An empty result is a view in every mode. */
typedef enum {
    RESTRIDE_COPY_IF_NEEDED = 0,   /* a view if any strides can express the result, else a copy */
    RESTRIDE_COPY_NEVER = 1,       /* that view, else RESTRIDE_ERR_NEEDS_COPY */
    RESTRIDE_COPY_ALWAYS = 2,      /* a copy */
    RESTRIDE_COPY_UNLESS_DENSE = 3 /* a view of a dense source, else a copy; both have offset 0 */
} restride_copy_mode;

/* What a copy is once dimensions of size 1 are dropped, and the rest are sorted and merged. */
typedef enum {
    RESTRIDE_CONTIGUOUS,       /* empty, or one run of consecutive bytes on both sides */
    RESTRIDE_INNER_CONTIGUOUS, /* many such runs, each of more than one element */
    RESTRIDE_GENERAL
} restride_class;

/* ---- Making tensors ---- */

/* Describes a dense row-major buffer, which stays the caller's. It is written only if the result is
 * later used as a destination. `data` may be NULL, to describe a layout for a plan. Slice, permute,
 * flip and broadcast take such a tensor; reshape, collapse and expand do not. */
RESTRIDE_API RESTRIDE_NOT_READ(2) restride_status
    restride_wrap(restride_tensor *out, const void *data, size_t elem_size, int rank,
                  const int64_t *sizes);

/* A fresh tensor: dense, row-major, 64-byte aligned, offset 0, its elements uninitialised. An empty
 * one has no allocation, and NULL `data`. After an odd count of 4-bit elements, the unused half of
 * the last byte is 0. */
RESTRIDE_API restride_status restride_allocate(restride_tensor *out, size_t elem_size, int rank,
                                               const int64_t *sizes,
                                               const restride_options *options);

/* Frees and zeroes an owner. Does nothing to a borrower or to NULL, so call it on every result. */
RESTRIDE_API void restride_release(restride_tensor *tensor);

/* 1 if the elements are consecutive in row-major order, at any offset, or if there are none.
 * 0 otherwise, and for an invalid tensor. */
RESTRIDE_API int restride_is_dense(const restride_tensor *tensor);

/* ---- Views: they borrow from `src`, which must outlive them ---- */

/* Keeps `count` indices of dimension `dim`: start, start + step, and so on. All must be in range.
 * `step` may be negative, but not 0. */
RESTRIDE_API restride_status restride_slice(restride_tensor *out, const restride_tensor *src,
                                            int dim, int64_t start, int64_t count, int64_t step);

/* Result dimension k is source dimension order[k]. {1, 0} transposes a matrix. */
RESTRIDE_API restride_status restride_permute(restride_tensor *out, const restride_tensor *src,
                                              const int *order);

/* Reverses dimension `dim`. */
RESTRIDE_API restride_status restride_flip(restride_tensor *out, const restride_tensor *src,
                                           int dim);

/* Repeats `src` to fill `sizes`, as NumPy does: dimensions are matched from the last, and one of
 * size 1, or a new leading one, gets stride 0. */
RESTRIDE_API restride_status restride_broadcast(restride_tensor *out, const restride_tensor *src,
                                                int rank, const int64_t *sizes);

/* Source dimension k splits into the next group_lengths[k] of `sizes`; in each group one size may
 * be -1, and is inferred. Rank 0 takes no groups, and expands to sizes that are all 1. */
RESTRIDE_API restride_status restride_expand(restride_tensor *out, const restride_tensor *src,
                                             const int *group_lengths, int rank,
                                             const int64_t *sizes);

/* ---- Reshaping: a view, or a fresh tensor as from restride_allocate(), as `mode` says ---- */

/* The same elements in row-major order, with new sizes. One of `sizes` may be -1, and is inferred;
 * beside a 0 it is ambiguous, and refused. */
RESTRIDE_API restride_status restride_reshape(restride_tensor *out, const restride_tensor *src,
                                              int rank, const int64_t *sizes,
                                              restride_copy_mode mode,
                                              const restride_options *options);

/* Result dimension k merges the next group_lengths[k] dimensions: [[0], [1, 2, 3]] is {1, 3}. No
 * group may be empty. Rank 0 takes no groups, and needs source sizes that are all 1. */
RESTRIDE_API restride_status restride_collapse(restride_tensor *out, const restride_tensor *src,
                                               int rank, const int *group_lengths,
                                               restride_copy_mode mode,
                                               const restride_options *options);

/* ---- Copying ---- */

/*
 * dst[i] = src[i] for every index, bit for bit, at any alignment. Sizes and element sizes must be
 * equal.
 *
 * Only the destination's elements are written, so another thread may own the gaps between them.
 * Bytes between the source's elements may be loaded and discarded, but none before its lowest byte
 * or after its highest, and none on a page that holds no element.
 *
 * If the two sides share memory, the result is as if the source had been read first. That may take
 * a temporary from the allocator; assembling.md says how large.
 *
 * A destination with stride 0 on a dimension larger than 1 is refused with RESTRIDE_ERR_OVERLAP,
 * unless it is empty. Any other that may overlap itself is written on one thread, in index order.
 */
RESTRIDE_API restride_status restride_copy(const restride_tensor *dst, const restride_tensor *src,
                                           const restride_options *options);

/* The class of that copy. Only the layouts matter, so `data` may be NULL. */
RESTRIDE_API restride_status restride_classify(restride_class *out, const restride_tensor *dst,
                                               const restride_tensor *src);

/*
 * ---- Assembling ----
 *
 * These take any strides and element size, and follow the rules of restride_copy() on threads,
 * overlap and gaps. `value` points to one element, and a 4-bit one is the low half of a byte. NULL
 * stands for all zero bytes. With operation.h, each can also convert in the same pass.
 */

/* Sets every element to `value`. */
RESTRIDE_API restride_status restride_fill(const restride_tensor *dst, const void *value,
                                           const restride_options *options);

/* What 1 2 3 becomes, with two more on each side. */
typedef enum {
    RESTRIDE_PAD_CONSTANT = 0,  /* v v 1 2 3 v v */
    RESTRIDE_PAD_EDGE = 1,      /* 1 1 1 2 3 3 3 */
    RESTRIDE_PAD_REFLECT = 2,   /* 3 2 1 2 3 2 1 */
    RESTRIDE_PAD_SYMMETRIC = 3, /* 2 1 1 2 3 3 2 */
    RESTRIDE_PAD_WRAP = 4       /* 2 3 1 2 3 1 2 */
} restride_pad_mode;

/* dst[i] = src[i - before], and `mode` says what lies outside the source, at any distance. `before`
 * has the width of the leading border of each dimension, and the destination's sizes give the
 * trailing ones. A negative `before`, or a smaller destination, crops. With equal sizes,
 * RESTRIDE_PAD_WRAP is a roll. Only a constant can pad an empty source. */
RESTRIDE_API restride_status restride_pad(const restride_tensor *dst, const restride_tensor *src,
                                          const int64_t *before, restride_pad_mode mode,
                                          const void *value, const restride_options *options);

/* `srcs` and `dsts` are arrays of `count` tensors, in any buffers, which follow each other along
 * `dim`. Their sizes add up there, and are equal elsewhere. Where destinations share bytes, the
 * later one wins. */
RESTRIDE_API restride_status restride_concat(const restride_tensor *dst,
                                             const restride_tensor *srcs, int count, int dim,
                                             const restride_options *options);
RESTRIDE_API restride_status restride_split(const restride_tensor *dsts, int count,
                                            const restride_tensor *src, int dim,
                                            const restride_options *options);

/* Along `dim`, dst[k] = src[indices[k]], for each k of the destination. A negative index counts
 * from the end, and RESTRIDE_FILL_INDEX gives `value`: {2, 1, 0, RESTRIDE_FILL_INDEX} turns BGR
 * into RGBA. Any other index out of range is refused. */
#define RESTRIDE_FILL_INDEX INT64_MIN
RESTRIDE_API restride_status restride_take(const restride_tensor *dst, const restride_tensor *src,
                                           int dim, const int64_t *indices, const void *value,
                                           const restride_options *options);

/* Along `dim`, dst[indices[k]] = src[k], for each k of the source. A negative index counts from the
 * end. Where indices repeat, the last wins. The rest of the destination stays as it is. */
RESTRIDE_API restride_status restride_put(const restride_tensor *dst, const restride_tensor *src,
                                          int dim, const int64_t *indices,
                                          const restride_options *options);

/* MLIR's linalg.pack and linalg.unpack: dimensions dims[0] to dims[count - 1] are cut into tiles.
 * The packed side has `count` more dimensions at its end, whose sizes are those of a tile. At each
 * of `dims` it has the number of tiles, rounded up: 5x8 in tiles of 2x4 is 3x2x2x4. Packing fills
 * the rest of a last tile with `value`. For outer_dims_perm, pass a permuted view. */
RESTRIDE_API restride_status restride_pack(const restride_tensor *dst, const restride_tensor *src,
                                           int count, const int *dims, const void *value,
                                           const restride_options *options);
RESTRIDE_API restride_status restride_unpack(const restride_tensor *dst, const restride_tensor *src,
                                             int count, const int *dims,
                                             const restride_options *options);

/* ---- Converting ---- */

typedef enum {
    RESTRIDE_U8 = 0,
    RESTRIDE_I8 = 1,
    RESTRIDE_U16 = 2,
    RESTRIDE_I16 = 3,
    RESTRIDE_I32 = 4,
    RESTRIDE_I64 = 5,
    RESTRIDE_F16 = 6,
    RESTRIDE_BF16 = 7,
    RESTRIDE_F32 = 8,
    RESTRIDE_F64 = 9,
    RESTRIDE_BOOL = 10, /* any byte but 0 is true, and any value but 0 becomes 1 */
    RESTRIDE_U32 = 11,
    RESTRIDE_U64 = 12,
    RESTRIDE_F8_E4M3FN = 13,
    RESTRIDE_F8_E5M2 = 14,
    RESTRIDE_F8_E8M0 = 15, /* a magnitude is rounded up to it */
    RESTRIDE_U4 = 16,      /* this one and those below have elem_size RESTRIDE_HALF_BYTE */
    RESTRIDE_I4 = 17,
    RESTRIDE_F4_E2M1 = 18
} restride_type;

typedef enum {
    RESTRIDE_IDENTITY = 0,
    RESTRIDE_RELU = 1,
    RESTRIDE_EXP = 2, /* this one and those below need SLEEF */
    RESTRIDE_LOG = 3,
    RESTRIDE_TANH = 4,
    RESTRIDE_SIGMOID = 5,
    RESTRIDE_SILU = 6,
    RESTRIDE_GELU = 7, /* the erf form */
    RESTRIDE_SIN = 8,
    RESTRIDE_COS = 9
} restride_function;

/* A transform is function(x * scale + bias). A new one changes nothing. Many threads may use one at
 * once, while none sets it. Destroying NULL does nothing. */
RESTRIDE_API restride_status restride_transform_create(restride_transform **out);
RESTRIDE_API void restride_transform_destroy(restride_transform *transform);

/* One scale and bias for all elements. Replaces any earlier ones. */
RESTRIDE_API restride_status restride_transform_set_scale(restride_transform *transform,
                                                          double scale, double bias);

/* A scale and a bias for each index of dimension `dim`, whose size must be `count`. The arrays are
 * copied; NULL stands for no scales, or no biases. Replaces any earlier ones. */
RESTRIDE_API restride_status restride_transform_set_scales(restride_transform *transform, int dim,
                                                           int64_t count, const double *scales,
                                                           const double *biases);

RESTRIDE_API restride_status restride_transform_set_function(restride_transform *transform,
                                                             restride_function function);

enum {
    RESTRIDE_TRUNCATE = 1,    /* float to integer rounds toward zero */
    RESTRIDE_WRAP = 2,        /* integer to integer keeps the low bits */
    RESTRIDE_SATURATE_F8 = 4, /* overflow gives the largest fp8, and not NaN or infinity */
    RESTRIDE_DIVIDE = 8,      /* x / scale + bias */
    RESTRIDE_SWAP_SRC = 16,   /* that side has the other byte order */
    RESTRIDE_SWAP_DST = 32
};

/* Replaces any earlier flags. One that does not apply to a conversion's types is ignored. */
RESTRIDE_API restride_status restride_transform_set_flags(restride_transform *transform,
                                                          unsigned flags);

/*
 * dst[i] = (dst_type)transform(src[i]), in one pass, under the rules of restride_copy(). A NULL
 * transform only converts. Values round to nearest even and integers saturate, unless the
 * transform's flags say otherwise; conversion.md has the rule for each pair of types.
 *
 * Each side's elem_size is its type's size. Where a stride in bytes is no multiple of that,
 * elem_size may be 1 instead. Then the strides and offset count bytes, and so does the last
 * dimension, which has stride 1 and covers one element or a whole row.
 */
RESTRIDE_API restride_status restride_convert(const restride_tensor *dst, restride_type dst_type,
                                              const restride_tensor *src, restride_type src_type,
                                              const restride_transform *transform,
                                              const restride_options *options);

/*
 * QuantizeLinear and DequantizeLinear as the reference code of ONNX 1.24 computes them, bit for
 * bit, under the rules of restride_convert():
 *
 *     quantize:    dst[i] = saturate(round_even(src[i] / scale) + zero_point)
 *     dequantize:  dst[i] = (src[i] - zero_point) * scale
 *
 * The quantised type is an integer of up to 16 bits, e4m3fn, e5m2 or e2m1, or i32 to dequantise.
 * The other side has any type that restride_convert() takes. The arithmetic is in f32, but in
 * f64 to quantise i32 or to subtract zero points of i32. Dequantising e2m1 ignores its zero points.
 *
 * `scale_type` is f32, f16, bf16 or a float of 8 bits. `zero_points` has the quantised type and the
 * sizes of `scales`, or is NULL for none, as it must be for fp8. Both may have any strides. If
 * either may share a byte with `dst`, the call fails with RESTRIDE_ERR_OVERLAP.
 *
 * `blocks` has a length for each dimension, and index i takes scale i / length there, so `scales`
 * has each size divided by its length, rounded up. With NULL `blocks`, `scales` is broadcast.
 */
RESTRIDE_API restride_status restride_quantize(
    const restride_tensor *dst, restride_type dst_type, const restride_tensor *src,
    restride_type src_type, const restride_tensor *scales, restride_type scale_type,
    const restride_tensor *zero_points, const int64_t *blocks, const restride_options *options);
RESTRIDE_API restride_status restride_dequantize(
    const restride_tensor *dst, restride_type dst_type, const restride_tensor *src,
    restride_type src_type, const restride_tensor *scales, restride_type scale_type,
    const restride_tensor *zero_points, const int64_t *blocks, const restride_options *options);

/*
 * The least and the greatest value of each block of `src`, rounded to f32. `blocks` is as above,
 * but not NULL. `least` and `greatest` are f32, have the sizes that scales would have, and may have
 * any strides. -0 is less than +0, and a NaN makes both NaN. `src_type` has at least 8 bits.
 *
 * If any two of the three may share a byte, or two results may, it fails with RESTRIDE_ERR_OVERLAP.
 */
RESTRIDE_API restride_status restride_block_range(const restride_tensor *least,
                                                  const restride_tensor *greatest,
                                                  const restride_tensor *src,
                                                  restride_type src_type, const int64_t *blocks,
                                                  const restride_options *options);

/* ---- Plans: decide once, run many times ---- */

/* Many threads may run a plan at once. It keeps the layouts and offsets, and its own copy of the
 * options and the transform. It keeps no `data`, which may be NULL here. */
RESTRIDE_API restride_status restride_plan_copy(restride_plan **out, const restride_tensor *dst,
                                                const restride_tensor *src,
                                                const restride_options *options);
RESTRIDE_API restride_status restride_plan_convert(restride_plan **out, const restride_tensor *dst,
                                                   restride_type dst_type,
                                                   const restride_tensor *src,
                                                   restride_type src_type,
                                                   const restride_transform *transform,
                                                   const restride_options *options);

/* These keep their own copies of the arrays and the value. */
RESTRIDE_API restride_status restride_plan_pad(restride_plan **out, const restride_tensor *dst,
                                               const restride_tensor *src, const int64_t *before,
                                               restride_pad_mode mode, const void *value,
                                               const restride_options *options);
RESTRIDE_API restride_status restride_plan_take(restride_plan **out, const restride_tensor *dst,
                                                const restride_tensor *src, int dim,
                                                const int64_t *indices, const void *value,
                                                const restride_options *options);
RESTRIDE_API restride_status restride_plan_pack(restride_plan **out, const restride_tensor *dst,
                                                const restride_tensor *src, int count,
                                                const int *dims, const void *value,
                                                const restride_options *options);
RESTRIDE_API restride_status restride_plan_unpack(restride_plan **out, const restride_tensor *dst,
                                                  const restride_tensor *src, int count,
                                                  const int *dims, const restride_options *options);

/* Destroying NULL does nothing. */
RESTRIDE_API void restride_plan_destroy(restride_plan *plan);

/* Equals the planned call on tensors with these `data` pointers. */
RESTRIDE_API restride_status restride_plan_run(const restride_plan *plan, void *dst_data,
                                               const void *src_data);

/*
 * Runs part `part` of `parts` on the calling thread, without the heap or OpenMP. Together, in any
 * order or at once, parts 0 to parts - 1 equal restride_plan_run(); some may have nothing to do.
 *
 * A part cannot take a temporary. So if the two sides share memory, as in a transpose in place, the
 * parts may be refused: then all fail with RESTRIDE_ERR_OVERLAP. The same goes for a pad, take,
 * pack or unpack whose destination overlaps itself. restride_plan_run() takes all of these.
 */
RESTRIDE_API restride_status restride_plan_run_part(const restride_plan *plan, void *dst_data,
                                                    const void *src_data, int part, int parts);

/*
 * As restride_plan_run(), and also makes the plan as fast as it can be on this CPU, for buffers
 * like these. Where there are several ways to do the work, it times them in up to a few hundred
 * runs, and keeps the fastest. No result depends on that. If the two sides share memory, it only
 * runs once. No other thread may use the plan meanwhile.
 */
RESTRIDE_API restride_status restride_plan_measure(restride_plan *plan, void *dst_data,
                                                   const void *src_data);

/* What the planner chose; `plan` must not be NULL. Kernel names are for people, and may change. */
RESTRIDE_API restride_class restride_plan_class(const restride_plan *plan);
RESTRIDE_API const char *restride_plan_kernel(const restride_plan *plan);
RESTRIDE_API const char *restride_plan_isa(const restride_plan *plan);

/* How many threads the work is large enough to gain from, whatever the options' cap. At least 1. */
RESTRIDE_API int restride_plan_parts(const restride_plan *plan);

/* ---- Options ---- */

/* Returns `bytes` bytes aligned to `alignment`, a power of two, or NULL. */
typedef void *(*restride_allocate_fn)(void *context, size_t bytes, size_t alignment);
/* Takes back a block, with the size that it was asked for. */
typedef void (*restride_free_fn)(void *context, void *block, size_t bytes);

/* Many threads may use one set of options at once, while none sets it. Results and plans do not
 * refer to it. Destroying NULL does nothing. */
RESTRIDE_API restride_status restride_options_create(restride_options **out);
RESTRIDE_API void restride_options_destroy(restride_options *options);

/* At most `threads` threads, and never more than OpenMP offers. With 1 the library never enters
 * OpenMP. 0, the default, sets no cap. */
RESTRIDE_API restride_status restride_options_set_threads(restride_options *options, int threads);

/* Caps the instruction set at "portable", "neon", "avx2" or "avx512", which rank in that order. One
 * that the CPU lacks, or that RESTRIDE_ISA rules out, is never used. NULL, the default, sets no
 * cap. */
RESTRIDE_API restride_status restride_options_set_isa(restride_options *options, const char *name);

/*
 * Where fresh results and temporaries come from. A NULL `allocate` restores the library's own
 * allocator. `context` must outlive the results.
 *
 * `allocate` is called on the calling thread, for 64-byte alignment. A misaligned block is given
 * back, and the call fails with RESTRIDE_ERR_ARGUMENT. `free_block` is called on the thread that
 * releases the result. It may be NULL, for an arena: then results need no release.
 */
RESTRIDE_API restride_status restride_options_set_allocator(restride_options *options,
                                                            restride_allocate_fn allocate,
                                                            restride_free_fn free_block,
                                                            void *context);

/* ---- The block cache: released results, kept so that the next needs no page faults ---- */

/* Sets the most bytes that it keeps, frees any excess, and returns the old limit. 0 switches it
 * off. RESTRIDE_CACHE_MIB in the environment sets the first limit. Without either, the limit
 * follows the machine's or the container's memory, and is 0 under RLIMIT_AS or RLIMIT_DATA. */
RESTRIDE_API size_t restride_cache_set_limit(size_t bytes);

/* Frees blocks, oldest first, until it holds at most `keep` bytes, and returns what it holds then.
 * With SIZE_MAX it only asks. */
RESTRIDE_API size_t restride_cache_trim(size_t keep);

/* ---- The library ---- */

/* Why this thread's last failed call failed. Never NULL; lasts until this thread's next failure. */
RESTRIDE_API const char *restride_last_error(void);

/* Sets that message as printf() would, for a layer over the library that fails in the same way. A
 * long one is cut short. */
RESTRIDE_API RESTRIDE_PRINTF void restride_set_error(const char *format, ...);

/* The best instruction set in use: today "portable", "avx2", "avx512" or "neon". */
RESTRIDE_API const char *restride_isa(void);

/* RESTRIDE_VERSION of the library that is running. */
RESTRIDE_API const char *restride_version(void);

#ifdef __cplusplus
}
#endif

#endif
