/* Pads, joins, gathers and packs, each at the size of L2, of L3 and of memory. */
#include <stdlib.h>
#include <string.h>

#include "bench/assembly.h"
#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/peers/peers.h"
#include "bench/random.h"
#include "bench/suites/suite.h"

/* The tensor that is whole has these sizes, after a first dimension that sets its size. */
static const struct shape {
    const char *name, *group;
    enum operation operation;
    int elem_size;
    int64_t sizes[2];
    int dim;
    restride_pad_mode mode;
    int64_t numbers[4]; /* borders, the parts' sizes, a source's size and indices, or tiles */
} shapes[] = {
    {"fill", "rows", FILL, 3, {1, 1000}, 0, 0, {0}},
    {"pad_matrix", "rows", PAD, 4, {1, 1004}, 0, RESTRIDE_PAD_CONSTANT, {2, 0, 2}},
    {"pad_maps", "rows", PAD, 4, {114, 114}, 0, RESTRIDE_PAD_CONSTANT, {0, 1, 1}},
    {"pad_reflect_rgb", "rows", PAD, 1, {648, 3}, 0, RESTRIDE_PAD_REFLECT, {4, 4, 0}},
    {"concat_rows", "rows", CONCAT, 4, {1, 1000}, 2, 0, {700, 300}},
    {"concat_channels", "rows", CONCAT, 4, {1, 192}, 2, 0, {128, 64}},
    {"split_rows", "rows", SPLIT, 2, {1, 2304}, 2, 0, {768, 768, 768}},
    {"take_128B", "scattered", TAKE, 4, {1, 32}, 0, 0, {0}},
    {"take_600B", "scattered", TAKE, 4, {1, 150}, 0, 0, {0}},
    {"take_4K", "scattered", TAKE, 2, {1, 2048}, 0, 0, {0}},
    {"put_600B", "scattered", PUT, 4, {1, 150}, 0, 0, {0}},
    {"rgb_to_rgba", "channels", TAKE, 1, {640, 4}, 2, 0, {0, 1, 2, RESTRIDE_FILL_INDEX}},
    {"rgba_to_bgra", "channels", TAKE, 1, {640, 4}, 2, 0, {2, 1, 0, 3}},
    {"join_planes", "channels", CONCAT, 1, {640, 3}, 2, 0, {1, 1, 1}},
    {"split_planes", "channels", SPLIT, 1, {640, 3}, 2, 0, {1, 1, 1}},
    {"append_alpha", "channels", CONCAT, 1, {640, 4}, 2, 0, {3, 1}},
    {"pack_rows", "ragged", PACK, 4, {1, 256}, 0, 0, {8, 0, 0}},
    {"pack_tiles", "ragged", PACK, 4, {1, 496}, 0, 0, {8, 0, 16}},
    {"pack_channels", "ragged", PACK, 4, {48, 196}, 0, 0, {0, 16, 0}},
};

static void list_rows(struct workloads *out)
{
    static const int64_t kib[] = {200, 3 * KIB, 48 * KIB};

    for (const struct shape *s = shapes; s < shapes + COUNT_OF(shapes); s++) {
        for (size_t i = 0; i < COUNT_OF(kib); i++) {
            const int row = (int)(s->sizes[0] * s->sizes[1]),
                      tile = s->operation == PACK && s->numbers[0] ? (int)s->numbers[0] : 1;
            workloads_add(out, "%s_%d%c\t%s\t%d\t%d,%d,%d\t%d,%d,1", s->name,
                          (int)(kib[i] < KIB ? kib[i] : kib[i] / KIB), kib[i] < KIB ? 'K' : 'M',
                          s->group, s->elem_size,
                          (int)(kib[i] * KIB / s->elem_size / row / tile) * tile, (int)s->sizes[0],
                          (int)s->sizes[1], row, (int)s->sizes[1]);
        }
    }
}

static const struct shape *shape_of(const struct workload *row)
{
    const struct shape *shape = shapes;

    while (strncmp(row->name, shape->name, strlen(shape->name)) != 0)
        shape++;
    return shape;
}

struct timed {
    const restride_options *options;
    struct assembly call;
    int64_t indices[];
};

static void make_dense(restride_tensor *tensor)
{
    require(restride_wrap(tensor, NULL, tensor->elem_size, tensor->rank, tensor->sizes));
}

/* Each row once, in an order that no prefetcher follows. */
static void shuffle_rows(int64_t *indices, int64_t count)
{
    uint64_t state = 1;

    for (int64_t k = 0; k < count; k++) {
        const int64_t other = random_in(&state, 0, k);
        indices[k] = k > other ? indices[other] : k;
        indices[other] = k;
    }
}

/* `missing` is how many indices each last tile lacks. */
static void spell_tiles(struct assembly *call, const struct shape *shape, int64_t missing)
{
    for (int k = 0; k < 3; k++) {
        if (shape->numbers[k] == 0)
            continue;
        call->tiled[call->tiled_count++] = k;
        call->srcs->sizes[k] -= missing;
        call->dsts->sizes[k] /= shape->numbers[k];
        call->dsts->sizes[call->dsts->rank++] = shape->numbers[k];
    }
}

static struct timed *spell_call(const struct contest *contest, const struct shape *shape,
                                int64_t missing)
{
    static const float value = 0.3F;
    static const unsigned char opaque = 255;
    const restride_tensor *const whole = &contest->row->src;
    const int64_t count = whole->sizes[shape->dim];
    struct timed *const timed =
        resize(NULL, 1, sizeof *timed + (size_t)count * sizeof *timed->indices);
    struct assembly *const call = &timed->call;
    restride_tensor *const parts = shape->operation == SPLIT ? call->dsts : call->srcs;
    int part_count = 0;

    timed->options = contest->options;
    *call = (struct assembly){
        shape->operation,    {*whole},       {*whole}, 1, 1, shape->dim, timed->indices,
        .mode = shape->mode, .value = &value};
    for (int k = 0; k < 3 && shape->operation == PAD; k++)
        call->srcs->sizes[k] -= 2 * (call->before[k] = shape->numbers[k]);
    for (; (shape->operation == CONCAT || shape->operation == SPLIT) && shape->numbers[part_count];
         part_count++) {
        parts[part_count] = *whole;
        parts[part_count].sizes[shape->dim] = shape->numbers[part_count];
        *(shape->operation == SPLIT ? &call->dst_count : &call->src_count) = part_count + 1;
    }
    if (shape->operation == TAKE && shape->dim > 0) {
        memcpy(timed->indices, shape->numbers, sizeof shape->numbers);
        call->value = &opaque;
        call->srcs->sizes[shape->dim] -= shape->numbers[3] == RESTRIDE_FILL_INDEX;
    } else {
        shuffle_rows(timed->indices, count);
    }
    if (shape->operation == PACK)
        spell_tiles(call, shape, missing);
    return timed;
}

/* One after another, each from the start of a line. */
static void place(restride_tensor *tensors, int count, unsigned char *buffer)
{
    for (int i = 0; i < count; i++) {
        make_dense(&tensors[i]);
        tensors[i].data = buffer;
        buffer += (tensor_bytes(&tensors[i]) + 63) / 64 * 64;
    }
}

static void run_restride(void *context)
{
    const struct timed *const timed = context;

    require(call_assembly(&timed->call, timed->options));
}

static void run_memcpy_loop(void *context)
{
    const struct assembly *const call = &((const struct timed *)context)->call;
    const size_t row = (size_t)call->srcs->strides[0] * call->srcs->elem_size;

    for (int64_t k = 0; k < call->srcs->sizes[0]; k++) {
        const size_t in_turn = (size_t)k * row, indexed = (size_t)call->indices[k] * row;
        memcpy((char *)call->dsts->data + (call->operation == TAKE ? in_turn : indexed),
               (const char *)call->srcs->data + (call->operation == TAKE ? indexed : in_turn), row);
    }
}

static void enter_call(struct contest *contest, const struct job *job, struct timed *timed,
                       struct contender contender)
{
    struct assembly *const call = &timed->call;

    memset(job->expected, POISON, job->checked_bytes);
    place(call->srcs, call->src_count, job->src.data);
    place(call->dsts, call->dst_count, job->expected);
    naive_assembly(call);
    place(call->dsts, call->dst_count, job->dst.data);
    contender.context = timed;
    contender.destroy = free;
    job_enter(contest, job, contender);
}

static void enter(struct contest *contest)
{
    enum { MISSING = 3, ROOM_FOR_PARTS = 256 };
    const struct shape *const shape = shape_of(contest->row);
    struct timed *const ours = spell_call(contest, shape, MISSING);
    struct job job;

    buffer_get(BUFFER_SOURCE, tensor_bytes(&contest->row->src) + ROOM_FOR_PARTS);
    job_bind(&job, contest, contest->row);
    enter_call(contest, &job, ours,
               (struct contender){.name = "restride", .role = ROLE_OURS, .run = run_restride});
    peers_enter_assembly(contest, &job, &ours->call);
    if (shape->operation == PACK)
        enter_call(
            contest, &job, spell_call(contest, shape, 0),
            (struct contender){.name = "dividing", .role = ROLE_BASELINE, .run = run_restride});
    else if (strcmp(shape->group, "scattered") == 0)
        enter_call(
            contest, &job, spell_call(contest, shape, 0),
            (struct contender){.name = "loop", .role = ROLE_BASELINE, .run = run_memcpy_loop});
    else
        job_enter_limit(contest, &job, NULL);
}

const struct suite assemble_suite = {
    .name = "assemble",
    .title = "Assembling, against the limit, a memcpy loop or sizes that divide",
    .baseline = "baseline",
    .ratio = "fraction",
    .list_rows = list_rows,
    .enter = enter,
};
