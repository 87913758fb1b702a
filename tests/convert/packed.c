/* Tensors of packed 4-bit elements: views, copies, conversions and plans, against naive loops. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/convert/operands.h"

enum { MOST_ELEMENTS = 40000, MOST_SIZE = 1024 };

/* A copy if `converts` is false. */
struct call {
    bool converts;
    int dim; /* that the scales follow, or -1 */
    double scales[MOST_SIZE];
    restride_transform *transform;
    restride_options options;
};

static void add_scales(struct call *call, uint64_t *seed, const restride_tensor *shape,
                       restride_transform *transform)
{
    call->dim = (int)random_between(seed, 0, shape->rank - 1);
    call->transform = transform;
    for (int64_t k = 0; k < shape->sizes[call->dim]; k++)
        call->scales[k] = (double)random_between(seed, 1, 12) / 4;
    assert_ok(restride_transform_set_scales(transform, call->dim, shape->sizes[call->dim],
                                            call->scales, NULL));
}

static unsigned char *expected_result(const struct call *call, const struct operand *dst,
                                      const struct operand *src)
{
    unsigned char *const expected = snapshot(dst);
    const int64_t count = element_count(&src->tensor);
    int64_t repeat = 1;

    for (int k = call->dim + 1; k < src->tensor.rank; k++)
        repeat *= src->tensor.sizes[k];
    for (int64_t flat = 0; flat < count; flat++) {
        const uint64_t bits =
            get_element(src->tensor.data, src->type, offset_of(&src->tensor, flat));
        set_element(expected, dst->type, offset_of(&dst->tensor, flat),
                    call->dim < 0
                        ? expect_cast(dst->type, src->type, bits).bits
                        : expect_scaled(dst->type, src->type, bits,
                                        call->scales[flat / repeat % src->tensor.sizes[call->dim]],
                                        -0.0, false)
                              .bits);
    }
    return expected;
}

/* With parts, through a plan, and from the last part to the first. */
static void run(const struct call *call, const struct operand *dst, const struct operand *src,
                int parts)
{
    const restride_tensor *const to = &dst->tensor, *const from = &src->tensor;
    restride_plan *plan = NULL;

    if (parts == 0) {
        assert_ok(call->converts ? restride_convert(to, dst->type, from, src->type, call->transform,
                                                    &call->options)
                                 : restride_copy(to, from, &call->options));
        return;
    }
    assert_ok(call->converts ? restride_plan_convert(&plan, to, dst->type, from, src->type,
                                                     call->transform, &call->options)
                             : restride_plan_copy(&plan, to, from, &call->options));
    if (parts == 1)
        assert_ok(restride_plan_run(plan, to->data, from->data));
    for (int part = parts - 1; parts > 1 && part >= 0; part--)
        assert_ok(restride_plan_run_part(plan, to->data, from->data, part, parts));
    restride_plan_destroy(plan);
}

static void copies_of_any_layout(void **state)
{
    uint64_t seed = test_seed(1);

    (void)state;
    for (int round = 0; round < scaled_cases(1200); round++) {
        const restride_tensor shape = random_sizes(&seed, MOST_ELEMENTS);
        const struct call call = {.dim = -1, .options = random_options(&seed)};
        struct operand dst = make_operand(&seed, RESTRIDE_U4, &shape, false);
        struct operand src = make_operand(&seed, RESTRIDE_U4, &shape, true);
        unsigned char *const expected = expected_result(&call, &dst, &src);

        run(&call, &dst, &src, (int)PICK(&seed, 0, 0, 1, 2, 5));
        assert_holds(&dst, expected, &src);
        free_operand(&dst);
        free_operand(&src);
    }
}

static void conversions_of_any_layout(void **state)
{
    uint64_t seed = test_seed(2);

    for (int round = 0; round < scaled_cases(900); round++) {
        const restride_tensor shape = random_sizes(&seed, MOST_ELEMENTS / 2);
        const restride_type packed =
            (restride_type)random_between(&seed, RESTRIDE_U4, RESTRIDE_F4_E2M1);
        const restride_type other = random_type(&seed);
        struct call call = {.converts = true, .dim = -1, .options = random_options(&seed)};
        struct operand dst = make_operand(&seed, round % 2 ? packed : other, &shape, false);
        struct operand src = make_operand(&seed, round % 2 ? other : packed, &shape, true);

        if (types[src.type].bits > 4)
            fill_with_numbers(&seed, src.tensor.data, src.type,
                              (int64_t)(src.size / types[src.type].size));
        if (shape.rank > 0 && random_next(&seed) % 2)
            add_scales(&call, &seed, &shape, *state);

        unsigned char *const expected = expected_result(&call, &dst, &src);
        run(&call, &dst, &src, (int)PICK(&seed, 0, 0, 1, 3));
        assert_holds(&dst, expected, &src);
        free_operand(&dst);
        free_operand(&src);
    }
}

static void a_source_in_the_same_bytes_is_read_first(void **state)
{
    uint64_t seed = test_seed(3);

    (void)state;
    for (int round = 0; round < scaled_cases(400); round++) {
        const restride_tensor shape = random_sizes(&seed, MOST_ELEMENTS / 2);
        const restride_type other =
            (restride_type)PICK(&seed, RESTRIDE_I4, RESTRIDE_I4, RESTRIDE_I16);
        const struct call call = {other != RESTRIDE_I4, -1, .options = random_options(&seed)};
        struct operand dst = make_operand(&seed, round % 2 ? RESTRIDE_I4 : other, &shape, false);
        struct operand src = make_operand(&seed, round % 2 ? other : RESTRIDE_I4, &shape, true);
        struct operand *const larger = dst.size > src.size ? &dst : &src;
        struct operand *const smaller = larger == &dst ? &src : &dst;

        free_operand(smaller);
        smaller->buffer = larger->buffer;
        smaller->size = larger->size;
        smaller->tensor.data = larger->tensor.data;

        unsigned char *const expected = expected_result(&call, &dst, &src);
        run(&call, &dst, &src, (int)PICK(&seed, 0, 1));
        assert_holds(&dst, expected, &src);
        free_operand(larger);
    }
}

static void each_method_takes_its_layouts(void **state)
{
    static const struct {
        int64_t sizes[2], strides[2];
        const char *name;
    } rows[] = {{{64, 128}, {256, 1}, "move"},
                {{66, 130}, {1, 66}, "cross_halves"},
                {{65, 130}, {1, 65}, "unpacked_tiles"}};
    unsigned char bytes[1];

    (void)state;
    for (size_t k = 0; k < COUNT_OF(rows); k++) {
        const restride_tensor src =
            make_tensor(NULL, RESTRIDE_HALF_BYTE, 0, 2, rows[k].sizes, rows[k].strides);
        restride_tensor dst;
        restride_plan *plan = NULL;

        assert_ok(restride_wrap(&dst, NULL, RESTRIDE_HALF_BYTE, 2, src.sizes));
        assert_ok(restride_plan_copy(&plan, &dst, &src, TESTED_OPTIONS));
        assert_non_null(strstr(restride_plan_kernel(plan), rows[k].name));
        assert_int_equal(restride_plan_class(plan),
                         k == 0 ? RESTRIDE_INNER_CONTIGUOUS : RESTRIDE_GENERAL);
        assert_int_equal(restride_plan_run(plan, NULL, bytes), RESTRIDE_ERR_ARGUMENT);
        assert_int_equal(restride_plan_run_part(plan, bytes, bytes, 0, 2), RESTRIDE_ERR_OVERLAP);
        restride_plan_destroy(plan);
    }
}

static void views_and_fresh_results(void **state)
{
    static const unsigned char bytes[] = {0x21, 0x43, 0x65, 0x87, 0xaf};
    restride_tensor matrix, view, result;

    (void)state;
    assert_ok(restride_wrap(&matrix, bytes, RESTRIDE_HALF_BYTE, 2, DIMS(2, 3)));
    assert_ok(restride_permute(&view, &matrix, (int[]){1, 0}));
    assert_ok(restride_reshape(&result, &view, 1, DIMS(-1), RESTRIDE_COPY_IF_NEEDED, NULL));
    assert_memory_equal(result.data, "\x41\x52\x63", 3);
    restride_release(&result);

    /* A dense view folds its offset into `data`, which only an even one can do. */
    assert_ok(restride_wrap(&matrix, bytes, RESTRIDE_HALF_BYTE, 2, DIMS(3, 3)));
    assert_ok(restride_slice(&view, &matrix, 0, 2, 1, 1));
    assert_ok(restride_reshape(&result, &view, 1, DIMS(3), RESTRIDE_COPY_UNLESS_DENSE, NULL));
    assert_ptr_equal(result.data, bytes + 3);
    assert_ok(restride_slice(&view, &matrix, 0, 1, 1, 1));
    assert_true(restride_is_dense(&view));
    assert_ok(restride_reshape(&result, &view, 1, DIMS(3), RESTRIDE_COPY_UNLESS_DENSE, NULL));
    assert_non_null(result.allocation);
    assert_memory_equal(result.data, "\x54\x06", 2);

    assert_ok(restride_fill(&result, &(unsigned char){0xf9}, NULL));
    assert_memory_equal(result.data, "\x99\x09", 2);
    assert_ok(restride_reshape(&view, &view, 1, DIMS(3), RESTRIDE_COPY_NEVER, NULL));
    assert_ok(restride_concat(&result, &view, 1, 0, NULL));
    assert_memory_equal(result.data, "\x54\x06", 2);
    restride_release(&result);
}

enum { SHARED_BYTES = 64 };
static unsigned char shared[SHARED_BYTES];

/* Returns NULL if its half of every byte kept what it wrote there. */
static void *write_one_half(void *half)
{
    const restride_tensor mine =
        make_tensor(shared, RESTRIDE_HALF_BYTE, *(int *)half, 1, DIMS(SHARED_BYTES), DIMS(2));

    for (int round = 0; round < scaled_cases(3000); round++) {
        unsigned char written[SHARED_BYTES / 2], read[SHARED_BYTES / 2] = {0};
        restride_tensor from, to;

        memset(written, round * 0x11, sizeof written);
        if (restride_wrap(&from, written, RESTRIDE_HALF_BYTE, 1, mine.sizes) ||
            restride_wrap(&to, read, RESTRIDE_HALF_BYTE, 1, mine.sizes) ||
            restride_copy(&mine, &from, NULL) || restride_copy(&to, &mine, NULL) ||
            memcmp(read, written, sizeof read) != 0)
            return half;
    }
    return NULL;
}

static void two_threads_may_write_the_halves_of_one_byte(void **state)
{
    int halves[] = {0, 1};
    pthread_t thread;
    void *theirs = NULL;

    (void)state;
    assert_int_equal(pthread_create(&thread, NULL, write_one_half, &halves[1]), 0);
    const void *const ours = write_one_half(&halves[0]);
    assert_int_equal(pthread_join(thread, &theirs), 0);
    assert_null(ours);
    assert_null(theirs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_of_any_layout),
        TRANSFORM_TEST(conversions_of_any_layout),
        cmocka_unit_test(a_source_in_the_same_bytes_is_read_first),
        cmocka_unit_test(each_method_takes_its_layouts),
        cmocka_unit_test(views_and_fresh_results),
        cmocka_unit_test(two_threads_may_write_the_halves_of_one_byte),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
