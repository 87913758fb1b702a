#include "tests/convert/reference.h"

#include <string.h>

const struct type_facts types[TYPE_COUNT] = {
    [RESTRIDE_U8] = {"u8", 1, 8, 0, false},
    [RESTRIDE_I8] = {"i8", 1, 8, 0, true},
    [RESTRIDE_U16] = {"u16", 2, 16, 0, false},
    [RESTRIDE_I16] = {"i16", 2, 16, 0, true},
    [RESTRIDE_I32] = {"i32", 4, 32, 0, true},
    [RESTRIDE_I64] = {"i64", 8, 64, 0, true},
    [RESTRIDE_F16] = {"f16", 2, 16, 10, true},
    [RESTRIDE_BF16] = {"bf16", 2, 16, 7, true},
    [RESTRIDE_F32] = {"f32", 4, 32, 23, true},
    [RESTRIDE_F64] = {"f64", 8, 64, 52, true},
    [RESTRIDE_BOOL] = {"bool", 1, 8, 0, false},
    [RESTRIDE_U32] = {"u32", 4, 32, 0, false},
    [RESTRIDE_U64] = {"u64", 8, 64, 0, false},
    [RESTRIDE_F8_E4M3FN] = {"e4m3fn", 1, 8, 3, true},
    [RESTRIDE_F8_E5M2] = {"e5m2", 1, 8, 2, true},
    [RESTRIDE_F8_E8M0] = {"e8m0", 1, 8, 0, false},
    [RESTRIDE_U4] = {"u4", RESTRIDE_HALF_BYTE, 4, 0, false},
    [RESTRIDE_I4] = {"i4", RESTRIDE_HALF_BYTE, 4, 0, true},
    [RESTRIDE_F4_E2M1] = {"e2m1", RESTRIDE_HALF_BYTE, 4, 1, true},
};

size_t bytes_of(restride_type type, int64_t count)
{
    return (size_t)(count * types[type].bits + 7) / 8;
}

restride_type random_type(uint64_t *seed)
{
    return (restride_type)random_between(seed, 0, TYPE_COUNT - 1);
}

union element {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
};

/* A call of memcpy() for each element would take an emulator seconds. */
static void copy_element(void *to, const void *from, size_t size)
{
    if (size == 1)
        memcpy(to, from, 1);
    else if (size == 2)
        memcpy(to, from, 2);
    else if (size == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, 8);
}

uint64_t get_element(const void *elements, restride_type type, int64_t index)
{
    const size_t size = types[type].size;
    union element element;

    if (size == RESTRIDE_HALF_BYTE)
        return ((const uint8_t *)elements)[index / 2] >> index % 2 * 4 & 15;
    copy_element(&element, (const char *)elements + (size_t)index * size, size);
    return size == 1 ? element.u8 : size == 2 ? element.u16 : size == 4 ? element.u32 : element.u64;
}

void set_element(void *elements, restride_type type, int64_t index, uint64_t bits)
{
    const size_t size = types[type].size;
    union element element = {.u64 = bits};

    if (size == RESTRIDE_HALF_BYTE) {
        uint8_t *const byte = (uint8_t *)elements + index / 2;
        *byte = (uint8_t)(index % 2 ? (*byte & 0x0fU) | bits << 4 : (*byte & 0xf0U) | (bits & 15));
        return;
    }
    if (size == 1)
        element.u8 = (uint8_t)bits;
    else if (size == 2)
        element.u16 = (uint16_t)bits;
    else if (size == 4)
        element.u32 = (uint32_t)bits;
    copy_element((char *)elements + (size_t)index * size, &element, size);
}

/* A finite number is digits * 2^exponent. A NaN has its payload at the top of `digits`. */
struct number {
    enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
    bool negative;
    uint64_t digits;
    int exponent;
};

static uint64_t ones(int count)
{
    return UINT64_MAX >> (64 - count);
}

static int width_of(restride_type type)
{
    return types[type].bits;
}

static int exponent_bits(restride_type type)
{
    return width_of(type) - 1 - types[type].fraction_bits;
}

/* The least subnormal is 2 to this power. */
static int least_exponent(restride_type type)
{
    return 1 - (int)ones(exponent_bits(type) - 1) - types[type].fraction_bits;
}

static struct number decode(restride_type type, uint64_t bits)
{
    const int width = width_of(type), fraction_bits = types[type].fraction_bits;
    const bool negative = types[type].is_signed && bits >> (width - 1);

    if (type == RESTRIDE_BOOL)
        return (struct number){FINITE, false, bits != 0, 0};
    if (type == RESTRIDE_F8_E8M0)
        return (struct number){bits == 0xff ? NOT_A_NUMBER : FINITE, false, bits != 0xff,
                               (int)bits - 127};
    if (!fraction_bits)
        return (struct number){FINITE, negative, (negative ? -bits : bits) & ones(width), 0};

    const uint64_t fraction = bits & ones(fraction_bits);
    const uint64_t field = bits >> fraction_bits & ones(exponent_bits(type));
    if (field == ones(exponent_bits(type)) && type != RESTRIDE_F4_E2M1 &&
        (type != RESTRIDE_F8_E4M3FN || fraction == 7))
        return (struct number){fraction ? NOT_A_NUMBER : INFINITE, negative,
                               fraction << (64 - fraction_bits), 0};
    if (field == 0)
        return (struct number){FINITE, negative, fraction, least_exponent(type)};
    return (struct number){FINITE, negative, fraction | UINT64_C(1) << fraction_bits,
                           least_exponent(type) + (int)field - 1};
}

/* The nearest count of 2^unit, ties to even, or UINT64_MAX if it is larger. */
static struct expectation count_units(struct number number, int unit)
{
    const int shift = unit - number.exponent;

    if (number.digits == 0 || shift >= 64)
        return (struct expectation){0, false};
    if (shift <= 0)
        return (struct expectation){
            -shift > __builtin_clzll(number.digits) ? UINT64_MAX : number.digits << -shift, false};

    const uint64_t whole = number.digits >> shift, rest = number.digits & ones(shift);
    const uint64_t half = UINT64_C(1) << (shift - 1);
    return (struct expectation){whole + (rest > half || (rest == half && whole % 2)), rest == half};
}

static struct expectation encode_integer(restride_type type, struct number number)
{
    const uint64_t highest = ones(width_of(type) - types[type].is_signed);
    const uint64_t limit = !number.negative ? highest : types[type].is_signed ? highest + 1 : 0;
    struct expectation result = {number.kind == INFINITE ? limit : 0, false};

    if (number.kind == FINITE)
        result = count_units(number, 0);
    if (result.bits > limit)
        result.bits = limit;
    if (number.negative)
        result.bits = -result.bits & ones(width_of(type));
    return result;
}

static struct expectation encode_float(restride_type type, struct number number, bool saturates)
{
    const int fraction_bits = types[type].fraction_bits, least = least_exponent(type);
    const uint64_t infinity = ones(exponent_bits(type)) << fraction_bits;
    const bool has_infinity = type != RESTRIDE_F8_E4M3FN && type != RESTRIDE_F4_E2M1;
    const uint64_t overflow =
        (has_infinity ? infinity : ones(width_of(type) - 1)) - (saturates && width_of(type) == 8);
    struct expectation result = {0, false};

    if (number.kind == NOT_A_NUMBER && type == RESTRIDE_F4_E2M1) {
        number.negative = !number.negative;
    } else if (number.kind == NOT_A_NUMBER) {
        result.bits = has_infinity
                          ? infinity | (number.digits | UINT64_C(1) << 63) >> (64 - fraction_bits)
                          : 0x7f;
    } else if (number.kind == INFINITE) {
        result.bits = overflow;
    } else if (number.digits) {
        const int top = number.exponent + 63 - __builtin_clzll(number.digits);
        const int unit = top - fraction_bits > least ? top - fraction_bits : least;
        result = count_units(number, unit);
        /* The leading digit carries into the exponent field. */
        result.bits += (uint64_t)(unit - least) << fraction_bits;
        if (result.bits > overflow)
            result.bits = overflow;
    }
    result.bits |= (uint64_t)number.negative << (width_of(type) - 1);
    return result;
}

/* The least power of 2 that is no less than the magnitude. */
static uint64_t encode_e8m0(struct number number, bool saturates)
{
    if (number.kind != FINITE)
        return 0xffU - (saturates && number.kind == INFINITE);
    if (number.digits == 0)
        return 0;

    const int code = 127 + number.exponent + 63 - __builtin_clzll(number.digits) +
                     ((number.digits & (number.digits - 1)) != 0);
    return code < 0 ? 0 : code > 0xfe ? 0xffU - saturates : (uint64_t)code;
}

struct expectation expect_flagged(restride_type to, restride_type from, uint64_t bits,
                                  unsigned flags)
{
    const bool is_from_float = types[from].fraction_bits || from == RESTRIDE_F8_E8M0;
    struct number number = decode(from, bits);

    if (to == RESTRIDE_BOOL)
        return (struct expectation){number.kind != FINITE || number.digits != 0, false};
    if (to == from && !(to == RESTRIDE_F8_E5M2 && flags & RESTRIDE_SATURATE_F8))
        return (struct expectation){bits, false};
    if (to == RESTRIDE_F32 && from == RESTRIDE_BF16) /* a signalling NaN stays one */
        return (struct expectation){bits << 16, false};
    if (to == RESTRIDE_F8_E8M0)
        return (struct expectation){encode_e8m0(number, flags & RESTRIDE_SATURATE_F8), false};
    if (types[to].fraction_bits)
        return encode_float(to, number, flags & RESTRIDE_SATURATE_F8);
    if (!is_from_float && flags & RESTRIDE_WRAP)
        return (struct expectation){
            (number.negative ? -number.digits : number.digits) & ones(width_of(to)), false};
    if (number.kind == FINITE && number.exponent < 0 && flags & RESTRIDE_TRUNCATE) {
        number.digits = number.exponent > -64 ? number.digits >> -number.exponent : 0;
        number.exponent = 0;
    }
    return encode_integer(to, number);
}

struct expectation expect_cast(restride_type to, restride_type from, uint64_t bits)
{
    return expect_flagged(to, from, bits, 0);
}

uint64_t from_double(restride_type type, double value)
{
    return expect_cast(type, RESTRIDE_F64, (union element){.f64 = value}.u64).bits;
}

double to_double(restride_type type, uint64_t bits)
{
    return (union element){.u64 = expect_cast(RESTRIDE_F64, type, bits).bits}.f64;
}

void fill_with_numbers(uint64_t *seed, void *elements, restride_type type, int64_t count)
{
    const int64_t low = types[type].is_signed ? -120000 : 0;

    for (int64_t k = 0; k < count; k++)
        set_element(elements, type, k,
                    from_double(type, (double)random_between(seed, low, 120000) / 1000));
}

bool is_wide(restride_type type)
{
    return types[type].bits >= 32 && type != RESTRIDE_F32;
}

struct expectation expect_scaled(restride_type to, restride_type from, uint64_t bits, double scale,
                                 double bias, bool relu)
{
    double value = to_double(from, bits);

    if (is_wide(to) || is_wide(from)) {
        const volatile double product = value * scale;
        value = product + bias;
    } else {
        const volatile float product = (float)value * (float)scale;
        value = product + (float)bias;
    }
    return expect_cast(to, RESTRIDE_F64, from_double(RESTRIDE_F64, relu && value <= 0 ? 0 : value));
}

bool cpu_misrounds_f16(void)
{
#ifdef HAVE_AVX2
    uint32_t halves;
    float tie = 1 + 0x1p-11F;

    if (tested_isa < RSD_ISA_AVX2)
        return false;
    __asm__ volatile("vcvtps2ph $0, %1, %1; vmovd %1, %0" : "=r"(halves), "+x"(tie));
    return (halves & 0xffff) != 0x3c00;
#else
    return false;
#endif
}

bool matches(struct expectation expected, uint64_t actual, restride_type type)
{
    return actual == expected.bits || (expected.tie && type == RESTRIDE_F16 && cpu_misrounds_f16());
}

int create_transform(void **state)
{
    restride_transform *transform = NULL;
    const restride_status status = restride_transform_create(&transform);

    *state = transform;
    return (int)status;
}

int destroy_transform(void **state)
{
    restride_transform_destroy(*state);
    return 0;
}
