/* From a recipe's row to its operation and its format. */
#include "bench/buffers.h"
#include "bench/contest.h"
#include "bench/elements.h"
#include "bench/recipe.h"

/* After a change of its sizes. */
static void repack(restride_tensor *tensor)
{
    *tensor = tensor_packed_like(tensor, tensor->elem_size);
}

static void crop(restride_tensor *image, int index)
{
    const int64_t side = image->sizes[2], margin = side / 7;

    image->sizes[2] = image->sizes[3] = side + margin;
    repack(image);
    require(restride_slice(image, image, 2, index * 5 % margin, side, 1));
    require(restride_slice(image, image, 3, index * 3 % margin, side, 1));
    if (index % 2)
        require(restride_flip(image, image, 3));
}

static void spell_parts(struct job *job, const struct recipe *recipe, const int64_t *sizes,
                        int count)
{
    restride_operation *const op = &job->operation;

    job->parts = keep(NULL, RESTRIDE_MAX_RANK * sizeof *job->parts);
    for (int64_t left = job->src.sizes[op->dim]; left > 0; op->count++) {
        restride_tensor *const part = &job->parts[op->count];

        *part = job->src;
        left -= part->sizes[op->dim] = sizes[clamp(op->count, 0, count - 1)];
        repack(part);
        if (recipe->traits & CROPPED)
            crop(part, op->count);
    }
}

/* One after another, each from the start of a line. */
static void place_parts(const struct job *job)
{
    char *next = job->operation.kind == RESTRIDE_OPERATION_SPLIT ? job->dst.data : job->src.data;

    for (int i = 0; i < job->operation.count; i++) {
        job->parts[i].data = next;
        next += (tensor_extent(&job->parts[i]) + 63) / 64 * 64;
    }
}

static void spell_indices(struct job *job, const int64_t *numbers, int count)
{
    int64_t *const size = &job->src.sizes[job->operation.dim];
    int64_t *const indices = keep(NULL, (size_t)*size * sizeof *indices);

    for (int64_t k = 0; k < *size; k++)
        indices[k] = !count ? k : numbers[k + 1] < 0 ? RESTRIDE_FILL_INDEX : numbers[k + 1];
    if (count)
        *size = numbers[0];
    else
        shuffle(&(uint64_t){1}, indices, *size);
    job->operation.indices = indices;
}

static void spell_tiles(struct job *job, const int64_t *tiles, int missing)
{
    int *const dims = keep(NULL, RESTRIDE_MAX_RANK * sizeof *dims);

    for (int k = 0; k < job->src.rank; k++) {
        if (tiles[k] > 0) {
            dims[job->operation.count++] = k;
            job->src.sizes[k] = (job->dst.sizes[k] /= tiles[k]) * tiles[k] - missing;
            job->dst.sizes[job->dst.rank++] = tiles[k];
        }
    }
    require(restride_wrap(&job->dst, NULL, job->dst.elem_size, job->dst.rank, job->dst.sizes));
    job->bytes = tensor_bytes(&job->dst);
    job->operation.dims = dims;
}

static void spell_operation(struct job *job, const struct recipe *recipe, int missing)
{
    static const unsigned char value[] = {0xff, 0x99, 0x99, 0x3e};
    int64_t *const numbers = keep(NULL, RESTRIDE_MAX_RANK * sizeof *numbers);
    const int count = read_numbers(recipe->name, recipe->numbers, -1, INT32_MAX, numbers);
    const restride_operation_kind kind = recipe->kind;

    job->kind = job->kind == JOB_COPY ? JOB_ASSEMBLY : JOB_OTHER;
    job->operation =
        (restride_operation){kind, .dim = recipe->dim, .before = numbers, .value = value};
    job->operation.mode = recipe->traits & REFLECTED ? RESTRIDE_PAD_REFLECT : RESTRIDE_PAD_CONSTANT;
    for (int k = 0; kind == RESTRIDE_OPERATION_PAD && k < count; k++)
        job->src.sizes[k] -= 2 * numbers[k];
    if (kind == RESTRIDE_OPERATION_CONCAT || kind == RESTRIDE_OPERATION_SPLIT)
        spell_parts(job, recipe, numbers, count);
    if (kind == RESTRIDE_OPERATION_TAKE || kind == RESTRIDE_OPERATION_PUT)
        spell_indices(job, numbers, count);
    if (kind == RESTRIDE_OPERATION_PACK)
        spell_tiles(job, numbers, missing);
    repack(&job->src);
}

/* Fields of 4 bits have the order of NF4. */
static void spell_fields(struct job *job, int bits)
{
    restride_tensor *const side = bits > 0 ? &job->src : &job->dst;
    restride_bit_field *const field =
        bits > 0 ? &job->conversion.src_field : &job->conversion.dst_field;

    *field = (restride_bit_field){LARGER(bits, -bits), bits == 4 ? RESTRIDE_BIG_BIT_ORDER : 0};
    side->sizes[side->rank - 1] = side->sizes[side->rank - 1] * field->bits / 8;
    *side = tensor_packed_like(side, 1);
    job->kind = JOB_OTHER;
}

static void spell_table(struct job *job)
{
    restride_conversion *const c = &job->conversion;
    void *const table = keep(NULL, sizeof(float[256]));

    c->table = table;
    c->table_length = c->src_field.bits ? 1 << c->src_field.bits : 256;
    c->table_type = c->dst_type == RESTRIDE_U8 ? RESTRIDE_U8 : RESTRIDE_F32;
    for (int q = 0; q < c->table_length; q++)
        store(types[c->table_type], table, q, (q * q * 2 + q * 37 + 11) % 256);
    job->kind = c->src_field.bits ? JOB_OTHER : JOB_TABLE;
}

/* The source becomes blocks, halves and bytes, with room for its factors before each block. */
static void spell_gguf(struct job *job, restride_tensor *scales, int factors)
{
    const int64_t scale_size = (int64_t)scales->elem_size, header = factors * scale_size;
    const int64_t pitch = header + job->src.sizes[2];

    job->src.offset = 2 * header;
    memcpy(job->src.strides, (int64_t[]){2 * pitch, 1, 2}, sizeof(int64_t[3]));
    scales->strides[0] = pitch / scale_size;
}

static restride_tensor *spell_scales(struct job *job, const struct recipe *recipe)
{
    restride_conversion *const c = &job->conversion;
    restride_tensor *const scales = KEEP(job->dst);
    int64_t *const blocks = keep(NULL, RESTRIDE_MAX_RANK * sizeof *blocks);

    for (int k = read_numbers(recipe->name, recipe->blocks, 1, INT32_MAX, blocks); k-- > 0;)
        scales->sizes[k] /= blocks[k];
    c->kind = types[c->dst_type].kind == REAL ? RESTRIDE_DEQUANTIZE : RESTRIDE_QUANTIZE;
    c->scale_type = type_by_name(recipe->scale_type);
    c->blocks = blocks;
    c->scales = scales;
    *scales = tensor_packed_like(scales, type_size(c->scale_type));
    if (recipe->traits & GGUF)
        spell_gguf(job, scales, recipe->traits & BLOCK_BIAS ? 2 : 1);
    job->kind = JOB_OTHER;
    return scales;
}

/* Scales are powers of two, so that only the last step of a conversion rounds. */
static void fill_scales(struct job *job, restride_tensor *scales, unsigned traits)
{
    static unsigned char eight = 8;
    const struct type type = types[job->conversion.scale_type];
    const int64_t step = traits & GGUF ? scales->strides[0] : 1;

    scales->data = traits & GGUF ? job->src.data : buffer_get(BUFFER_SCALES, tensor_bytes(scales));
    for (int64_t k = 0, count = (int64_t)(tensor_bytes(scales) / scales->elem_size); k < count;
         k++) {
        store(type, scales->data, k * step, 1.0 / (1 << k % 7));
        if (traits & BLOCK_BIAS)
            store(type, scales->data, k * step + 1, 4);
    }

    restride_tensor biases = *scales,
                    zero_points = {&eight, NULL, 0, RESTRIDE_HALF_BYTE, scales->rank, {0}, {0}};
    biases.offset = 1;
    memcpy(zero_points.sizes, scales->sizes, sizeof scales->sizes);
    job->conversion.biases = traits & BLOCK_BIAS ? KEEP(biases) : NULL;
    job->conversion.zero_points = traits & ZERO_POINT ? KEEP(zero_points) : NULL;
}

struct job recipe_job(struct contest *contest, int missing)
{
    const struct recipe *const recipe = contest->row->recipe;
    struct job job = job_describe(contest, contest->row);
    restride_tensor *const scales = recipe->blocks ? spell_scales(&job, recipe) : NULL;

    job.bytes = LARGER(tensor_bytes(&job.dst), tensor_bytes(&job.src));
    job.scaling.flags = recipe->traits & SWAPPED ? RESTRIDE_SWAP_SRC : 0;
    if (recipe->kind)
        spell_operation(&job, recipe, missing);
    if (recipe->bits)
        spell_fields(&job, recipe->bits);
    if (recipe->traits & TABLE)
        spell_table(&job);
    job_bind(&job);
    if (job.parts)
        place_parts(&job);
    if (scales)
        fill_scales(&job, scales, recipe->traits);
    job_expect(&job);
    return job;
}
