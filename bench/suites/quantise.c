/* The small types and quantisation, each on 64 MiB of its wider side. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/job.h"
#include "bench/suites/suite.h"

enum { WIDER_BYTES = 64 << 20, COLUMNS = 4096, SCALE_PERIOD = 7 };

enum operation { CAST, DEQUANTISE, QUANTISE, TRANSPOSE, SWAP };

/* Those that the rows have. `digits` are significant bits. */
static const struct {
    int bits, digits;
    bool is_float;
} types[] = {
    [RESTRIDE_U8] = {8, 8, false},     [RESTRIDE_I8] = {8, 7, false},
    [RESTRIDE_I16] = {16, 15, false},  [RESTRIDE_BF16] = {16, 8, true},
    [RESTRIDE_F32] = {32, 24, true},   [RESTRIDE_F8_E4M3FN] = {8, 4, true},
    [RESTRIDE_F8_E5M2] = {8, 3, true}, [RESTRIDE_F8_E8M0] = {8, 1, true},
    [RESTRIDE_U4] = {4, 4, false},     [RESTRIDE_I4] = {4, 3, false},
    [RESTRIDE_F4_E2M1] = {4, 2, true},
};

static const struct item {
    const char *name, *group;
    enum operation operation;
    restride_type to, from, scale_type;
    int64_t blocks[2];
} items[] = {
    {"e4m3_bf16", "fp8", CAST, RESTRIDE_BF16, RESTRIDE_F8_E4M3FN, RESTRIDE_F32, {0}},
    {"e4m3_f32", "fp8", CAST, RESTRIDE_F32, RESTRIDE_F8_E4M3FN, RESTRIDE_F32, {0}},
    {"e5m2_bf16", "fp8", CAST, RESTRIDE_BF16, RESTRIDE_F8_E5M2, RESTRIDE_F32, {0}},
    {"e4m3_bf16_blocks",
     "fp8",
     DEQUANTISE,
     RESTRIDE_BF16,
     RESTRIDE_F8_E4M3FN,
     RESTRIDE_F32,
     {128, 128}},
    {"e4m3_f32_blocks",
     "fp8",
     DEQUANTISE,
     RESTRIDE_F32,
     RESTRIDE_F8_E4M3FN,
     RESTRIDE_F32,
     {128, 128}},
    {"i4_bf16", "groups", DEQUANTISE, RESTRIDE_BF16, RESTRIDE_I4, RESTRIDE_BF16, {1, 32}},
    {"e2m1_bf16", "groups", DEQUANTISE, RESTRIDE_BF16, RESTRIDE_F4_E2M1, RESTRIDE_F8_E8M0, {1, 32}},
    {"f32_i8", "groups", QUANTISE, RESTRIDE_I8, RESTRIDE_F32, RESTRIDE_F32, {1, 32}},
    {"f32_i4", "groups", QUANTISE, RESTRIDE_I4, RESTRIDE_F32, RESTRIDE_F32, {1, 32}},
    {"f32_i4_outer", "groups", QUANTISE, RESTRIDE_I4, RESTRIDE_F32, RESTRIDE_F32, {32, 1}},
    {"transpose_u4", "own", TRANSPOSE, RESTRIDE_U4, RESTRIDE_U4, RESTRIDE_F32, {0}},
    {"swapped_i16_f32", "own", SWAP, RESTRIDE_F32, RESTRIDE_I16, RESTRIDE_F32, {0}},
};

struct task {
    struct item item;
    restride_tensor dst, src, scales;
    restride_transform *transform;
    const restride_options *options;
};

static int64_t rows_of(const struct item *item)
{
    const int to = types[item->to].bits, from = types[item->from].bits;

    return WIDER_BYTES * INT64_C(8) / (to > from ? to : from) / COLUMNS;
}

static size_t bytes_of(restride_type type, int64_t count)
{
    return (size_t)(count * types[type].bits / 8);
}

static restride_tensor matrix(void *data, restride_type type, int64_t rows, int64_t columns)
{
    restride_tensor tensor;

    require(restride_wrap(&tensor, data,
                          types[type].bits == 4 ? RESTRIDE_HALF_BYTE : bytes_of(type, 1), 2,
                          (int64_t[]){rows, columns}));
    return tensor;
}

/* Each row is listed as the plain copy that is its limit. */
static void list_rows(struct workloads *out)
{
    for (size_t i = 0; i < COUNT_OF(items); i++)
        workloads_add(out, "%s\t%s\t1\t%d\t1", items[i].name, items[i].group, WIDER_BYTES);
}

/* ---- The expected result. Its values are chosen so that only a quantiser has to round. ---- */

/* Of a float with a sign, and with at most 8 bits. */
static float small_float(unsigned code, restride_type type)
{
    const int bits = types[type].bits, fraction_bits = types[type].digits - 1;
    const int field = (int)(code & ((1U << (bits - 1)) - 1)) >> fraction_bits;
    const unsigned digits = (code & ((1U << fraction_bits) - 1)) | (field ? 1U : 0)
                                                                       << fraction_bits;
    const int bias = (1 << (bits - fraction_bits - 2)) - 1;

    return ldexpf((float)digits, (field ? field : 1) - bias - fraction_bits) *
           (code >> (bits - 1) ? -1.0F : 1);
}

static void put_bits(unsigned char *bytes, restride_type type, int64_t at, uint32_t bits)
{
    if (types[type].bits == 4)
        bytes[at / 2] =
            (unsigned char)((bytes[at / 2] & 0xf0 >> at % 2 * 4) | (bits & 15) << at % 2 * 4);
    else if (types[type].bits == 8)
        bytes[at] = (unsigned char)bits;
    else if (types[type].bits == 16)
        memcpy(bytes + 2 * at, &(uint16_t){(uint16_t)bits}, 2);
    else
        memcpy(bytes + 4 * at, &bits, 4);
}

static void put_value(unsigned char *bytes, restride_type type, int64_t at, float value)
{
    const float limit = ldexpf(1, types[type].digits);
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    if (!types[type].is_float)
        bits = (uint32_t)(int32_t)fminf(fmaxf(rintf(value), -limit), limit - 1);
    put_bits(bytes, type, at,
             type == RESTRIDE_BF16      ? bits >> 16
             : type == RESTRIDE_F8_E8M0 ? bits >> 23
                                        : bits);
}

/* Writes a random element of the source, and returns its value. */
static float put_random(const struct task *task, int64_t at, uint32_t random)
{
    const restride_type type = task->item.from;
    const int bits = types[type].bits;
    uint32_t code = random >> (32 - bits);

    if (type == RESTRIDE_F32) {
        const float value = (float)(int32_t)random * 0x1p-29F;
        put_value(task->src.data, type, at, value);
        return value;
    }
    if (types[type].is_float && bits == 8 && (code & 0x7f) >= 0x7c) /* neither NaN nor infinity */
        code -= 4;
    put_bits(task->src.data, type, at, task->item.operation == SWAP ? code << 8 | code >> 8 : code);
    if (types[type].is_float)
        return small_float(code, type);
    return type == RESTRIDE_U4 ? (float)code : (float)((int32_t)random >> (32 - bits));
}

static float scale_of(int64_t block)
{
    return ldexpf(1, -(int)(block % SCALE_PERIOD));
}

static void prepare(struct task *task, unsigned char *expected)
{
    const struct item *const item = &task->item;
    const int64_t rows = rows_of(item), *const blocks = item->blocks;
    uint64_t state = 1;

    if (blocks[0]) {
        const int64_t count = rows * COLUMNS / (blocks[0] * blocks[1]);
        task->scales = matrix(buffer_get(BUFFER_TEMPORARY, bytes_of(item->scale_type, count)),
                              item->scale_type, rows / blocks[0], COLUMNS / blocks[1]);
        for (int64_t k = 0; k < count; k++)
            put_value(task->scales.data, item->scale_type, k, scale_of(k));
    }
    for (int64_t at = 0; at < rows * COLUMNS; at++) {
        const int64_t row = at / COLUMNS, column = at % COLUMNS;
        const float scale =
            blocks[0] ? scale_of(row / blocks[0] * task->scales.sizes[1] + column / blocks[1])
            : item->operation == SWAP ? 0x1p-15F
                                      : 1;
        state = state * 6364136223846793005 + 1442695040888963407;

        const float value = put_random(
            task, item->operation == TRANSPOSE ? column * rows + row : at, (uint32_t)(state >> 32));
        put_value(expected, item->to, at,
                  item->operation == QUANTISE ? value / scale : value * scale);
    }
}

/* ---- The contenders ---- */

static void run(void *context)
{
    const struct task *const task = context;
    const struct item *const item = &task->item;

    if (item->operation == TRANSPOSE)
        require(restride_copy(&task->dst, &task->src, task->options));
    else if (!item->blocks[0])
        require(restride_convert(&task->dst, item->to, &task->src, item->from, task->transform,
                                 task->options));
    else
        require((item->operation == QUANTISE ? restride_quantize : restride_dequantize)(
            &task->dst, item->to, &task->src, item->from, &task->scales, item->scale_type, NULL,
            item->blocks, task->options));
}

static void destroy(void *task)
{
    restride_transform_destroy(((struct task *)task)->transform);
    free(task);
}

static struct contender contender_for(struct task task, enum role role)
{
    if (task.item.operation == SWAP) {
        require(restride_transform_create(&task.transform));
        require(restride_transform_set_scale(task.transform, 0x1p-15, 0));
        require(restride_transform_set_flags(task.transform,
                                             role == ROLE_OURS ? RESTRIDE_SWAP_SRC : 0));
    }
    if (task.item.operation == TRANSPOSE) {
        task.src.strides[0] = 1;
        task.src.strides[1] = task.src.sizes[0];
    }
    return (struct contender){.name = role == ROLE_OURS ? "restride" : "our_simpler_call",
                              .role = role,
                              .bytes = WIDER_BYTES,
                              .run = run,
                              .destroy = destroy,
                              .context = duplicate(&task, sizeof task)};
}

static void enter(struct contest *contest)
{
    struct task task = {.options = contest->options};
    struct job job;

    for (size_t i = 0; i < COUNT_OF(items); i++)
        if (strcmp(items[i].name, contest->row->name) == 0)
            task.item = items[i];

    const int64_t rows = rows_of(&task.item);
    job_bind(&job, contest, contest->row);
    task.dst = matrix(job.dst.data, task.item.to, rows, COLUMNS);
    task.src = matrix(buffer_get(BUFFER_VALUES, WIDER_BYTES), task.item.from, rows, COLUMNS);
    prepare(&task, job.expected);
    job_enter(contest, &job, contender_for(task, ROLE_OURS));

    if (task.item.operation == TRANSPOSE) {
        task.dst = matrix(task.dst.data, RESTRIDE_U8, rows / 2, COLUMNS);
        task.src = matrix(task.src.data, RESTRIDE_U8, rows / 2, COLUMNS);
    }
    if (task.item.operation == TRANSPOSE || task.item.operation == SWAP)
        contest_enter(contest, contender_for(task, ROLE_BASELINE));
    else
        job_enter_limit(contest, &job, NULL);
}

const struct suite quantise_suite = {
    .name = "quantise",
    .title = "Small types and quantisation, against the limit or else our own simpler call",
    .baseline = "limit",
    .ratio = "fraction",
    .list_rows = list_rows,
    .enter = enter,
};
