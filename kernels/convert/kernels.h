/* The conversion kernels, and how an instruction set lists them. */
#ifndef RSD_KERNELS_CONVERT_KERNELS_H
#define RSD_KERNELS_CONVERT_KERNELS_H

#include "kernels/convert/one_field.h"
#include "kernels/convert/types.h"
#include "kernels/kernels.h"

enum {
    RSD_FUNCTION_COUNT = RESTRIDE_COS + 1,
    RSD_LONGEST_BATCH = 64, /* the elements that any kernel converts at once */
    RSD_ONE_BLOCK = 62,     /* a shift that no run outlasts */
    RSD_TABLE_LENGTH = 256,
    RSD_CODES = 16,      /* of 4 bits */
    RSD_LEAST_BLOCK = 16 /* the f32 in the widest vector */
};

/* What a kernel does between its two types. */
enum rsd_formula {
    RSD_CAST,
    RSD_WRAPPED,     /* keeps the low bits */
    RSD_TRUNCATED,   /* rounds toward zero */
    RSD_SCALED,      /* x * scale + bias */
    RSD_DIVIDED,     /* x / scale + bias */
    RSD_QUANTISED,   /* x / scale as the source's type, rounded for an integer, + zero point */
    RSD_DEQUANTISED, /* (x - zero point) * scale + bias; fp8 has no zero point */
    RSD_FORMULA_COUNT
};

/*
 * The factors are f32 for the last two formulas, and otherwise in the working type. Those two
 * compute in f64 if they read i32, and the zero points that dequantise an i32 are i32 too. The last
 * may have no biases, and ignores them if it reads i32.
 *
 * With a cycle, element j takes entry (start + j) mod cycle, where start < cycle and
 * cycle >= RSD_LONGEST_BATCH. With none, the first entry serves all elements, but for the last two
 * formulas it is entry (start + j) >> shift. Where that changes within a run, the run's start and
 * length are multiples of RSD_LEAST_BLOCK, and so is 1 << shift.
 *
 * The tables must go on as far as any batch of the run reaches, also past the cycle's end.
 */
struct rsd_factors {
    const void *scales, *biases, *zero_points;
    int64_t start, cycle;
    int shift;
    bool saturates;          /* for a cast to fp8 */
    bool has_one_zero_point; /* its entries are all alike */
    /* For a lookup. No index is beyond the length, but RSD_TABLE_LENGTH entries can be read. */
    const void *table;
    int table_length;
};

/* Converts `count` consecutive elements at any alignment, and touches no others. `out` may be `in`
 * if the element sizes are equal. */
typedef void rsd_converter(char *out, const char *in, int64_t count,
                           const struct rsd_factors *factors);

/* A float's *rank* orders it as an integer: -0 is below +0, and NaNs are beyond the infinities. The
 * same function turns a rank back into the float's bits. */
static inline int32_t rsd_rank_of(int32_t bits)
{
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

struct rsd_converters {
    /* [formula][to][from], or NULL. kernels/convert/table.h says which there are. */
    rsd_converter *of[RSD_FORMULA_COUNT][RSD_TYPE_COUNT][RSD_TYPE_COUNT];
    /* Or NULL. Dequantises indices into a table of RSD_CODES f32, with no cycle and no start. */
    rsd_converter *codes_to_bf16;
    rsd_converter *relu[RSD_TYPE_COUNT];          /* for f32, f64 and i64 */
    rsd_converter *swap[sizeof(uint64_t) + 1];    /* reverses the bytes of elements of this size */
    rsd_converter *look_up[sizeof(uint64_t) + 1]; /* from bytes to entries of this size */
    rsd_field_kernel *unpack_fields[sizeof(uint32_t) + 1], *pack_fields[sizeof(uint32_t) + 1];

    /* Widens range `r` to hold the ranks of run `r` of some dense f32. */
    void (*widen_ranges)(int32_t *least, int32_t *greatest, const char *floats, int64_t runs,
                         int64_t length);
};

/* Every function but relu. */
struct rsd_sleef_converters {
    rsd_converter *f32[RSD_FUNCTION_COUNT], *f64[RSD_FUNCTION_COUNT];
};

/* No struct rsd_set points to these, so a static program that only copies links none of them. */
#define RSD_DECLARE_CONVERTERS(isa, suffix)                                                        \
    extern const struct rsd_converters rsd_converters_##suffix;                                    \
    extern const struct rsd_sleef_converters rsd_sleef_##suffix;
RSD_BUILT_SETS(RSD_DECLARE_CONVERTERS)

/* Byte permutes do nothing for a conversion. */
#define rsd_converters_vbmi rsd_converters_avx512
#define rsd_sleef_vbmi rsd_sleef_avx512

#endif
