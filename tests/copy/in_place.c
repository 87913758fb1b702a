/* Copies within one buffer give the naive loop's result, and take little memory. */
#include <stdlib.h>
#include <string.h>

#include "src/base/options.h"
#include "src/problem/overlap.h"
#include "tests/support/isas.h"
#include "tests/support/layouts.h"
#include "tests/support/tunings.h"

static uint64_t seed;

/* The block is flush against a guard page, but for its alignment. */
static struct {
    struct guarded block;
    size_t bytes;
    bool refuses;
} temporary;

static void *allocate(void *context, size_t bytes, size_t alignment)
{
    (void)context;
    temporary.bytes = bytes;
    if (temporary.refuses)
        return NULL;
    temporary.block = guarded_map((bytes + alignment - 1) / alignment * alignment, true);
    return temporary.block.bytes;
}

static void free_block(void *context, void *block, size_t bytes)
{
    (void)context, (void)block, (void)bytes;
    guarded_unmap(&temporary.block);
}

static restride_options options_with(const struct rsd_tuning *tuning, int threads)
{
    return (restride_options){threads, tested_isa, {allocate, free_block, NULL}, .tuning = tuning};
}

/* The tensors start so many bytes into one buffer. Returns the size of the temporary. */
static size_t check_copy(restride_tensor dst, size_t dst_at, restride_tensor src, size_t src_at,
                         restride_options options)
{
    const size_t dst_end = dst_at + settle(&dst), src_end = src_at + settle(&src);
    const size_t size = dst_end > src_end ? dst_end : src_end;
    struct guarded buffer = guarded_map(size, random_next(&seed) % 2);
    unsigned char *const before = malloc(size), *const after = malloc(size);

    assert_true(before && after);
    random_fill(&seed, buffer.bytes, size);
    src.data = (unsigned char *)memcpy(before, buffer.bytes, size) + src_at;
    dst.data = (unsigned char *)memcpy(after, buffer.bytes, size) + dst_at;
    naive_copy(&dst, &src);
    src.data = buffer.bytes + src_at;
    dst.data = buffer.bytes + dst_at;

    temporary.bytes = 0;
    temporary.refuses = true;
    if (restride_copy(&dst, &src, &options) == RESTRIDE_ERR_NO_MEMORY) {
        assert_memory_equal(buffer.bytes, before, size);
        temporary.refuses = false;
        assert_ok(restride_copy(&dst, &src, &options));
    }
    if (memcmp(buffer.bytes, after, size) != 0) {
        print_tensor("destination", &dst);
        print_tensor("source", &src);
        fail_msg("the copy differs from the naive loop's");
    }
    free(before);
    free(after);
    guarded_unmap(&buffer);
    return temporary.bytes;
}

static size_t bytes_of(const restride_tensor *tensor)
{
    return (size_t)element_count(tensor) * tensor->elem_size;
}

static restride_options random_options(void)
{
    return options_with(random_next(&seed) % 4 ? &tiny_tuning : random_tuning(&seed),
                        random_next(&seed) % 3 ? 1 : 0);
}

static void permutations_and_flips(void **state)
{
    (void)state;
    seed = test_seed(40);
    for (int cases = scaled_cases(1500); cases > 0; cases--) {
        restride_tensor src = random_shape(&seed, PICK(&seed, 8000, 30000, 100000));
        if (cases % 4 == 0 && src.rank > 1) /* for a square */
            src.sizes[0] = src.sizes[1] =
                src.sizes[0] + src.sizes[1] < 60 ? src.sizes[0] : random_between(&seed, 2, 12);
        if (bytes_of(&src) > 1 << 20)
            continue;
        restride_tensor dst = src;
        random_strides(&seed, &src, 0);
        random_strides(&seed, &dst, 0);
        check_copy(dst, 0, src, 0, random_options());
    }
}

static void squares_and_flips_with_a_pitch(void **state)
{
    (void)state;
    seed = test_seed(41);
    for (int cases = scaled_cases(300); cases > 0; cases--) {
        const int64_t side = random_between(&seed, 24, 90), channels = random_between(&seed, 1, 3);
        const int64_t pixel = channels + random_between(&seed, 0, 1),
                      pitch = side * pixel + random_between(&seed, 0, 5);
        const restride_tensor dst = make_tensor(NULL, (size_t)PICK(&seed, 1, 2, 4), 0, 3,
                                                DIMS(side, side, channels), DIMS(pitch, pixel, 1));
        restride_tensor src = dst;
        if (cases % 2) {
            src.strides[0] = pixel;
            src.strides[1] = pitch;
        }
        for (int k = 0; k < 3; k++)
            src.strides[k] *= PICK(&seed, 1, -1);
        assert_in_range(check_copy(dst, 0, src, 0, options_with(&tiny_tuning, 1)), 0,
                        2 * tiny_tuning.thread_share + 128);
    }
}

static void shifts_and_changes_of_pitch(void **state)
{
    (void)state;
    seed = test_seed(42);
    for (int cases = scaled_cases(500); cases > 0; cases--) {
        restride_tensor src = random_shape(&seed, 30000);
        random_strides(&seed, &src, GAPS);
        restride_tensor dst = src;
        const size_t distance = (size_t)PICK(&seed, 0, 1, 4, 64, 100, 5000);
        if (cases % 3 == 0)
            for (int k = 0; k < src.rank; k++)
                (cases % 2 ? &dst : &src)->strides[k] *=
                    src.sizes[k] > 1 && src.strides[k] != 1 && src.strides[k] != -1 ? 2 : 1;
        if (settle(&dst) > 1 << 20 || settle(&src) > 1 << 20)
            continue;
        const size_t taken = check_copy(dst, cases % 2 ? distance : 0, src,
                                        cases % 2 ? 0 : distance, options_with(&tiny_tuning, 0));
        assert_in_range(taken, 0, 2 * tiny_tuning.near_panel + 128);
    }
}

/* Scales that are powers of two keep the results exact. */
static void a_conversion_that_narrows_or_widens(void **state)
{
    enum { ROWS = 37, COLUMNS = 101, COUNT = ROWS * COLUMNS };
    static union {
        int32_t wide[COUNT];
        int16_t narrow[COUNT];
    } buffer;
    const restride_options options = options_with(&tiny_tuning, 0);
    double scales[COLUMNS];
    restride_transform *transform;

    (void)state;
    for (int i = 0; i < COLUMNS; i++)
        scales[i] = 1 << i % 3;
    assert_ok(restride_transform_create(&transform));
    temporary.refuses = false;
    for (int dim = 0; dim < 2; dim++) {
        for (int64_t direction = -1; direction <= 1; direction += 2) {
            const int64_t last = direction < 0 ? COUNT - 1 : 0;
            const restride_tensor wide = make_tensor(&buffer, 4, last, 2, DIMS(ROWS, COLUMNS),
                                                     DIMS(direction * COLUMNS, direction));
            restride_tensor narrow = wide;
            narrow.elem_size = 2;
            for (int i = 0; i < COUNT; i++)
                buffer.wide[i] = i - 1000;
            assert_ok(restride_transform_set_scales(transform, dim, wide.sizes[dim], scales, NULL));
            assert_ok(
                restride_convert(&narrow, RESTRIDE_I16, &wide, RESTRIDE_I32, transform, &options));
            assert_in_range(temporary.bytes, 1, sizeof buffer / 8);
            assert_ok(restride_convert(&wide, RESTRIDE_I32, &narrow, RESTRIDE_I16, NULL, &options));
            assert_in_range(temporary.bytes, 1, sizeof buffer / 8);
            for (int i = 0; i < COUNT; i++) {
                const int flat = direction < 0 ? COUNT - 1 - i : i;
                assert_int_equal(buffer.wide[i],
                                 (i - 1000) * (1 << (dim ? flat % COLUMNS : flat / COLUMNS) % 3));
            }
        }
    }
    restride_transform_destroy(transform);
}

/* With prime sizes nothing divides, and with a rank of 18 no axis is long. */
static void a_permutation_takes_a_twentieth_at_most(void **state)
{
    restride_tensor sources[] = {
        make_tensor(NULL, 4, 0, 2, DIMS(200, 300), DIMS(1, 200)),
        make_tensor(NULL, 4, 0, 2, DIMS(251, 241), DIMS(1, 251)),
        make_tensor(NULL, 4, 0, 2, DIMS(3, 20011), DIMS(1, 3)),
        make_tensor(NULL, 2, 0, 3, DIMS(43, 47, 53), DIMS(1, -43, 43L * 47)),
        make_tensor(NULL, 1, 0, 3, DIMS(2, 2, 70001), DIMS(70001, 2L * 70001, 1)),
        {.elem_size = 1, .rank = 18},
    };

    (void)state;
    seed = test_seed(43);
    for (int k = 0; k < 18; k++) {
        sources[5].sizes[k] = 2;
        sources[5].strides[k] = INT64_C(1) << (5 * k + 3) % 18;
    }
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        restride_tensor dst;
        assert_ok(
            restride_wrap(&dst, NULL, sources[i].elem_size, sources[i].rank, sources[i].sizes));
        assert_in_range(check_copy(dst, 0, sources[i], 0, options_with(&tiny_tuning, 0)), 1,
                        bytes_of(&dst) / 20);
    }
}

static bool share_a_byte(const restride_tensor *a, const restride_tensor *b, size_t size)
{
    unsigned char *const start = a->data;
    bool shared = false;

    memset(start, 0, size);
    for (int64_t i = 0; i < element_count(a); i++)
        memset(element_at(a, i), 1, a->elem_size);
    for (int64_t i = 0; i < element_count(b); i++)
        shared |= memchr(element_at(b, i), 1, b->elem_size) != NULL;
    return shared;
}

/* It may be unsure only where the strides differ. */
static void overlap_is_never_missed(void **state)
{
    static unsigned char buffer[1 << 14];

    (void)state;
    seed = test_seed(44);
    for (int cases = scaled_cases(3000); cases > 0; cases--) {
        restride_tensor a = random_shape(&seed, 200), b = cases % 2 ? a : random_shape(&seed, 200);
        struct rsd_span a_span, b_span;
        random_strides(&seed, &a, GAPS);
        if (cases % 2)
            b = a;
        else
            random_strides(&seed, &b, GAPS);
        if (settle(&a) > sizeof buffer / 2 || settle(&b) > sizeof buffer / 2)
            continue;
        a.data = buffer;
        b.data = buffer + random_between(&seed, 0, 60);
        assert_ok(rsd_check_layout(&a_span, &a, "a") || rsd_check_layout(&b_span, &b, "b"));

        const bool shared = share_a_byte(&a, &b, sizeof buffer);
        if (shared || cases % 2)
            assert_int_equal(rsd_may_overlap(rsd_memory_of(&a, a.data, a_span),
                                             rsd_memory_of(&b, b.data, b_span)),
                             shared);
    }
}

/* The pitch is no multiple of the pixel. */
static void one_channel_goes_to_another_without_a_temporary(void **state)
{
    const restride_tensor channel = make_tensor(NULL, 1, 0, 2, DIMS(20, 1921), DIMS(5764, 3));

    (void)state;
    seed = test_seed(45);
    assert_int_equal(check_copy(channel, 2, channel, 0, options_with(NULL, 1)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(permutations_and_flips),
        cmocka_unit_test(squares_and_flips_with_a_pitch),
        cmocka_unit_test(shifts_and_changes_of_pitch),
        cmocka_unit_test(a_conversion_that_narrows_or_widens),
        cmocka_unit_test(a_permutation_takes_a_twentieth_at_most),
        cmocka_unit_test(overlap_is_never_missed),
        cmocka_unit_test(one_channel_goes_to_another_without_a_temporary),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
