#include "tests/convert/factors.h"

#include <math.h>

double value_at(const struct operand *operand, int64_t flat)
{
    return to_double(operand->type, get_element(operand->tensor.data, operand->type,
                                                offset_of(&operand->tensor, flat)));
}

int64_t block_of(const struct factors *factors, const restride_tensor *data, int64_t flat)
{
    const restride_tensor *const scales = &factors->scales.tensor;
    int64_t block = 0, blocks = 1;

    for (int k = data->rank - 1, dim = scales->rank - 1; dim >= 0; k--, dim--) {
        block += flat % data->sizes[k] / factors->blocks[k] * blocks;
        blocks *= scales->sizes[dim];
        flat /= data->sizes[k];
    }
    return block;
}

static double rounded(restride_type type, double value)
{
    return to_double(type, from_double(type, value));
}

static uint64_t expect_dequantised(const struct factors *factors, double x, double scale,
                                   double zero_point)
{
    const restride_type from = factors->src_type, to = factors->dst_type;
    const restride_type precision =
        from == RESTRIDE_I32 && factors->has_zero_points ? RESTRIDE_F64 : RESTRIDE_F32;
    const volatile double difference =
        rounded(RESTRIDE_F32, x) - (from == RESTRIDE_F4_E2M1 ? 0 : zero_point);
    const volatile double product = difference * scale;

    return from_double(to, rounded(to == RESTRIDE_BF16 ? RESTRIDE_F32 : precision, product));
}

/* An f64 has so many digits that the quotient of two f32 may be rounded to it first. */
static uint64_t expect_quantised(const struct factors *factors, double x, double scale,
                                 double zero_point)
{
    const restride_type from = factors->src_type, to = factors->dst_type;
    volatile double value = (from == RESTRIDE_I32 ? x : rounded(RESTRIDE_F32, x)) / scale;

    if (from != RESTRIDE_I32)
        value = rounded(RESTRIDE_F32, value);
    if (from == factors->scales.type)
        value = rounded(from, value);
    if (!types[to].fraction_bits)
        value = rint(value);
    if (factors->has_zero_points)
        value += zero_point;
    return expect_flagged(to, RESTRIDE_F32, from_double(RESTRIDE_F32, value), RESTRIDE_SATURATE_F8)
        .bits;
}

uint64_t expect_with_factors(const struct factors *factors, const restride_tensor *shape,
                             int64_t flat, uint64_t bits)
{
    const int64_t block = block_of(factors, shape, flat);

    return (factors->quantises ? expect_quantised : expect_dequantised)(
        factors, to_double(factors->src_type, bits), value_at(&factors->scales, block),
        factors->has_zero_points ? value_at(&factors->zero_points, block) : 0);
}

static restride_tensor choose_blocks(struct factors *factors, uint64_t *seed,
                                     const restride_tensor *shape)
{
    restride_tensor scales = *shape;
    const int most_rank = element_count(shape) > 0 ? shape->rank : 0;

    factors->has_blocks = random_next(seed) % 4 && most_rank == shape->rank;
    scales.rank = factors->has_blocks ? shape->rank : (int)random_between(seed, 0, most_rank);
    for (int k = shape->rank - 1, dim = scales.rank - 1; dim >= 0; k--, dim--) {
        const int64_t size = shape->sizes[k];
        factors->blocks[k] = factors->has_blocks
                                 ? PICK(seed, 1, 1, 2, 3, 16, 32, 32, 48, 128, 130, size, INT64_MAX)
                                 : PICK(seed, 1, size);
        scales.sizes[dim] = (size - 1) / factors->blocks[k] + 1;
    }
    return scales;
}

/* Bochs misrounds ties on the way to f16, so there that type is only read. */
static restride_type random_float(uint64_t *seed)
{
    const restride_type type = (restride_type)random_between(seed, RESTRIDE_F16, RESTRIDE_F32);

    return type == RESTRIDE_F16 && cpu_misrounds_f16() ? RESTRIDE_BF16 : type;
}

/* Some take a result out of the normal range. None is 0 or infinite. */
static double random_scale(uint64_t *seed, restride_type type)
{
    const double scale = (double)random_between(seed, 1, 4000) / 200;

    if (type == RESTRIDE_F16 || types[type].bits == 8 || random_next(seed) % 16)
        return scale;
    return ldexp(-scale, (int)PICK(seed, -125, -118, -98, 0, 95, 120));
}

void choose_quantising(struct factors *factors, uint64_t *seed, bool quantises)
{
    const restride_type real = random_next(seed) % 5
                                   ? random_float(seed)
                                   : (restride_type)PICK(seed, RESTRIDE_F64, RESTRIDE_I32);
    const restride_type quantised =
        (restride_type)PICK(seed, RESTRIDE_U8, RESTRIDE_I8, RESTRIDE_U16, RESTRIDE_I16, RESTRIDE_U4,
                            RESTRIDE_I4, RESTRIDE_F8_E4M3FN, RESTRIDE_F8_E5M2, RESTRIDE_F4_E2M1,
                            quantises ? RESTRIDE_I4 : RESTRIDE_I32);

    factors->quantises = quantises;
    factors->dst_type = quantises ? quantised : real;
    factors->src_type = quantises ? real : quantised;
}

void make_factors(struct factors *factors, uint64_t *seed, const restride_tensor *shape)
{
    const restride_type quantised = factors->quantises ? factors->dst_type : factors->src_type;
    const restride_type type =
        random_next(seed) % 6 ? random_float(seed)
                              : (restride_type)PICK(seed, RESTRIDE_F8_E8M0, RESTRIDE_F8_E4M3FN);
    const restride_tensor sizes = choose_blocks(factors, seed, shape);

    factors->has_zero_points =
        random_next(seed) % 2 && quantised != RESTRIDE_F8_E4M3FN && quantised != RESTRIDE_F8_E5M2;
    factors->scales = make_operand(seed, type, &sizes, true);
    factors->zero_points = make_operand(seed, quantised, &sizes, true);
    for (int64_t k = 0; k < capacity_of(&factors->scales); k++)
        set_element(factors->scales.tensor.data, type, k,
                    from_double(type, random_scale(seed, type)));
}

void free_factors(struct factors *factors)
{
    free_operand(&factors->scales);
    free_operand(&factors->zero_points);
}
