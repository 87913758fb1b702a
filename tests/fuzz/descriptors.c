/* Descriptors with extreme sizes, strides and offsets, through a chain of views, the classifier and
 * the planner. Views are compared with index arithmetic in 128 bits, and those that lie in a small
 * buffer are copied, and compared with a naive loop. */
#include <stdbool.h>
#include <string.h>

#include "src/base/options.h"
#include "tests/fuzz/input.h"
#include "tests/support/tunings.h"

enum { MEMORY = 1 << 14, MOST_COPIED = 1 << 12, MAX_RANK = RESTRIDE_MAX_RANK };
__extension__ typedef __int128 wide;

/* A tensor's `data` is the middle of it, so offsets and strides may have either sign. */
static unsigned char memory[MEMORY], original[MEMORY];

/* ---- Reading the input ---- */

/* Mostly small; else near a power of two of either sign, or at a limit. */
static int64_t next_number(void)
{
    const int kind = next_byte();

    if (kind < 160)
        return kind % 10;
    if (kind < 224)
        return next_byte() - 128;
    if (kind >= 252)
        return kind & 1 ? INT64_MAX - kind % 4 / 2 : INT64_MIN + kind % 4 / 2;
    const uint64_t near = (UINT64_C(1) << next_byte() % 64) + (uint64_t)(kind % 3 - 1);
    return (int64_t)(kind < 240 ? near : -near);
}

/* Mostly low; -1 and 65 are invalid. */
static int next_rank(void)
{
    const int byte = next_byte();
    return byte < 189 ? byte % 7 : byte - 190;
}

static void next_numbers(int64_t *numbers, int count)
{
    for (int k = 0; k < count && k < MAX_RANK; k++)
        numbers[k] = next_number();
}

static void next_ints(int *ints, int count)
{
    for (int k = 0; k < count && k < MAX_RANK; k++)
        ints[k] = (int)next_number();
}

/* Some dimensions chain, so that views and merges exist. */
static void next_placement(restride_tensor *tensor)
{
    uint64_t chained = 1;

    tensor->data = memory + MEMORY / 2;
    tensor->offset = next_number();
    for (int k = tensor->rank - 1; k >= 0 && k < MAX_RANK; k--) {
        tensor->strides[k] = next_byte() & 1 ? next_number() : (int64_t)chained;
        chained = (uint64_t)tensor->strides[k] * (uint64_t)tensor->sizes[k];
    }
}

/* ---- The oracle, for tensors that the library has accepted ---- */

static int64_t count_of(const restride_tensor *tensor)
{
    uint64_t count = 1;

    for (int k = 0; k < tensor->rank; k++)
        count *= (uint64_t)tensor->sizes[k];
    return (int64_t)count;
}

/* In bytes from the start of `memory`. */
static wide place_of(const restride_tensor *tensor, int64_t flat)
{
    wide offset = tensor->offset;

    for (int k = tensor->rank - 1; k >= 0; k--) {
        offset += (wide)(flat % tensor->sizes[k]) * tensor->strides[k];
        flat /= tensor->sizes[k];
    }
    return (wide)(uintptr_t)tensor->data - (uintptr_t)memory + offset * (wide)tensor->elem_size;
}

static bool is_small_and_in_memory(const restride_tensor *tensor)
{
    const int64_t count = count_of(tensor);

    if (count > 0 && (wide)count * (wide)tensor->elem_size > MOST_COPIED)
        return false;
    for (int64_t flat = 0; flat < count; flat++) {
        const wide place = place_of(tensor, flat);
        if (place < 0 || place + (wide)tensor->elem_size > MEMORY)
            return false;
    }
    return true;
}

static void require_same_places(const restride_tensor *view, const restride_tensor *src)
{
    const int64_t count = count_of(src);

    REQUIRE(count_of(view) == count);
    for (int64_t flat = count - 1; flat > 0; flat = flat / 3 * 2)
        REQUIRE(place_of(view, flat) == place_of(src, flat));
    REQUIRE(count == 0 || place_of(view, 0) == place_of(src, 0));
}

/* The first step of each dimension fixes its stride, so a view can only be this one. */
static bool some_view_exists(const restride_tensor *src, const restride_tensor *shape)
{
    const int64_t count = count_of(src);

    for (int64_t flat = 0; flat < count; flat++) {
        wide place = place_of(src, 0);
        int64_t step = 1;
        for (int k = shape->rank - 1; k >= 0; step *= shape->sizes[k--])
            if (shape->sizes[k] > 1)
                place += flat / step % shape->sizes[k] * (place_of(src, step) - place_of(src, 0));
        if (place != place_of(src, flat))
            return false;
    }
    return true;
}

/* ---- The calls ---- */

static bool is_valid(const restride_tensor *tensor)
{
    restride_tensor view;
    return restride_broadcast(&view, tensor, tensor->rank, tensor->sizes) == RESTRIDE_OK;
}

static restride_status try_reshape(restride_tensor *out, const restride_tensor *src, int rank,
                                   const int64_t *sizes)
{
    const restride_status status =
        restride_reshape(out, src, rank, sizes, RESTRIDE_COPY_NEVER, NULL);
    restride_tensor copy;

    if (status == RESTRIDE_ERR_NEEDS_COPY && is_small_and_in_memory(src)) {
        REQUIRE(!restride_reshape(&copy, src, rank, sizes, RESTRIDE_COPY_IF_NEEDED, NULL));
        REQUIRE(!some_view_exists(src, &copy));
        for (int64_t flat = 0; flat < count_of(src); flat++)
            REQUIRE(memcmp((char *)copy.data + (size_t)flat * src->elem_size,
                           memory + place_of(src, flat), src->elem_size) == 0);
        restride_release(&copy);
    }
    return status;
}

static void apply_view(restride_tensor *tensor)
{
    enum { RESHAPE, COLLAPSE, EXPAND, SLICE, FLIP, PERMUTE, BROADCAST, OPERATIONS };
    const int operation = next_byte() % OPERATIONS, rank = next_rank();
    int64_t numbers[MAX_RANK];
    int ints[MAX_RANK];
    restride_tensor out;
    restride_status status;

    out.rank = -1;
    switch (operation) {
    case RESHAPE:
        next_numbers(numbers, rank);
        status = try_reshape(&out, tensor, rank, numbers);
        break;
    case COLLAPSE:
        next_ints(ints, rank);
        status = restride_collapse(&out, tensor, rank, ints, RESTRIDE_COPY_NEVER, NULL);
        break;
    case EXPAND:
        next_ints(ints, tensor->rank);
        next_numbers(numbers, rank);
        status = restride_expand(&out, tensor, ints, rank, numbers);
        REQUIRE(status != RESTRIDE_ERR_NEEDS_COPY);
        break;
    case SLICE:
        next_numbers(numbers, 3);
        status = restride_slice(&out, tensor, rank, numbers[0], numbers[1], numbers[2]);
        break;
    case FLIP:
        status = restride_flip(&out, tensor, rank);
        break;
    case PERMUTE:
        next_ints(ints, tensor->rank);
        status = restride_permute(&out, tensor, ints);
        break;
    default:
        next_numbers(numbers, rank);
        status = restride_broadcast(&out, tensor, rank, numbers);
    }

    if (status != RESTRIDE_OK) {
        REQUIRE(out.rank == -1 && *restride_last_error());
        return;
    }
    REQUIRE(is_valid(&out));
    if (operation <= EXPAND)
        require_same_places(&out, tensor);
    *tensor = out;
}

/* Both sides are in one buffer, so they often overlap. */
static void copy_for_real(const restride_tensor *dst, const restride_tensor *src,
                          const restride_plan *plan, const restride_options *options)
{
    static unsigned char expected[MEMORY];
    const int parts = next_byte() % 5;
    restride_status status = RESTRIDE_ERR_OVERLAP;

    memcpy(expected, original, MEMORY);
    for (int64_t flat = 0; flat < count_of(src); flat++)
        memcpy(expected + place_of(dst, flat), original + place_of(src, flat), src->elem_size);

    for (int part = parts - 1; part >= 0; part--)
        status = restride_plan_run_part(plan, dst->data, src->data, part, parts);
    if (status == RESTRIDE_ERR_OVERLAP)
        status = parts ? restride_plan_run(plan, dst->data, src->data)
                       : restride_copy(dst, src, options);
    REQUIRE(status == RESTRIDE_OK);
    REQUIRE(memcmp(memory, expected, MEMORY) == 0);
    memcpy(memory, original, MEMORY);
}

static void plan_and_copy(const restride_tensor *src)
{
    const int settings = next_byte();
    const restride_options options = {.max_threads = 1,
                                      .max_isa = (enum rsd_isa)(settings / 2 % RSD_ISA_COUNT),
                                      .tuning = settings & 1 ? &tiny_tuning : NULL};
    restride_tensor dst = *src;
    restride_class class = RESTRIDE_GENERAL;
    restride_plan *plan;

    next_placement(&dst);
    const restride_status classified = restride_classify(&class, &dst, src);
    const restride_status planned = restride_plan_copy(&plan, &dst, src, &options);
    if (planned != RESTRIDE_OK) {
        REQUIRE(planned == RESTRIDE_ERR_OVERLAP || !is_valid(&dst) || !is_valid(src));
        return;
    }
    REQUIRE(classified == RESTRIDE_OK && class == restride_plan_class(plan));
    REQUIRE(restride_plan_parts(plan) >= 1);
    if (is_small_and_in_memory(&dst) && is_small_and_in_memory(src))
        copy_for_real(&dst, src, plan, &options);
    restride_plan_destroy(plan);
}

__attribute__((constructor)) static void fill_memory(void)
{
    for (uint32_t i = 0; i < MEMORY; i++)
        memory[i] = original[i] = (unsigned char)((i * i * 2654435761U + i * 40503U) >> 13);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    restride_tensor tensor = {0};

    start_input(data, size);
    tensor.elem_size = (size_t)next_number();
    tensor.rank = next_rank();
    next_numbers(tensor.sizes, tensor.rank);
    next_placement(&tensor);

    for (int views = next_byte() % 5; views > 0; views--)
        apply_view(&tensor);
    plan_and_copy(&tensor);
    return 0;
}
