#include "bench/elements.h"
#include "bench/nest.h"
#include "bench/reference.h"

/* What a workload file can ask for, compiled for each pair of types. */
ALWAYS_INLINE void cast_element(const struct operands *operands, struct offsets at, int pair)
{
    const struct type to = types[pair / TYPE_COUNT], from = types[pair % TYPE_COUNT];
    uint64_t code = load_code(operands->src, at.src, from.bits);

    if (operands->factors)
        code = encode(to, decode(from, code) * operands->factors[at.scale] + BIAS);
    else if (to.kind != REAL && from.kind != REAL)
        code = encode_integer(to, decode_integer(from, code));
    else if (pair / TYPE_COUNT != pair % TYPE_COUNT)
        code = encode(to, decode(from, code));
    store_code(operands->dst, at.dst, to.bits, code);
}

/* clang-format off */
#define EACH_SOURCE(each, to)                                                                      \
    each(to, 0) each(to, 1) each(to, 2) each(to, 3) each(to, 4)                                    \
    each(to, 5) each(to, 6) each(to, 7) each(to, 8) each(to, 9)
#define EACH_PAIR(each)                                                                            \
    EACH_SOURCE(each, 0) EACH_SOURCE(each, 1) EACH_SOURCE(each, 2) EACH_SOURCE(each, 3)            \
    EACH_SOURCE(each, 4) EACH_SOURCE(each, 5) EACH_SOURCE(each, 6) EACH_SOURCE(each, 7)            \
    EACH_SOURCE(each, 8) EACH_SOURCE(each, 9)
/* clang-format on */

#define DEFINE_LOOPS(to, from)                                                                     \
    static void cast_##to##_##from(struct operands operands, const struct loop *loops,             \
                                   struct offsets at)                                              \
    {                                                                                              \
        run_inner_loops(operands, loops, at, cast_element, (to)*TYPE_COUNT + (from));              \
    }
#define LIST_LOOPS(to, from) cast_##to##_##from,

EACH_PAIR(DEFINE_LOOPS)

static struct type type_of(restride_type type, restride_bit_field field)
{
    return field.bits ? (struct type){NULL, types[type].kind, field.bits, 0} : types[type];
}

/* Every other conversion. Fields in big order divide a byte, and there is one zero point. */
static void convert_element(const struct operands *operands, struct offsets at, int variant)
{
    const struct scaling *const scaling = &operands->job->scaling;
    const restride_conversion *const c = &operands->job->conversion;
    const struct type from = type_of(c->src_type, c->src_field), scale = types[c->scale_type];
    const int64_t turn = c->src_field.order == RESTRIDE_BIG_BIT_ORDER ? 8 / from.bits - 1 : 0;
    uint64_t code = load_code(operands->src, at.src ^ turn, from.bits);

    (void)variant;
    if (scaling->flags & RESTRIDE_SWAP_SRC)
        code = __builtin_bswap64(code) >> (64 - from.bits);

    double x = c->table ? load(types[c->table_type], c->table, (int64_t)code) : decode(from, code);
    if (c->zero_points)
        x -= load(from, c->zero_points->data, 0);
    if (c->scales) {
        const double step = load(scale, c->scales->data, at.scale);
        x = c->kind == RESTRIDE_QUANTIZE ? x / step : x * step;
    }
    if (c->biases)
        x += load(scale, c->biases->data, c->biases->offset + at.scale);
    if (scaling->factors)
        x = x * scaling->factors[at.scale] + BIAS;
    if (scaling->function == RESTRIDE_SILU)
        x = x / (1 + exp(-x));
    if (scaling->function == RESTRIDE_GELU)
        x = x * (1 + erf(x / sqrt(2))) / 2;
    store(type_of(c->dst_type, c->dst_field), operands->dst, at.dst, x);
}

static void convert_loops(struct operands operands, const struct loop *loops, struct offsets at)
{
    run_inner_loops(operands, loops, at, convert_element, 0);
}

void reference_convert(const struct job *job, const restride_tensor *src)
{
    static inner_loops_fn *const casts[] = {EACH_PAIR(LIST_LOOPS)};
    const restride_conversion *const c = &job->conversion;
    const struct scaling *const scaling = &job->scaling;
    const bool has_fields = c->src_field.bits || c->dst_field.bits;
    const bool is_cast = !has_fields && !c->scales && !c->table && !scaling->function &&
                         !scaling->flags && c->dst_type <= RESTRIDE_F64 &&
                         c->src_type <= RESTRIDE_F64;
    restride_tensor factors;

    for (int k = 0; k < src->rank; k++) {
        factors.sizes[k] = k == scaling->dim ? src->sizes[k] : 1;
        factors.strides[k] = 1;
    }
    /* A side with fields counts bytes. Its elements lie as the other side's do. */
    nest_run(c->dst_field.bits ? src : &job->dst, c->src_field.bits ? &job->dst : src,
             c->scales ? c->scales : &factors,
             (struct operands){job->dst.data, src->data, 0, scaling->factors, job},
             is_cast ? casts[c->dst_type * TYPE_COUNT + c->src_type] : convert_loops);
}
