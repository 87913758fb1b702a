/* restride_convert() and its plans, between seeded random layouts. */
#include <inttypes.h>
#include <string.h>

#include "tests/convert/reference.h"
#include "tests/support/tunings.h"

enum { MAX_RANK = 4, MAX_EXTENT = 3000 };

/* Small enough that short inputs get threads, staging and streaming. */

/* A layout in bytes, so that an odd pitch is like any other. */
struct side {
    restride_type type;
    int64_t strides[MAX_RANK], start, span;
    bool odd_pitch;
    unsigned char *bytes;
};

struct trial {
    uint64_t seed;
    int rank, dim; /* that the scales follow, or -1 */
    int64_t sizes[MAX_RANK], count;
    struct side dst, src;
    bool scaled, relu;
    double scales[MAX_EXTENT], biases[MAX_EXTENT];
};

static bool one_in(struct trial *trial, int64_t chances)
{
    return random_between(&trial->seed, 1, chances) == 1;
}

static void choose_shape(struct trial *trial)
{
    static const int64_t limits[] = {4, 4, 20, 70, 300, MAX_EXTENT};

    trial->rank = (int)random_between(&trial->seed, 0, MAX_RANK);
    do {
        trial->count = 1;
        for (int k = 0; k < trial->rank; k++) {
            const int64_t limit = limits[random_next(&trial->seed) % COUNT_OF(limits)];
            trial->sizes[k] = random_between(&trial->seed, 1, limit);
            trial->count *= trial->sizes[k];
        }
    } while (trial->count > 20000);
}

/* Any order, with gaps, reversals, odd pitches and, for a source, broadcasts. */
static struct side choose_side(struct trial *trial, restride_type type, bool is_source)
{
    const int64_t size = (int64_t)types[type].size;
    struct side side = {.type = type, .span = size, .odd_pitch = size > 1 && one_in(trial, 8)};
    const bool permuted = one_in(trial, 2);
    int order[MAX_RANK] = {0};
    int64_t stride = one_in(trial, 10) ? 2 * size : size;

    for (int k = 0; k < trial->rank; k++) {
        const int64_t other = permuted ? random_between(&trial->seed, 0, k) : k;
        order[k] = order[other];
        order[other] = trial->rank - 1 - k;
    }
    for (int k = 0; k < trial->rank; k++) {
        const int dim = order[k];
        const int64_t reach = (trial->sizes[dim] - 1) * stride;
        if (is_source && one_in(trial, 12))
            continue;
        side.strides[dim] = one_in(trial, 7) ? -stride : stride;
        side.start += side.strides[dim] < 0 ? reach : 0;
        side.span += reach;
        stride *= trial->sizes[dim];
        stride += side.odd_pitch ? 1 : one_in(trial, 5) ? 3 * size : 0;
    }
    return side;
}

static void choose_transform(struct trial *trial, restride_transform *transform)
{
    trial->scaled = !one_in(trial, 4);
    trial->relu = trial->scaled && one_in(trial, 4);
    trial->dim = trial->scaled && trial->rank && !one_in(trial, 5)
                     ? (int)random_between(&trial->seed, 0, trial->rank - 1)
                     : -1;

    const int64_t count = trial->dim < 0 ? 1 : trial->sizes[trial->dim];
    for (int64_t k = 0; k < count; k++) {
        trial->scales[k] = 0.3 + (double)random_between(&trial->seed, 0, 99) / 100;
        trial->biases[k] = (double)random_between(&trial->seed, -9, 9) + 0.25;
    }
    if (trial->dim >= 0)
        assert_ok(restride_transform_set_scales(transform, trial->dim, count, trial->scales,
                                                trial->biases));
    else
        assert_ok(restride_transform_set_scale(transform, trial->scaled ? trial->scales[0] : 1,
                                               trial->scaled ? trial->biases[0] : 0));
    assert_ok(restride_transform_set_function(transform,
                                              trial->relu ? RESTRIDE_RELU : RESTRIDE_IDENTITY));
}

static restride_tensor describe(const struct trial *trial, const struct side *side)
{
    const int64_t size = (int64_t)types[side->type].size, unit = side->odd_pitch ? 1 : size;
    restride_tensor tensor = make_tensor(side->bytes, (size_t)unit, side->start / unit, trial->rank,
                                         trial->sizes, side->strides);

    for (int k = 0; k < trial->rank; k++)
        tensor.strides[k] /= unit;
    if (side->odd_pitch) {
        tensor.sizes[tensor.rank] = size;
        tensor.strides[tensor.rank++] = 1;
    }
    return tensor;
}

static int64_t byte_offset(const struct side *side, const int64_t *index)
{
    int64_t offset = side->start;
    for (int k = 0; k < MAX_RANK; k++)
        offset += index[k] * side->strides[k];
    return offset;
}

/* False after the last one. */
static bool next_index(const struct trial *trial, int64_t *index)
{
    int k = trial->rank - 1;
    for (; k >= 0 && ++index[k] == trial->sizes[k]; k--)
        index[k] = 0;
    return k >= 0;
}

static void convert_naively(const struct trial *trial, unsigned char *out)
{
    const restride_type to = trial->dst.type, from = trial->src.type;
    int64_t index[MAX_RANK] = {0};

    do {
        const uint64_t bits =
            get_element(trial->src.bytes + byte_offset(&trial->src, index), from, 0);
        const int64_t entry = trial->dim < 0 ? 0 : index[trial->dim];
        const struct expectation expected =
            trial->scaled ? expect_scaled(to, from, bits, trial->scales[entry],
                                          trial->biases[entry], trial->relu)
                          : expect_cast(to, from, bits);
        set_element(out + byte_offset(&trial->dst, index), to, 0, expected.bits);
    } while (next_index(trial, index));
}

static void print_trial(const struct trial *trial)
{
    print_error("%s to %s, scales on dimension %d\n", types[trial->src.type].name,
                types[trial->dst.type].name, trial->dim);
    for (int k = 0; k < trial->rank; k++)
        print_error("  size %" PRId64 ", byte strides %" PRId64 " to %" PRId64 "\n",
                    trial->sizes[k], trial->src.strides[k], trial->dst.strides[k]);
}

enum sharing { APART, IN_PLACE, OVERLAPPING };
enum route { DIRECT, PLANNED, IN_PARTS };

static void *refuse_allocation(void *context, size_t bytes, size_t alignment)
{
    (void)context, (void)bytes, (void)alignment;
    return NULL;
}

static restride_status run(const struct trial *trial, restride_transform *transform,
                           enum route route, const restride_options *options)
{
    const restride_tensor dst = describe(trial, &trial->dst), src = describe(trial, &trial->src);
    restride_status status = RESTRIDE_OK;
    restride_plan *plan = NULL;

    if (route == DIRECT)
        return restride_convert(&dst, trial->dst.type, &src, trial->src.type, transform, options);
    assert_ok(restride_plan_convert(&plan, &dst, trial->dst.type, &src, trial->src.type, transform,
                                    options));
    assert_ok(restride_transform_set_scale(transform, 0, 0)); /* the plan has its own */
    if (route == PLANNED)
        status = restride_plan_run(plan, dst.data, src.data);
    for (int part = 4; route == IN_PARTS && status == RESTRIDE_OK && part >= 0; part--)
        status = restride_plan_run_part(plan, dst.data, src.data, part, 5);
    restride_plan_destroy(plan);
    return status;
}

static void fill_source(struct trial *trial)
{
    int64_t index[MAX_RANK] = {0};

    do
        fill_with_numbers(&trial->seed, trial->src.bytes + byte_offset(&trial->src, index),
                          trial->src.type, 1);
    while (next_index(trial, index));
}

static void check_trial(restride_transform *transform, uint64_t seed, enum sharing sharing)
{
    static struct trial storage;
    struct trial *const trial = &storage;
    restride_options options = {.max_isa = tested_isa};
    restride_type to, from;

    trial->seed = seed;
    do {
        to = (restride_type)random_between(&trial->seed, 0, RESTRIDE_F64);
        from = (restride_type)random_between(&trial->seed, 0, RESTRIDE_F64);
    } while ((sharing == IN_PLACE && types[to].size != types[from].size) ||
             (to == RESTRIDE_F16 && cpu_misrounds_f16()));
    choose_shape(trial);
    choose_transform(trial, transform);
    trial->dst = choose_side(trial, to, false);
    trial->src = sharing == IN_PLACE ? trial->dst : choose_side(trial, from, true);
    trial->src.type = from;
    options.tuning = one_in(trial, 2) ? &tiny_tuning : NULL;
    options.allocator.allocate = sharing == OVERLAPPING ? NULL : refuse_allocation;

    /* `target` holds the destination, and the source too unless they are apart. */
    const int64_t shift = sharing == OVERLAPPING ? random_between(&trial->seed, 0, 9) : 0;
    const size_t size =
        (size_t)(trial->dst.span + (sharing == OVERLAPPING ? shift + trial->src.span : 0));
    struct guarded target = guarded_map(size, one_in(trial, 2));
    struct guarded source = guarded_map((size_t)trial->src.span, one_in(trial, 2));
    trial->dst.bytes = target.bytes + shift;
    trial->src.bytes = sharing == APART ? source.bytes : target.bytes;
    random_fill(&trial->seed, target.bytes, size);
    fill_source(trial);

    unsigned char *const expected = test_malloc(size);
    memcpy(expected, target.bytes, size);
    convert_naively(trial, expected + shift);

    const enum route route =
        (enum route)random_between(&trial->seed, 0, sharing == OVERLAPPING ? PLANNED : IN_PARTS);
    const restride_status status = run(trial, transform, route, &options);
    if (status != RESTRIDE_OK || memcmp(target.bytes, expected, size) != 0) {
        print_trial(trial);
        fail_msg("route %d, %s tuning: %s", route, options.tuning ? "tiny" : "real",
                 status ? restride_last_error() : "wrong bytes");
    }
    test_free(expected);
    guarded_unmap(&target);
    guarded_unmap(&source);
}

static void check_trials(restride_transform *transform, enum sharing sharing, int count)
{
    uint64_t seeds = test_seed(sharing);

    for (count = scaled_cases(count); count > 0; count--)
        check_trial(transform, random_next(&seeds), sharing);
}

static void random_layouts(void **state)
{
    check_trials(*state, APART, 300);
}

static void in_place_needs_no_temporary(void **state)
{
    check_trials(*state, IN_PLACE, 80);
}

static void overlap_reads_the_source_first(void **state)
{
    check_trials(*state, OVERLAPPING, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRANSFORM_TEST(random_layouts),
        TRANSFORM_TEST(in_place_needs_no_temporary),
        TRANSFORM_TEST(overlap_reads_the_source_first),
    };
    return run_for_each_isa(tests, COUNT_OF(tests)) != 0;
}
