/* Conversion during a copy, against the same work in two passes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/peers/peers.h"
#include "bench/reference.h"
#include "bench/suites/suite.h"

/* ImageNet's (x / 255 - mean) / deviation. */
static const double scales[] = {1 / (255 * 0.229), 1 / (255 * 0.224), 1 / (255 * 0.225)};
static const double biases[] = {-0.485 / 0.229, -0.456 / 0.224, -0.406 / 0.225};

static const struct {
    const char *name, *layout;
    struct conversion conversion;
} cases[] = {
    {"normalise_u8",
     "1\t64,3,224,224\t150528,1,672,3",
     {RESTRIDE_F32, RESTRIDE_U8, RESTRIDE_IDENTITY, scales, biases}},
    {"transpose_bf16",
     "4\t4096,4096\t1,4096",
     {RESTRIDE_BF16, RESTRIDE_F32, RESTRIDE_IDENTITY, NULL, NULL}},
    {"head_merge_silu",
     "4\t8,1024,16,64\t1048576,64,65536,1",
     {RESTRIDE_F32, RESTRIDE_F32, RESTRIDE_SILU, NULL, NULL}},
    {"head_merge_gelu",
     "4\t8,1024,16,64\t1048576,64,65536,1",
     {RESTRIDE_F32, RESTRIDE_F32, RESTRIDE_GELU, NULL, NULL}},
};

enum order { FUSED, COPY_FIRST, CONVERT_FIRST };

struct passes {
    enum order order;
    struct job job;
    const struct conversion *conversion;
    restride_transform *transform;
    restride_tensor middle;
};

static void list_rows(struct workloads *out)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
#ifndef HAVE_SLEEF
        if (cases[i].conversion.function != RESTRIDE_IDENTITY)
            continue;
#endif
        workloads_add(out, "%s\tconvert\t%s", cases[i].name, cases[i].layout);
        out->rows[out->count - 1].dst.elem_size =
            cases[i].conversion.dst_type == RESTRIDE_BF16 ? 2 : 4;
    }
}

/* Every byte value, or floats from -4 to 4, where the activations bend. */
static void *make_values(restride_type type, size_t size)
{
    unsigned char *bytes = buffer_get(BUFFER_VALUES, size);
    uint64_t state = 1;

    for (size_t at = 0; at < size; at += sizeof(float)) {
        uint32_t bits;
        float value;

        state = state * 6364136223846793005 + 1442695040888963407;
        bits = (uint32_t)(state >> 32);
        value = (float)bits * 0x1p-29F - 4;
        memcpy(bytes + at, type == RESTRIDE_U8 ? (void *)&bits : (void *)&value, sizeof value);
    }
    return bytes;
}

static double expected_value(const struct conversion *conversion, const unsigned char *element,
                             size_t channel)
{
    float loaded = *element;
    double x;

    if (conversion->src_type == RESTRIDE_F32)
        memcpy(&loaded, element, sizeof loaded);
    x = loaded;
    if (conversion->scales)
        x = x * conversion->scales[channel] + conversion->biases[channel];
    if (conversion->function == RESTRIDE_SILU)
        return x / (1 + exp(-x));
    return conversion->function == RESTRIDE_GELU ? x * (1 + erf(x / sqrt(2))) / 2 : x;
}

static void store(unsigned char *element, restride_type type, float value)
{
    uint32_t bits;
    uint16_t rounded;

    memcpy(&bits, &value, sizeof bits);
    rounded = (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    if (type == RESTRIDE_BF16)
        memcpy(element, &rounded, sizeof rounded);
    else
        memcpy(element, &value, sizeof value);
}

/* `gathered` is dense, with the source's type. */
static void compute_expected(const struct job *job, const struct conversion *conversion,
                             const restride_tensor *gathered)
{
    const restride_tensor *dst = &job->dst;

    reference_copy(gathered, &job->src);
    for (size_t i = 0; i < job->bytes / dst->elem_size; i++) {
        size_t channel =
            conversion->scales ? i / (size_t)dst->strides[1] % (size_t)dst->sizes[1] : 0;
        const unsigned char *element = (unsigned char *)gathered->data + i * gathered->elem_size;

        store(job->expected + i * dst->elem_size, conversion->dst_type,
              (float)expected_value(conversion, element, channel));
    }
}

static void run(void *context)
{
    const struct passes *passes = context;
    const struct job *job = &passes->job;

    if (passes->order == COPY_FIRST)
        require(restride_copy(&passes->middle, &job->src, job->options));
    require(restride_convert(passes->order == CONVERT_FIRST ? &passes->middle : &job->dst,
                             passes->conversion->dst_type,
                             passes->order == COPY_FIRST ? &passes->middle : &job->src,
                             passes->conversion->src_type, passes->transform, job->options));
    if (passes->order == CONVERT_FIRST)
        require(restride_copy(&job->dst, &passes->middle, job->options));
}

static void destroy(void *context)
{
    struct passes *passes = context;

    restride_transform_destroy(passes->transform);
    free(passes);
}

static void enter_passes(struct contest *contest, const struct job *job,
                         const struct conversion *conversion, enum order order,
                         const restride_tensor *middle)
{
    struct passes passes = {order, *job, conversion, NULL, *middle};

    require(restride_transform_create(&passes.transform));
    require(restride_transform_set_function(passes.transform, conversion->function));
    if (conversion->scales)
        require(restride_transform_set_scales(passes.transform, 1, job->dst.sizes[1],
                                              conversion->scales, conversion->biases));
    job_enter(contest, job,
              (struct contender){.name = order == FUSED ? "restride" : "two_passes",
                                 .role = order == FUSED ? ROLE_OURS : ROLE_BASELINE,
                                 .run = run,
                                 .destroy = destroy,
                                 .context = duplicate(&passes, sizeof passes)});
}

static void enter(struct contest *contest)
{
    size_t index = 0, src_bytes = tensor_bytes(&contest->row->src);
    const struct conversion *conversion;
    restride_tensor gathered, converted;
    struct job job;

    while (strcmp(cases[index].name, contest->row->name) != 0)
        index++;
    conversion = &cases[index].conversion;
    job_bind(&job, contest, contest->row);
    job.src.data = make_values(conversion->src_type, src_bytes);
    job.tolerance = conversion->dst_type == RESTRIDE_F32 ? 1e-5F : 0;

    /* The two ways through the middle: the destination's layout, or its type. */
    gathered = job.dst;
    gathered.elem_size = job.src.elem_size;
    converted = job.src;
    converted.elem_size = job.dst.elem_size;
    gathered.data = converted.data =
        buffer_get(BUFFER_TEMPORARY, src_bytes > job.bytes ? src_bytes : job.bytes);
    compute_expected(&job, conversion, &gathered);

    enter_passes(contest, &job, conversion, FUSED, &job.dst);
    enter_passes(contest, &job, conversion, COPY_FIRST,
                 gathered.elem_size == job.dst.elem_size ? &job.dst : &gathered);
    enter_passes(contest, &job, conversion, CONVERT_FIRST, &converted);
    peers_enter_conversion(contest, &job, conversion);
}

const struct suite convert_suite = {
    .name = "convert",
    .title = "Conversion in one pass, against our own two",
    .ratio = "speedup",
    .list_rows = list_rows,
    .enter = enter,
};
