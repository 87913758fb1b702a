/* The symbols behind restride.mlir. A descriptor has no element size, and a function in MLIR has
 * one type, so each pair of element type and integer type needs a name of its own. */
#include <restride/mlir.h>

#include "src/mlir/take.h"

/* How MLIR returns (memref<*xT>, i1). */
struct view_and_flag {
    restride_unranked_memref view;
    bool owned;
};

static void view(struct view_and_flag *out, const restride_unranked_memref *src, size_t elem_size,
                 const void *shape, int wide_shape)
{
    int owned;

    restride_memref_view(&out->view, &owned, src, elem_size, shape, wide_shape);
    out->owned = owned;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `result` is a type. */
#define ENTRY_POINT(name, function, result, elem_size, wide_shape)                                 \
    RESTRIDE_API void name(result *, const restride_unranked_memref *, const void *);              \
    void name(result *out, const restride_unranked_memref *src, const void *shape)                 \
    {                                                                                              \
        function(out, src, elem_size, shape, wide_shape);                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define TAKE(name, elem_size, index_size)                                                          \
    RESTRIDE_API void name(const void *, const void *, const void *, int32_t);                     \
    void name(const void *dst, const void *src, const void *indices, int32_t wraps)                \
    {                                                                                              \
        rsd_look_up(&(struct rsd_lookup){dst, src, indices, elem_size, index_size, wraps});        \
    }

#define ALL_FORMS(suffix, elem_size, wide)                                                         \
    ENTRY_POINT(_mlir_ciface_restride_reshape_##suffix, restride_memref_reshape,                   \
                restride_unranked_memref, elem_size, wide)                                         \
    ENTRY_POINT(_mlir_ciface_restride_view_##suffix, view, struct view_and_flag, elem_size, wide)  \
    TAKE(_mlir_ciface_restride_take_##suffix, elem_size, (wide) ? 8 : 4)

#define ELEMENT(name, elem_size)                                                                   \
    ALL_FORMS(name##_i32, elem_size, 0)                                                            \
    ALL_FORMS(name##_i64, elem_size, 1)                                                            \
    ALL_FORMS(name##_index, elem_size, 1)

/* NOLINTBEGIN(bugprone-reserved-identifier): MLIR fixes the prefix. */
#include "src/mlir/elements.def"
/* NOLINTEND(bugprone-reserved-identifier) */
