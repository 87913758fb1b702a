/*
 * librestride-mlir: a runtime for code that MLIR compiled with a 64-bit index. It needs nothing
 * from MLIR. The rules at the top of restride.h hold here too.
 *
 * Ownership has two rules:
 *  - Whatever this library hands to MLIR comes from the C heap, so either lowering may free it.
 *  - _mlir_memref_to_llvm_free() frees the `allocated` pointer of whatever MLIR hands to C.
 *    With the allocation hooks, nothing else may: free() aborts on a large result.
 */
#ifndef RESTRIDE_MLIR_H
#define RESTRIDE_MLIR_H

#include <restride/restride.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The type of a ranked descriptor of rank 1 or more. That of rank 0 ends after `offset`. */
#define RESTRIDE_MEMREF(rank)                                                                      \
    struct {                                                                                       \
        void *allocated, *aligned;                                                                 \
        int64_t offset, sizes[rank], strides[rank];                                                \
    }

typedef struct restride_unranked_memref {
    int64_t rank;
    void *descriptor; /* a ranked one */
} restride_unranked_memref;

/* ---- Descriptors ---- */

/* A tensor that borrows the elements of `src`. A descriptor records no element size, so pass it in
 * bytes, with any padding: 1 for i1, 48 for vector<3x4xf32>. */
RESTRIDE_API restride_status restride_from_memref(restride_tensor *out, const void *src, int rank,
                                                  size_t elem_size);
RESTRIDE_API restride_status restride_from_unranked_memref(restride_tensor *out,
                                                           const restride_unranked_memref *src,
                                                           size_t elem_size);

/*
 * Writes a ranked descriptor of the rank of `src`: 24 + 16 * rank bytes. Compiled code may use the
 * static sizes, strides and offset of its declared type instead, so they must agree.
 *
 * If `copy` is 0 it borrows the elements, and `allocated` is NULL: that suits an argument of an
 * MLIR function. Otherwise it owns a fresh copy, which the receiver frees: that suits a result that
 * C returns. A copy is row-major, 64-byte aligned and at offset 0; an empty one has NULL pointers.
 *
 * Packed 4-bit elements are refused with RESTRIDE_ERR_UNSUPPORTED.
 */
RESTRIDE_API restride_status restride_to_memref(void *out, const restride_tensor *src, int copy);

/* Likewise. The receiver always passes out->descriptor to free(), as MLIR does for a result. */
RESTRIDE_API restride_status restride_to_unranked_memref(restride_unranked_memref *out,
                                                         const restride_tensor *src, int copy);

/* ---- Reshaping by a shape operand ---- */

/*
 * The elements of `src` in row-major order, as a fresh copy with the sizes that `shape`
 * holds, one of which may be -1. `shape` is a descriptor of rank 1 whose elements are int64_t if
 * `wide_shape` is not 0, and int32_t otherwise. Both may have any offset and strides.
 *
 * The library's _mlir_ciface_restride_reshape_* entry points, which the installed restride.mlir
 * declares, call this. An entry point for another element type needs to do no more.
 *
 * MLIR cannot take a status, so a failure prints its cause to stderr, and writes `*out` too, unless
 * it is NULL: an empty memref, with a size of 0 for each element of `shape`, and at least one.
 */
RESTRIDE_API restride_status restride_memref_reshape(restride_unranked_memref *out,
                                                     const restride_unranked_memref *src,
                                                     size_t elem_size, const void *shape,
                                                     int wide_shape);

/*
 * Likewise, behind _mlir_ciface_restride_view_*, but it copies only if no strides can express the
 * new sizes, and then sets `*owned` to 1. Otherwise `*owned` is 0 and the result borrows from
 * `src`: it may have any offset and strides, and its `allocated` is NULL.
 */
RESTRIDE_API restride_status restride_memref_view(restride_unranked_memref *out, int *owned,
                                                  const restride_unranked_memref *src,
                                                  size_t elem_size, const void *shape,
                                                  int wide_shape);

/* ---- What compiled code calls ---- */

/* What memref.copy calls: dst[i] = src[i], with the rank and sizes of `src`. It checks nothing and
 * cannot fail. Where destination elements coincide, the last in index order wins. */
#ifndef __cplusplus
RESTRIDE_API void memrefCopy(int64_t elem_size, const restride_unranked_memref *src,
                             const restride_unranked_memref *dst);
#else
/* The same symbol as an overload, since MLIR's CRunnerUtils.h declares it with its own types. */
#define RESTRIDE_QUOTE_(text) #text
#define RESTRIDE_SYMBOL_(prefix, name) RESTRIDE_QUOTE_(prefix) name
extern "C++" RESTRIDE_API void
memrefCopy(int64_t elem_size, const restride_unranked_memref *src,
           const restride_unranked_memref *dst) __asm__(RESTRIDE_SYMBOL_(__USER_LABEL_PREFIX__,
                                                                         "memrefCopy"));
#endif

/* The hooks of use-generic-functions, with the contracts of malloc(), aligned_alloc() and free().
 * Blocks of 1 MiB or more come from restride_allocate(), and must not be passed to free(). The last
 * hook also takes any pointer that free() takes. */
/* NOLINTBEGIN(bugprone-reserved-identifier): MLIR fixes these names. */
RESTRIDE_API void *_mlir_memref_to_llvm_alloc(size_t size);
RESTRIDE_API void *_mlir_memref_to_llvm_aligned_alloc(size_t alignment, size_t size);
RESTRIDE_API void _mlir_memref_to_llvm_free(void *pointer);
/* NOLINTEND(bugprone-reserved-identifier) */

#ifdef __cplusplus
}
#endif

#endif
