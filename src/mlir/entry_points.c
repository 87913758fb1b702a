/* The symbols behind restride.mlir. A descriptor has no element size, and a function in MLIR has
 * one type, so each pair of element type and shape type needs a name of its own. */
#include <restride/mlir.h>

#define ENTRY_POINT(name, elem_size, wide_shape)                                                   \
    RESTRIDE_API void name(restride_unranked_memref *, const restride_unranked_memref *,           \
                           const void *);                                                          \
    void name(restride_unranked_memref *out, const restride_unranked_memref *src,                  \
              const void *shape)                                                                   \
    {                                                                                              \
        restride_memref_reshape(out, src, elem_size, shape, wide_shape);                           \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier): MLIR fixes the prefix. */
ENTRY_POINT(_mlir_ciface_restride_reshape_i8_i32, 1, 0)
ENTRY_POINT(_mlir_ciface_restride_reshape_i8_i64, 1, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_i8_index, 1, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_i16_i32, 2, 0)
ENTRY_POINT(_mlir_ciface_restride_reshape_i16_i64, 2, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_i16_index, 2, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_i32_i32, 4, 0)
ENTRY_POINT(_mlir_ciface_restride_reshape_i32_i64, 4, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_i32_index, 4, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_i64_i32, 8, 0)
ENTRY_POINT(_mlir_ciface_restride_reshape_i64_i64, 8, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_i64_index, 8, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_f16_i32, 2, 0)
ENTRY_POINT(_mlir_ciface_restride_reshape_f16_i64, 2, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_f16_index, 2, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_bf16_i32, 2, 0)
ENTRY_POINT(_mlir_ciface_restride_reshape_bf16_i64, 2, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_bf16_index, 2, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_f32_i32, 4, 0)
ENTRY_POINT(_mlir_ciface_restride_reshape_f32_i64, 4, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_f32_index, 4, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_f64_i32, 8, 0)
ENTRY_POINT(_mlir_ciface_restride_reshape_f64_i64, 8, 1)
ENTRY_POINT(_mlir_ciface_restride_reshape_f64_index, 8, 1)
/* NOLINTEND(bugprone-reserved-identifier) */
