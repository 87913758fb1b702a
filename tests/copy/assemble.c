/* Seeded random calls of the assembling functions, against the naive loop, on every instruction
 * set.
 */
#include <stdlib.h>
#include <string.h>

#include "bench/assembly.h"
#include "src/base/options.h"
#include "tests/support/isas.h"
#include "tests/support/layouts.h"

enum { MOST_INDICES = 4096, LARGEST_ELEMENT = 300, LARGEST_BUFFER = 1 << 20 };

static uint64_t seed;
static struct assembly call, expected;
static restride_options options;
static int64_t indices[MOST_INDICES];
static unsigned char value[LARGEST_ELEMENT];

static bool one_in(uint64_t many)
{
    return random_next(&seed) % many == 0;
}

static int64_t between(int64_t low, int64_t high)
{
    return random_between(&seed, low, high);
}

/* Often an image, whose last dimension has a few channels. */
static restride_tensor any_shape(void)
{
    restride_tensor shape = random_shape(&seed, PICK(&seed, 100, 2000, 8000, 30000));

    if (one_in(3)) {
        shape.elem_size = (size_t)PICK(&seed, 1, 1, 1, 2, 4, 8);
        shape.rank = 3;
        shape.sizes[0] = PICK(&seed, 1, 2, 5, 14);
        shape.sizes[1] = between(1, 200);
        shape.sizes[2] = PICK(&seed, 1, 2, 3, 3, 4, 4, 5, 8, 16, 70);
    } else if (one_in(30)) {
        shape.elem_size = LARGEST_ELEMENT;
        shape.rank = shape.rank > 1 ? 2 : 1;
        shape.sizes[0] = between(1, 9);
        shape.sizes[1] = between(1, 9);
    }
    if (one_in(50))
        shape.sizes[between(0, shape.rank - 1)] = 0;
    return shape;
}

static int any_dim(const restride_tensor *shape)
{
    return one_in(2) ? shape->rank - 1 : (int)between(0, shape->rank - 1);
}

static void draw_pad(restride_tensor *dst, restride_tensor *src)
{
    const int only = one_in(3) ? any_dim(src) : -1;

    call.mode = element_count(src) == 0 || one_in(4)
                    ? RESTRIDE_PAD_CONSTANT
                    : (restride_pad_mode)between(0, RESTRIDE_PAD_WRAP);
    for (int k = 0; k < src->rank; k++) {
        if (only >= 0 ? k != only : between(0, src->rank) > 2)
            continue;
        const int64_t reach = one_in(6) && src->sizes[k] < 8 ? 5 * src->sizes[k] + 1 : 3;
        call.before[k] = between(one_in(4) ? -reach : 0, reach);
        dst->sizes[k] += call.before[k] + between(one_in(4) ? -reach : 0, reach);
        dst->sizes[k] = dst->sizes[k] < 1 ? 1 : dst->sizes[k];
        if (one_in(40))
            call.before[k] = one_in(2) ? INT64_MIN : INT64_MAX;
    }
}

static int draw_list(restride_tensor *parts, const restride_tensor *whole)
{
    int64_t left = whole->sizes[call.dim];
    const bool are_planes = left > 0 && left <= MOST_TENSORS && one_in(2);
    const int count = (int)(are_planes ? left : PICK(&seed, 1, 2, 2, 3, 4, 7, MOST_TENSORS));

    for (int i = 0; i < count; left -= parts[i++].sizes[call.dim]) {
        parts[i] = *whole;
        parts[i].sizes[call.dim] = are_planes       ? 1
                                   : i + 1 == count ? left
                                                    : between(0, 2 * left / (count - i));
    }
    return count;
}

static void draw_indices(void)
{
    const bool takes = call.operation == TAKE;
    const int64_t size = (takes ? call.srcs : call.dsts)->sizes[call.dim],
                  step = one_in(8) ? between(-2, 2) : 5;
    const bool has_fills = takes && (size == 0 || one_in(3));

    for (int64_t k = 0; k < (takes ? call.dsts : call.srcs)->sizes[call.dim]; k++) {
        if (has_fills && (size == 0 || one_in(4)))
            indices[k] = RESTRIDE_FILL_INDEX;
        else if (size > 0)
            indices[k] = k > 0 && step < 5 && indices[k - 1] != RESTRIDE_FILL_INDEX
                             ? (indices[k - 1] + step) % size
                             : between(-size, size - 1);
    }
    call.indices = indices;
}

static void draw_tiles(restride_tensor *packed, const restride_tensor *plain)
{
    for (int k = 0, first = any_dim(plain); k < plain->rank && call.tiled_count < 3; k++) {
        const int dim = (first + k) % plain->rank;
        const int64_t tile = PICK(&seed, 1, 2, 3, 4, 8, 16);
        if (one_in(k == 0 ? 20 : 2))
            continue;
        call.tiled[call.tiled_count++] = dim;
        packed->sizes[dim] = (plain->sizes[dim] + tile - 1) / tile;
        packed->sizes[packed->rank++] = tile;
    }
}

static void draw_sizes(enum operation operation)
{
    const bool scatters = operation == SPLIT || operation == PUT || operation == UNPACK;
    restride_tensor *const whole = scatters ? call.srcs : call.dsts, *const other = scatters
                                                                                        ? call.dsts
                                                                                        : call.srcs;

    options = (restride_options){one_in(3) ? 0 : 1, tested_isa, .tuning = random_tuning(&seed)};
    memset(call.before, 0, sizeof call.before);
    call.operation = operation;
    call.dst_count = 1;
    call.src_count = operation != FILL;
    call.tiled_count = 0;
    call.indices = NULL;
    call.value = one_in(4) ? NULL : value;
    random_fill(&seed, value, sizeof value);
    *whole = *other = any_shape();
    call.dim = any_dim(whole);
    if (operation == PAD)
        draw_pad(whole, other);
    if (operation == CONCAT || operation == SPLIT)
        *(scatters ? &call.dst_count : &call.src_count) = draw_list(other, whole);
    if (operation == TAKE || operation == PUT) {
        const int64_t size = other->sizes[call.dim];
        whole->sizes[call.dim] = size == 0 && operation == PUT
                                     ? 0
                                     : between(1, size < 2000 ? size + size / 2 + 2 : size / 2);
        draw_indices();
    }
    if (operation == PACK || operation == UNPACK)
        draw_tiles(whole, other);
}

/* Returns its span. The kernels for channels and long rows need row-major sides. */
static size_t lay_out(restride_tensor *tensor, bool is_row_major, int64_t pitch_gap,
                      unsigned features)
{
    int64_t stride = 1;

    for (int k = tensor->rank - 1; k >= 0; k--) {
        tensor->strides[k] = stride + (k == 0 ? pitch_gap : 0);
        stride *= tensor->sizes[k];
    }
    if (!is_row_major && element_count(tensor) > 0)
        random_strides(&seed, tensor, features);
    return settle(tensor);
}

/* Each is part of what restride_plan_kernel() gives for some route. */
static struct route {
    const char *kernels;
    bool needs_vectors, was_taken;
} routes[] = {
    {"convert", false, false}, {"+stream_stage_", true, false}, {"gather_cells", false, false}};

/* With no plan. Few jobs this small would get a team of threads. */
static void run_in_parts(int parts)
{
    const restride_operation operation = operation_of(&call);

    for (int part = parts - 1; part >= 0; part--)
        assert_ok(restride_run_part(&operation, &options, part, parts));
}

/* In one call, by a plan, or by a plan's parts from the last to the first. */
static void run_some_way(bool may_overlap)
{
    const int way = (int)between(0, may_overlap ? 1 : 2), parts = (int)between(1, 7);
    restride_plan *plan = NULL;

    if (way == 0 || plan_assembly(&plan, &call, &options) == RESTRIDE_ERR_UNSUPPORTED) {
        if (way == 2)
            run_in_parts(parts);
        else
            assert_ok(call_assembly(&call, &options));
        return;
    }
    assert_non_null(plan);
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        routes[i].was_taken |= strstr(restride_plan_kernel(plan), routes[i].kernels) != NULL;

    /* The plan has its own copies of these. */
    memset(indices, 0x7f, sizeof indices);
    memset(value, 0x7f, sizeof value);
    if (way == 1)
        assert_ok(restride_plan_run(plan, call.dsts->data, call.srcs->data));
    for (int part = parts - 1; way == 2 && part >= 0; part--)
        assert_ok(restride_plan_run_part(plan, call.dsts->data, call.srcs->data, part, parts));
    restride_plan_destroy(plan);
}

static void expect_bytes(const void *actual, const void *wanted, size_t size)
{
    if (size == 0 || memcmp(actual, wanted, size) == 0)
        return;
    for (int i = 0; i < call.dst_count; i++)
        print_tensor("destination", &call.dsts[i]);
    for (int i = 0; i < call.src_count; i++)
        print_tensor("source", &call.srcs[i]);
    fail_msg("operation %d on dimension %d differs from the naive loop", (int)call.operation,
             call.dim);
}

/* Returns false if a span is too large for a quick test. */
static bool lay_out_all(size_t *dst_sizes, size_t *src_sizes, unsigned dst_features)
{
    const bool is_plain = one_in(2) && !(dst_features & OVERLAPS);
    const int64_t dst_gap = one_in(4) ? between(1, 9) : 0, src_gap = one_in(4) ? between(1, 9) : 0;
    bool fits = true;

    for (int i = 0; i < call.dst_count; i++) {
        dst_sizes[i] = lay_out(&call.dsts[i], is_plain || one_in(3), dst_gap, dst_features);
        fits &= dst_sizes[i] <= LARGEST_BUFFER && element_count(&call.dsts[i]) <= 100000;
    }
    for (int i = 0; i < call.src_count; i++) {
        src_sizes[i] = lay_out(&call.srcs[i], is_plain || one_in(3), src_gap,
                               one_in(5) ? GAPS | REPEATS : GAPS);
        fits &= src_sizes[i] <= LARGEST_BUFFER && element_count(&call.srcs[i]) <= 100000;
    }
    return fits;
}

static struct guarded place(restride_tensor *tensor, size_t size)
{
    const size_t lead = one_in(4) ? (size_t)PICK(&seed, 1, 4, 16, 48) : 0;
    const struct guarded buffer = guarded_map(lead + size, !lead && one_in(2));

    tensor->data = buffer.bytes + lead;
    random_fill(&seed, tensor->data, size);
    return buffer;
}

/* Every tensor has a buffer of its own. The destinations' gaps hold random bytes, which must
 * survive. */
static void check_call(const size_t *dst_sizes, const size_t *src_sizes, bool may_overlap)
{
    struct guarded dst_buffers[MOST_TENSORS], src_buffers[MOST_TENSORS];

    for (int i = 0; i < call.src_count; i++)
        src_buffers[i] = place(&call.srcs[i], src_sizes[i]);
    for (int i = 0; i < call.dst_count; i++)
        dst_buffers[i] = place(&call.dsts[i], dst_sizes[i]);
    expected = call;
    for (int i = 0; i < call.dst_count; i++) {
        assert_non_null(expected.dsts[i].data = malloc(dst_sizes[i] + 1));
        memcpy(expected.dsts[i].data, call.dsts[i].data, dst_sizes[i]);
    }

    naive_assembly(&expected);
    run_some_way(may_overlap);
    for (int i = 0; i < call.dst_count; i++) {
        expect_bytes(call.dsts[i].data, expected.dsts[i].data, dst_sizes[i]);
        free(expected.dsts[i].data);
        guarded_unmap(&dst_buffers[i]);
    }
    for (int i = 0; i < call.src_count; i++)
        guarded_unmap(&src_buffers[i]);
}

/* Some calls come again, with other addresses, indices and values, and find their program kept. */
static void check_apart(enum operation operation, int cases, unsigned dst_features)
{
    size_t dst_sizes[MOST_TENSORS] = {0}, src_sizes[MOST_TENSORS] = {0};

    seed = test_seed(20 + (uint64_t)operation + 16 * (uint64_t)dst_features);
    for (cases = scaled_cases(cases); cases > 0; cases--) {
        draw_sizes(operation);
        if (!lay_out_all(dst_sizes, src_sizes, dst_features))
            continue;
        for (int times = one_in(30) ? 8 : 1; times > 0; times--) {
            check_call(dst_sizes, src_sizes, dst_features & OVERLAPS);
            random_fill(&seed, value, sizeof value);
            if (call.indices)
                draw_indices();
        }
    }
}

#define APART_TEST(name, operation, cases)                                                         \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        check_apart(operation, cases, GAPS);                                                       \
    }

APART_TEST(fills, FILL, 200)
APART_TEST(pads, PAD, 800)
APART_TEST(concats, CONCAT, 400)
APART_TEST(splits, SPLIT, 400)
APART_TEST(takes, TAKE, 800)
APART_TEST(puts_in_rows, PUT, 500)
APART_TEST(packs, PACK, 400)
APART_TEST(unpacks, UNPACK, 300)

static void destinations_that_overlap_themselves(void **state)
{
    (void)state;
    for (enum operation operation = FILL; operation < OPERATIONS; operation++)
        check_apart(operation, 80, GAPS | OVERLAPS);
}

/* Makes a source the view of the destination where it belongs, if it fits there. */
static void move_home(restride_tensor *src, const int64_t *start)
{
    restride_tensor home = *call.dsts;

    for (int k = 0; k < src->rank; k++) {
        if (start[k] < 0 || start[k] > home.sizes[k] - src->sizes[k])
            return;
        home.offset += start[k] * home.strides[k];
        home.sizes[k] = src->sizes[k];
    }
    *src = home;
}

static void move_some_sources_home(void)
{
    int64_t start[RESTRIDE_MAX_RANK] = {0};

    if (call.operation == PAD)
        move_home(call.srcs, call.before);
    for (int i = 0; call.operation == CONCAT && i < call.src_count;
         start[call.dim] += call.srcs[i++].sizes[call.dim])
        if (one_in(2))
            move_home(&call.srcs[i], start);
}

static void *moved_to(void *copy, const void *pointer, const unsigned char *buffer)
{
    return (unsigned char *)copy + ((const unsigned char *)pointer - buffer);
}

static void all_tensors_in_one_buffer(void **state)
{
    enum { SLACK = 64, SIZE = 3 * LARGEST_BUFFER / 16 };
    static unsigned char before[SIZE], after[SIZE];
    size_t dst_sizes[MOST_TENSORS] = {0}, src_sizes[MOST_TENSORS] = {0};
    struct guarded buffer = guarded_map(SIZE, true);

    (void)state;
    seed = test_seed(19);
    random_fill(&seed, buffer.bytes, SIZE);
    for (int cases = scaled_cases(1000); cases > 0; cases--) {
        size_t most = LARGEST_ELEMENT;
        draw_sizes((enum operation)(cases % OPERATIONS));
        lay_out_all(dst_sizes, src_sizes, GAPS);
        for (int i = 0; i < call.dst_count + call.src_count; i++) {
            const size_t size = i < call.dst_count ? dst_sizes[i] : src_sizes[i - call.dst_count];
            most = size > most ? size : most;
        }
        if (2 * most + SLACK > SIZE)
            continue;

        /* Either all start close together, or the sources keep clear unless they move home. */
        const size_t sources_at = one_in(2) ? most + SLACK / 2 : 0;
        for (int i = 0; i < call.dst_count; i++)
            call.dsts[i].data = buffer.bytes + (one_in(2) ? between(0, SLACK / 2) : 0);
        for (int i = 0; i < call.src_count; i++)
            call.srcs[i].data = buffer.bytes + sources_at + (one_in(2) ? between(0, SLACK / 2) : 0);
        if (sources_at > 0)
            move_some_sources_home();

        const size_t size = 2 * most + SLACK;
        random_fill(&seed, buffer.bytes, size);
        memcpy(before, buffer.bytes, size);
        memcpy(after, buffer.bytes, size);
        if (call.value && one_in(4))
            call.value = buffer.bytes;
        expected = call;
        expected.value = call.value == buffer.bytes ? before : call.value;
        for (int i = 0; i < call.dst_count; i++)
            expected.dsts[i].data = moved_to(after, call.dsts[i].data, buffer.bytes);
        for (int i = 0; i < call.src_count; i++)
            expected.srcs[i].data = moved_to(before, call.srcs[i].data, buffer.bytes);
        naive_assembly(&expected);
        run_some_way(true);
        expect_bytes(buffer.bytes, after, size);
    }
    guarded_unmap(&buffer);
}

/* Without this, a change of thresholds could leave a route untested. */
static void the_cases_above_took_every_route(void **state)
{
    (void)state;
    if (scaled_cases(100) < 30)
        skip();
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (!routes[i].was_taken && !(routes[i].needs_vectors && tested_isa == RSD_ISA_PORTABLE))
            fail_msg("no case ran %s", routes[i].kernels);
        routes[i].was_taken = false;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills),
        cmocka_unit_test(pads),
        cmocka_unit_test(concats),
        cmocka_unit_test(splits),
        cmocka_unit_test(takes),
        cmocka_unit_test(puts_in_rows),
        cmocka_unit_test(packs),
        cmocka_unit_test(unpacks),
        cmocka_unit_test(destinations_that_overlap_themselves),
        cmocka_unit_test(all_tensors_in_one_buffer),
        cmocka_unit_test(the_cases_above_took_every_route),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
