/* Small types, quantisation, bit fields and block formats, each on 64 MiB of its wider side. */
#include "bench/elements.h"
#include "bench/suites/suite.h"

enum { WIDER_KIB = 64 << 10, RANGE_BLOCK = 32 };

static const struct recipe quantisations[] = {
    {"fp8/e4m3_bf16", "e4m3", "*,4096", .to = "bf16"},
    {"fp8/e4m3_f32", "e4m3", "*,4096", .to = "f32"},
    {"fp8/e5m2_bf16", "e5m2", "*,4096", .to = "bf16"},
    {"fp8/e4m3_bf16_blocks", "e4m3", "*,4096", .to = "bf16", BLOCKS("f32", "128,128")},
    {"fp8/e4m3_f32_blocks", "e4m3", "*,4096", .to = "f32", BLOCKS("f32", "128,128")},
    {"groups/i4_bf16", "i4", "*,4096", .to = "bf16", BLOCKS("bf16", "1,32")},
    {"groups/e2m1_bf16", "e2m1", "*,4096", .to = "bf16", BLOCKS("e8m0", "1,32")},
    {"groups/f32_i8", "f32", "*,4096", .to = "i8", BLOCKS("f32", "1,32")},
    {"groups/f32_i4", "f32", "*,4096", .to = "i4", BLOCKS("f32", "1,32")},
    {"groups/f32_i4_outer", "f32", "*,4096", .to = "i4", BLOCKS("f32", "32,1")},
    {"own/transpose_u4", "u4", "*,4096", .traits = TRANSPOSED},
    {"own/swapped_i16_f32", "i16", "*,4096", .to = "f32", .scaling = "all", .traits = SWAPPED},
};

/* The simpler call has whole bytes, in the native order. */
static void enter_quantisation(struct contest *contest)
{
    struct recipe simpler = *contest->row->recipe;
    struct job job = recipe_job(contest, 0);

    enter_call(&job);
    if (!simpler.traits) {
        enter_limit(&job);
        return;
    }
    simpler.type = simpler.to ? simpler.type : "u8";
    job = job_prepare(contest, (struct workload[]){recipe_workload(&simpler, WIDER_KIB)});
    job_enter(&job, (struct contender){"our_simpler_call", job_call, .bytes = 64 * MIB});
}

const struct suite quantise_suite = {
    .name = "quantise",
    .title = "Small types and quantisation, against the limit or else our own simpler call",
    .enter = enter_quantisation,
    .baselines = LIMIT ",our_simpler_call",
    .ratio = "fraction",
    .baseline = "limit",
    RECIPES(quantisations),
    .kib = {WIDER_KIB}};

#define Q4_0 "u4", "*,2,16", BLOCKS("f16", "1,2,16"), .traits = GGUF | ZERO_POINT
#define Q4_1 "u4", "*,2,16", BLOCKS("f16", "1,2,16"), .traits = GGUF | BLOCK_BIAS
#define MXFP4 "e2m1", "*,2,16", BLOCKS("e8m0", "1,2,16"), .traits = GGUF
#define NVFP4 "e2m1", "*,1,16", BLOCKS("e4m3", "1,1,16")
#define NF4 "u8", "*,1,64", BLOCKS("f32", "1,1,64"), .bits = 4, .traits = TABLE

static const struct recipe packings[] = {
    {"fields/u10_u16", "u16", "*", .to = "u16", .bits = 10},
    {"fields/u12_u16", "u16", "*", .to = "u16", .bits = 12},
    {"fields/i24_f32", "i32", "*", .to = "f32", .bits = 24},
    {"fields/u1_bool", "u8", "*", .to = "bool", .bits = 1},
    {"fields/u16_u10", "u16", "*", .to = "u16", .bits = -10},
    {"fields/u16_u12", "u16", "*", .to = "u16", .bits = -12},
    {"fields/f32_i24", "f32", "*", .to = "i32", .bits = -24},
    {"fields/bool_u1", "bool", "*", .to = "u8", .bits = -1},
    {"blocks/q4_0_f32", Q4_0, .to = "f32"},
    {"blocks/q4_1_f32", Q4_1, .to = "f32"},
    {"blocks/mxfp4_f32", MXFP4, .to = "f32"},
    {"blocks/nvfp4_f32", NVFP4, .to = "f32"},
    {"blocks/nf4_f32", NF4, .to = "f32"},
    {"blocks/q4_0_bf16", Q4_0, .to = "bf16"},
    {"blocks/q4_1_bf16", Q4_1, .to = "bf16"},
    {"blocks/mxfp4_bf16", MXFP4, .to = "bf16"},
    {"blocks/nvfp4_bf16", NVFP4, .to = "bf16"},
    {"blocks/nf4_bf16", NF4, .to = "bf16"},
    {"other/table_256", "u8", "*", .to = "u8", .traits = TABLE},
    {"other/range_32", "f32", .shape = "*"},
};

/* The least of each block, and after those the greatest. */
static void run_range(void *context)
{
    const struct job *const job = context;
    restride_tensor least = job->dst, greatest = job->dst;

    greatest.offset = least.sizes[0] = greatest.sizes[0] /= RANGE_BLOCK;
    require(restride_block_range(&least, &greatest, &job->src, RESTRIDE_F32,
                                 (int64_t[]){RANGE_BLOCK}, job->options));
}

static void enter_range(struct job *job)
{
    const struct type f32 = types[RESTRIDE_F32];
    const int64_t blocks = job->src.sizes[0] / RANGE_BLOCK;
    void *const expected =
        memset(buffer_get(BUFFER_EXPECTED, job->checked_bytes), POISON, job->checked_bytes);

    for (int64_t k = 0; k < job->src.sizes[0]; k++) {
        const int64_t block = k / RANGE_BLOCK;
        const double x = load(f32, job->src.data, k);

        if (k % RANGE_BLOCK == 0 || x < load(f32, expected, block))
            store(f32, expected, block, x);
        if (k % RANGE_BLOCK == 0 || x > load(f32, expected, blocks + block))
            store(f32, expected, blocks + block, x);
    }
    job_enter(job, (struct contender){.run = run_range});
}

static void enter_packing(struct contest *contest)
{
    struct job job = recipe_job(contest, 0);

    if (job.kind == JOB_COPY) {
        enter_range(&job);
    } else {
        enter_call(&job);
        enter_peers(&job);
    }
    enter_limit(&job);
}

const struct suite packed_suite = {
    .name = "packed",
    .title = "Bit fields, block formats, tables and ranges, against the limit",
    .enter = enter_packing,
    AGAINST_LIMIT,
    RECIPES(packings),
    .kib = {WIDER_KIB}};
