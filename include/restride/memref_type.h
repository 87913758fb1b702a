/*
 * Memref types, and what MLIR 22 makes of them when it reshapes. Part of librestride; the rules at
 * the top of restride.h hold here too.
 *
 * These are a compiler's answers, from sizes and strides that may be unknown. For a tensor at run
 * time, restride_reshape() gives the exact one.
 */
#ifndef RESTRIDE_MEMREF_TYPE_H
#define RESTRIDE_MEMREF_TYPE_H

#include <restride/restride.h>

/* A size, stride or offset of `?`. It equals MLIR's ShapedType::kDynamic. */
#define RESTRIDE_DYNAMIC INT64_MIN
/* The rank of memref<*xf32>. */
#define RESTRIDE_UNRANKED (-1)

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Types: immutable, and each to be destroyed. Destroying NULL does nothing. ---- */

typedef struct restride_memref_type restride_memref_type;

/*
 * Reads a memref type with any spacing. Its layout may be `strided<...>`, `offset: 0, strides:
 * [...]` or an `affine_map<...>`. A `tensor<...>` stands for the buffer that a function argument of
 * that type becomes: its strides and offset are dynamic.
 *
 * A map with one result must be linear. One with several has no strides, unless it is the identity.
 * Only the type's text keeps it, and the strides and offset are given as dynamic.
 *
 * The text may have 8192 bytes and nest 16 deep, and its element type, map and memory space 1023
 * bytes each. A message starts with the column of the fault, after the line if that is not the
 * first.
 */
RESTRIDE_API restride_status restride_memref_type_parse(restride_memref_type **out,
                                                        const char *text);

/* `element` and `memory_space` are in MLIR's syntax; the default memory space is NULL or "". NULL
 * `strides` give a type without a layout, whose offset must be 0. */
RESTRIDE_API restride_status restride_memref_type_create(restride_memref_type **out, int rank,
                                                         const int64_t *sizes,
                                                         const int64_t *strides, int64_t offset,
                                                         const char *element,
                                                         const char *memory_space);

RESTRIDE_API void restride_memref_type_destroy(restride_memref_type *type);

/* The type as MLIR prints it, any strides as `strided<...>`, and then its parts, as they are given
 * to restride_memref_type_create(). `type` must not be NULL, and pointers last as long as it. */
RESTRIDE_API const char *restride_memref_type_text(const restride_memref_type *type);
RESTRIDE_API int restride_memref_type_rank(const restride_memref_type *type);
RESTRIDE_API const int64_t *restride_memref_type_sizes(const restride_memref_type *type);
RESTRIDE_API const int64_t *restride_memref_type_strides(const restride_memref_type *type);
RESTRIDE_API int64_t restride_memref_type_offset(const restride_memref_type *type);
RESTRIDE_API const char *restride_memref_type_element(const restride_memref_type *type);
RESTRIDE_API const char *restride_memref_type_memory_space(const restride_memref_type *type);

/* ---- Ops ---- */

typedef enum {
    RESTRIDE_OP_COLLAPSE = 0, /* collapse_shape */
    RESTRIDE_OP_EXPAND = 1,   /* expand_shape */
    RESTRIDE_OP_RESHAPE = 2   /* reshape, by a shape operand */
} restride_op_kind;

/* An op without its source. Only the fields of its kind are read, so later kinds may add more. */
typedef struct restride_op {
    restride_op_kind kind;

    /* Collapse and expand: [[0], [1, 2]] is 2 groups, lengths {1, 2} and indices {0, 1, 2}. NULL
     * `group_indices` count up from 0, as valid ones do. */
    int group_count;
    const int *group_lengths;
    const int *group_indices;

    /* Expand: `output_shape`. Reshape: the result's sizes, or a rank of RESTRIDE_UNRANKED. */
    int rank;
    const int64_t *sizes;

    /* Reshape: the type of the shape operand, or NULL for one that suits the result. */
    const restride_memref_type *shape;
} restride_op;

/* What the op on tensors becomes. In judging a copy, a size of `?` is taken to be 2 or more. */
typedef enum {
    RESTRIDE_BUFFER_VIEW = 0,
    RESTRIDE_BUFFER_COPY = 1,                /* and no view exists */
    RESTRIDE_BUFFER_COPY_VIEW_MAY_EXIST = 2, /* that depends on values known at run time */
    RESTRIDE_BUFFER_COPY_VIEW_EXISTS = 3     /* restride_reshape() would not copy */
} restride_buffer;

/*
 * The result type of the op on memrefs, or its first verifier error: RESTRIDE_ERR_ARGUMENT for
 * ranks and groups, RESTRIDE_ERR_SHAPE for sizes, and RESTRIDE_ERR_NEEDS_COPY for a layout that the
 * op does not take. Unlike MLIR it refuses an empty group, and arithmetic that overflows.
 */
RESTRIDE_API restride_status restride_op_infer(restride_memref_type **out, const restride_op *op,
                                               const restride_memref_type *src);

/* Verifies the op on memrefs with a declared result type. It adds the errors that only such a type
 * can have, as RESTRIDE_ERR_SHAPE. A reshape takes its rank and sizes from `result`. */
RESTRIDE_API restride_status restride_op_verify(const restride_op *op,
                                                const restride_memref_type *src,
                                                const restride_memref_type *result);

/* Sets `*out` to 1 if a collapse passes the strict test, MLIR's isGuaranteedCollapsible(), and to 0
 * if not. */
RESTRIDE_API restride_status restride_op_is_guaranteed(int *out, const restride_op *op,
                                                       const restride_memref_type *src);

/* The buffer type of the op on tensors, whose source has the buffer type `src`, and whether that is
 * a view or a new allocation. The errors are those of the tensor op's verifier. */
RESTRIDE_API restride_status restride_op_bufferize(restride_memref_type **out,
                                                   restride_buffer *buffer, const restride_op *op,
                                                   const restride_memref_type *src);

#ifdef __cplusplus
}
#endif

#endif
