/* Operations with a conversion, against converting one dense array of the result's size. */
#include <stdlib.h>
#include <string.h>

#include <restride/operation.h>

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/job.h"
#include "bench/random.h"
#include "bench/suites/suite.h"

enum { IMAGES = 48, CHANNELS = 3, BLOCK = 32 };

/* An operation, and all that it points to. Its destination is dense. */
struct task {
    restride_operation operation;
    restride_conversion conversion;
    restride_tensor dst, srcs[IMAGES], scales;
    int64_t before[3], blocks[2];
    restride_transform *transform;
    const restride_options *options;
    int parts; /* if not 0, it runs the first of so many */
    int64_t indices[];
};

static restride_tensor dense(void *data, size_t elem_size, int rank, const int64_t *sizes)
{
    restride_tensor tensor;

    require(restride_wrap(&tensor, data, elem_size, rank, sizes));
    return tensor;
}

#define DENSE(data, elem_size, ...)                                                                \
    dense(data, elem_size, (int)COUNT_OF(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})

/* Each row once, in an order that no prefetcher follows. */
static void shuffle_rows(struct task *task, int64_t count)
{
    uint64_t state = 1;

    for (int64_t k = 0; k < count; k++) {
        const int64_t other = random_in(&state, 0, k);
        task->indices[k] = k > other ? task->indices[other] : k;
        task->indices[other] = k;
    }
}

static void normalise(struct task *task, int dim)
{
    require(restride_transform_create(&task->transform));
    require(restride_transform_set_scales(task->transform, dim, CHANNELS,
                                          (double[]){0.0171, 0.0175, 0.0174},
                                          (double[]){-2.12, -2.04, -1.8}));
    task->conversion = (restride_conversion){RESTRIDE_CONVERT, RESTRIDE_F32, RESTRIDE_U8,
                                             .transform = task->transform};
}

/* ---- The jobs. Each has `rows` of its own kind ---- */

static void join_weights(struct task *task, unsigned char *source, int64_t rows, int dim)
{
    enum { PARTS = 3, WIDTH = 768 };

    task->operation = (restride_operation){RESTRIDE_OPERATION_CONCAT, .count = PARTS, .dim = dim};
    task->conversion = (restride_conversion){.dst_type = RESTRIDE_BF16, .src_type = RESTRIDE_F32};
    task->dst = DENSE(NULL, 2, dim == 0 ? PARTS * rows : rows, dim == 0 ? WIDTH : PARTS * WIDTH);
    for (int i = 0; i < PARTS; i++)
        task->srcs[i] = DENSE(source + i * rows * WIDTH * 4, 4, rows, WIDTH);
}

static void concat_rows(struct task *task, unsigned char *source, int64_t rows)
{
    join_weights(task, source, rows, 0);
}

static void concat_columns(struct task *task, unsigned char *source, int64_t rows)
{
    join_weights(task, source, rows, 1);
}

static void kv_put(struct task *task, unsigned char *source, int64_t rows)
{
    task->operation.kind = RESTRIDE_OPERATION_PUT;
    task->conversion = (restride_conversion){.dst_type = RESTRIDE_F16, .src_type = RESTRIDE_F32};
    task->dst = DENSE(NULL, 2, rows, 8, 128);
    task->srcs[0] = DENSE(source, 4, rows, 8, 128);
    shuffle_rows(task, rows);
}

/* Each image is cropped somewhere else, and every other one is mirrored. */
static void image_batch(struct task *task, unsigned char *source, int64_t side)
{
    const int64_t whole = side + side / 7;

    task->operation = (restride_operation){RESTRIDE_OPERATION_CONCAT, .count = IMAGES};
    task->dst = DENSE(NULL, 4, IMAGES, CHANNELS, side, side);
    normalise(task, 1);
    for (int i = 0; i < IMAGES; i++) {
        restride_tensor *const image = &task->srcs[i];
        *image = DENSE(source + i * whole * whole * CHANNELS, 1, 1, whole, whole, CHANNELS);
        require(restride_slice(image, image, 1, i * 5 % (whole - side), side, 1));
        require(restride_slice(image, image, 2, i * 3 % (whole - side), side, 1));
        if (i % 2)
            require(restride_flip(image, image, 2));
        require(restride_permute(image, image, (int[]){0, 3, 1, 2}));
    }
}

static void letterbox(struct task *task, unsigned char *source, int64_t side)
{
    static const unsigned char grey = 114;
    const int64_t height = side * 9 / 16;

    task->operation = (restride_operation){RESTRIDE_OPERATION_PAD, .value = &grey};
    task->dst = DENSE(NULL, 4, CHANNELS, side, side);
    task->srcs[0] = DENSE(source, 1, height, side, CHANNELS);
    require(restride_permute(task->srcs, task->srcs, (int[]){2, 0, 1}));
    task->before[1] = (side - height) / 2;
    normalise(task, 0);
}

static void bgra_to_planes(struct task *task, unsigned char *source, int64_t side)
{
    task->operation.kind = RESTRIDE_OPERATION_TAKE;
    task->dst = DENSE(NULL, 4, CHANNELS, side, side);
    task->srcs[0] = DENSE(source, 1, side, side, 4);
    require(restride_permute(task->srcs, task->srcs, (int[]){2, 0, 1}));
    memcpy(task->indices, (int64_t[]){2, 1, 0}, sizeof(int64_t[CHANNELS]));
    normalise(task, 0);
}

static void look_up(struct task *task, unsigned char *source, int64_t rows, restride_type type)
{
    enum { WIDTH = 1024 };
    const int64_t count = rows * WIDTH / BLOCK;
    float *const scales = (float *)buffer_get(BUFFER_VALUES, (size_t)count * sizeof *scales);

    for (int64_t k = 0; k < count; k++)
        scales[k] = (float)(k % 7 + 1) / 64;
    task->operation.kind = RESTRIDE_OPERATION_TAKE;
    task->conversion =
        (restride_conversion){RESTRIDE_DEQUANTIZE, RESTRIDE_F32, type, .scale_type = RESTRIDE_F32};
    task->dst = DENSE(NULL, 4, rows, WIDTH);
    task->srcs[0] = DENSE(source, type == RESTRIDE_I4 ? RESTRIDE_HALF_BYTE : 1, rows, WIDTH);
    task->scales = DENSE(scales, sizeof *scales, rows, WIDTH / BLOCK);
    task->blocks[0] = 1;
    task->blocks[1] = BLOCK;
    shuffle_rows(task, rows);
}

static void table_i8(struct task *task, unsigned char *source, int64_t rows)
{
    look_up(task, source, rows, RESTRIDE_I8);
}

static void table_i4(struct task *task, unsigned char *source, int64_t rows)
{
    look_up(task, source, rows, RESTRIDE_I4);
}

static void small_pad(struct task *task, unsigned char *source, int64_t side)
{
    task->operation.kind = RESTRIDE_OPERATION_PAD;
    task->dst = DENSE(NULL, 4, side + 2, side + 2);
    task->srcs[0] = DENSE(source, 4, side, side);
    task->before[0] = task->before[1] = 1;
    task->parts = 2;
}

static const struct item {
    const char *name, *group;
    void (*spell)(struct task *task, unsigned char *source, int64_t rows);
    int64_t rows;
    int64_t bytes; /* of the result */
} items[] = {
    {"concat_rows_2M", "cast", concat_rows, 400, 400 * 4608},
    {"concat_rows_32M", "cast", concat_rows, 7000, 7000 * 4608},
    {"concat_columns_2M", "cast", concat_columns, 400, 400 * 4608},
    {"concat_columns_32M", "cast", concat_columns, 7000, 7000 * 4608},
    {"kv_put_128K", "cast", kv_put, 64, 64 * 2048},
    {"kv_put_2M", "cast", kv_put, 1000, 1000 * 2048},
    {"kv_put_32M", "cast", kv_put, 16000, 16000 * 2048},
    {"batch_96", "images", image_batch, 96, IMAGES * 96 * 96 * 12},
    {"batch_224", "images", image_batch, 224, IMAGES * 224 * 224 * 12},
    {"letterbox_640", "images", letterbox, 640, 640 * 640 * 12},
    {"letterbox_1920", "images", letterbox, 1920, 1920 * 1920 * 12},
    {"bgra_640", "images", bgra_to_planes, 640, 640 * 640 * 12},
    {"table_i8_2M", "tables", table_i8, 512, 512 * 4096},
    {"table_i8_48M", "tables", table_i8, 12000, 12000 * 4096},
    {"table_i4_2M", "tables", table_i4, 512, 512 * 4096},
    {"table_i4_48M", "tables", table_i4, 12000, 12000 * 4096},
    {"small_pad", "part", small_pad, 14, 16 * 16 * 4},
};

/* Each row is listed as the plain copy of its result. */
static void list_rows(struct workloads *out)
{
    for (size_t i = 0; i < COUNT_OF(items); i++)
        workloads_add(out, "%s\t%s\t1\t%d\t1", items[i].name, items[i].group, (int)items[i].bytes);
}

/* ---- The contenders ---- */

/* Returns a copy that points into itself. */
static struct task *bind(const struct task *draft, int64_t index_count)
{
    struct task *const task =
        duplicate(draft, sizeof *draft + (size_t)index_count * sizeof *draft->indices);

    task->operation.dst = &task->dst;
    task->operation.src = task->srcs;
    task->operation.indices = task->indices;
    task->operation.before = task->before;
    task->operation.conversion = task->parts ? NULL : &task->conversion;
    task->conversion.scales = &task->scales;
    task->conversion.blocks = task->blocks;
    return task;
}

static void run(void *context)
{
    const struct task *const task = context;

    require(restride_run(&task->operation, task->options));
}

static void run_part(void *context)
{
    const struct task *const task = context;

    require(restride_run_part(&task->operation, task->options, 0, task->parts));
}

static void run_other_parts(void *context)
{
    const struct task *const task = context;

    for (int part = 1; part < task->parts; part++)
        require(restride_run_part(&task->operation, task->options, part, task->parts));
}

static void destroy(void *task)
{
    restride_transform_destroy(((struct task *)task)->transform);
    free(task);
}

/* The result of two calls: the operation into `between`, and the conversion from there. The put
 * writes every row, and has no scales, so the order of the two does not matter to it. */
static void run_two_calls(const struct task *task, const restride_tensor *between, void *result)
{
    restride_operation first = task->operation;
    restride_tensor dst = task->dst;

    dst.data = result;
    first.dst = task->parts ? &dst : between;
    first.conversion = NULL;
    require(restride_run(&first, task->options));
    if (!task->parts)
        require(restride_run(
            &(restride_operation){.dst = &dst, .src = between, .conversion = &task->conversion},
            task->options));
}

static void enter(struct contest *contest)
{
    const struct item *item = items;
    struct job job;

    while (strcmp(item->name, contest->row->name) != 0)
        item++;

    /* No source has more than twice the bytes of its result. */
    unsigned char *const source = buffer_get(BUFFER_SOURCE, 2 * (size_t)item->bytes);
    struct task *const draft =
        memset(resize(NULL, 1, sizeof *draft + (size_t)item->rows * sizeof *draft->indices), 0,
               sizeof *draft);
    job_bind(&job, contest, contest->row);
    item->spell(draft, source, item->rows);
    draft->dst.data = job.dst.data;
    draft->options = contest->options;

    struct task *const ours = bind(draft, item->rows), *const baseline = bind(draft, item->rows);
    const restride_tensor between = dense(buffer_get(BUFFER_TEMPORARY, 2 * (size_t)item->bytes),
                                          ours->srcs->elem_size, ours->dst.rank, ours->dst.sizes);
    free(draft);
    run_two_calls(ours, &between, job.expected);
    job_enter(contest, &job,
              (struct contender){.name = "restride",
                                 .role = ROLE_OURS,
                                 .run = ours->parts ? run_part : run,
                                 .deliver = run_other_parts,
                                 .destroy = destroy,
                                 .context = ours});
    if (!baseline->parts) {
        baseline->operation.kind = RESTRIDE_OPERATION_COPY;
        baseline->srcs[0] = between;
    }
    job_enter(contest, &job,
              (struct contender){.name = baseline->parts ? "call" : "dense",
                                 .role = ROLE_BASELINE,
                                 .run = run,
                                 .destroy = free,
                                 .context = baseline});
}

const struct suite compose_suite = {
    .name = "compose",
    .title = "Operations with a conversion, against a dense conversion; a part, against its call",
    .baseline = "baseline",
    .ratio = "fraction",
    .list_rows = list_rows,
    .enter = enter,
};
