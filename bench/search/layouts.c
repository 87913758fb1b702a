#include "bench/search/layouts.h"

#include <inttypes.h>

enum {
    LEAST_BYTES = 4 << 10,
    OCTAVES = 13,
    MOST_BYTES = LEAST_BYTES << OCTAVES,
    MOST_SPREAD = 6, /* a side's extent over its bytes */
    MOST_RANK = 6,
    MOST_SCALES = 4096,
};

#define PICK(state, array) ((array)[random_in(state, 0, (int64_t)COUNT_OF(array) - 1)])

static bool one_in(uint64_t *state, int count)
{
    return random_in(state, 1, count) == 1;
}

static size_t draw_elem_size(uint64_t *state)
{
    static const size_t words[] = {1, 2, 4, 8}, pixels[] = {3, 6, 12, 16};

    if (one_in(state, 8))
        return (size_t)random_in(state, 1, 64);
    return one_in(state, 5) ? PICK(state, pixels) : PICK(state, words);
}

/* Each octave up to `most` is as likely as another. */
static int64_t draw_magnitude(uint64_t *state, int64_t least, int64_t most)
{
    const int octaves = 63 - __builtin_clzll((uint64_t)(most / least));
    const int64_t low = least << random_in(state, 0, octaves > 0 ? octaves - 1 : 0);

    return random_in(state, low, 2 * low < most ? 2 * low : most);
}

/* Short axes and powers of two are where cliffs are, so both are common. */
static void draw_sizes(uint64_t *state, restride_tensor *tensor, int64_t count)
{
    static const int ranks[] = {1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, MOST_RANK};
    const int rank = PICK(state, ranks);

    for (tensor->rank = 0; tensor->rank + 1 < rank && count >= 4;) {
        const int64_t room = count >> (rank - tensor->rank - 1), most = room > 2 ? room : 2;
        int64_t size = draw_magnitude(state, 2, one_in(state, 2) && most > 17 ? 17 : most);

        if (one_in(state, 4))
            size = INT64_C(1) << (63 - __builtin_clzll((uint64_t)size));
        tensor->sizes[tensor->rank++] = size;
        count /= size;
    }
    tensor->sizes[tensor->rank++] = count;
    shuffle(state, tensor->sizes, tensor->rank);
}

/* `order` lists the dimensions from the outermost in memory. With `gaps`, each may take steps or be
 * a slice of a longer one. */
static void lay_out(uint64_t *state, restride_tensor *tensor, const int64_t *order, bool gaps)
{
    int64_t stride = 1;

    tensor->offset = 0;
    for (int k = tensor->rank - 1; k >= 0; k--) {
        const int64_t padding = gaps && one_in(state, 3) ? random_in(state, 1, 8) : 0;

        if (gaps && one_in(state, 5))
            stride *= random_in(state, 2, 4);
        tensor->strides[order[k]] = stride;
        stride *= tensor->sizes[order[k]] + padding;
    }
}

static void draw_source(uint64_t *state, restride_tensor *src)
{
    int64_t order[MOST_RANK] = {0, 1, 2, 3, 4, 5};

    if (!one_in(state, 5))
        shuffle(state, order, src->rank);
    lay_out(state, src, order, one_in(state, 2));
    for (int k = 0; k < src->rank; k++) {
        if (one_in(state, 30)) {
            src->strides[k] = 0;
        } else if (one_in(state, 8)) {
            src->offset += (src->sizes[k] - 1) * src->strides[k];
            src->strides[k] = -src->strides[k];
        }
    }
}

static bool is_compact(const restride_tensor *tensor)
{
    return tensor_extent(tensor) <= MOST_SPREAD * tensor_bytes(tensor);
}

static bool draw_layouts(uint64_t *state, struct workload *row, int64_t bytes, bool gapped)
{
    static const int64_t row_major[MOST_RANK] = {0, 1, 2, 3, 4, 5};
    const size_t dst_size = row->dst.elem_size, src_size = row->src.elem_size;
    const int64_t widest = (int64_t)(dst_size > src_size ? dst_size : src_size);

    draw_sizes(state, &row->src, (bytes + widest - 1) / widest);
    row->dst = row->src;
    row->dst.elem_size = dst_size;
    draw_source(state, &row->src);
    lay_out(state, &row->dst, row_major, gapped);

    const int64_t drawn = (int64_t)(tensor_bytes(&row->src) / src_size) * widest;
    return drawn >= LEAST_BYTES && drawn <= MOST_BYTES && is_compact(&row->src) &&
           is_compact(&row->dst) && restride_is_dense(&row->dst) != gapped;
}

/* Without scales, a conversion to the same type would be a copy. */
static void draw_scaling(uint64_t *state, struct workload *row)
{
    const int dim = (int)random_in(state, 0, row->src.rank - 1);

    if (row->dst_type != row->src_type && one_in(state, 2))
        return;
    row->scaling =
        row->src.sizes[dim] <= MOST_SCALES && one_in(state, 2) ? SCALE_BY_INDEX : SCALE_ALL;
    row->scaled_dim = row->scaling == SCALE_BY_INDEX ? dim : 0;
}

struct workload random_workload(uint32_t seed, uint32_t index)
{
    const bool gapped = index % 2, converts = index / 2 % 2;
    /* 37 has no factor in common with the number of pairs, and mixes them for a short search. */
    const uint32_t pair = index / 4 * 37 % (TYPE_COUNT * TYPE_COUNT);
    uint64_t state = random_bits(&(uint64_t){(uint64_t)seed << 32 | index});
    const int64_t bytes = draw_magnitude(&state, LEAST_BYTES, MOST_BYTES);
    struct workload row = {.converts = converts};

    if (converts) {
        row.dst_type = (restride_type)(pair / TYPE_COUNT);
        row.src_type = (restride_type)(pair % TYPE_COUNT);
        row.dst.elem_size = type_size(row.dst_type);
        row.src.elem_size = type_size(row.src_type);
    } else {
        row.dst.elem_size = row.src.elem_size = draw_elem_size(&state);
    }
    while (!draw_layouts(&state, &row, bytes, gapped))
        continue;
    if (converts)
        draw_scaling(&state, &row);
    snprintf(row.name, sizeof row.name, "seed%" PRIu32 "_%" PRIu32, seed, index);
    snprintf(row.group, sizeof row.group, "%s%s", converts ? "conversions" : "copies",
             gapped ? "_gapped" : "");
    return row;
}
