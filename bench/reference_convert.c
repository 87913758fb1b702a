#include "bench/elements.h"
#include "bench/reference.h"

#define VARIANT(dst_type, src_type, scaled) (((dst_type)*TYPE_COUNT + (src_type)) * 2 + (scaled))

ALWAYS_INLINE void convert_element(const struct operands *operands, struct offsets at, int variant)
{
    const restride_type dst_type = (restride_type)(variant / 2 / TYPE_COUNT);
    const restride_type src_type = (restride_type)(variant / 2 % TYPE_COUNT);
    char *const to = operands->dst + at.dst;
    const char *const from = operands->src + at.src;

    if (variant % 2)
        store_real(dst_type, to,
                   load_real(src_type, from) * operands->scales[at.scale] + REFERENCE_BIAS);
    else if (dst_type == src_type)
        memcpy(to, from, element_types[src_type].size);
    else if (is_integer(dst_type) && is_integer(src_type))
        store_integer(dst_type, to, load_integer(src_type, from));
    else
        store_real(dst_type, to, load_real(src_type, from));
}

/* clang-format off */
#define EACH_SCALING(each, to, from) each(to, from, 0) each(to, from, 1)
#define EACH_SOURCE(each, to)                                                                      \
    EACH_SCALING(each, to, U8) EACH_SCALING(each, to, I8) EACH_SCALING(each, to, U16)              \
    EACH_SCALING(each, to, I16) EACH_SCALING(each, to, I32) EACH_SCALING(each, to, I64)            \
    EACH_SCALING(each, to, F16) EACH_SCALING(each, to, BF16) EACH_SCALING(each, to, F32)           \
    EACH_SCALING(each, to, F64)
#define EACH_VARIANT(each)                                                                         \
    EACH_SOURCE(each, U8) EACH_SOURCE(each, I8) EACH_SOURCE(each, U16) EACH_SOURCE(each, I16)      \
    EACH_SOURCE(each, I32) EACH_SOURCE(each, I64) EACH_SOURCE(each, F16) EACH_SOURCE(each, BF16)   \
    EACH_SOURCE(each, F32) EACH_SOURCE(each, F64)
/* clang-format on */

#define DEFINE_LOOPS(to, from, scaled)                                                             \
    static void loops_##from##_to_##to##_##scaled(struct operands operands,                        \
                                                  const struct loop *loops, struct offsets at)     \
    {                                                                                              \
        run_inner_loops(operands, loops, at, convert_element,                                      \
                        VARIANT(RESTRIDE_##to, RESTRIDE_##from, scaled));                          \
    }
#define LIST_LOOPS(to, from, scaled)                                                               \
    [VARIANT(RESTRIDE_##to, RESTRIDE_##from, scaled)] = loops_##from##_to_##to##_##scaled,

EACH_VARIANT(DEFINE_LOOPS)

void reference_convert(const restride_tensor *dst, const restride_tensor *src,
                       const struct cast *cast, const double *scales)
{
    static inner_loops_fn *const variants[] = {EACH_VARIANT(LIST_LOOPS)};

    nest_run(dst, src, scales, cast->scaling == SCALE_BY_INDEX ? cast->scaled_dim : -1,
             variants[VARIANT(cast->dst_type, cast->src_type, cast->scaling != SCALE_NONE)]);
}
