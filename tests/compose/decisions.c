/* How the solvers do some everyday operations, on one machine with AVX2. No wrong byte shows a poor
 * decision, so each is recorded: as the families of its kernels, or as its method in place.
 *
 * After a change that is meant, measure the operations that differ, and correct their rows. */
#include <string.h>

#include <restride/operation.h>

#include "src/base/options.h"
#include "src/run/phases.h"
#include "tests/api/helpers.h"

static char decision[sizeof(struct rsd_kernel_names)];
static int differences;

/* It takes the place of the run, so that no tensor needs memory. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(rsd_run_phases) __wrap_rsd_run_phases;
restride_status __wrap_rsd_run_phases(const struct rsd_problem *problem,
                                      const struct rsd_plan *plan, struct rsd_part part)
{
    const struct rsd_kernel_names names = rsd_name_plan(plan);
    char *next = decision;
    bool is_first_word = true;

    (void)problem, (void)part;
    for (const char *letter = names.text; *letter; letter++) {
        is_first_word = *letter == '+' || (is_first_word && *letter != '_');
        if (is_first_word)
            *next++ = *letter;
    }
    *next = '\0';
    return RESTRIDE_OK;
}
// NOLINTEND(bugprone-reserved-identifier)

enum { MOST_OPERANDS = 64, MOST_INDICES = 4096 };
enum placement { APART, IN_PLACE };

static void *made_up_address(int number)
{
    return (void *)((uintptr_t)((uint64_t)(number + 1) << 32));
}

static void expect(const char *name, const char *recorded, enum placement placement,
                   restride_operation operation)
{
    static struct rsd_tuning tuning;
    const restride_options options = {1, RSD_ISA_AVX2, .tuning = &tuning};
    void *dsts[MOST_OPERANDS];
    const void *srcs[MOST_OPERANDS];
    restride_plan *plan;

    if (rsd_options_isa(&options) != RSD_ISA_AVX2 || sizeof(void *) < 8)
        skip_because("these are the decisions for AVX2 and 64 bits");
    tuning = rsd_tuning_for(&(struct rsd_caches){32 << 10, 512 << 10, 32 << 20},
                            &(struct rsd_cpu){"AuthenticAMD", 25, 0x01});
    for (int i = 0; i < MOST_OPERANDS; i++) {
        dsts[i] = made_up_address(i);
        srcs[i] = made_up_address(placement == IN_PLACE ? i : MOST_OPERANDS + i);
    }
    operation.addresses = dsts; /* which says that a list is of one layout */
    assert_ok(restride_plan_operation(&plan, &operation, &options));
    assert_ok(restride_plan_run_on(
        plan, &(restride_operands){dsts, srcs, .scales = made_up_address(2 * MOST_OPERANDS)}));
    restride_plan_destroy(plan);
    if (strcmp(decision, recorded) != 0) {
        print_error("%s: \"%s\", and not \"%s\"\n", name, decision, recorded);
        differences++;
    }
}

#define EXPECT(name, recorded, placement, operation_kind, ...)                                     \
    expect(name, recorded, placement,                                                              \
           (restride_operation){.kind = RESTRIDE_OPERATION_##operation_kind, __VA_ARGS__})
#define ROWS(elem_size, ...) ((restride_tensor[]){DENSE(NULL, elem_size, __VA_ARGS__)})
#define COLUMNS(elem_size, rows, columns)                                                          \
    ((restride_tensor[]){make_tensor(NULL, elem_size, 0, 2, DIMS(rows, columns), DIMS(1, rows))})
#define CAST(to, from)                                                                             \
    (&(restride_conversion){.dst_type = RESTRIDE_##to, .src_type = RESTRIDE_##from})
#define HALF RESTRIDE_HALF_BYTE

static int64_t shuffled[MOST_INDICES];

static void assert_no_differences(void)
{
    const int count = differences;

    differences = 0;
    assert_int_equal(count, 0);
}

TEST(conversions)
{
    EXPECT("small cast", "convert", APART, COPY, ROWS(2, 64, 64), ROWS(4, 64, 64),
           .conversion = CAST(BF16, F32));
    EXPECT("large cast", "convert+stream", APART, COPY, ROWS(2, 4096, 4096), ROWS(4, 4096, 4096),
           .conversion = CAST(BF16, F32));
    EXPECT("narrowing transpose", "convert+transpose", APART, COPY, ROWS(2, 256, 256),
           COLUMNS(4, 256, 256), .conversion = CAST(F16, F32));
    EXPECT("pixels to planes", "split+convert", APART, COPY, ROWS(4, 3, 50176),
           COLUMNS(1, 3, 50176), .conversion = CAST(F32, U8));
    EXPECT("BGRA to RGB planes", "shuffle+convert", APART, TAKE, COLUMNS(4, 50176, 3),
           ROWS(1, 50176, 4), .dim = 1, .indices = DIMS(2, 1, 0), .conversion = CAST(F32, U8));
    assert_no_differences();
}

TEST(assembling)
{
    EXPECT("large fill", "stream", APART, FILL, ROWS(4, 4096, 4096), .value = "four");
    EXPECT("border", "move", APART, PAD, ROWS(4, 64, 58, 58), ROWS(4, 64, 56, 56),
           .before = DIMS(0, 1, 1));
    EXPECT("RGB to RGBA", "convert", APART, PAD, ROWS(1, 50176, 4), ROWS(1, 50176, 3),
           .before = DIMS(0, 0));
    EXPECT("letterbox", "convert", APART, PAD, ROWS(4, 640, 640, 3), ROWS(1, 360, 640, 3),
           .before = DIMS(140, 0, 0), .conversion = CAST(F32, U8));
    EXPECT("three planes", "join", APART, CONCAT, ROWS(1, 50176, 3), ROWS(1, 50176, 1), 3,
           .dim = 1);
    EXPECT("many columns", "move+transpose", APART, CONCAT, ROWS(4, 4096, 32), ROWS(4, 4096, 1), 32,
           .dim = 1);
    EXPECT("short rows, cast", "move+convert", APART, CONCAT, ROWS(2, 4096, 32), ROWS(4, 4096, 16),
           2, .dim = 1, .conversion = CAST(BF16, F32));
    EXPECT("large batch", "convert+stream", APART, CONCAT, ROWS(4, 48, 150528), ROWS(1, 1, 150528),
           48, .conversion = CAST(F32, U8));
    EXPECT("four channels", "split", APART, SPLIT, ROWS(1, 50176, 1), ROWS(1, 50176, 4), 4,
           .dim = 1);
    EXPECT("single elements", "gather", APART, TAKE, ROWS(4, MOST_INDICES), ROWS(4, 50000),
           .indices = shuffled);
    EXPECT("embeddings", "stream", APART, TAKE, ROWS(4, MOST_INDICES, 1024), ROWS(4, 50000, 1024),
           .indices = shuffled);
    EXPECT("keys", "convert", APART, PUT, ROWS(2, MOST_INDICES, 1024), ROWS(4, 16, 1024),
           .indices = shuffled, .conversion = CAST(BF16, F32));
    EXPECT("tiles", "move", APART, PACK, ROWS(4, 32, 16, 8, 16), ROWS(4, 250, 250), 2,
           .dims = INTS(0, 1));
    assert_no_differences();
}

TEST(four_bits)
{
    const restride_conversion dequantise = {
        RESTRIDE_DEQUANTIZE,        RESTRIDE_F32,         RESTRIDE_I4, .scales = ROWS(4, 256, 32),
        .scale_type = RESTRIDE_F32, .blocks = DIMS(1, 32)};

    EXPECT("pairs", "move", APART, COPY, ROWS(HALF, 256, 256), ROWS(HALF, 256, 256));
    EXPECT("transpose", "transpose+cross", APART, COPY, ROWS(HALF, 256, 256),
           COLUMNS(HALF, 256, 256));
    EXPECT("odd transpose", "unpacked", APART, COPY, ROWS(HALF, 255, 255), COLUMNS(HALF, 255, 255));
    EXPECT("blocks", "convert", APART, COPY, ROWS(4, 256, 1024), ROWS(HALF, 256, 1024),
           .conversion = &dequantise);
    EXPECT("rows of a table", "move+convert", APART, TAKE, ROWS(4, 256, 1024),
           ROWS(HALF, 50000, 1024), .indices = shuffled, .conversion = &dequantise);
    assert_no_differences();
}

TEST(in_place)
{
    EXPECT("small transpose", "temporary", IN_PLACE, COPY, ROWS(4, 30, 50), COLUMNS(4, 30, 50));
    EXPECT("square", "tiles", IN_PLACE, COPY, ROWS(4, 2048, 2048), COLUMNS(4, 2048, 2048));
    EXPECT("rectangle", "cycles", IN_PLACE, COPY, ROWS(4, 3000, 1000), COLUMNS(4, 3000, 1000));
    EXPECT("same size", "convert", IN_PLACE, COPY, ROWS(4, 1 << 18), ROWS(4, 1 << 18),
           .conversion = CAST(F32, I32));
    EXPECT("narrowing", "shift", IN_PLACE, COPY, ROWS(2, 1 << 22), ROWS(4, 1 << 22),
           .conversion = CAST(BF16, F32));
    EXPECT("short roll", "shift", IN_PLACE, PAD, ROWS(4, 1 << 22), ROWS(4, 1 << 22),
           .before = DIMS(3), .mode = RESTRIDE_PAD_WRAP);
    EXPECT("long roll", "tiles", IN_PLACE, PAD, ROWS(4, 2048, 2048), ROWS(4, 2048, 2048),
           .before = DIMS(1024, 1024), .mode = RESTRIDE_PAD_WRAP);
    EXPECT("shuffle", "cycles", IN_PLACE, TAKE, ROWS(4, MOST_INDICES, 1024),
           ROWS(4, MOST_INDICES, 1024), .indices = shuffled);
    assert_no_differences();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(conversions), cmocka_unit_test(assembling),
                                       cmocka_unit_test(four_bits), cmocka_unit_test(in_place)};

    for (int k = 0; k < MOST_INDICES; k++)
        shuffled[k] = k * 1237 % MOST_INDICES;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
