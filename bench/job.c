#include "bench/job.h"

#include "bench/buffers.h"
#include "bench/contest.h"
#include "bench/elements.h"
#include "bench/recipe.h"
#include "bench/reference.h"

enum { MARGIN = 256 };

struct job job_describe(struct contest *contest, const struct workload *row)
{
    /* With the bias, 100 stays within an i8. Each has so few digits that scaling is exact. */
    static const double choices[] = {0.75, 1.25, 0.5, 1.125, 0.375};
    const int dim = row->scaling == SCALE_BY_INDEX ? row->scaled_dim : -1;
    const size_t count = dim < 0 ? 1 : (size_t)row->src.sizes[dim];
    double *const factors = row->scaling ? keep(NULL, count * sizeof *factors) : NULL;

    for (size_t i = 0; factors && i < count; i++)
        factors[i] = choices[i % COUNT_OF(choices)];
    return (struct job){
        .name = "restride",
        .kind = row->converts ? JOB_CONVERSION : JOB_COPY,
        .dst = row->dst,
        .src = row->src,
        .conversion = {.dst_type = row->dst_type, .src_type = row->src_type},
        .scaling = {dim, factors, row->recipe ? row->recipe->function : RESTRIDE_IDENTITY, 0},
        .contest = contest,
        .options = contest->options,
        .threads = contest->threads,
        .bytes = (tensor_bytes(&row->dst) + tensor_bytes(&row->src)) / 2,
    };
}

static void destroy_transform(void *transform)
{
    restride_transform_destroy(transform);
}

static restride_transform *make_transform(const struct job *job)
{
    const struct scaling *const s = &job->scaling;
    const int64_t count = s->dim < 0 ? 1 : job->dst.sizes[s->dim];
    double *const biases = keep(NULL, (size_t)count * sizeof *biases);
    restride_transform *transform;

    for (int64_t i = 0; i < count; i++)
        biases[i] = BIAS;
    require(restride_transform_create(&transform));
    defer(destroy_transform, transform);
    require(restride_transform_set_function(transform, s->function));
    require(restride_transform_set_flags(transform, s->flags));
    if (s->factors)
        require(s->dim < 0
                    ? restride_transform_set_scale(transform, *s->factors, BIAS)
                    : restride_transform_set_scales(transform, s->dim, count, s->factors, biases));
    return transform;
}

/* Any finite codes of a small type. Otherwise quarters from 0 to 100, or what suits the job better.
 * They repeat with a prime period, so that no usual stride hides a wrong index. */
static void *make_values(const struct job *job, size_t size)
{
    enum { PERIOD = 4099 };
    const restride_conversion *const c = &job->conversion;
    const bool are_codes = c->src_field.bits || c->table || c->src_type > RESTRIDE_BOOL;
    const bool is_centred = job->scaling.function || c->kind == RESTRIDE_QUANTIZE;
    const double most = is_centred ? 4 : c->dst_field.bits ? (1 << c->dst_field.bits) - 1 : 100;
    const double least = is_centred ? -most : 0;
    const size_t period = PERIOD * (are_codes ? 1 : job->src.elem_size);
    unsigned char *const bytes = buffer_get(BUFFER_VALUES, size + period);
    const struct type type = types[c->src_type];
    uint64_t state = 0;

    for (int k = 0; k < PERIOD; k++) {
        if (!are_codes)
            store(type, bytes, k, least + (most - least) * (double)random_in(&state, 0, 400) / 400);
        else if (((bytes[k] = (uint8_t)random_bits(&state)) & 0x7f) >= 0x7c && type.kind == REAL)
            bytes[k] -= 4;
    }
    for (size_t at = period; at < size; at += period)
        memcpy(bytes + at, bytes, period);
    return bytes;
}

void job_bind(struct job *job)
{
    /* The parts of a concat may have margins. A layout that repeats elements spans less than the
     * plain copies need. */
    const size_t room = job->operation.kind == RESTRIDE_OPERATION_CONCAT ? 2 : 1;
    const size_t src_size = LARGER(room * tensor_extent(&job->src), job->bytes);

    job->checked_bytes = tensor_extent(&job->dst) + MARGIN;
    job->dst.data = buffer_get(BUFFER_DESTINATION, LARGER(job->checked_bytes, job->bytes));
    job->src.data = job->kind >= JOB_CONVERSION ? make_values(job, src_size)
                                                : buffer_get(BUFFER_SOURCE, src_size);
    if (job->scaling.factors || job->scaling.function || job->scaling.flags)
        job->conversion.transform = make_transform(job);
}

void job_expect(struct job *job)
{
    memset(job->dst.data, POISON, job->checked_bytes);
    job_run_reference(job);
    job->expected =
        memcpy(buffer_get(BUFFER_EXPECTED, job->checked_bytes), job->dst.data, job->checked_bytes);
}

struct job job_prepare(struct contest *contest, const struct workload *row)
{
    struct job job = job_describe(contest, row);

    job_bind(&job);
    job_expect(&job);
    return job;
}

restride_operation job_operation(const struct job *job)
{
    restride_operation operation = job->operation;

    operation.dst = operation.kind == RESTRIDE_OPERATION_SPLIT ? job->parts : &job->dst;
    operation.src = operation.kind == RESTRIDE_OPERATION_CONCAT ? job->parts : &job->src;
    operation.conversion = job->kind >= JOB_CONVERSION ? &job->conversion : NULL;
    return operation;
}

void job_call(void *context)
{
    const struct job *const job = context;
    const restride_conversion *const c = &job->conversion;

    if (job->kind <= JOB_IN_PLACE) {
        require(restride_copy(&job->dst, &job->src, job->options));
    } else if (job->kind == JOB_CONVERSION) {
        require(restride_convert(&job->dst, c->dst_type, &job->src, c->src_type, c->transform,
                                 job->options));
    } else {
        const restride_operation operation = job_operation(job);
        require(restride_run(&operation, job->options));
    }
}

restride_tensor job_before_conversion(const struct job *job)
{
    restride_tensor between = tensor_packed_like(&job->dst, job->src.elem_size);

    between.data = buffer_get(BUFFER_TEMPORARY, tensor_bytes(&between));
    return between;
}

void job_run_reference(void *context)
{
    const struct job *const job = context;
    restride_operation operation = job_operation(job);

    if (!operation.kind && operation.conversion) {
        reference_convert(job, &job->src);
    } else if (!operation.kind) {
        reference_copy(&job->dst, &job->src);
    } else if (!operation.conversion) {
        reference_assemble(&operation);
    } else {
        const restride_tensor between = job_before_conversion(job);
        operation.dst = &between;
        reference_assemble(&operation);
        reference_convert(job, &between);
    }
}

/* The first byte of the destination that is wrong, or `checked_bytes`. */
static size_t find_error(const struct job *job)
{
    const unsigned char *const result = job->dst.data;
    size_t at = 0;

    for (const size_t size = job->tolerance > 0 ? tensor_bytes(&job->dst) : 0; at < size; at += 4) {
        const float expected = LOAD(float, job->expected + at);

        if (!(fabsf(LOAD(float, result + at) - expected) <= job->tolerance * (1 + fabsf(expected))))
            return at;
    }
    if (memcmp(result + at, job->expected + at, job->checked_bytes - at) == 0)
        return job->checked_bytes;
    while (result[at] == job->expected[at])
        at++;
    return at;
}

static void check(const struct job *job, const struct contender *contender)
{
    struct contest *const contest = job->contest;

    memset(job->dst.data, POISON, job->checked_bytes);
    if (job->original)
        memcpy(job->dst.data, job->original, job->bytes);
    contender->run(contender->context);
    if (contender->deliver)
        contender->deliver(contender->context);

    const size_t at = find_error(job);
    if (at < job->checked_bytes && !*contest->error)
        snprintf(contest->error, sizeof contest->error,
                 "%s is wrong at byte %zu of the destination", contender->name, at);
}

struct reading {
    struct contender copy;
    struct job job;
};

/* Four independent vector sums, so that memory sets the pace. */
static void run_and_read(void *context)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(1), may_alias));
    const struct reading *const reading = context;
    const size_t share = reading->job.bytes / (size_t)reading->job.threads / sizeof(pair[4]);

    reading->copy.run(reading->copy.context);
#ifdef _OPENMP
#pragma omp parallel for num_threads(reading->job.threads) schedule(static)
#endif
    for (int part = 0; part < reading->job.threads; part++) {
        const pair *line = (const pair *)reading->job.dst.data + (size_t)part * share * 4;
        pair a = {0}, b = {0}, c = {0}, d = {0};

        for (size_t i = 0; i < share; i++, line += 4)
            a += line[0], b += line[1], c += line[2], d += line[3];
        escape((a + b + c + d)[0] + (a + b + c + d)[1]);
    }
}

void job_enter(const struct job *job, struct contender contender)
{
    contender.name = contender.name ? contender.name : job->name;
    contender.context = contender.context ? contender.context : KEEP(*job);
    contender.bytes = contender.bytes ? contender.bytes : job->bytes;
    if (contender.destroy)
        defer(contender.destroy, contender.context);
    if (job->expected)
        check(job, &contender);
    if (job->is_read) {
        contender.context = KEEP(((struct reading){contender, *job}));
        contender.run = run_and_read;
    }
    contest_enter(job->contest, contender);
}
