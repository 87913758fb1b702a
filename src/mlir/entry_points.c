/* The symbols behind restride.mlir. A descriptor has no element size, and a function in MLIR has
 * one type, so each pair of element type and shape type needs a name of its own. */
#include <stdbool.h>

#include <restride/mlir.h>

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

#define BOTH_FORMS(suffix, elem_size, wide_shape)                                                  \
    ENTRY_POINT(_mlir_ciface_restride_reshape_##suffix, restride_memref_reshape,                   \
                restride_unranked_memref, elem_size, wide_shape)                                   \
    ENTRY_POINT(_mlir_ciface_restride_view_##suffix, view, struct view_and_flag, elem_size,        \
                wide_shape)

#define ELEMENT(name, elem_size)                                                                   \
    BOTH_FORMS(name##_i32, elem_size, 0)                                                           \
    BOTH_FORMS(name##_i64, elem_size, 1)                                                           \
    BOTH_FORMS(name##_index, elem_size, 1)

/* declarations.awk reads this list. */
/* NOLINTBEGIN(bugprone-reserved-identifier): MLIR fixes the prefix. */
ELEMENT(i1, 1)
ELEMENT(i8, 1)
ELEMENT(i16, 2)
ELEMENT(i32, 4)
ELEMENT(i64, 8)
ELEMENT(index, 8)
ELEMENT(f8E3M4, 1)
ELEMENT(f8E4M3, 1)
ELEMENT(f8E4M3B11FNUZ, 1)
ELEMENT(f8E4M3FN, 1)
ELEMENT(f8E4M3FNUZ, 1)
ELEMENT(f8E5M2, 1)
ELEMENT(f8E5M2FNUZ, 1)
ELEMENT(f8E8M0FNU, 1)
ELEMENT(f16, 2)
ELEMENT(bf16, 2)
ELEMENT(f32, 4)
ELEMENT(f64, 8)
ELEMENT(complex_f16, 4)
ELEMENT(complex_f32, 8)
ELEMENT(complex_f64, 16)
/* NOLINTEND(bugprone-reserved-identifier) */
