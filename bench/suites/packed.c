/* Bit fields, block formats as they are stored, a table and the range of blocks, each on 64 MiB of
 * its wider side. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <restride/operation.h>

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/job.h"
#include "bench/suites/suite.h"

enum { WIDER_BYTES = 64 << 20, RANGE_BLOCK = 32 };

/* ---- The rows ---- */

/* A block of 4-bit elements. Its factors come before it if its halves are apart, as in GGUF. */
struct format {
    restride_type type, scale_type;
    int length;
    bool are_apart, has_zero_point, has_bias, has_table;
};

static const struct format q4_0 = {RESTRIDE_U4, RESTRIDE_F16, 32, true, .has_zero_point = true};
static const struct format q4_1 = {RESTRIDE_U4, RESTRIDE_F16, 32, true, .has_bias = true};
static const struct format mxfp4 = {RESTRIDE_F4_E2M1, RESTRIDE_F8_E8M0, 32, .are_apart = true};
static const struct format nvfp4 = {RESTRIDE_F4_E2M1, RESTRIDE_F8_E4M3FN, .length = 16};
static const struct format nf4 = {RESTRIDE_U8, RESTRIDE_F32, 64, .has_table = true};

static const struct item {
    const char *name, *group;
    enum { UNPACK, PACK, DEQUANTISE, LOOK_UP, RANGE } operation;
    restride_type wide, holder;
    int bits;
    const struct format *format;
} items[] = {
    {"u10_u16", "fields", UNPACK, RESTRIDE_U16, RESTRIDE_U16, .bits = 10},
    {"u12_u16", "fields", UNPACK, RESTRIDE_U16, RESTRIDE_U16, .bits = 12},
    {"i24_f32", "fields", UNPACK, RESTRIDE_F32, RESTRIDE_I32, .bits = 24},
    {"u1_bool", "fields", UNPACK, RESTRIDE_BOOL, RESTRIDE_U8, .bits = 1},
    {"u16_u10", "fields", PACK, RESTRIDE_U16, RESTRIDE_U16, .bits = 10},
    {"u16_u12", "fields", PACK, RESTRIDE_U16, RESTRIDE_U16, .bits = 12},
    {"f32_i24", "fields", PACK, RESTRIDE_F32, RESTRIDE_I32, .bits = 24},
    {"bool_u1", "fields", PACK, RESTRIDE_BOOL, RESTRIDE_U8, .bits = 1},
    {"q4_0_f32", "blocks", DEQUANTISE, RESTRIDE_F32, .format = &q4_0},
    {"q4_1_f32", "blocks", DEQUANTISE, RESTRIDE_F32, .format = &q4_1},
    {"mxfp4_f32", "blocks", DEQUANTISE, RESTRIDE_F32, .format = &mxfp4},
    {"nvfp4_f32", "blocks", DEQUANTISE, RESTRIDE_F32, .format = &nvfp4},
    {"nf4_f32", "blocks", DEQUANTISE, RESTRIDE_F32, .format = &nf4},
    {"q4_0_bf16", "blocks", DEQUANTISE, RESTRIDE_BF16, .format = &q4_0},
    {"q4_1_bf16", "blocks", DEQUANTISE, RESTRIDE_BF16, .format = &q4_1},
    {"mxfp4_bf16", "blocks", DEQUANTISE, RESTRIDE_BF16, .format = &mxfp4},
    {"nvfp4_bf16", "blocks", DEQUANTISE, RESTRIDE_BF16, .format = &nvfp4},
    {"nf4_bf16", "blocks", DEQUANTISE, RESTRIDE_BF16, .format = &nf4},
    {"table_256", "other", LOOK_UP, .wide = RESTRIDE_U8},
    {"range_32", "other", RANGE, .wide = RESTRIDE_F32},
};

/* Each is listed as the plain copy that is its limit. */
static void list_rows(struct workloads *out)
{
    for (size_t i = 0; i < COUNT_OF(items); i++)
        workloads_add(out, "%s\t%s\t1\t%d\t1", items[i].name, items[i].group, WIDER_BYTES);
}

/* ---- The operands, and the expected result. No value has to be rounded. ---- */

struct task {
    const struct item *item;
    restride_tensor dst, src, scales, zero_points, biases, greatest;
    restride_conversion conversion;
    float table[64];
    const restride_options *options;
};

static size_t size_of(restride_type type)
{
    return type == RESTRIDE_F32                                                    ? 4
           : type == RESTRIDE_U16 || type == RESTRIDE_F16 || type == RESTRIDE_BF16 ? 2
                                                                                   : 1;
}

static uint32_t scrambled(int64_t k)
{
    return (uint32_t)((uint64_t)k * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static void put(unsigned char *bytes, restride_type type, int64_t at, float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    if (type == RESTRIDE_F32)
        memcpy(bytes + 4 * at, &bits, 4);
    else if (size_of(type) == 2)
        memcpy(bytes + 2 * at,
               &(uint16_t){type == RESTRIDE_U16 ? (uint16_t)value : (uint16_t)(bits >> 16)}, 2);
    else
        bytes[at] = (unsigned char)value;
}

static restride_tensor row_of(void *data, size_t size, int64_t count)
{
    return (restride_tensor){data, NULL, 0, size, 1, {count}, {1}};
}

static void prepare_fields(struct task *task, int64_t count, unsigned char *expected)
{
    const struct item *const item = task->item;
    const bool packs = item->operation == PACK;
    unsigned char *const values = packs ? task->src.data : expected;
    unsigned char *fields = packs ? expected : task->src.data;
    uint64_t held = 0;

    for (int64_t k = 0, held_bits = 0; k < count; k++) {
        const int32_t random = (int32_t)scrambled(k);
        const uint32_t code = (uint32_t)random >> (32 - item->bits);
        put(values, item->wide, k,
            item->holder == RESTRIDE_I32 ? (float)(random >> (32 - item->bits)) : (float)code);
        held |= (uint64_t)code << held_bits;
        for (held_bits += item->bits; held_bits >= 8; held_bits -= 8, held >>= 8)
            *fields++ = (unsigned char)held;
    }
    *(packs ? &task->dst : &task->src) =
        row_of(packs ? task->dst.data : task->src.data, 1, count * item->bits / 8);
    task->conversion = packs ? (restride_conversion){.dst_type = item->holder,
                                                     item->wide,
                                                     .dst_field.bits = item->bits}
                             : (restride_conversion){.dst_type = item->wide,
                                                     item->holder,
                                                     .src_field.bits = item->bits};
}

/* Writes 2^exponent. */
static void put_scale(unsigned char *to, restride_type type, int exponent)
{
    if (type == RESTRIDE_F32)
        put(to, type, 0, ldexpf(1, exponent));
    else if (type == RESTRIDE_F16)
        memcpy(to, &(uint16_t){(uint16_t)((15 + exponent) << 10)}, 2);
    else
        *to = (unsigned char)(type == RESTRIDE_F8_E8M0 ? 127 + exponent : (7 + exponent) << 3);
}

/* The elements are a tensor of blocks, halves and bytes, or else of blocks, one and elements. */
static void describe_blocks(struct task *task, int64_t count, int64_t header)
{
    static unsigned char eight = 8;
    const struct format *const f = task->item->format;
    const int64_t blocks = count / f->length, pitch = header + f->length / 2;
    const int64_t halves = f->are_apart ? 2 : 1, run = f->length / halves;
    const size_t scale_size = size_of(f->scale_type);

    task->dst = (restride_tensor){task->dst.data,      NULL, 0,
                                  task->dst.elem_size, 3,    {blocks, halves, run},
                                  {f->length, run, 1}};
    task->src = f->has_table ? (restride_tensor){task->src.data,       NULL,         0, 1, 3,
                                                 {blocks, 1, run / 2}, {pitch, 0, 1}}
                             : (restride_tensor){task->src.data,        NULL, 2 * header,
                                                 RESTRIDE_HALF_BYTE,    3,    {blocks, halves, run},
                                                 {2 * pitch, 1, halves}};
    task->scales = (restride_tensor){
        header ? task->src.data : buffer_get(BUFFER_TEMPORARY, (size_t)blocks * scale_size),
        NULL,
        0,
        scale_size,
        3,
        {blocks, 1, 1},
        {header ? pitch / (int64_t)scale_size : 1}};
    task->biases = task->scales;
    task->biases.offset = 1;
    task->zero_points =
        (restride_tensor){&eight, NULL, 0, RESTRIDE_HALF_BYTE, 3, {blocks, 1, 1}, {0}};
    task->conversion = (restride_conversion){RESTRIDE_DEQUANTIZE,
                                             task->item->wide,
                                             f->type,
                                             NULL,
                                             &task->scales,
                                             f->scale_type,
                                             f->has_zero_point ? &task->zero_points : NULL,
                                             .biases = f->has_bias ? &task->biases : NULL};
    if (f->has_table) {
        task->conversion.table = task->table;
        task->conversion.table_length = 16;
        task->conversion.table_type = RESTRIDE_F32;
        task->conversion.src_field = (restride_bit_field){4, RESTRIDE_BIG_BIT_ORDER};
    }
}

static void prepare_blocks(struct task *task, int64_t count, unsigned char *expected)
{
    static const float e2m1[] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6};
    const struct format *const f = task->item->format;
    const int64_t scale_size = (int64_t)size_of(f->scale_type), bytes = f->length / 2;
    const int64_t header = f->are_apart ? scale_size * (1 + f->has_bias) : 0;

    describe_blocks(task, count, header);
    for (int q = 0; q < 16; q++)
        task->table[q] = f->type == RESTRIDE_F4_E2M1 ? copysignf(e2m1[q % 8], q < 8 ? 1 : -1)
                         : f->has_table              ? (float)(q * q - 100)
                                                     : (float)(q - 8 * f->has_zero_point);
    for (int64_t block = 0; block < count / f->length; block++) {
        unsigned char *const codes =
            (unsigned char *)task->src.data + block * (header + bytes) + header;
        unsigned char *const scale =
            (unsigned char *)task->scales.data + block * task->scales.strides[0] * scale_size;
        const float step = ldexpf(1, -(int)(block % 4)), bias = f->has_bias ? 4 : -0.0F;

        put_scale(scale, f->scale_type, -(int)(block % 4));
        if (f->has_bias)
            put_scale(scale + scale_size, f->scale_type, 2);
        for (int64_t k = 0; k < bytes; k++) {
            const int64_t first = block * f->length;
            const int64_t low = first + (f->are_apart ? k : 2 * k + f->has_table);
            const int64_t high = f->are_apart ? low + bytes : low ^ 1;
            codes[k] = (unsigned char)scrambled(first + k);
            put(expected, task->item->wide, low, task->table[codes[k] & 15] * step + bias);
            put(expected, task->item->wide, high, task->table[codes[k] >> 4] * step + bias);
        }
    }
}

static void prepare_table(struct task *task, int64_t count, unsigned char *expected)
{
    unsigned char *const table = (unsigned char *)task->table, *const codes = task->src.data;

    for (int q = 0; q < 256; q++)
        table[q] = (unsigned char)scrambled(q);
    for (int64_t k = 0; k < count; k++)
        expected[k] = table[codes[k] = (unsigned char)scrambled(k)];
    task->conversion = (restride_conversion){.table = table, .table_length = 256};
}

static void prepare_range(struct task *task, int64_t count, unsigned char *expected)
{
    const int64_t blocks = count / RANGE_BLOCK;

    task->dst.sizes[0] = blocks;
    task->greatest = task->dst;
    task->greatest.offset = blocks;
    for (int64_t block = 0; block < blocks; block++) {
        float least = INFINITY, greatest = -INFINITY;
        for (int64_t k = block * RANGE_BLOCK; k < (block + 1) * RANGE_BLOCK; k++) {
            const float value = (float)(int32_t)scrambled(k);
            put(task->src.data, RESTRIDE_F32, k, value);
            least = fminf(least, value);
            greatest = fmaxf(greatest, value);
        }
        put(expected, RESTRIDE_F32, block, least);
        put(expected, RESTRIDE_F32, blocks + block, greatest);
    }
}

/* ---- The contest ---- */

static void run(void *context)
{
    const struct task *const task = context;

    require(task->item->operation == RANGE
                ? restride_block_range(&task->dst, &task->greatest, &task->src, RESTRIDE_F32,
                                       (int64_t[]){RANGE_BLOCK}, task->options)
                : restride_run(&(restride_operation){.dst = &task->dst,
                                                     &task->src,
                                                     .conversion = &task->conversion},
                               task->options));
}

static void enter(struct contest *contest)
{
    static void (*const prepare[])(struct task *, int64_t, unsigned char *) = {
        prepare_fields, prepare_fields, prepare_blocks, prepare_table, prepare_range};
    struct task *const task =
        duplicate(&(struct task){items, .options = contest->options}, sizeof *task);
    struct job job;

    while (strcmp(task->item->name, contest->row->name) != 0)
        task->item++;

    const size_t size = size_of(task->item->wide);
    const int64_t count = WIDER_BYTES / (int64_t)size;
    job_bind(&job, contest, contest->row);
    task->dst = row_of(job.dst.data, size, count);
    task->src = row_of(buffer_get(BUFFER_VALUES, WIDER_BYTES), size, count);
    prepare[task->item->operation](task, count, job.expected);
    job_enter(
        contest, &job,
        (struct contender){"restride", ROLE_OURS, .run = run, .destroy = free, .context = task});
    job_enter_limit(contest, &job, NULL);
}

const struct suite packed_suite = {
    .name = "packed",
    .title = "Bit fields, block formats, tables and ranges, against the limit",
    .baseline = "limit",
    .ratio = "fraction",
    .list_rows = list_rows,
    .enter = enter,
};
