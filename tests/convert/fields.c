/* Integers of 1 to 32 bits, against a loop that takes one bit at a time. */
#include <stdlib.h>
#include <string.h>

#include "tests/convert/factors.h"
#include "tests/convert/ways.h"

/* ---- The naive loop ---- */

struct rows {
    struct operand bytes;
    restride_type type;
    restride_bit_field field;
    int64_t columns;
};

/* Where bit `bit` of the element at position `flat` is, in bits from the low one of `data`. */
static int64_t place_of(const struct rows *rows, int64_t flat, int bit)
{
    const restride_tensor *const bytes = &rows->bytes.tensor;
    const bool is_big = rows->field.order == RESTRIDE_BIG_BIT_ORDER;
    const int bits = rows->field.bits;
    const int64_t in_row = flat % rows->columns * bits + (is_big ? bits - 1 - bit : bit);

    return 8 * offset_of(bytes, flat / rows->columns * bytes->sizes[bytes->rank - 1]) +
           (is_big ? in_row ^ 7 : in_row);
}

/* As an element of the rows' type. */
static uint64_t get_field(const struct rows *rows, int64_t flat)
{
    uint64_t value = 0, bit = 0;

    for (int k = 0; k < types[rows->type].bits; k++) {
        const int64_t at = k < rows->field.bits ? place_of(rows, flat, k) : 0;
        bit = k < rows->field.bits ? rows->bytes.buffer.bytes[at / 8] >> at % 8 & 1U
                                   : bit && types[rows->type].is_signed;
        value |= bit << k;
    }
    return value;
}

static void set_field(unsigned char *bytes, const struct rows *rows, int64_t flat, uint64_t element,
                      bool wraps)
{
    const int64_t values = INT64_C(1) << rows->field.bits;
    const int64_t least = types[rows->type].is_signed ? -values / 2 : 0;
    int64_t value = (int64_t)to_double(rows->type, element);

    if (!wraps)
        value = value < least ? least : value >= least + values ? least + values - 1 : value;
    for (int k = 0; k < rows->field.bits; k++) {
        const int64_t at = place_of(rows, flat, k);
        bytes[at / 8] = (unsigned char)((bytes[at / 8] & ~(1U << at % 8)) |
                                        ((uint64_t)value >> k & 1) << at % 8);
    }
}

/* ---- Random cases ---- */

/* Rows in any order and directions, perhaps with bytes to spare, between guard pages. */
static struct rows make_rows(uint64_t *seed, const restride_tensor *shape, restride_type type,
                             restride_bit_field field, bool are_written)
{
    const int last = shape->rank - 1;
    struct rows rows = {{.type = RESTRIDE_U8}, type, field, shape->sizes[last]};
    restride_tensor *const bytes = &rows.bytes.tensor;

    *bytes = *shape;
    bytes->elem_size = 1;
    bytes->rank = last;
    random_strides(seed, bytes,
                   (unsigned)PICK(seed, 0, 0, GAPS, are_written ? 0 : REPEATS | OVERLAPS));
    bytes->sizes[last] = (rows.columns * field.bits + 7) / 8 + PICK(seed, 0, 0, 0, 3);

    const int64_t pitch = bytes->sizes[last] + PICK(seed, 0, 0, 1, 13);
    for (int k = 0; k < last; k++)
        bytes->strides[k] *= pitch;
    bytes->strides[bytes->rank++] = 1;
    bytes->offset = 0;
    rows.bytes.size = settle(bytes);
    rows.bytes.buffer = guarded_map(rows.bytes.size, random_next(seed) % 2);
    bytes->data = rows.bytes.buffer.bytes;
    random_fill(seed, bytes->data, rows.bytes.size);
    return rows;
}

/* Half are dense, which is what gives the kernels whole groups. */
static struct operand make_other(uint64_t *seed, restride_type type, const restride_tensor *shape,
                                 bool is_source)
{
    struct operand other = make_operand(seed, type, shape, is_source);

    if (random_next(seed) % 2 && capacity_of(&other) >= element_count(shape))
        assert_ok(restride_wrap(&other.tensor, other.tensor.data, types[type].size, shape->rank,
                                shape->sizes));
    if (is_source && types[type].bits > 8 && (types[type].fraction_bits || random_next(seed) % 2))
        fill_with_numbers(seed, other.tensor.data, type, capacity_of(&other));
    return other;
}

static restride_type random_holder(uint64_t *seed, int bits, int most_bits)
{
    for (;;) {
        const restride_type type = (restride_type)PICK(seed, RESTRIDE_U8, RESTRIDE_I8, RESTRIDE_U16,
                                                       RESTRIDE_I16, RESTRIDE_U32, RESTRIDE_I32);
        if (types[type].bits >= bits && types[type].bits <= most_bits &&
            (types[type].bits < bits + 16 || random_next(seed) % 4 == 0))
            return type;
    }
}

enum change { CAST, WRAP, SCALE, QUANTISE };

struct trial {
    restride_tensor shape;
    restride_conversion conversion;
    enum change change;
    struct factors factors;
    double *scales; /* for each index of the last dimension */
};

static uint64_t expect(const struct trial *trial, int64_t flat, uint64_t bits)
{
    const restride_type to = trial->conversion.dst_type, from = trial->conversion.src_type;

    if (trial->change == QUANTISE)
        return expect_with_factors(&trial->factors, &trial->shape, flat, bits);
    if (trial->change == SCALE)
        return expect_scaled(to, from, bits,
                             trial->scales[flat % trial->shape.sizes[trial->shape.rank - 1]], 1,
                             false)
            .bits;
    return expect_flagged(to, from, bits, trial->change == WRAP ? RESTRIDE_WRAP : 0).bits;
}

static void add_change(struct trial *trial, uint64_t *seed, restride_transform *transform,
                       bool writes)
{
    restride_conversion *const conversion = &trial->conversion;
    struct factors *const factors = &trial->factors;
    const int64_t columns = trial->shape.sizes[trial->shape.rank - 1];
    double *const ones = trial->scales + columns;

    conversion->transform = trial->change == CAST ? NULL : transform;
    if (trial->change == WRAP)
        assert_ok(restride_transform_set_flags(transform, RESTRIDE_WRAP));
    for (int64_t k = 0; k < columns; k++) {
        trial->scales[k] = (double)random_between(seed, 1, 64) / 8;
        ones[k] = 1;
    }
    if (trial->change == SCALE)
        assert_ok(restride_transform_set_scales(transform, trial->shape.rank - 1, columns,
                                                trial->scales, ones));
    if (trial->change != QUANTISE)
        return;
    *factors = (struct factors){writes, .dst_type = conversion->dst_type,
                                .src_type = conversion->src_type};
    make_factors(factors, seed, &trial->shape);
    conversion->kind = writes ? RESTRIDE_QUANTIZE : RESTRIDE_DEQUANTIZE;
    conversion->scales = &factors->scales.tensor;
    conversion->scale_type = factors->scales.type;
    conversion->zero_points = factors->has_zero_points ? &factors->zero_points.tensor : NULL;
    conversion->blocks = factors->has_blocks ? factors->blocks : NULL;
}

static void check_trial(uint64_t *seed, const struct trial *trial, bool writes)
{
    const restride_conversion *const conversion = &trial->conversion;
    const restride_type to = conversion->dst_type, from = conversion->src_type;
    struct rows rows = make_rows(seed, &trial->shape, writes ? to : from,
                                 writes ? conversion->dst_field : conversion->src_field, writes);
    struct operand other = make_other(seed, writes ? from : to, &trial->shape, writes);
    const struct operand *const dst = writes ? &rows.bytes : &other;
    const struct operand *const src = writes ? &other : &rows.bytes;
    const bool is_from_float = types[from].fraction_bits || from == RESTRIDE_F8_E8M0;
    unsigned char *const expected = snapshot(dst);

    for (int64_t flat = 0, count = element_count(&trial->shape); flat < count; flat++) {
        const int64_t at = offset_of(&other.tensor, flat);
        if (writes)
            set_field(expected, &rows, flat,
                      expect(trial, flat, get_element(other.tensor.data, from, at)),
                      trial->change == WRAP && !is_from_float);
        else
            set_element(expected, to, at, expect(trial, flat, get_field(&rows, flat)));
    }
    convert_some_way(seed, &dst->tensor, &src->tensor, conversion);
    assert_holds(dst, expected, src);
    free_operand(&rows.bytes);
    free_operand(&other);
}

static void check_random_call(uint64_t *seed, int bits, bool writes)
{
    const restride_bit_field field = {bits, (restride_bit_order)(random_next(seed) % 2)};
    struct trial trial = {.change = (enum change)PICK(seed, CAST, CAST, CAST, WRAP, SCALE,
                                                      bits <= 16 ? QUANTISE : CAST)};
    const restride_type holder = random_holder(seed, bits, trial.change == QUANTISE ? 16 : 32);
    restride_type other = trial.change == QUANTISE
                              ? (restride_type)PICK(seed, RESTRIDE_F32, RESTRIDE_BF16)
                          : random_next(seed) % 3 ? random_type(seed)
                          : bits == 1             ? RESTRIDE_BOOL
                                                  : holder;
    restride_transform *transform;

    if (other == RESTRIDE_F16 && cpu_misrounds_f16())
        other = RESTRIDE_BF16;
    do
        trial.shape =
            random_next(seed) % 3
                ? random_sizes(seed, 6000)
                : make_tensor(NULL, 1, 0, 2,
                              DIMS(random_between(seed, 1, 3), random_between(seed, 1, 5000)),
                              DIMS(0, 0));
    while (trial.shape.rank == 0 || element_count(&trial.shape) == 0);
    trial.conversion = writes
                           ? (restride_conversion){.dst_type = holder, other, .dst_field = field}
                           : (restride_conversion){.dst_type = other, holder, .src_field = field};
    trial.scales = malloc(2 * (size_t)trial.shape.sizes[trial.shape.rank - 1] * sizeof(double));
    assert_non_null(trial.scales);
    assert_ok(restride_transform_create(&transform));
    add_change(&trial, seed, transform, writes);
    check_trial(seed, &trial, writes);
    if (trial.change == QUANTISE)
        free_factors(&trial.factors);
    restride_transform_destroy(transform);
    free(trial.scales);
}

static void every_width_in_any_layout(void **state)
{
    uint64_t seed = test_seed(1);

    (void)state;
    for (int round = 0; round < 64 + scaled_cases(640); round++)
        check_random_call(&seed, 1 + round / 2 % 32, round % 2);
}

/* ---- Single cases ---- */

static restride_tensor row_of(const void *data, size_t size, int64_t count)
{
    return make_tensor((void *)data, size, 0, 1, DIMS(count), DIMS(1));
}

static restride_status read_row(void *values, restride_type type, int64_t count, const char *bytes,
                                int64_t length, restride_bit_field field)
{
    const restride_tensor dst = row_of(values, types[type].size, count);
    const restride_tensor src = row_of(bytes, 1, length);

    return convert_with(&dst, &src,
                        (restride_conversion){.dst_type = type, type, .src_field = field});
}

static void pixels_and_samples_as_files_have_them(void **state)
{
    uint16_t pixels[2];
    int32_t samples[2];
    int8_t weights[4];

    (void)state;
    assert_ok(
        read_row(pixels, RESTRIDE_U16, 2, "\x23\x61\x45", 3, (restride_bit_field){.bits = 12}));
    assert_memory_equal(pixels, ((uint16_t[]){0x123, 0x456}), sizeof pixels);
    assert_ok(read_row(pixels, RESTRIDE_U16, 2, "\x12\x34\x56", 3,
                       (restride_bit_field){12, RESTRIDE_BIG_BIT_ORDER}));
    assert_memory_equal(pixels, ((uint16_t[]){0x123, 0x456}), sizeof pixels);
    assert_ok(read_row(samples, RESTRIDE_I32, 2, "\x01\x00\x00\xff\xff\xff", 6,
                       (restride_bit_field){.bits = 24}));
    assert_memory_equal(samples, ((int32_t[]){1, -1}), sizeof samples);
    assert_ok(read_row(weights, RESTRIDE_I8, 4, "\xe4", 1, (restride_bit_field){.bits = 2}));
    assert_memory_equal(weights, ((int8_t[]){0, 1, -2, -1}), sizeof weights);
}

static void a_buffer_is_packed_and_unpacked_in_place(void **state)
{
    enum { COUNT = 5001, BYTES = (COUNT * 12 + 7) / 8 };
    static uint16_t pixels[COUNT];
    const restride_tensor wide = row_of(pixels, 2, COUNT), narrow = row_of(pixels, 1, BYTES);
    const restride_bit_field field = {12, RESTRIDE_BIG_BIT_ORDER};

    (void)state;
    for (int k = 0; k < COUNT; k++)
        pixels[k] = (uint16_t)(k * 7 % 4096);
    assert_ok(convert_with(
        &narrow, &wide,
        (restride_conversion){.dst_type = RESTRIDE_U16, RESTRIDE_U16, .dst_field = field}));
    assert_memory_equal(pixels, "\x00\x00\x07\x00\xe0\x15", 6);
    assert_ok(convert_with(
        &wide, &narrow,
        (restride_conversion){.dst_type = RESTRIDE_U16, RESTRIDE_U16, .src_field = field}));
    for (int k = 0; k < COUNT; k++)
        assert_int_equal(pixels[k], k * 7 % 4096);
}

static void bad_fields_are_refused(void **state)
{
    uint16_t pixels[6] = {0};
    char bytes[9] = "12345678";
    const restride_tensor dst = row_of(pixels, 2, 6), src = row_of(bytes, 1, 9);
    const restride_tensor stepped = make_tensor(bytes, 1, 8, 1, DIMS(9), DIMS(-1));
    const restride_tensor matrix = make_tensor(pixels, 2, 0, 2, DIMS(2, 3), DIMS(3, 1));
    const restride_tensor crossing = make_tensor(bytes, 1, 0, 2, DIMS(2, 5), DIMS(4, 1));
    const restride_conversion reading = {
        .dst_type = RESTRIDE_U16, RESTRIDE_U16, .src_field.bits = 12};
    restride_conversion writing = {.dst_type = RESTRIDE_U16, RESTRIDE_U16, .dst_field.bits = 12};

    (void)state;
    assert_fails_with(read_row(pixels, RESTRIDE_U16, 6, bytes, 8, reading.src_field),
                      RESTRIDE_ERR_SHAPE,
                      "6 elements of 12 bits need 9 bytes, but a row of the source has 8");
    assert_fails_with(read_row(pixels, RESTRIDE_U8, 6, bytes, 9, reading.src_field),
                      RESTRIDE_ERR_ARGUMENT, "u8 holds 1 to 8");
    assert_fails_with(read_row(pixels, RESTRIDE_F16, 6, bytes, 9, reading.src_field),
                      RESTRIDE_ERR_ARGUMENT, "not f16");
    assert_fails_with(read_row(pixels, RESTRIDE_U16, 6, bytes, 9, (restride_bit_field){12, 2}),
                      RESTRIDE_ERR_ARGUMENT, "order 2");
    assert_fails_with(convert_with(&dst, &stepped, reading), RESTRIDE_ERR_SHAPE, "it is -1");
    assert_fails_with(convert_with(&dst, &dst, reading), RESTRIDE_ERR_SHAPE, "size must be 1");
    assert_fails_with(convert_with(&matrix, &src, reading), RESTRIDE_ERR_SHAPE, "one rank");
    assert_fails_with(convert_with(&crossing, &matrix, writing), RESTRIDE_ERR_OVERLAP,
                      "rows may overlap");
    assert_fails_with(restride_run(&(restride_operation){RESTRIDE_OPERATION_PAD, &dst, &src,
                                                         .before = DIMS(0), .conversion = &reading},
                                   NULL),
                      RESTRIDE_ERR_UNSUPPORTED, "a pad cannot");
    writing.src_field = writing.dst_field;
    assert_fails_with(convert_with(&src, &src, writing), RESTRIDE_ERR_UNSUPPORTED, "only one side");
    assert_memory_equal(pixels, ((uint16_t[6]){0}), sizeof pixels);
    assert_string_equal(bytes, "12345678");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_in_any_layout),
        cmocka_unit_test(pixels_and_samples_as_files_have_them),
        cmocka_unit_test(a_buffer_is_packed_and_unpacked_in_place),
        cmocka_unit_test(bad_fields_are_refused),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
