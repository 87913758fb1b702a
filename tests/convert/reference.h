/* Conversion one element at a time, in integer arithmetic. It shares no code with the library. */
#ifndef RESTRIDE_TESTS_CONVERT_REFERENCE_H
#define RESTRIDE_TESTS_CONVERT_REFERENCE_H

#include "src/base/options.h"
#include "tests/support/isas.h"

enum { TYPE_COUNT = 19 };

struct type_facts {
    const char *name;
    size_t size; /* as an elem_size */
    int bits;
    int fraction_bits; /* 0 for an integer, and for e8m0 */
    bool is_signed;
};
extern const struct type_facts types[TYPE_COUNT];

size_t bytes_of(restride_type type, int64_t count);
restride_type random_type(uint64_t *seed);
/* Whether it makes a transform compute in f64. */
bool is_wide(restride_type type);

/* An element travels as its bits, zero-extended. */
uint64_t get_element(const void *elements, restride_type type, int64_t index);
void set_element(void *elements, restride_type type, int64_t index, uint64_t bits);
uint64_t from_double(restride_type type, double value);
double to_double(restride_type type, uint64_t bits);

/* Values of both signs, mostly small enough that a scale changes them without saturating. */
void fill_with_numbers(uint64_t *seed, void *elements, restride_type type, int64_t count);

struct expectation {
    uint64_t bits;
    bool tie; /* the last rounding was of a value halfway between two others */
};
struct expectation expect_cast(restride_type to, restride_type from, uint64_t bits);
/* It heeds those flags that change a cast's value. */
struct expectation expect_flagged(restride_type to, restride_type from, uint64_t bits,
                                  unsigned flags);

/* x * scale + bias in the documented precision, and then relu if asked for. */
struct expectation expect_scaled(restride_type to, restride_type from, uint64_t bits, double scale,
                                 double bias, bool relu);

/* Bochs 2.7 rounds f32 to f16 with ties away from zero. On such a CPU, matches() lets those ties
 * pass, and the numerics program reports them as skipped. */
bool cpu_misrounds_f16(void);
bool matches(struct expectation expected, uint64_t actual, restride_type type);

#define TESTED_OPTIONS (&(restride_options){.max_isa = tested_isa})
#define FOR_EVERY_TYPE(type) for (restride_type type = 0; (type) <= RESTRIDE_F4_E2M1; (type)++)
/* Those that have a kernel to each other. */
#define FOR_EACH_TYPE(type) for (restride_type type = RESTRIDE_U8; (type) <= RESTRIDE_F64; (type)++)

/* A test whose state is a new transform. */
int create_transform(void **state);
int destroy_transform(void **state);
#define TRANSFORM_TEST(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, create_transform, destroy_transform)

#endif
