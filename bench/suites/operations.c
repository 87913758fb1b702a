/* Pads, joins, gathers and packs: by themselves, and with a conversion. */
#include <string.h>

#include "bench/suites/suite.h"

#define PAD(borders) RESTRIDE_OPERATION_PAD, .numbers = (borders)
#define CONCAT(dim, parts) RESTRIDE_OPERATION_CONCAT, dim, .numbers = (parts)
#define SPLIT(dim, parts) RESTRIDE_OPERATION_SPLIT, dim, .numbers = (parts)
#define TAKE(dim, indices) RESTRIDE_OPERATION_TAKE, dim, .numbers = (indices)
#define TAKE_ROWS .kind = RESTRIDE_OPERATION_TAKE
#define PUT_ROWS .kind = RESTRIDE_OPERATION_PUT
#define PACK(tiles) RESTRIDE_OPERATION_PACK, .numbers = (tiles)

/* ---- Each at the size of L2, of L3 and of memory ---- */

static const struct recipe assemblies[] = {
    {"rows/fill_*", "u8", "*,1,1000,3", RESTRIDE_OPERATION_FILL, .traits = PIXELS},
    {"rows/pad_matrix_*", "f32", "*,1,1004", PAD("2,0,2")},
    {"rows/pad_maps_*", "f32", "*,114,114", PAD("0,1,1")},
    {"rows/pad_reflect_rgb_*", "u8", "*,648,3", PAD("4,4,0"), .traits = REFLECTED},
    {"rows/concat_rows_*", "f32", "*,1,1000", CONCAT(2, "700,300")},
    {"rows/concat_channels_*", "f32", "*,1,192", CONCAT(2, "128,64")},
    {"rows/split_rows_*", "f16", "*,1,2304", SPLIT(2, "768")},
    {"scattered/take_128B_*", "f32", "*,1,32", TAKE_ROWS},
    {"scattered/take_600B_*", "f32", "*,1,150", TAKE_ROWS},
    {"scattered/take_4K_*", "f16", "*,1,2048", TAKE_ROWS},
    {"scattered/put_600B_*", "f32", "*,1,150", PUT_ROWS},
    {"channels/rgb_to_rgba_*", "u8", "*,640,4", TAKE(2, "3,0,1,2,-1")},
    {"channels/rgba_to_bgra_*", "u8", "*,640,4", TAKE(2, "4,2,1,0,3")},
    {"channels/join_planes_*", "u8", "*,640,3", CONCAT(2, "1")},
    {"channels/split_planes_*", "u8", "*,640,3", SPLIT(2, "1")},
    {"channels/append_alpha_*", "u8", "*,640,4", CONCAT(2, "3,1")},
    {"ragged/pack_rows_*", "f32", "*,1,256", PACK("8,0,0")},
    {"ragged/pack_tiles_*", "f32", "*,1,496", PACK("8,0,16")},
    {"ragged/pack_channels_*", "f32", "*,48,196", PACK("0,16,0")},
};

static void run_memcpy_loop(void *context)
{
    const struct job *const job = context;
    const bool takes = job->operation.kind == RESTRIDE_OPERATION_TAKE;
    const size_t row = (size_t)job->src.strides[0] * job->src.elem_size;

    for (int64_t k = 0; k < job->src.sizes[0]; k++) {
        const size_t in_turn = (size_t)k * row, indexed = (size_t)job->operation.indices[k] * row;
        memcpy((char *)job->dst.data + (takes ? in_turn : indexed),
               (const char *)job->src.data + (takes ? indexed : in_turn), row);
    }
}

static void enter_assembly(struct contest *contest)
{
    struct job job = recipe_job(contest, 3);

    enter_call(&job);
    if (job.operation.kind == RESTRIDE_OPERATION_PACK) {
        job = recipe_job(contest, 0);
        job_enter(&job, (struct contender){"dividing", .run = job_call});
    } else if (strcmp(contest->row->group, "scattered") == 0) {
        job_enter(&job, (struct contender){"loop", .run = run_memcpy_loop});
    } else {
        enter_limit(&job);
    }
}

const struct suite assemble_suite = {
    .name = "assemble",
    .title = "Assembling, against the limit, a memcpy loop or sizes that divide",
    .enter = enter_assembly,
    .baselines = LIMIT ",loop,dividing",
    .ratio = "fraction",
    .baseline = "baseline",
    RECIPES(assemblies),
    .kib = {200, 3072, 49152}};

/* ---- Against converting one dense array of the result's size ---- */

#define BATCH CONCAT(0, "1"), .permute = "0,3,1,2", NORMALISED("1"), .traits = CROPPED
#define TO_PLANES .permute = "2,0,1", NORMALISED("0")
#define LOOK_UP TAKE_ROWS, .to = "f32", BLOCKS("f32", "1,32")

static const struct recipe compositions[] = {
    {"cast/concat_rows_2M", "f32", "1200,768", CONCAT(0, "400"), .to = "bf16"},
    {"cast/concat_rows_32M", "f32", "21000,768", CONCAT(0, "7000"), .to = "bf16"},
    {"cast/concat_columns_2M", "f32", "400,2304", CONCAT(1, "768"), .to = "bf16"},
    {"cast/concat_columns_32M", "f32", "7000,2304", CONCAT(1, "768"), .to = "bf16"},
    {"cast/kv_put_128K", "f32", "64,8,128", PUT_ROWS, .to = "f16"},
    {"cast/kv_put_2M", "f32", "1000,8,128", PUT_ROWS, .to = "f16"},
    {"cast/kv_put_32M", "f32", "16000,8,128", PUT_ROWS, .to = "f16"},
    {"images/batch_96", "u8", "48,96,96,3", BATCH},
    {"images/batch_224", "u8", "48,224,224,3", BATCH},
    {"images/letterbox_640", "u8", "640,640,3", PAD("0,140,0"), TO_PLANES},
    {"images/letterbox_1920", "u8", "1920,1920,3", PAD("0,420,0"), TO_PLANES},
    {"images/bgra_640", "u8", "640,640,3", TAKE(0, "4,2,1,0"), TO_PLANES},
    {"tables/table_i8_2M", "i8", "512,1024", LOOK_UP},
    {"tables/table_i8_48M", "i8", "12000,1024", LOOK_UP},
    {"tables/table_i4_2M", "i4", "512,1024", LOOK_UP},
    {"tables/table_i4_48M", "i4", "12000,1024", LOOK_UP},
    {"part/small_pad", "f32", "16,16", PAD("1,1")},
};

static void run_part(const struct job *job, int part)
{
    const restride_operation operation = job_operation(job);

    require(restride_run_part(&operation, job->options, part, 2));
}

static void run_first_part(void *job)
{
    run_part(job, 0);
}

static void run_second_part(void *job)
{
    run_part(job, 1);
}

static void enter_composition(struct contest *contest)
{
    struct job job = recipe_job(contest, 0);

    if (job.kind == JOB_ASSEMBLY) {
        job_enter(&job, (struct contender){.run = run_first_part, .deliver = run_second_part});
        job_enter(&job, (struct contender){"call", .run = job_call});
        return;
    }
    enter_call(&job);
    job.operation.kind = RESTRIDE_OPERATION_COPY;
    job.src = job_before_conversion(&job);
    job_enter(&job, (struct contender){"dense", .run = job_call});
}

const struct suite compose_suite = {
    .name = "compose",
    .title = "Operations with a conversion, against a dense conversion; a part, against its call",
    .enter = enter_composition,
    .baselines = "dense,call",
    .ratio = "fraction",
    .baseline = "baseline",
    RECIPES(compositions)};
