/* Seeded random layouts on both sides, against the naive loop, on every instruction set. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/options.h"
#include "tests/support/isas.h"
#include "tests/support/layouts.h"

/* The driver's state is on the stack, where stale zeros would hide a field that it left unset. */
__attribute__((noinline)) static void dirty_the_stack(void)
{
    char garbage[100 << 10];

    memset(garbage, 0x5b, sizeof garbage);
    __asm__ volatile("" : : "r"(garbage) : "memory");
}

/* Each is part of what restride_plan_kernel() gives for some route. */
static struct route {
    const char *kernels;
    bool needs_vectors, was_taken;
} routes[] = {
    {"move_", false, false},         {"transpose_", false, false}, {"_tabled_", false, false},
    {"+transpose_", false, false},   {"+move_", false, false},     {"shuffle_", true, false},
    {"split_", true, false},         {"join_", true, false},       {"stream_runs_", true, false},
    {"+stream_stage_", true, false}, {"_square_", true, false},    {"_pixels_", true, false},
};

enum { ANY_CANDIDATE = -1 };

/* Copies in one call, by a plan, or by a plan's parts from the last to the first. */
static void copy_some_way(uint64_t *seed, const restride_tensor *dst, const restride_tensor *src,
                          bool may_overlap, int candidate)
{
    restride_options options = rsd_default_options;
    restride_plan *plan = NULL;

    options.max_isa = tested_isa;
    options.max_threads = random_next(seed) % 4 ? 1 : 0;
    options.tuning = random_tuning(seed);
    if (candidate == ANY_CANDIDATE)
        candidate = (int)(random_next(seed) % RSD_CANDIDATES);
    options.candidate = (enum rsd_candidate)candidate;
    assert_ok(restride_plan_copy(&plan, dst, src, &options));
    assert_string_equal(restride_plan_isa(plan), rsd_isa_name(tested_isa));
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        routes[i].was_taken |= strstr(restride_plan_kernel(plan), routes[i].kernels) != NULL;

    const int way = (int)(random_next(seed) % (may_overlap ? 2 : 3));
    const int parts = (int)random_between(seed, 1, 7);
    dirty_the_stack();
    if (way == 0)
        assert_ok(restride_copy(dst, src, &options));
    else if (way == 1)
        assert_ok(restride_plan_run(plan, dst->data, src->data));
    for (int part = parts - 1; way == 2 && part >= 0; part--)
        assert_ok(restride_plan_run_part(plan, dst->data, src->data, part, parts));
    restride_plan_destroy(plan);
}

static void expect_bytes(const void *actual, const void *expected, size_t size,
                         const restride_tensor *dst, const restride_tensor *src)
{
    if (memcmp(actual, expected, size) != 0) {
        print_tensor("destination", dst);
        print_tensor("source", src);
        fail_msg("the copy differs from the naive loop's");
    }
}

/* A buffer of whole lines is aligned against either guard page, so some start a little past one. */
static size_t random_lead(uint64_t *seed)
{
    return random_next(seed) % 4 ? 0 : (size_t)PICK(seed, 1, 4, 16, 16, 24, 48, 63);
}

/* The destination's gaps hold random bytes, which must survive. */
static void check_copy(uint64_t *seed, restride_tensor dst, restride_tensor src, bool page_gaps,
                       int candidate)
{
    const size_t src_size = settle(&src), dst_size = settle(&dst);
    if (src_size > 4 << 20 || dst_size > 1 << 20)
        return;

    const size_t src_lead = random_lead(seed), dst_lead = random_lead(seed);
    struct guarded from = guarded_map(src_lead + src_size, !src_lead && random_next(seed) % 2);
    struct guarded to = guarded_map(dst_lead + dst_size, !dst_lead && random_next(seed) % 2);
    restride_tensor expected = dst;
    expected.data = malloc(dst_size);
    assert_non_null(expected.data);
    src.data = from.bytes + src_lead;
    dst.data = to.bytes + dst_lead;
    random_fill(seed, src.data, src_size);
    random_fill(seed, dst.data, dst_size);
    memcpy(expected.data, dst.data, dst_size);
    if (page_gaps)
        protect_pages_without_elements(&src, &from);

    naive_copy(&expected, &src);
    copy_some_way(seed, &dst, &src, false, candidate);
    expect_bytes(dst.data, expected.data, dst_size, &dst, &src);
    free(expected.data);
    guarded_unmap(&from);
    guarded_unmap(&to);
}

static void check_random_copies(uint64_t stream, int cases, unsigned dst_features,
                                unsigned src_features)
{
    uint64_t seed = test_seed(stream);

    for (cases = scaled_cases(cases); cases > 0; cases--) {
        restride_tensor src = random_shape(&seed, PICK(&seed, 600, 8000, 30000, 30000, 100000));
        restride_tensor dst = src;
        random_strides(&seed, &src, src_features);
        random_strides(&seed, &dst, dst_features);
        check_copy(&seed, dst, src, src_features & PAGE_GAP, ANY_CANDIDATE);
    }
}

static void permutations(void **state)
{
    (void)state;
    check_random_copies(1, 2500, 0, 0);
}

static void sources_with_gaps(void **state)
{
    (void)state;
    check_random_copies(2, 1500, 0, GAPS);
}

static void gaps_on_both_sides(void **state)
{
    (void)state;
    check_random_copies(3, 1500, GAPS, GAPS);
}

static void broadcasts(void **state)
{
    (void)state;
    check_random_copies(4, 1000, 0, GAPS | REPEATS);
}

static void overlapping_windows(void **state)
{
    (void)state;
    check_random_copies(5, 800, 0, OVERLAPS);
}

static void sources_with_inaccessible_gaps(void **state)
{
    (void)state;
    check_random_copies(6, 500, 0, GAPS | PAGE_GAP);
}

static void rows_padded_to_cache_lines(void **state)
{
    (void)state;
    check_random_copies(9, 800, 0, LINE_PITCH);
    check_random_copies(10, 300, LINE_PITCH, LINE_PITCH);
}

/* The rows of both sides meet in a few sets of the cache, which random pitches seldom do. Half
 * ask for squares, since on some instruction sets only a race chooses them. */
static void transposes_with_pitches_of_powers_of_two(void **state)
{
    uint64_t seed = test_seed(12);

    (void)state;
    for (int cases = scaled_cases(200); cases > 0; cases--) {
        const int64_t elem_size = PICK(&seed, 1, 2, 4, 8), kib = 1024 / elem_size;
        const int64_t rows = random_between(&seed, 64, 128);
        const int64_t columns = random_between(&seed, 64, 128);
        const restride_tensor dst = {.elem_size = (size_t)elem_size,
                                     .rank = 2,
                                     .sizes = {rows, columns},
                                     .strides = {kib * PICK(&seed, 1, 2, 4), 1}};
        restride_tensor src = dst;
        src.strides[0] = 1;
        src.strides[1] = kib * PICK(&seed, 1, 2, 4);
        check_copy(&seed, dst, src, false, cases % 2 ? RSD_DIAGONALS : ANY_CANDIDATE);
    }
}

/* An image turned any way, whose pixels lose a channel or have theirs reversed. */
static void turned_pixels(void **state)
{
    uint64_t seed = test_seed(11);

    (void)state;
    for (int cases = scaled_cases(600); cases > 0; cases--) {
        const int64_t channels = PICK(&seed, 2, 3, 3, 3, 4, 6, 8);
        const int64_t step = channels + (random_next(&seed) % 3 == 0);
        const int64_t rows = random_between(&seed, 2, 100), columns = random_between(&seed, 2, 100);
        const int64_t pitch = columns * step + PICK(&seed, 0, 0, 1, 64);
        restride_tensor dst = {.elem_size = (size_t)PICK(&seed, 1, 1, 1, 2, 4),
                               .rank = 3,
                               .sizes = {columns, rows, channels},
                               .strides = {rows * channels, channels, 1}};
        restride_tensor src = dst;
        src.strides[0] = step * PICK(&seed, 1, -1);
        src.strides[1] = pitch * PICK(&seed, 1, -1);
        src.strides[2] = PICK(&seed, 1, -1, -1);
        check_copy(&seed, dst, src, false, ANY_CANDIDATE);
    }
}

static void destinations_that_overlap_themselves(void **state)
{
    (void)state;
    check_random_copies(7, 400, GAPS | OVERLAPS, GAPS);
}

static void both_sides_in_one_buffer(void **state)
{
    uint64_t seed = test_seed(8);

    (void)state;
    for (int cases = scaled_cases(1000); cases > 0; cases--) {
        restride_tensor src = random_shape(&seed, PICK(&seed, 100, 2000, 20000));
        restride_tensor dst = src;
        random_strides(&seed, &src, GAPS);
        if (random_next(&seed) % 2)
            random_strides(&seed, &dst, cases % 4 ? GAPS : OVERLAPS);
        else
            dst = src;
        const size_t src_size = settle(&src), dst_size = settle(&dst);
        const size_t shift = (size_t)random_between(&seed, 0, 4) * (cases % 3 ? src.elem_size : 1);
        const size_t size = shift + (src_size > dst_size ? src_size : dst_size);
        const size_t src_at = cases % 2 ? shift : 0, dst_at = shift - src_at;

        struct guarded buffer = guarded_map(size, true);
        unsigned char *const before = malloc(size), *const after = malloc(size);
        assert_true(before && after);
        random_fill(&seed, buffer.bytes, size);
        src.data = (unsigned char *)memcpy(before, buffer.bytes, size) + src_at;
        dst.data = (unsigned char *)memcpy(after, buffer.bytes, size) + dst_at;
        naive_copy(&dst, &src);

        src.data = buffer.bytes + src_at;
        dst.data = buffer.bytes + dst_at;
        copy_some_way(&seed, &dst, &src, true, ANY_CANDIDATE);
        expect_bytes(buffer.bytes, after, size, &dst, &src);
        free(before);
        free(after);
        guarded_unmap(&buffer);
    }
}

/* Without this, a change of thresholds could leave a route untested. */
static void the_cases_above_took_every_route(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (!routes[i].was_taken && !(routes[i].needs_vectors && tested_isa == RSD_ISA_PORTABLE))
            fail_msg("no case ran %s", routes[i].kernels);
        routes[i].was_taken = false;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(permutations),
        cmocka_unit_test(sources_with_gaps),
        cmocka_unit_test(gaps_on_both_sides),
        cmocka_unit_test(broadcasts),
        cmocka_unit_test(overlapping_windows),
        cmocka_unit_test(sources_with_inaccessible_gaps),
        cmocka_unit_test(rows_padded_to_cache_lines),
        cmocka_unit_test(transposes_with_pitches_of_powers_of_two),
        cmocka_unit_test(turned_pixels),
        cmocka_unit_test(destinations_that_overlap_themselves),
        cmocka_unit_test(both_sides_in_one_buffer),
        cmocka_unit_test(the_cases_above_took_every_route),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
