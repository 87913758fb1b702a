/*
 * Any operation of restride.h as a value, so that it can convert in the same pass, be planned with
 * all its operands, and run as one part of several. The rules at the top of restride.h hold here
 * too. The manual's assembling.md has examples.
 */
#ifndef RESTRIDE_OPERATION_H
#define RESTRIDE_OPERATION_H

#include <restride/restride.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    RESTRIDE_CONVERT = 0,
    RESTRIDE_QUANTIZE = 1,
    RESTRIDE_DEQUANTIZE = 2
} restride_conversion_kind;

typedef enum {
    RESTRIDE_LITTLE_BIT_ORDER = 0, /* the first element has the low bits of the first byte */
    RESTRIDE_BIG_BIT_ORDER = 1     /* the high bits, and each element starts with its top bit */
} restride_bit_order;

/*
 * Says that a side's elements are integers of `bits` bits, which follow each other with no gaps.
 * The side's type is an integer of 1, 2 or 4 bytes that holds them, and says whether they have a
 * sign. `bits` is 0 for an ordinary side. One side of a copy may have fields, and no other
 * operation.
 *
 * That side's tensor counts bytes: its elem_size is 1, and its last dimension has stride 1. Each
 * row starts a byte, has as many elements as the other side's, and must be long enough for them.
 *
 * Writing saturates, or with RESTRIDE_WRAP keeps an integer's low bits. The bits after a row's last
 * element keep their value. Rows that are written must not overlap.
 */
typedef struct restride_bit_field {
    int bits;
    restride_bit_order order;
} restride_bit_field;

/* The arguments of restride_convert(), restride_quantize() or restride_dequantize(), but for the
 * two sides, and a few more. Start from zeros. A member that its kind has no use for is not read.
 */
typedef struct restride_conversion {
    restride_conversion_kind kind;
    restride_type dst_type, src_type;
    const restride_transform *transform;
    const restride_tensor *scales;
    restride_type scale_type;
    const restride_tensor *zero_points;
    const int64_t *blocks;

    /* To dequantise, or NULL. They have the type and the sizes of `scales`, and each is added after
     * the product is rounded to f32. They cannot go with zero points of i32. */
    const restride_tensor *biases;

    /* To convert or dequantise, or NULL. A source element q then stands for table[q], which has
     * `table_type`. The source is unsigned and has at most 8 bits, and the table has an entry for
     * each of its values. It is read before anything is written. There are no zero points. */
    const void *table;
    int64_t table_length;
    restride_type table_type;

    restride_bit_field dst_field, src_field;
} restride_conversion;

typedef enum {
    RESTRIDE_OPERATION_COPY = 0,
    RESTRIDE_OPERATION_FILL = 1,
    RESTRIDE_OPERATION_PAD = 2,
    RESTRIDE_OPERATION_CONCAT = 3,
    RESTRIDE_OPERATION_SPLIT = 4,
    RESTRIDE_OPERATION_TAKE = 5,
    RESTRIDE_OPERATION_PUT = 6,
    RESTRIDE_OPERATION_PACK = 7,
    RESTRIDE_OPERATION_UNPACK = 8
} restride_operation_kind;

/* RESTRIDE_FILL_INDEX, among indices of 32 bits. */
#define RESTRIDE_FILL_INDEX32 INT32_MIN

/*
 * The arguments of the function that `kind` names, under the same names. A field that its kind has
 * no use for is not read, so start from zeros and set what you need. No destination may hold the
 * operation, its tensors' descriptors or its `addresses`.
 *
 * With a conversion, the result has the bits of the operation followed by the conversion. So
 * `value` has the source's type, and scales follow the destination's dimensions. For a split or a
 * put the conversion comes first, and scales follow the source's dimensions. Each tensor's
 * elem_size is its type's size; only a copy may count bytes instead, as restride_convert() allows.
 */
typedef struct restride_operation {
    restride_operation_kind kind;
    const restride_tensor *dst; /* for a split, an array of `count` */
    const restride_tensor *src; /* for a concat, an array of `count` */
    int count;                  /* for a pack or an unpack, of `dims` */

    /* If not NULL, that array is one tensor, and stands for `count` tensors which differ from it
     * only in their `data`. These are their `data` pointers. */
    void *const *addresses;

    int dim;
    const int64_t *indices;   /* a take or a put has either these, */
    const int32_t *indices32; /* or these */
    const int64_t *before;
    restride_pad_mode mode;
    const int *dims;
    const void *value;
    const restride_conversion *conversion; /* NULL keeps the bits */
} restride_operation;

/* Does the operation, in one pass over memory unless its sides overlap. */
RESTRIDE_API restride_status restride_run(const restride_operation *operation,
                                          const restride_options *options);

/* Does part `part` of `parts` on the calling thread, under the rules of restride_plan_run_part().
 * Every part must get the same operation and options. A thread plans a layout when it first sees
 * it, and takes memory from malloc() only for a very large plan. */
RESTRIDE_API restride_status restride_run_part(const restride_operation *operation,
                                               const restride_options *options, int part,
                                               int parts);

/*
 * Plans the operation. The plan keeps its own copy of all that the operation points to, but for the
 * `data` of its tensors and its `addresses`, none of which are read. A take or a put may have no
 * indices here; then each run gives them.
 *
 * restride_plan_run() and restride_plan_run_part() take the plan if its two pointers are all that
 * it needs. Otherwise they fail with RESTRIDE_ERR_ARGUMENT.
 */
RESTRIDE_API restride_status restride_plan_operation(restride_plan **out,
                                                     const restride_operation *operation,
                                                     const restride_options *options);

/* What one run of a plan works on. A field that the plan has no use for is not read. */
typedef struct restride_operands {
    void *const *dst;       /* the `data` of each destination */
    const void *const *src; /* and of each source */
    const int64_t *indices; /* one of these two, if the plan has no indices of its own */
    const int32_t *indices32;
    const void *scales, *zero_points, *biases; /* their `data` */
} restride_operands;

/* As restride_plan_run() and restride_plan_run_part(), for any plan. */
RESTRIDE_API restride_status restride_plan_run_on(const restride_plan *plan,
                                                  const restride_operands *operands);
RESTRIDE_API restride_status restride_plan_run_part_on(const restride_plan *plan,
                                                       const restride_operands *operands, int part,
                                                       int parts);

#ifdef __cplusplus
}
#endif

#endif
