/* Conversion during a copy, against the same work in two passes. */
#include <math.h>
#include <string.h>

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/elements.h"
#include "bench/peers/peers.h"
#include "bench/random.h"
#include "bench/reference.h"
#include "bench/rivals.h"
#include "bench/suites/suite.h"

/* ImageNet's (x / 255 - mean) / deviation. */
static const double scales[] = {1 / (255 * 0.229), 1 / (255 * 0.224), 1 / (255 * 0.225)};
static const double biases[] = {-0.485 / 0.229, -0.456 / 0.224, -0.406 / 0.225};

static const struct {
    const char *name, *layout;
    struct cast cast;
} cases[] = {
    {"normalise_u8",
     "1\t64,3,224,224\t150528,1,672,3",
     {true, RESTRIDE_F32, RESTRIDE_U8, RESTRIDE_IDENTITY, SCALE_BY_INDEX, 1}},
    {"transpose_bf16",
     "4\t4096,4096\t1,4096",
     {true, RESTRIDE_BF16, RESTRIDE_F32, RESTRIDE_IDENTITY, SCALE_NONE, 0}},
    {"head_merge_silu",
     "4\t8,1024,16,64\t1048576,64,65536,1",
     {true, RESTRIDE_F32, RESTRIDE_F32, RESTRIDE_SILU, SCALE_NONE, 0}},
    {"head_merge_gelu",
     "4\t8,1024,16,64\t1048576,64,65536,1",
     {true, RESTRIDE_F32, RESTRIDE_F32, RESTRIDE_GELU, SCALE_NONE, 0}},
};

static void list_rows(struct workloads *out)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
#ifndef HAVE_SLEEF
        if (cases[i].cast.function != RESTRIDE_IDENTITY)
            continue;
#endif
        workloads_add(out, "%s\tconvert\t%s", cases[i].name, cases[i].layout);
        out->rows[out->count - 1].dst.elem_size = element_types[cases[i].cast.dst_type].size;
    }
}

/* Every byte value, or floats from -4 to 4, where the activations bend. */
static void *make_values(restride_type type, size_t size)
{
    char *const bytes = (char *)buffer_get(BUFFER_VALUES, size);
    uint64_t state = 1;

    for (size_t at = 0; at < size; at += element_types[type].size) {
        const double unit = (double)random_bits(&state) * 0x1p-64;
        store_real(type, bytes + at, type == RESTRIDE_U8 ? unit * 255 : unit * 8 - 4);
    }
    return bytes;
}

static void compute_expected(const struct job *job)
{
    const restride_tensor *const dst = &job->dst;
    restride_tensor gathered = *dst;

    gathered.elem_size = job->src.elem_size;
    gathered.data = buffer_get(BUFFER_TEMPORARY, tensor_bytes(&gathered));
    reference_copy(&gathered, &job->src);
    for (size_t i = 0; i < job->bytes / dst->elem_size; i++) {
        const size_t channel = i / (size_t)dst->strides[1] % (size_t)dst->sizes[1];
        double x = load_real(job->cast.src_type, (char *)gathered.data + i * gathered.elem_size);

        if (job->cast.scaling != SCALE_NONE)
            x = x * scales[channel] + biases[channel];
        if (job->cast.function == RESTRIDE_SILU)
            x = x / (1 + exp(-x));
        if (job->cast.function == RESTRIDE_GELU)
            x = x * (1 + erf(x / sqrt(2))) / 2;
        store_real(job->cast.dst_type, (char *)job->expected + i * dst->elem_size, x);
    }
}

/* It lasts until the next call. */
static struct scales make_transform(const struct cast *cast)
{
    static restride_transform *transform;

    restride_transform_destroy(transform);
    require(restride_transform_create(&transform));
    require(restride_transform_set_function(transform, cast->function));
    if (cast->scaling == SCALE_NONE)
        return (struct scales){NULL, NULL, transform};
    require(restride_transform_set_scales(transform, cast->scaled_dim, COUNT_OF(scales), scales,
                                          biases));
    return (struct scales){scales, biases, transform};
}

static void enter(struct contest *contest)
{
    size_t index = 0;
    struct job job;

    while (strcmp(cases[index].name, contest->row->name) != 0)
        index++;
    job_bind(&job, contest, contest->row);
    job.cast = cases[index].cast;
    job.scales = make_transform(&job.cast);
    job.src.data = make_values(job.cast.src_type, tensor_bytes(&job.src));
    job.tolerance = job.cast.dst_type == RESTRIDE_F32 ? 1e-5F : 0;
    compute_expected(&job);

    job_enter(contest, &job, job_restride(contest, &job));
    rivals_enter_two_calls(contest, &job, "two_passes", ROLE_BASELINE);
    peers_enter(contest, &job);
}

const struct suite convert_suite = {
    .name = "convert",
    .title = "Conversion in one pass, against our own two",
    .ratio = "speedup",
    .list_rows = list_rows,
    .enter = enter,
};
