/* Any assembling call between small layouts, valid or nearly so. One that succeeds must agree with
 * the naive loop, and one that fails must write nothing. Each buffer fits exactly. */
#include <string.h>

#include "bench/assembly.h"
#include "src/base/options.h"
#include "tests/fuzz/input.h"
#include "tests/support/tunings.h"

enum { RANK = 3, PARTS = 5, LONGEST = 256, MOST_ELEMENTS = 2048, LARGEST_SPAN = 1 << 16 };

static struct assembly call, expected;
static int64_t indices[2 * LONGEST];

/* Mostly from `least` to `most`; else just outside, or at an end of the type. */
static int64_t next_number(int64_t least, int64_t most)
{
    const int64_t odd[] = {least - 1, most + 1, INT64_MIN, INT64_MAX};
    const int byte = next_byte();

    return byte >= 252 ? odd[byte - 252] : most < least ? least : least + byte % (most - least + 1);
}

static int next_dim(int rank)
{
    const int64_t dim = next_number(0, rank - 1);
    return dim < -1 ? INT32_MIN : dim > rank ? INT32_MAX : (int)dim;
}

/* Mostly the right size, and else one that is off by one. */
static int64_t next_size(int64_t right)
{
    const int byte = next_byte();
    return right + (byte == 255) - (byte == 254);
}

static void spell_list(restride_tensor *parts, int *count, int dim)
{
    int64_t left = parts->sizes[dim];

    *count = 1 + next_byte() % PARTS;
    for (int i = *count - 1; i >= 0; left -= parts[i--].sizes[dim]) {
        parts[i] = parts[0];
        parts[i].sizes[dim] = next_size(i == 0     ? left
                                        : left > 0 ? (1 + next_byte()) % (left + 1)
                                                   : 0);
    }
}

static void spell_tiles(restride_tensor *packed)
{
    call.tiled_count = next_byte() % (RANK + 1);
    for (int i = 0; i < call.tiled_count; i++) {
        const int dim = call.tiled[i] = next_dim(RANK);
        const int64_t tile = packed->sizes[packed->rank++] = (1 + next_byte()) % 10;
        if (dim >= 0 && dim < RANK && tile > 0)
            packed->sizes[dim] = next_size((packed->sizes[dim] + tile - 1) / tile);
    }
}

static void spell_call(void)
{
    static const size_t elem_sizes[] = {1, 2, 4, 8, 3, 1, 1, 20};
    static const unsigned char value[20] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    const enum operation operation = (enum operation)(next_byte() % OPERATIONS);
    const bool scatters = operation == SPLIT || operation == PUT || operation == UNPACK;
    restride_tensor *const whole = scatters ? call.srcs : call.dsts, *const other = scatters
                                                                                        ? call.dsts
                                                                                        : call.srcs;

    call.operation = operation;
    call.dst_count = 1;
    call.src_count = operation != FILL;
    call.value = next_byte() % 4 ? value : NULL;
    call.indices = indices;
    call.dim = next_dim(RANK);
    *whole = (restride_tensor){.elem_size = elem_sizes[next_byte() % 8], .rank = RANK};
    for (int64_t k = RANK - 1, room = MOST_ELEMENTS; k >= 0; k--) {
        whole->sizes[k] = (1 + next_byte()) % (room + 1);
        room /= whole->sizes[k] > 0 ? whole->sizes[k] : 1;
    }
    *other = *whole;

    const int dim = call.dim >= 0 && call.dim < RANK ? call.dim : 0;
    call.mode = (restride_pad_mode)(next_byte() % 6);
    for (int k = 0; k < RANK && operation == PAD; k++) {
        call.before[k] = next_number(-12, 12);
        whole->sizes[k] += (2 + next_byte()) % 16 - 2;
    }
    if (operation == CONCAT || operation == SPLIT)
        spell_list(other, scatters ? &call.dst_count : &call.src_count, dim);
    if (operation == TAKE || operation == PUT)
        whole->sizes[dim] = next_byte() % (whole->sizes[dim] + 6);
    for (int64_t k = 0; k < whole->sizes[dim] && (operation == TAKE || operation == PUT); k++)
        indices[k] = next_number(-other->sizes[dim], other->sizes[dim] - 1);
    if (operation == PACK || operation == UNPACK)
        spell_tiles(whole);
}

/* Gives the tensor any order, gaps, overlaps and reversals, and a buffer. Returns its size. */
static size_t place(restride_tensor *tensor, int fill)
{
    const int order = next_byte(), rank = tensor->rank;
    int64_t span = 1;

    for (int k = 0; k < rank; k++) {
        const int dim = (order / 2 + (order % 2 ? k : rank - 1 - k)) % rank, choice = next_byte();
        const int64_t stride =
            choice >= 240 || span > LARGEST_SPAN ? choice % 2 : span + choice % 8 / 3;
        const int64_t reach = tensor->sizes[dim] > 1 ? (tensor->sizes[dim] - 1) * stride : 0;
        tensor->strides[dim] = choice & 8 ? -stride : stride;
        tensor->offset += choice & 8 ? reach : 0;
        span += reach;
    }

    const size_t size = (size_t)span * tensor->elem_size;
    unsigned char *const bytes = tensor->data = malloc(size);
    REQUIRE(bytes);
    for (size_t at = 0; at < size; at++)
        bytes[at] = (unsigned char)(at * 7 + at / 251 + (size_t)fill * 31);
    return size;
}

static restride_status run_by_plan(const restride_options *options)
{
    restride_plan *plan = NULL;
    restride_status status = plan_assembly(&plan, &call, options);

    if (status == RESTRIDE_ERR_UNSUPPORTED)
        return call_assembly(&call, options);
    if (status == RESTRIDE_OK)
        status = restride_plan_run(plan, call.dsts->data, call.srcs->data);
    restride_plan_destroy(plan);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t dst_sizes[PARTS] = {0};

    start_input(data, size);
    const int settings = next_byte();
    const restride_options options = {.max_threads = 1,
                                      .max_isa = (enum rsd_isa)(settings / 4 % RSD_ISA_COUNT),
                                      .tuning = settings & 1 ? &tiny_tuning : NULL};
    spell_call();
    for (int i = 0; i < call.src_count; i++)
        place(&call.srcs[i], i);
    for (int i = 0; i < call.dst_count; i++)
        dst_sizes[i] = place(&call.dsts[i], PARTS);
    expected = call;
    for (int i = 0; i < call.dst_count; i++) {
        REQUIRE(expected.dsts[i].data = malloc(dst_sizes[i]));
        memcpy(expected.dsts[i].data, call.dsts[i].data, dst_sizes[i]);
    }

    if ((settings & 2 ? run_by_plan(&options) : call_assembly(&call, &options)) == RESTRIDE_OK)
        naive_assembly(&expected);
    for (int i = 0; i < call.dst_count; i++) {
        REQUIRE(memcmp(call.dsts[i].data, expected.dsts[i].data, dst_sizes[i]) == 0);
        free(call.dsts[i].data);
        free(expected.dsts[i].data);
    }
    for (int i = 0; i < call.src_count; i++)
        free(call.srcs[i].data);
    return 0;
}
