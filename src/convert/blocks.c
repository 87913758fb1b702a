#include "src/convert/blocks.h"

#include <string.h>

#include "src/base/arithmetic.h"

enum {
    ROOM = 320,       /* the entries of one call to a kernel */
    LONG_BLOCK = 128, /* from here on, a block is worth a call of its own */
    LARGEST_GRANULE = 1 << 20
};

static int64_t count_blocks(const struct rsd_block_axis *axis)
{
    return (axis->first + axis->extent - 1) / axis->length + 1;
}

static bool merge(struct rsd_block_axis *inner, struct rsd_block_axis outer)
{
    const int64_t blocks = count_blocks(inner);

    if (blocks == 1) {
        outer.extent *= inner->extent;
        outer.first *= inner->extent;
        outer.length *= inner->extent;
        *inner = outer;
        return true;
    }
    if (outer.length > 1 || inner->extent % inner->length != 0)
        return false;
    for (int f = 0; f < RSD_FACTORS; f++) {
        int64_t end;
        if (!rsd_multiply(&end, blocks, inner->strides[f]) || end != outer.strides[f])
            return false;
    }
    inner->extent *= outer.extent;
    return true;
}

void rsd_add_block_axis(struct rsd_blocks *blocks, struct rsd_block_axis axis, bool reversed)
{
    if (axis.length >= axis.extent ||
        !(axis.strides[RSD_SCALES] | axis.strides[RSD_ZERO_POINTS] | axis.strides[RSD_BIASES])) {
        axis = (struct rsd_block_axis){.extent = axis.extent, .length = axis.extent};
    } else if (reversed) { /* the short block comes first */
        const int64_t last = count_blocks(&axis) - 1;
        axis.first = axis.length - (axis.extent - last * axis.length);
        for (int f = 0; f < RSD_FACTORS; f++) {
            blocks->factors[f].origin += last * axis.strides[f];
            axis.strides[f] = -axis.strides[f];
        }
    }
    if (blocks->count == 0 || !merge(&blocks->axes[blocks->count - 1], axis))
        blocks->axes[blocks->count++] = axis;
}

/* Where a run stands on one axis. */
struct place {
    int64_t index, block, left; /* in that block, with this index */
};

static inline struct place place_at(const struct rsd_block_axis *axis, int64_t index)
{
    if (axis->length == 1)
        return (struct place){index, index, 1};

    const int64_t block = (axis->first + index) / axis->length;
    return (struct place){index, block,
                          rsd_min((block + 1) * axis->length - axis->first, axis->extent) - index};
}

/* The offset of a row's first block in one tensor. A row is all of axis 0. */
static inline int64_t offset_of_row(struct place *on_axis_1, const struct rsd_blocks *blocks,
                                    enum rsd_factor factor, int64_t row)
{
    int64_t offset = blocks->factors[factor].origin;

    for (int k = 1; k < blocks->count; k++) {
        const struct rsd_block_axis *const axis = &blocks->axes[k];
        const bool is_last = k + 1 == blocks->count;
        const struct place place = place_at(axis, is_last ? row : row % axis->extent);
        if (k == 1)
            *on_axis_1 = place;
        offset += place.block * axis->strides[factor];
        row = is_last ? 0 : row / axis->extent;
    }
    return offset;
}

/* A stretch of a run, which one call to the kernel takes. Each entry serves 1 << shift elements. */
struct stretch {
    int64_t row;
    struct place start; /* on axis 0 */
    int64_t length, entries;
    int shift;
};

/* `size` is a constant wherever this is inlined, and 0 for half a byte. */
__attribute__((always_inline)) static inline void list_row(char *out, const char *data, int64_t at,
                                                           int64_t stride, int64_t count,
                                                           int64_t left, int64_t repeat,
                                                           int64_t size)
{
    if (size && stride == 1 && repeat == 1) {
        memcpy(out, data + at * size, (size_t)(count * size));
        return;
    }
    if (size && repeat == 1) {
#pragma GCC unroll 4
        for (int64_t k = 0; k < count; k++)
            memcpy(out + k * size, data + (at + k * stride) * size, (size_t)size);
        return;
    }
    for (int64_t done = 0; done < count; at += stride, left = repeat) {
        char entry[sizeof(float)];
        if (size)
            memcpy(entry, data + at * size, (size_t)size);
        else
            *entry = (char)(data[at >> 1] >> (at & 1) * 4 & 0x0f);
        for (const int64_t end = rsd_min(done + left, count); done < end; done++)
            memcpy(out + done * rsd_max(size, 1), entry, (size_t)rsd_max(size, 1));
    }
}

/* Repeats the `period` bytes before `out` for `size` bytes. */
static void repeat_bytes(char *out, int64_t period, int64_t size)
{
    for (int64_t done = 0; done < size; done += period + done)
        memcpy(out + done, out - period, (size_t)rsd_min(period + done, size - done));
}

/* Lists a stretch's entries in the tensor's own type. */
__attribute__((always_inline)) static inline void list_entries(char *out,
                                                               const struct rsd_blocks *blocks,
                                                               enum rsd_factor factor,
                                                               struct stretch stretch, int64_t size)
{
    const struct rsd_block_axis *const axis = blocks->axes;
    const int64_t stride = axis->strides[factor], bytes = rsd_max(size, 1);
    const int shift = stretch.entries == 1 ? 0 : stretch.shift;
    const int64_t row_entries = ((axis->extent - 1) >> shift) + 1;

    for (int64_t done = 0; done < stretch.entries; stretch.row++) {
        const struct place start = stretch.start;
        struct place across = {.left = 1};
        const int64_t at = offset_of_row(&across, blocks, factor, stretch.row);
        const int64_t count = rsd_min(stretch.entries - done, row_entries - (start.index >> shift));

        list_row(out + done * bytes, blocks->factors[factor].data, at + start.block * stride,
                 stride, count, start.left >> shift, axis->length >> shift, size);
        done += count;
        if (count == row_entries && across.left > 1) { /* the next rows are in the same blocks */
            const int64_t more = rsd_min((across.left - 1) * count, stretch.entries - done);
            repeat_bytes(out + done * bytes, count * bytes, more * bytes);
            done += more;
            stretch.row += across.left - 1;
        }
        stretch.start = (struct place){0, 0, axis->length - axis->first};
    }
}

static void load_entries(float *out, const struct rsd_blocks *blocks, enum rsd_factor factor,
                         struct stretch stretch)
{
    static const struct rsd_factors no_factors;
    const struct rsd_factor_tensor *const tensor = &blocks->factors[factor];
    _Alignas(RSD_LINE) char narrow[ROOM * sizeof(float)];
    char *const listed = tensor->widen ? narrow : (char *)out;

    if (tensor->elem_size == 4)
        list_entries(listed, blocks, factor, stretch, 4);
    else if (tensor->elem_size == 2)
        list_entries(listed, blocks, factor, stretch, 2);
    else if (tensor->elem_size == 1)
        list_entries(listed, blocks, factor, stretch, 1);
    else
        list_entries(listed, blocks, factor, stretch, 0);
    if (tensor->widen)
        tensor->widen((char *)out, narrow, stretch.entries, &no_factors);
}

/* No block begins within a *granule* of 1 << shift elements. */
static int shift_of_granule(const struct rsd_blocks *blocks)
{
    const struct rsd_block_axis *const axis = blocks->axes;
    const int64_t bits = axis->length | axis->first | (blocks->count > 1 ? axis->extent : 0);

    return __builtin_ctzll((uint64_t)bits | LARGEST_GRANULE);
}

bool rsd_has_long_blocks(const struct rsd_blocks *blocks)
{
    return 1 << shift_of_granule(blocks) >= RSD_LEAST_BLOCK || blocks->axes->length >= LONG_BLOCK;
}

static struct stretch find_stretch(const struct rsd_blocks *blocks, int64_t position, int64_t most)
{
    const struct rsd_block_axis *const axis = blocks->axes;
    const int64_t row = blocks->count > 1 ? position / axis->extent : 0;
    const struct place start = place_at(axis, position - row * axis->extent);
    const int shift = shift_of_granule(blocks);
    const int64_t granule = INT64_C(1) << shift;

    if (start.left >= most ||
        (granule < RSD_LEAST_BLOCK ? axis->length >= LONG_BLOCK : (position & (granule - 1)) != 0))
        return (struct stretch){row, start, rsd_min(start.left, most), 1, RSD_ONE_BLOCK};
    if (granule < RSD_LEAST_BLOCK)
        return (struct stretch){row, start, rsd_min(most, ROOM), rsd_min(most, ROOM), 0};

    const int64_t length = rsd_min(most, ROOM * granule) & -RSD_LEAST_BLOCK;
    return (struct stretch){row, start, length, (length + granule - 1) >> shift, shift};
}

/* As bits, since an entry may be an i32. */
static void repeat_first(float *entries, int64_t count)
{
    enum { AT_ONCE = 8 };
    uint32_t first;

    memcpy(&first, entries, sizeof first);
    for (int64_t k = 0; k < count; k += AT_ONCE)
        for (int i = 0; i < AT_ONCE; i++)
            memcpy(entries + k + i, &first, sizeof first);
}

void rsd_scale_by_block(const struct rsd_scaling *scaling, char *out, const char *in, int64_t count,
                        const struct rsd_position *position, int64_t skipped)
{
    const struct rsd_blocks *const blocks = scaling->blocks;
    const float neutral[RSD_FACTORS] = {1, blocks->no_zero_point, 0};
    const bool has_biases = blocks->factors[RSD_BIASES].data;
    _Alignas(RSD_LINE) float entries[RSD_FACTORS][ROOM];
    int64_t ready[RSD_FACTORS] = {0}; /* how many entries a factor that never changes has */

    for (int64_t done = 0; done < count;) {
        const struct stretch stretch =
            find_stretch(blocks, position->index + skipped + done, count - done);
        /* The last batch may reach past the stretch. */
        const int64_t reached =
            ((rsd_round_up(stretch.length, RSD_LONGEST_BATCH) - 1) >> stretch.shift) + 1;

        for (enum rsd_factor f = 0; f < (has_biases ? RSD_FACTORS : RSD_BIASES); f++) {
            const struct rsd_factor_tensor *const tensor = &blocks->factors[f];
            if (tensor->is_uniform && ready[f] < reached) {
                entries[f][0] = neutral[f];
                if (tensor->data)
                    load_entries(entries[f], blocks, f,
                                 (struct stretch){.start.left = 1, .entries = 1});
                repeat_first(entries[f], reached);
                ready[f] = reached;
            } else if (!tensor->is_uniform) {
                load_entries(entries[f], blocks, f, stretch);
                for (int64_t k = stretch.entries; k < reached; k++)
                    entries[f][k] = neutral[f];
            }
        }
        scaling->kernel(
            out + done * scaling->out_size, in + done * scaling->in_size, stretch.length,
            &(struct rsd_factors){entries[RSD_SCALES], has_biases ? entries[RSD_BIASES] : NULL,
                                  entries[RSD_ZERO_POINTS], .cycle = stretch.shift ? 0 : INT64_MAX,
                                  .shift = stretch.shift,
                                  .has_one_zero_point = blocks->factors[RSD_ZERO_POINTS].is_uniform,
                                  .table = scaling->factors.table});
        done += stretch.length;
    }
}
