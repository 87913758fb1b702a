/* Seeded random layouts on both sides, against the naive loop, on every instruction set. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/options.h"
#include "tests/support/isas.h"
#include "tests/support/tunings.h"

#define PICK(seed, ...) DIMS(__VA_ARGS__)[random_next(seed) % COUNT_OF(DIMS(__VA_ARGS__))]

/* Up to twice each power of two, so that small values are as likely as large ones. */
static int64_t random_value(uint64_t *seed, int64_t least, int64_t most)
{
    int64_t value = least << random_between(seed, 0, 8);

    value += random_next(seed) % 2 ? random_between(seed, 0, value + 1) : 0;
    return value > most || random_next(seed) % 16 == 0 ? most : value;
}

/* The machine's, a tiny one, or one with some values from anywhere in their ranges. */
static const struct rsd_tuning *random_tuning(uint64_t *seed)
{
    static struct rsd_tuning tunings[256];
    static size_t next;
    const uint64_t choice = random_next(seed) % 8;

    if (choice < 2)
        return NULL;
    struct rsd_tuning *const tuning = &tunings[next++ % COUNT_OF(tunings)];
    *tuning = choice < 6 ? tiny_tuning : rsd_machine()->tuning;
#define MAYBE_CHANGE(name, least, most)                                                            \
    if (random_next(seed) % 8 < choice - 2)                                                        \
        tuning->name = random_value(seed, least, most);
    RSD_TUNING_VALUES(MAYBE_CHANGE)
    return tuning;
}

static restride_tensor random_shape(uint64_t *seed, int64_t most_bytes)
{
    restride_tensor shape = {
        .elem_size =
            (size_t)PICK(seed, 1, 1, 1, 1, 2, 2, 2, 3, 4, 4, 4, 5, 6, 8, 8, 12, 16, 24, 40, 100),
    };
    const int rank = (int)PICK(seed, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 12);
    int64_t room = most_bytes / (int64_t)shape.elem_size;

    for (; shape.rank < rank; shape.rank++) {
        const int64_t longest = rank > 6 ? 3 : PICK(seed, 4, 4, 9, 9, 20, 40, 80, 300, 2000);
        int64_t size = random_between(seed, 1, longest < room ? longest : room);
        if (random_next(seed) % 4 == 0)
            size = INT64_C(1) << (63 - __builtin_clzll((uint64_t)size));
        room /= size;
        /* The first sizes drawn are the longest, so they go to random places. */
        const int at = (int)random_between(seed, 0, shape.rank);
        shape.sizes[shape.rank] = shape.sizes[at];
        shape.sizes[at] = size;
    }
    return shape;
}

/* Shifts the offset so that the lowest element is at 0, and returns the span in bytes. */
static size_t settle(restride_tensor *tensor)
{
    int64_t span = 1;

    tensor->offset = 0;
    for (int k = 0; k < tensor->rank; k++) {
        const int64_t reach = (tensor->sizes[k] - 1) * tensor->strides[k];
        tensor->offset -= reach < 0 ? reach : 0;
        span += llabs(reach);
    }
    return (size_t)span * tensor->elem_size;
}

enum features { GAPS = 1, REPEATS = 2, OVERLAPS = 4, PAGE_GAP = 8, LINE_PITCH = 16 };

static void random_strides(uint64_t *seed, restride_tensor *tensor, unsigned features)
{
    const bool permuted = random_next(seed) % 3 != 0, flipped = random_next(seed) % 3 == 0;
    const int paged = features & PAGE_GAP ? (int)random_between(seed, 0, tensor->rank - 1) : -1;
    int order[RESTRIDE_MAX_RANK] = {0};
    int64_t span = 1;

    for (int i = 0; i < tensor->rank; i++) {
        const int at = permuted ? (int)random_between(seed, 0, i) : i;
        order[i] = order[at];
        order[at] = tensor->rank - 1 - i;
    }
    for (int i = 0; i < tensor->rank; i++) {
        const int k = order[i];
        int64_t stride = span;
        if ((features & GAPS) && random_next(seed) % 3 == 0)
            stride = i == 0 ? random_between(seed, 2, 5) : stride + random_between(seed, 1, 9);
        if ((features & LINE_PITCH) && i > 0)
            stride = (stride + 63) / 64 * 64;
        if ((features & REPEATS) && random_next(seed) % 3 == 0)
            stride = 0;
        if ((features & OVERLAPS) && random_next(seed) % 2 == 0)
            stride = random_next(seed) % 2 ? 1 : random_between(seed, 1, stride + 1);
        if (i >= paged && paged >= 0 && (features & PAGE_GAP) && tensor->sizes[k] <= 40) {
            /* Whole pages, so that every run ends or starts where the last or first one does. */
            stride = (span / 4096 + 3) * 4096;
            features &= ~(unsigned)PAGE_GAP;
        }
        span += (tensor->sizes[k] - 1) * stride;
        tensor->strides[k] = flipped && random_next(seed) % 2 ? -stride : stride;
        if (tensor->sizes[k] == 1)
            tensor->strides[k] = random_between(seed, -1000, 1000);
    }
}

static void protect_pages_without_elements(const restride_tensor *tensor, struct guarded *buffer)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), pages = buffer->mapping_size / page;
    bool *const used = calloc(pages, sizeof *used);

    assert_non_null(used);
    for (int64_t flat = element_count(tensor) - 1; flat >= 0; flat--) {
        const size_t at = (size_t)(element_at(tensor, flat) - (unsigned char *)buffer->mapping);
        used[at / page] = used[(at + tensor->elem_size - 1) / page] = true;
    }
    for (size_t i = 0; i < pages; i++)
        if (!used[i])
            assert_int_equal(mprotect((char *)buffer->mapping + i * page, page, PROT_NONE), 0);
    free(used);
}

static void print_tensor(const char *name, const restride_tensor *tensor)
{
    print_error("%s: elem_size %zu, size/stride", name, tensor->elem_size);
    for (int k = 0; k < tensor->rank; k++)
        print_error(" %lld/%lld", (long long)tensor->sizes[k], (long long)tensor->strides[k]);
    print_error("\n");
}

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
    {"+stream_stage_", true, false},
};

/* Copies in one call, by a plan, or by a plan's parts from the last to the first. */
static void copy_some_way(uint64_t *seed, const restride_tensor *dst, const restride_tensor *src,
                          bool may_overlap)
{
    restride_options options = rsd_default_options;
    restride_plan *plan = NULL;

    options.max_isa = tested_isa;
    options.max_threads = random_next(seed) % 4 ? 1 : 0;
    options.tuning = random_tuning(seed);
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
static void check_copy(uint64_t *seed, restride_tensor dst, restride_tensor src, bool page_gaps)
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
    copy_some_way(seed, &dst, &src, false);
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
        check_copy(&seed, dst, src, src_features & PAGE_GAP);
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
        copy_some_way(&seed, &dst, &src, true);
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
        cmocka_unit_test(destinations_that_overlap_themselves),
        cmocka_unit_test(both_sides_in_one_buffer),
        cmocka_unit_test(the_cases_above_took_every_route),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
