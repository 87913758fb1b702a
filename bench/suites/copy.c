/* The suites of copies and casts into a destination that exists already. */
#include <stdlib.h>
#include <string.h>

#include "bench/suites/suite.h"

/* ---- The user's workloads, or one layout ---- */

static void add_outer_dimension(restride_tensor *tensor)
{
    const size_t bytes = (size_t)tensor->rank++ * sizeof *tensor->sizes;

    memmove(tensor->sizes + 1, tensor->sizes, bytes);
    memmove(tensor->strides + 1, tensor->strides, bytes);
    tensor->sizes[0] = tensor->strides[0] = 1;
}

/* The stride of a dimension of size 1 changes the layout, and not the work. One pair of descriptors
 * is rewritten, since an array of them would push the data out of L1. */
static void run_unseen(void *context)
{
    struct job *const job = context;

    job->dst.strides[0] = ++job->src.strides[0];
    job_call(job);
}

static void enter_copy(struct contest *contest)
{
    const struct job job = job_prepare(contest, contest->row);
    const bool shows_planning = job.bytes < 4 * MIB;
    struct job unseen = job;

    enter_call(&job);
    enter_limit(&job);
    if (shows_planning)
        enter_plan(&job, "plan");
    /* Another dimension would move the one that scales belong to. */
    if (shows_planning && job.src.rank < RESTRIDE_MAX_RANK && job.scaling.dim < 0) {
        add_outer_dimension(&unseen.dst);
        add_outer_dimension(&unseen.src);
        job_enter(&unseen, (struct contender){"unseen", .run = run_unseen});
    }
    if (contest->suite == &layout_suite)
        enter_loop(&job);
    enter_peers(&job);
}

const struct suite copy_suite = {.name = "copy",
                                 .title = "Copies, against the limit",
                                 .enter = enter_copy,
                                 AGAINST_LIMIT,
                                 .others = "plan,unseen"};

const struct suite layout_suite = {.name = "layout",
                                   .title = "Copies, against the limit",
                                   .enter = enter_copy,
                                   AGAINST_LIMIT,
                                   .others = "plan,unseen,loop",
                                   .recipes = &settings.layout,
                                   .recipe_count = 1};

/* ---- With a read of the result, which streaming stores would send to memory ---- */

static const struct recipe reads[] = {
    {"read_contiguous/*", "f32", .shape = "*,1024"},
    {"read_transposed/*", "f32", "*,1024", .traits = TRANSPOSED},
};

static void enter_read(struct contest *contest)
{
    struct job job = job_prepare(contest, contest->row);

    job.is_read = true;
    enter_call(&job);
    enter_limit(&job);
}

const struct suite read_suite = {
    .name = "read",
    .title = "Copy and then sum the result, against plain copies with that sum",
    .enter = enter_read,
    AGAINST_LIMIT,
    RECIPES(reads),
    .kib = {1024, 2048, 4096, 6144, 8192, 12288, 16384, 24576, 32768, 65536}};

/* ---- Whether the time for each byte stays the same as a tensor grows tenfold ---- */

static const struct recipe large[] = {
    {"scale/contiguous", "f32", .shape = "1024,262144"},
    {"scale/slice", "f64", "1024,128,64,18", .slice = ":,:,:,:16"},
    {"scale/channels", "u8", "357913600,3", .permute = "1,0"},
    {"scale/transpose", "f32", "16384,16384", .permute = "1,0"},
    {"scale/permute", "f32", "64,1024,64,64", .permute = "3,2,1,0"},
};

static void enter_scale(struct contest *contest)
{
    static const char *const shapes[] = {"100,262144", "100,128,64,18", "34952500,3", "5120,5120",
                                         "64,100,64,64"};
    struct recipe small = *contest->row->recipe;
    /* The larger goes first, so that the buffers do not move afterwards. */
    struct job job = job_prepare(contest, contest->row);

    enter_call(&job);
    small.shape = shapes[contest->row->recipe - large];
    job = job_prepare(contest, (struct workload[]){recipe_workload(&small, 0)});
    job_enter(&job, (struct contender){"at_100MiB", .run = job_call});
}

const struct suite scale_suite = {.name = "scale",
                                  .title = "Speed at 1 GiB, against that at 100 MiB",
                                  .enter = enter_scale,
                                  .baselines = "at_100MiB",
                                  .ratio = "ratio",
                                  RECIPES(large)};

/* ---- Conversion during a copy ---- */

#define HEADS(activation)                                                                          \
    "f32", "8,16,1024,64", .permute = "0,2,1,3", .to = "f32", .function = (activation)

static const struct recipe conversions[] = {
    {"convert/normalise_u8", "u8", "64,224,224,3", .permute = "0,3,1,2", NORMALISED("1")},
    {"convert/transpose_bf16", "f32", "4096,4096", .permute = "1,0", .to = "bf16"},
#ifdef HAVE_SLEEF
    {"convert/head_merge_silu", HEADS(RESTRIDE_SILU)},
    {"convert/head_merge_gelu", HEADS(RESTRIDE_GELU)},
#endif
};

static void enter_conversion(struct contest *contest)
{
    struct job job = job_prepare(contest, contest->row);

    job.tolerance = job.conversion.dst_type == RESTRIDE_F32 ? 1e-5F : 0;
    enter_call(&job);
    enter_two_calls(&job, "two_passes");
    enter_peers(&job);
}

const struct suite convert_suite = {.name = "convert",
                                    .title = "Conversion in one pass, against our own two",
                                    .enter = enter_conversion,
                                    .baselines = "two_passes",
                                    .ratio = "speedup",
                                    RECIPES(conversions)};

/* ---- Onto the source's own memory ---- */

static const struct recipe in_place[] = {
    {"permute/4000x6000", "f32", "4000,6000", .permute = "1,0"},
    {"permute/4999x5003", "f32", "4999,5003", .permute = "1,0"},
    {"permute/3x8000000", "f32", "3,8000000", .permute = "1,0"},
    {"permute/reverse_3", "f32", "270,260,250", .permute = "2,1,0"},
    {"swap/square_4096", "f32", "4096,4096", .permute = "1,0"},
    {"swap/square_4999", "f32", "4999,4999", .permute = "1,0"},
    {"swap/square_bytes", "u8", "8200,8200", .permute = "1,0"},
    {"swap/upside_down", "f32", "4000,6000", .flip = "0"},
    {"swap/mirror_rgb", "u8", "4000,6000,3", .flip = "1"},
    {"swap/byte_swap", "u8", "24000000,4", .flip = "1"},
};

static void *note_size(void *contest, size_t bytes, size_t alignment)
{
    ((struct contest *)contest)->peak_bytes = (double)bytes;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void free_block(void *contest, void *block, size_t bytes)
{
    (void)contest, (void)bytes;
    free(block);
}

static void enter_in_place(struct contest *contest)
{
    const struct job apart = job_prepare(contest, contest->row);
    struct job job = apart;

    job.kind = JOB_IN_PLACE;
    job.original = apart.src.data;
    job.src.data = apart.dst.data;
    require(restride_options_set_allocator(contest->options, note_size, free_block, contest));
    enter_call(&job);
    require(restride_options_set_allocator(contest->options, NULL, NULL, NULL));
    enter_limit(&apart);
}

const struct suite in_place_suite = {.name = "in_place",
                                     .title = "Copies in place, against the limit",
                                     .enter = enter_in_place,
                                     AGAINST_LIMIT,
                                     RECIPES(in_place)};
